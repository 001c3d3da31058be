#pragma once

// A transform along a dimension that no rank can have whole. These replace their `Shard`, whose old part is so freed as
// early as it can be.

#include <bit>
#include <numbers>

#include "argand/dist/exchange.h"
#include "argand/ops/operators.h"
#include "argand/ops/parts.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/shape.h"
#include "argand/prims/meta/fft.h"

namespace argand::detail::mpi {

struct FftDirection {
  bool is_forward;
  int64_t normalization;  ///< As `fft_in_place` takes it.
};

/// For a complex tensor that the caller has made.
inline Tensor transform_(const Tensor& own, const Dims& dims, const FftDirection& direction) {
  return dispatch(fft_in_place, own, dims, direction.normalization, direction.is_forward);
}

/// Those of `period`, to the integer `powers`, on the host in double precision.
inline Tensor roots_of_unity(const Tensor& powers, int64_t period, bool is_forward) {
  const double step = (is_forward ? -2 : 2) * std::numbers::pi / static_cast<double>(period);
  return polar(scalar_tensor(1, DType::float64), powers.to(DType::float64) * step);
}

inline void multiply_(const Tensor& tile, const Tensor& on_host) {
  mul_(tile, on_host.to(tile.dtype()).to(tile.device()));
}

/// Multiplies by `factors(indices)` along `dim`.
template <class Factors>
void scale_along_(const Ranks& ranks, const Shard& x, int64_t dim, const Factors& factors) {
  const DeviceScope on_host{Device()};
  const Box box = x.partition.box(ranks.rank);
  for (int64_t first = 0; first < box.shape[dim]; first += tile_elements) {
    const Box tile = box.narrowed(dim, first, (std::min)(tile_elements, box.shape[dim] - first));
    multiply_(window(x.part, tile.within(box)), factors(indices_along(tile, dim)));
  }
}

/// Multiplies entry (k, j) along `dim`, which is whole, and the next dimension by the root to the power k j.
inline void twiddle_(const Ranks& ranks, const Shard& x, int64_t dim, bool is_forward) {
  const DeviceScope on_host{Device()};
  const Box box = x.partition.box(ranks.rank);
  if (box.numel() == 0) return;
  const int64_t rows = box.shape[dim];
  const Tensor columns = indices_along(box, dim + 1);
  const auto roots = [&](const Tensor& powers) {
    return roots_of_unity(powers, rows * x.partition.shape()[dim + 1], is_forward).to(x.part.dtype());
  };
  // A band's roots are those of the first band, times those of its own first row.
  const auto band = static_cast<int64_t>(std::sqrt(rows));
  const Tensor of_first_band = roots(indices_along(box.narrowed(dim, 0, band), dim) * columns).to(x.part.device());
  for (int64_t first = 0; first < rows; first += band) {
    const int64_t count = (std::min)(band, rows - first);
    multiply_(mul_(narrow(x.part, dim, first, count), narrow(of_first_band, dim, 0, count)), roots(columns * first));
  }
}

inline Dims times(Dims lengths, int64_t factor) {
  for (int64_t& length : lengths) length *= factor;
  return lengths;
}

/// Bailey's method, on the matrix of `rows` that `dim` is cut into. Its three transposes leave the result in order.
/// One more exchange comes first unless each part is whole rows.
inline void four_step(Ranks& ranks, Shard& x, int64_t dim, int64_t rows, const FftDirection& direction) {
  const int64_t columns = x.partition.shape()[dim] / rows;
  const Dims row_lengths = even_lengths(rows, ranks.size);
  x = repartitioned(ranks, x, x.partition.with_lengths(dim, times(row_lengths, columns)));
  const Partition line = x.partition;
  const auto matrix = [&](int64_t first, int64_t second, int64_t split) {
    Dims shape = with_entry(line.shape(), dim, second);
    shape.insert(dim, first);
    return Partition(shape, split, ranks.size);
  };
  const auto move = [&](const Partition& to) { x = {to, fetch(ranks, Supply::of(x), {to.boxes()})}; };
  x = {matrix(rows, columns, dim), unflatten(x.part, dim, {row_lengths[ranks.rank], columns})};
  move(matrix(rows, columns, dim + 1));
  x.part = x.part.to(complex_dtype(x.part.dtype()));
  transform_(x.part, dim, direction);
  twiddle_(ranks, x, dim, direction.is_forward);
  move(matrix(rows, columns, dim));
  x = {matrix(columns, rows, dim + 1), transpose(transform_(x.part, dim + 1, direction), dim, dim + 1)};
  move(matrix(columns, rows, dim));
  x = {line.with_lengths(dim, times(even_lengths(columns, ranks.size), rows)), flatten(x.part, dim, dim + 1)};
}

/// The largest divisor that is at most the root.
inline int64_t lesser_factor(int64_t n) {
  auto factor = static_cast<int64_t>(std::sqrt(n));
  while (n % factor != 0) --factor;
  return factor;
}

/// The inverse swaps the factors, so that it takes the forward one's parts as they are, and gives its input's back.
inline void four_step(Ranks& ranks, Shard& x, int64_t dim, const FftDirection& direction) {
  const int64_t n = x.partition.shape()[dim];
  four_step(ranks, x, dim, direction.is_forward ? lesser_factor(n) : n / lesser_factor(n), direction);
}

/// A complex copy that is trimmed or padded to `size`.
inline Shard complex_resized(Ranks& ranks, const Shard& x, int64_t dim, int64_t size) {
  const Partition to = x.partition.with_size(dim, size);
  return {to, fetch(ranks, Supply::of(x), {to.boxes()}).to(complex_dtype(x.part.dtype()))};
}

/// Bluestein's method for any length: a convolution with a chirp, by transforms of a power of two.
inline void chirp_transform(Ranks& ranks, Shard& x, int64_t dim, const FftDirection& direction) {
  const Partition original = x.partition;
  const int64_t n = original.shape()[dim];
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * n - 1)));
  const auto chirp = [&](const Tensor& j) {
    constexpr int64_t half = 1 << 20;  // The square is taken in two steps, since it may pass 2^63.
    const Tensor high = j * bitwise_right_shift(j, 20) % (2 * n) * half;
    return roots_of_unity((high + j * (j % half)) % (2 * n), 2 * n, direction.is_forward);
  };
  x = complex_resized(ranks, x, dim, padded);
  scale_along_(ranks, x, dim, chirp);
  four_step(ranks, x, dim, {true, fft_unscaled});
  {
    const Partition line(with_entry(Dims::filled(original.shape().size(), 1), dim, padded), dim, ranks.size);
    Shard kernel{line, fill_(make_tensor(line.box(ranks.rank).shape, x.part.dtype(), false, x.part.device()), 1)};
    const double scale = fft_scale(original.shape(), dim, direction.normalization);
    scale_along_(ranks, kernel, dim, [&](const Tensor& j) { return conj(chirp(minimum(j, padded - j))) * scale; });
    four_step(ranks, kernel, dim, {true, fft_unscaled});
    mul_(x.part, kernel.part);
  }
  four_step(ranks, x, dim, {false, fft_by_n});
  x = {original, fetch(ranks, Supply::of(x), {original.boxes()})};
  scale_along_(ranks, x, dim, chirp);
}

/// For a tensor that is split only along `dim`.
inline void long_transform(Ranks& ranks, Shard& x, int64_t dim, const FftDirection& direction) {
  const int64_t n = x.partition.shape()[dim];
  const bool has_factors = lesser_factor(n) >= ranks.size || std::has_single_bit(static_cast<std::uint64_t>(n));
  has_factors ? four_step(ranks, x, dim, direction) : chirp_transform(ranks, x, dim, direction);
}

/// The `n` real samples of a one-sided spectrum. A missing bin adds the conjugate of what its mirror image does.
inline void long_transform_to_real(Ranks& ranks, Shard& x, int64_t dim, int64_t n, const FftDirection& direction) {
  x = complex_resized(ranks, x, dim, n);
  scale_along_(ranks, x, dim, [&](const Tensor& bin) { return 1 + ((bin > 0) & (2 * bin < n)); });
  long_transform(ranks, x, dim, direction);
  x.part = clone(real(x.part));
}

}  // namespace argand::detail::mpi
