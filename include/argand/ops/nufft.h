#pragma once

// The Fourier transform at any points. `points` is [count, d] in radians, for d of 1 to 3, and may be float64 beside
// complex64 data. `eps` bounds the error's norm relative to the result's; by default it is 1e-5 in single precision and
// 1e-10 in double. The functions are templates, so that a program's own of these names still win.

#include "argand/dispatch/op.h"

namespace argand::fft {

namespace ARGAND_PER_MODULE op {
inline constinit Op nufft{
    "argand::fft_nufft(Tensor x, Tensor points, *, float? eps=None) -> Tensor",
    "At each point the sum of x[k] exp(-i k . point), with k counting from -floor(n / 2) along the last d dimensions."};
inline constinit Op nufft_adjoint{
    "argand::fft_nufft_adjoint(Tensor y, Tensor points, int[] shape, *, float? eps=None) -> Tensor",
    "For each such k the sum of y[j] exp(i k . point j). It is the adjoint of nufft, and not its inverse."};
inline constinit Op nufft_density{
    "argand::fft_nufft_density(Tensor points, int[] shape, *, int iterations=30) -> Tensor",
    "A weight for each point, with which nufft_adjoint comes near the inverse. It has no gradient."};
}  // namespace op

struct NufftOptions {
  std::optional<double> eps = {};
};

struct NufftDensityOptions {
  int64_t iterations = 30;
};

template <class = void>
Tensor nufft(const Tensor& x, const Tensor& points, const NufftOptions& options = {}) {
  return dispatch(op::nufft, x, points, options.eps);
}
template <class = void>
Tensor nufft_adjoint(const Tensor& y, const Tensor& points, const Dims& shape, const NufftOptions& options = {}) {
  return dispatch(op::nufft_adjoint, y, points, shape, options.eps);
}
template <class = void>
Tensor nufft_density(const Tensor& points, const Dims& shape, const NufftDensityOptions& options = {}) {
  return dispatch(op::nufft_density, points, shape, options.iterations);
}

}  // namespace argand::fft

namespace argand::detail {

/// Each point touches `width` cells along each dimension of a periodic grid. The points are sorted by the tile of their
/// first cell: of t tiles along n cells, tile i starts at floor(i n / t). Each tensor is row-major.
struct Footprints {
  static Footprints in(std::span<const Tensor> list) { return {list[0], list[1], list[2], list[3], list[4], list[5]}; }
  TensorList list() const { return {cells, offsets, ends, kernel, order, places}; }
  int64_t width() const { return kernel.size(1); }

  Tensor cells;    ///< int32 [d, count]: the first ones.
  Tensor offsets;  ///< [d, count], from -1 to 1.
  Tensor ends;     ///< int64 with the shape of the tiles: the points up to and with each.
  Tensor kernel;   ///< [terms, width]: each cell's weight as a polynomial in the offset, the highest power first.
  Tensor order;    ///< The given point at each sorted place,
  Tensor places;   ///< and the place of each given point.
};

inline constinit Op planned_nufft{
    "argand::_planned_nufft(Tensor x, Tensor points, Tensor[] plan, int[] shape, bool adjoint) -> Tensor",
    "nufft or its adjoint, with the tensors of a NufftPlan. points is there for its derivative."};
inline constinit Op interpolate_grid{
    "argand::_interpolate_grid(Tensor grid, Tensor[] footprints) -> Tensor",
    "From complex [batch, cells...] to the weighted sums [batch, count], in the given order."};
inline constinit Op spread_on_grid{"argand::_spread_on_grid(Tensor values, Tensor[] footprints, int[] cells) -> Tensor",
                                   "The adjoint of _interpolate_grid."};
inline constinit Op sort_into_bins{
    "argand::_sort_into_bins(Tensor keys, int bins) -> (Tensor order, Tensor places, Tensor ends)",
    "For int64 keys below bins: their stable argsort, its inverse, and how many keys are at most each bin."};

}  // namespace argand::detail
