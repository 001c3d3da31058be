#pragma once

#include "support/harness.h"

namespace argand::test {

/// [count, modes]: exp(-i k . point), with the phases in long double.
inline Tensor nufft_matrix(const Tensor& points, const Dims& shape) {
  const Array at(points);
  std::vector<std::complex<double>> entries;
  for (int64_t point = 0; point < points.size(0); ++point) {
    for_each_index(shape, [&](const Dims& index) {
      long double phase = 0;
      for (int64_t dim = 0; dim < shape.size(); ++dim) {
        const int64_t k = index[dim] - shape[dim] / 2;
        phase += static_cast<long double>(k) * at[{point, dim}].real();
      }
      entries.emplace_back(std::polar(1.0L, -phase));
    });
  }
  return view(tensor(entries), {points.size(0), detail::checked_numel(shape)});
}

inline double relative_error(const Tensor& got, const Tensor& want) {
  return (linalg::vector_norm(flatten(got.to(Device())) - flatten(want)) / linalg::vector_norm(want)).item<double>();
}

}  // namespace argand::test
