#pragma once

// Differences, derivatives and integrals of samples.

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/arrange.h"
#include "argand/ops/order.h"
#include "argand/ops/reduction.h"
#include "argand/ops/series.h"
#include "argand/ops/shape.h"

namespace argand::detail {

inline Tensor all_but_first(const Tensor& x, int64_t dim) { return slice(x, dim, 1); }
inline Tensor all_but_last(const Tensor& x, int64_t dim) { return slice(x, dim, 0, -1); }

/// `diff` in the inexact `dtype`.
inline Tensor steps_as(DType dtype, const Tensor& x, int64_t dim) {
  return difference_as(dtype, all_but_first(x, dim), all_but_last(x, dim));
}

inline Tensor diff_decomp(const Tensor& self, int64_t n, int64_t dim, const std::optional<Tensor>& prepend,
                          const std::optional<Tensor>& append) {
  ARGAND_CHECK(n >= 0, ValueError, "n is {}, but must be 0 or more", n);
  self.size(dim);  // Refuses a 0-d tensor.
  if (n == 0) return clone(self);
  const Tensor none = slice(self, dim, 0, 0);
  const Tensor joined = prepend || append ? cat({prepend.value_or(none), self, append.value_or(none)}, dim) : self;
  if (joined.numel() == 0 || n >= joined.size(dim)) return clone(slice(joined, dim, n));
  Tensor result = in_compute_dtype(joined);
  for (int64_t i = 0; i < n; ++i) {
    const Tensor next = all_but_first(result, dim);
    result = next.dtype() == DType::bool_ ? next != all_but_last(result, dim) : next - all_but_last(result, dim);
  }
  return result.to(joined.dtype());
}

/// The slope of the parabola through each sample and its neighbours, from divided differences. `gaps` is a vector,
/// or 0-d if they are even: a sample then has no weight in its own slope, so a NaN there must not reach it.
inline Tensor derivative(const Tensor& self, const Tensor& gaps, int64_t dim, int64_t edge_order) {
  ARGAND_CHECK(edge_order == 1 || edge_order == 2, ValueError, "edge_order is {}, but must be 1 or 2", edge_order);
  ARGAND_CHECK(self.size(dim) > edge_order, ShapeError, "dimension {} has {} samples, but edge_order {} needs more",
               dim, self.size(dim), edge_order);
  const Tensor h = along_dim(expand(gaps, {self.size(dim) - 1}), dim, self.dim());
  const DType dtype = self.is_complex() ? complex_dtype(gaps.dtype()) : gaps.dtype();
  const Tensor slopes = steps_as(dtype, self, dim) / h;
  const Tensor bends = diff(slopes, 1, dim) / (all_but_last(h, dim) + all_but_first(h, dim));
  const auto edge = [&](int64_t at, int sign) {
    const Tensor slope = narrow(slopes, dim, at, 1);
    return edge_order == 1 ? slope : add(slope, narrow(bends, dim, at, 1) * narrow(h, dim, at, 1), {sign});
  };
  const Tensor inside = gaps.dim() == 0
                            ? difference_as(dtype, slice(self, dim, 2), slice(self, dim, 0, -2)) / (2 * gaps)
                            : all_but_last(slopes, dim) + bends * all_but_last(h, dim);
  return cat({edge(0, -1), inside, edge(-1, 1)}, dim);
}

inline TensorList gradient_decomp(const Tensor& self, const std::optional<Scalar>& given,
                                  std::optional<int64_t> one_dim, int64_t edge_order) {
  const Scalar spacing = given.value_or(1);
  const DType dtype = inexact_dtype(result_type(self, spacing));
  const Tensor gap = scalar_tensor(spacing, compute_dtype(spacing.is_complex() ? dtype : real_dtype(dtype)));
  TensorList results;
  for (const int64_t dim : one_dim ? Dims(*one_dim) : Dims::range(0, self.dim())) {
    results.push_back(derivative(self, gap, dim, edge_order).to(dtype));
  }
  return results;
}

inline TensorList gradient_at_decomp(const Tensor& self, const TensorList& spacing, const Dims& dims,
                                     int64_t edge_order) {
  ARGAND_CHECK(std::ssize(spacing) == dims.size(), ValueError,
               "got {} coordinate vectors, but needs one for each of {}", spacing.size(), dims);
  TensorList results;
  for (const int64_t dim : wrap_dims(dims, self.dim())) {
    const Tensor& x = spacing[results.size()];
    ARGAND_CHECK(x.shape() == Dims{self.size(dim)}, ShapeError,
                 "the coordinates are {}, but dimension {} needs a vector of {}", x.shape(), dim, self.size(dim));
    const DType dtype = inexact_dtype(result_type(self, x));
    results.push_back(derivative(self, steps_as(compute_dtype(dtype), x, 0), dim, edge_order).to(dtype));
  }
  return results;
}

template <bool running>
Tensor total_of_trapezoids(const Tensor& y, const Tensor& widths, int64_t dim, DType dtype) {
  const Tensor heights = read_as(y, compute_dtype(dtype));
  if (!running && widths.dim() == 0 && y.size(dim) > 1) {  // Each inner sample is half of two trapezoids.
    const Tensor ends = select(heights, dim, 0) + select(heights, dim, -1);
    return ((sum(slice(heights, dim, 1, -1), dim) + ends / 2) * widths).to(dtype);
  }
  const Tensor areas = (all_but_last(heights, dim) + all_but_first(heights, dim)) * (widths / 2);
  return (running ? cumsum(areas, dim) : sum(areas, dim)).to(dtype);
}

template <bool running>
Tensor trapezoid_decomp(const Tensor& y, const Scalar& dx, int64_t dim) {
  const DType dtype = inexact_dtype(result_type(y, dx));
  return total_of_trapezoids<running>(y, scalar_tensor(dx, dx.dtype()), dim, dtype);
}

template <bool running>
Tensor trapezoid_at_decomp(const Tensor& y, const Tensor& x, int64_t given_dim) {
  const int64_t dim = wrap_dim(given_dim, y.dim()) - y.dim();  // From the end, which broadcasting keeps.
  ARGAND_CHECK(y.size(given_dim) == x.size(x.dim() == 1 ? 0 : dim), ShapeError,
               "y is {} and x {}, but x needs a coordinate for each sample along dimension {}", y.shape(), x.shape(),
               given_dim);
  const DType dtype = inexact_dtype(result_type(y, x));
  const Tensor coordinates = x.dim() == 1 ? along_dim(x, dim, y.dim()) : x;
  return total_of_trapezoids<running>(y, steps_as(compute_dtype(dtype), coordinates, dim), dim, dtype);
}

inline Function trapezoid_at_by_slabs() {
  const auto along = [](const Call& call, int64_t rank) {
    const int64_t own_rank = call.args[0].to<Tensor>().dim();
    return Dims(wrap_dim(call.args[2].to<int64_t>(), own_rank) + rank - own_rank);
  };
  const Function cutting_y = by_slabs(trapezoid_at_decomp<false>);  // A vector of coordinates runs along `dim`.
  const Function cutting_both = by_slabs(trapezoid_at_decomp<false>, 2, along);
  return [=](const Call& call) { return (call.args[1].to<Tensor>().dim() == 1 ? cutting_y : cutting_both)(call); };
}

inline void add_calculus_decompositions(const Decomposer& decompose) {
  decompose(op::diff, diff_decomp);
  decompose(op::gradient, gradient_decomp);
  decompose(op::gradient_at, gradient_at_decomp);
  decompose(op::trapezoid, trapezoid_decomp<false>);
  decompose(op::trapezoid_at, trapezoid_at_by_slabs());
  decompose(op::cumulative_trapezoid, trapezoid_decomp<true>);
  decompose(op::cumulative_trapezoid_at, trapezoid_at_decomp<true>);
}

}  // namespace argand::detail
