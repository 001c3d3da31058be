#pragma once

// Between a grid and points, for a backend with no kernels for that: a row of each footprint at a time.

#include "argand/decomp/nufft/plan.h"

namespace argand::detail {

/// Calls `f(positions, weights)`, both [count, width], with positions in the flattened grid.
template <class F>
void for_each_footprint_row(const Footprints& footprints, const Dims& grid, const F& f) {
  const int64_t width = footprints.width();
  const Tensor offsets = unsqueeze(footprints.offsets, -1);
  Tensor weights = expand(footprints.kernel[0], concat(footprints.offsets.shape(), width));
  for (int64_t term = 1; term < footprints.kernel.size(0); ++term)
    weights = weights * offsets + footprints.kernel[term];
  const Dims strides = row_major_strides(grid);
  const auto from_dim = [&](const auto& self, int64_t dim, const Tensor& position, const Tensor& weight) -> void {
    const Tensor positions =
        position + remainder(unsqueeze(footprints.cells[dim], 1) + arange(width), grid[dim]) * strides[dim];
    if (dim + 1 == grid.size()) return f(positions, weight * weights[dim]);
    for (int64_t cell = 0; cell < width; ++cell)
      self(self, dim + 1, narrow(positions, 1, cell, 1), weight * narrow(weights[dim], 1, cell, 1));
  };
  from_dim(from_dim, 0, zeros({}, DType::int64), ones({}, weights.dtype()));
}

inline Tensor interpolate_grid_meta(const Tensor& grid, const TensorList& footprints) {
  return meta_tensor({grid.size(0), Footprints::in(footprints).cells.size(1)}, grid.dtype());
}

inline Tensor interpolate_grid_decomp(const Tensor& grid, const TensorList& footprints) {
  const Tensor flat = flatten(grid, 1);
  Tensor total = new_zeros(grid, interpolate_grid_meta(grid, footprints).shape());
  for_each_footprint_row(
      Footprints::in(footprints), grid.shape().slice(1, grid.dim()),
      [&](const Tensor& positions, const Tensor& weights) {
        total =
            total +
            sum(view(index_select(flat, 1, flatten(positions)), concat(grid.size(0), positions.shape())) * weights, -1);
      });
  return index_select(total, 1, Footprints::in(footprints).places);
}

/// The sums are in double precision, since many points may share a cell.
inline Tensor spread_on_grid_decomp(const Tensor& given, const TensorList& footprints, const Dims& cells) {
  const Tensor values = index_select(given, 1, Footprints::in(footprints).order);
  const Tensor flat = new_zeros(values, {values.size(0), checked_numel(cells)}, DType::complex128);
  for_each_footprint_row(Footprints::in(footprints), cells, [&](const Tensor& positions, const Tensor& weights) {
    index_add_(flat, 1, flatten(positions), flatten(unsqueeze(values, -1) * weights, 1).to(flat.dtype()));
  });
  return view(flat.to(values.dtype()), concat(values.size(0), cells));
}

inline void add_gridding_decompositions(const Decomposer& decompose) {
  decompose.private_core(interpolate_grid, interpolate_grid_meta, interpolate_grid_decomp);
  decompose.private_core(
      spread_on_grid,
      [](const Tensor& values, const TensorList& /*footprints*/, const Dims& cells) {
        return meta_tensor(concat(values.size(0), cells), values.dtype());
      },
      spread_on_grid_decomp);
  decompose.private_core(
      sort_into_bins,
      [](const Tensor& keys, int64_t bins) {
        return TensorList{meta_tensor(keys.shape(), DType::int64), meta_tensor(keys.shape(), DType::int64),
                          meta_tensor({bins}, DType::int64)};
      },
      [](const Tensor& keys, int64_t bins) {
        const auto [values, order] = sort(keys);
        return TensorList{order, argsort(order), searchsorted(values, arange(bins), {.right = true})};
      });
}

}  // namespace argand::detail
