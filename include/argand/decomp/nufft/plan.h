#pragma once

#include "argand/decomp/nufft/kernel.h"
#include "argand/ops/arrange.h"
#include "argand/ops/indexing.h"
#include "argand/ops/nufft.h"
#include "argand/ops/order.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail {

inline void check_points(const Tensor& points) {
  ARGAND_CHECK(points.dim() == 2 && points.size(1) >= 1 && points.size(1) <= 3, ShapeError,
               "points has shape {}, but must be [count, d] for d of 1 to 3", points.shape());
  ARGAND_CHECK(!points.is_complex(), TypeError, "points is {}, but must be real; view_as_real makes pairs",
               points.dtype());
}

inline void check_modes(const Tensor& points, const Dims& shape) {
  check_points(points);
  ARGAND_CHECK(shape.size() == points.size(1) && std::ranges::min(shape) >= 1 && std::ranges::max(shape) <= 1 << 29,
               ShapeError, "the modes have shape {}, but points of shape {} need {} sizes, each from 1 to 2^29", shape,
               points.shape(), points.size(1));
  checked_numel(concat(shape, 8));
}

inline void check_finite_points(const Tensor& points) {
  if (points.numel() == 0) return;
  const Tensor largest = amax(abs(points));
  require(largest <= 1e15, "points has a coordinate of size {value}, but they must be finite, and at most 1e15",
          {.value = largest});
}

inline double least_nufft_tolerance(DType dtype) { return real_dtype(dtype) == DType::float64 ? 1e-13 : 1e-6; }

/// The tolerance for data of `dtype`.
inline double nufft_tolerance(std::optional<double> eps, DType dtype) {
  const bool is_double = real_dtype(dtype) == DType::float64;
  const double least = least_nufft_tolerance(dtype);
  ARGAND_CHECK(!eps || (*eps >= least && *eps < 1), ValueError, "eps is {}, but for {} it must be from {} to below 1{}",
               *eps, dtype, least, is_double ? "" : "; complex128 reaches 1e-13");
  return eps.value_or(is_double ? 1e-10 : 1e-5);
}

/// The least even size from `least` on with no prime factor over 5.
inline int64_t smooth_size(int64_t least) {
  int64_t best = 2 * least;
  for (int64_t fives = 2; fives < best; fives *= 5) {
    for (int64_t threes = fives; threes < best; threes *= 3) {
      int64_t size = threes;
      while (size < least) size *= 2;
      best = std::min(best, size);
    }
  }
  return best;
}

inline Dims grid_for(Dims shape, int64_t width) {
  for (int64_t& size : shape) size = smooth_size(2 * std::max(size, width));
  return shape;
}

/// k along one dimension.
inline Tensor modes_of(int64_t size, DType dtype) { return arange(-(size / 2), size - size / 2, dtype); }

/// All that a transform needs of its points, as tensors.
struct NufftPlan {
  static NufftPlan in(std::span<const Tensor> list) { return {Footprints::in(list), list.back()}; }
  TensorList list() const {
    TensorList all = footprints.list();
    all.push_back(corrections);
    return all;
  }

  Footprints footprints;
  Tensor corrections;  ///< For each mode, one over the kernel's transform.
};

/// An angle is radians n / (2 pi) cells. Found to twice the precision, its fraction keeps all digits on any grid.
inline std::pair<Tensor, Tensor> cell_and_offset(const Tensor& radians, int64_t size, int64_t width) {
  const auto n = static_cast<double>(size);
  constexpr double turn_high = 0x1.45f306dc9c883p-3;
  constexpr double turn_low = -0x1.6b01ec5417056p-57;
  const double high = n * turn_high;
  const double low = std::fma(n, turn_high, -high) + n * turn_low;
  const Tensor product = radians * high;
  const Tensor whole = floor(product);
  const Tensor rest = (product - whole) +
                      (fma(radians, scalar_tensor(high, DType::float64), -product) + radians * low) -
                      static_cast<double>(width) / 2;
  const Tensor carried = floor(rest);
  const Tensor first = fma(floor(whole / n), scalar_tensor(-n, DType::float64), whole) + carried + 1;
  return {clamp(first - floor(first / n) * n, 0, n - 1), 2 * (rest - carried) - 1};
}

inline int64_t tile_count(const Dims& grid, int64_t dim, int64_t width, int64_t side) {
  if (side == 1) return grid[dim];
  // Strips, whose footprints all lie within 8 cells, which is a vector.
  if (dim > 0 && dim + 1 == grid.size() && width <= 6) return ceil_div(grid[dim], 9 - width);
  // An even number, each wider than the kernel, so that no footprint reaches the next tile but one.
  return std::max<int64_t>(grid[dim] / std::max(side, width) / 2 * 2, 1);
}

inline NufftPlan plan_nufft(const Tensor& given, const Dims& shape, double eps, DType dtype) {
  check_modes(given, shape);
  const DeviceScope scope(given.device());
  const Tensor points = detach(given).to(DType::float64);
  check_finite_points(points);
  const DType real_type = real_dtype(compute_dtype(dtype));
  const int64_t width = NufftKernel::width_for(eps, shape.size());
  const NufftKernel kernel(width);
  const Dims grid = grid_for(shape, width);
  const int64_t side = current_tuning().nufft_tile[shape.size() - 1];
  TensorList cells;
  TensorList offsets;
  Dims tiles;
  Tensor keys = zeros({}, DType::float64);
  Tensor corrections = ones({}, DType::float64);
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    tiles.push_back(tile_count(grid, dim, width, side));
    const auto [cell, offset] = cell_and_offset(nan_to_num(select(points, 1, dim), 0, 0, 0), grid[dim], width);
    keys = keys * tiles[dim] + (side == 1 ? cell : floor(((cell + 1) * tiles[dim] - 1) / grid[dim]));
    cells.push_back(cell.to(DType::int32));
    offsets.push_back(offset.to(real_type));
    corrections = unsqueeze(corrections, -1) / kernel.transform(modes_of(shape[dim], DType::float64) / grid[dim]);
  }
  const auto sorted = dispatch<TensorList>(sort_into_bins, keys.to(DType::int64), checked_numel(tiles));
  return {{index_select(stack(cells), 1, sorted[0]), index_select(stack(offsets), 1, sorted[0]), view(sorted[2], tiles),
           kernel.polynomials().to(real_type), sorted[0], sorted[1]},
          corrections.to(real_type)};
}

}  // namespace argand::detail
