#pragma once

// Reductions, scans and sorting, each along lines that a `Walk` has moved to the end.

#include <numeric>

#include "argand/backends/eigen/walk.h"
#include "argand/prims/indexing.h"
#include "argand/prims/reduction.h"

namespace argand::backends::eigen {

enum class Fold : std::uint8_t { sum, prod, largest, smallest };

/// A NaN wins.
template <class T>
T combine(Fold fold, T a, T b) {
  using Wrapping = std::conditional_t<std::integral<T>, std::uint64_t, T>;
  if (fold == Fold::sum) return static_cast<T>(Wrapping(a) + Wrapping(b));
  if (fold == Fold::prod) return static_cast<T>(Wrapping(a) * Wrapping(b));
  return a != a || (fold == Fold::largest ? a > b : a < b) ? a : b;
}

/// Of the next `count` elements, pairwise.
template <class T>
T fold_next(Fold fold, Walk& input, int64_t count) {
  if (count == 0) return fold == Fold::prod ? 1 : 0;
  if (count > block_size) {
    const T first = fold_next<T>(fold, input, count / 2);
    return combine(fold, first, fold_next<T>(fold, input, count - count / 2));
  }
  Block<T> values = input.block<T>(count);
  for (int64_t half = 0; count > 1; count -= half) {
    half = count / 2;
    for (int64_t i = 0; i < half; ++i) values[i] = combine(fold, values[i], values[count - half + i]);
  }
  return values[0];
}

template <Fold fold>
void reduce(const Tensor& out, const Tensor& given, const OptionalDims& dims, const Value& /*dtype*/) {
  if (out.numel() == 0) return;
  const backend::KeepingSubnormals subnormals;
  const Tensor input = promote_types(given.dtype(), out.dtype()) == out.dtype() ? given : given.to(out.dtype());
  Walk from(input, backend::reduced_dims(input, dims));
  Walk to(out);
  visit_compute_type(out.dtype(), [&]<class T>(T /*type*/) {
    for (int64_t i = 0; i < out.numel(); ++i) to.put(fold_next<T>(fold, from, input.numel() / out.numel()));
  });
}

inline void scan(const Tensor& out, const Tensor& a, int64_t dim, const std::string& name) {
  const Fold fold = name == "sum"    ? Fold::sum
                    : name == "prod" ? Fold::prod
                    : name == "max"  ? Fold::largest
                                     : Fold::smallest;
  Walk from(a, backend::wrap_dim(dim, a.dim()));
  Walk to(out, backend::wrap_dim(dim, a.dim()));
  const auto run = [&]<class T>(T total) {
    for (int64_t done = 0, place = 0, length = a.size(dim); done < a.numel(); done += block_size) {
      Block<T> values = from.block<T>(a.numel() - done);
      for (T& value : values) {
        value = total = place == 0 ? value : combine(fold, total, value);
        place = place + 1 == length ? 0 : place + 1;
      }
      to.write(values.data(), values.size());
    }
  };
  is_inexact(a.dtype()) ? run(double{}) : run(int64_t{});
}

inline void sort(const TensorList& out, const Tensor& a, int64_t dim, bool descending, int64_t start, int64_t count) {
  if (out[0].numel() == 0) return;
  const backend::KeepingSubnormals subnormals;
  const Dims last = backend::wrap_dim(dim, a.dim());
  Walk from(a, last);
  Walk values(out[0], last);
  Walk positions(out[1], last);
  const auto run = [&]<class T>(T /*type*/) {
    Eigen::ArrayX<T> line(a.size(dim));
    Eigen::ArrayX<int64_t> order(line.size());
    const auto is_below = [&](int64_t i, int64_t j) {
      return line[i] < line[j] || (line[i] == line[i] && line[j] != line[j]);
    };
    for (int64_t done = 0; done < a.numel(); done += line.size()) {
      from.read(line.data(), line.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.data(), order.data() + order.size(),
                       [&](int64_t i, int64_t j) { return descending ? is_below(j, i) : is_below(i, j); });
      positions.write(order.data() + start, count);
      for (const int64_t i : order.segment(start, count)) values.put(line[i]);
    }
  };
  is_inexact(a.dtype()) ? run(double{}) : run(int64_t{});
}

inline void add_reduction_kernels(const backend::Writers& writers) {
  writers.real(prims::op::sum, reduce<Fold::sum>);
  writers.real(prims::op::prod, reduce<Fold::prod>);
  writers.real(prims::op::amax, reduce<Fold::largest>);
  writers.real(prims::op::amin, reduce<Fold::smallest>);
  writers.real(prims::op::scan, scan);
  writers.real(prims::op::sort, sort);
}

}  // namespace argand::backends::eigen
