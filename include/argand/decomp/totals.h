#pragma once

// Means, products and sums of squares whose results fit where their partial results may not. Each is a private op.
// Its decomposition scales first. A backend that notices when a number leaves the range can do without, until one does.

#include <cmath>

#include "argand/decomp/scaling.h"
#include "argand/ops/statistics.h"

namespace argand::detail {

inline constinit Op divided_sum{
    "argand::_divided_sum(Tensor self, int[] dims, bool keepdim, ScalarType dtype, float divisor) -> Tensor"};
inline constinit Op product_in_range{"argand::_product(Tensor self, int[] dims) -> Tensor"};
inline constinit Op sum_of_squares{
    "argand::_sum_of_squares(Tensor self, int[] dims, bool about_mean, float divisor, bool root) -> Tensor",
    "The sum of squared magnitudes over the divisor, or its root. The dims are kept."};

/// A power of two that is at least the number of terms.
inline double room_for_terms(const Tensor& self, const Dims& dims) {
  return std::exp2(std::ceil(std::log2(std::max<int64_t>(count_over(self, dims), 1))));
}

inline Tensor divided_sum_decomp(const Tensor& self, const Dims& dims, bool keepdim, DType dtype, double divisor) {
  const double room = 2 * room_for_terms(self, dims);
  const Tensor plain = sum(self, dims, keepdim, dtype) / divisor;
  return where(isfinite(plain), plain, sum(self.to(dtype) * (1 / room), dims, keepdim) / (divisor / room));
}

inline Tensor product_in_range_decomp(const Tensor& self, const Dims& dims) {
  const Dims others = other_dims(dims, self.dim());
  const auto [mantissas, exponents] = scaled_products(
      reshape(permute(self, concat(others, dims)), concat(pick(self.shape(), others), {count_over(self, dims)})));
  return contiguous(times_power_of_two(mantissas, exponents.to(real_dtype(self.dtype()))));
}

/// The textbook variance cancels, so this takes a second pass, about the mean. That is found from the differences to
/// the first element, which are exact where the elements are close, and zero for a constant.
inline Tensor sum_of_squares_decomp(const Tensor& self, const Dims& dims, bool about_mean, double divisor, bool root) {
  const auto total = [&](const Tensor& terms) { return restore_dims(prims::sum(terms, dims), dims, true); };
  Tensor x = in_compute_dtype(self);
  const Tensor exponent = exponent_over(x, dims);
  x = scaled_down(x, exponent);
  if (about_mean) {
    Tensor first = x;
    for (const int64_t dim : dims) first = slice(first, dim, 0, 1);
    x = x - first;
    x = x - total(x) / count_over(self, dims);
  }
  const Tensor scaled = total(abs2(x)) / divisor;
  return root ? ldexp(sqrt(scaled), exponent) : ldexp(scaled, exponent * 2);
}

inline Tensor mean_decomp(const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> given) {
  check_inexact(given.value_or(self.dtype()));
  const DType dtype = total_dtype(self, given);
  const Dims dims = dims_or_all(self, dim);
  const auto count = static_cast<double>(count_over(self, dims));
  return dispatch(divided_sum, self, dims, keepdim, compute_dtype(dtype), count).to(dtype);
}

inline Tensor nanmean_decomp(const Tensor& self, const OptionalDims& dim, bool keepdim, std::optional<DType> given) {
  check_inexact(given.value_or(self.dtype()));
  const DType dtype = total_dtype(self, given);
  const Dims dims = dims_or_all(self, dim);
  const double room = room_for_terms(self, dims);
  const Tensor share = sum(self == self, dims, keepdim).to(real_dtype(compute_dtype(dtype))) / room;
  return (dispatch(divided_sum, nan_to_zero(self), dims, keepdim, compute_dtype(dtype), room) / share).to(dtype);
}

/// The product of all the elements, as that of its pieces' mantissas.
inline Tensor product_by_pieces(const Tensor& self, DType dtype) {
  TensorList mantissas;
  Tensor exponent = zeros({}, DType::int64);
  for (const TensorList& piece : pieces_of({self})) {
    const auto [mantissa, own] = scaled_products(flatten(piece[0]).to(dtype));
    mantissas.push_back(mantissa);
    exponent = exponent + own;
  }
  const auto [mantissa, own] = scaled_products(stack(mantissas));
  return times_power_of_two(mantissa, (exponent + own).to(real_dtype(dtype)));
}

inline Tensor prod_decomp(const Tensor& self, const Dims& dims, bool keepdim, std::optional<DType> given) {
  const DType dtype = total_dtype(self, given);
  if (!is_inexact(dtype) || self.numel() == 0 || count_over(self, dims) <= 1)
    return restore_dims(prims::prod(self, dims, {dtype}), dims, keepdim);
  const DType wide = compute_dtype(dtype);
  const Tensor product = is_inflated(self)  // There is then one line, since slabs have been cut along the rest.
                             ? view(product_by_pieces(self, wide), Dims::filled(self.dim() - dims.size(), 1))
                             : dispatch(product_in_range, self.to(wide), dims);
  return restore_dims(product.to(dtype), dims, keepdim);
}

inline Tensor prod_dim_decomp(const Tensor& self, int64_t dim, bool keepdim, std::optional<DType> dtype) {
  return prod_decomp(self, reduced_dims(self, dim), keepdim, dtype);
}

inline void add_total_decompositions(const Decomposer& decompose) {
  using Given = std::optional<DType>;
  decompose.private_core(
      divided_sum,
      [](const Tensor& self, const Dims& dims, bool keepdim, DType dtype, double /*divisor*/) {
        return sum_meta(self, dims, keepdim, dtype);
      },
      on_distinct(divided_sum_decomp));
  decompose.private_core(
      product_in_range, [](const Tensor& self, const Dims& dims) { return reduction_meta(self, dims, {}); },
      product_in_range_decomp);
  decompose.private_core(
      sum_of_squares,
      [](const Tensor& self, const Dims& dims, bool /*about_mean*/, double /*divisor*/, bool /*root*/) {
        return meta_tensor(kept_shape(self, dims), real_dtype(compute_dtype(self.dtype())));
      },
      on_distinct(sum_of_squares_decomp));
  decompose(op::mean, [](const Tensor& self, Given dtype) { return mean_decomp(self, {}, false, dtype); });
  decompose(op::mean_dims, mean_decomp);
  decompose(op::nanmean, on_distinct(nanmean_decomp));
  decompose(op::prod, [](const Tensor& self, Given dtype) {
    return prod_decomp(self, Dims::range(0, self.dim()), false, dtype);
  });
  decompose(op::prod_dim, by_slabs(prod_dim_decomp));
}

}  // namespace argand::detail
