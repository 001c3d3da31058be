#pragma once

// The modes are divided by the kernel's transform, an FFT puts them on a grid of twice their number, and the kernel
// interpolates that. The adjoint takes the same steps backward.

#include "argand/decomp/fft.h"
#include "argand/decomp/nufft/gridding.h"

namespace argand::detail {

/// For [batch, modes...]. It pads one dimension at a time, so no FFT runs on a line of zeros.
inline Tensor modes_to_grid(Tensor x, const Dims& grid) {
  for (int64_t dim = 1; dim < x.dim(); ++dim) {
    const int64_t size = x.size(dim);
    const Tensor gap = expand(new_zeros(x, {}), with_entry(x.shape(), dim, grid[dim - 1] - size));
    x = cat({slice(x, dim, size / 2), gap, slice(x, dim, 0, size / 2)}, dim);
    dispatch(fft_in_place, x, Dims{dim}, fft_unscaled, true);
  }
  return x;
}

/// It overwrites the grid.
inline Tensor grid_to_modes(Tensor grid, const Dims& shape) {
  for (int64_t dim = grid.dim() - 1; dim > 0; --dim) {
    const int64_t size = shape[dim - 1];
    dispatch(fft_in_place, grid, Dims{dim}, fft_unscaled, false);
    grid = cat({slice(grid, dim, grid.size(dim) - size / 2), slice(grid, dim, 0, size - size / 2)}, dim);
  }
  return grid;
}

inline Tensor planned_nufft_meta(const Tensor& x, const Tensor& points, const TensorList& /*plan*/, const Dims& shape,
                                 bool adjoint) {
  const Dims from = adjoint ? Dims{points.size(0)} : shape;
  const int64_t batch = x.dim() - from.size();
  ARGAND_CHECK(batch >= 0 && x.shape().slice(batch, x.dim()) == from, ShapeError,
               "got shape {}, but it must end in {}, {}", x.shape(), from,
               adjoint ? "the number of points" : "the shape of the modes");
  return meta_tensor(concat(x.shape().slice(0, batch), adjoint ? shape : Dims{points.size(0)}),
                     complex_dtype(inexact_dtype(x.dtype())));
}

inline Tensor planned_nufft_decomp(const Tensor& x, const Tensor& points, const TensorList& list, const Dims& shape,
                                   bool adjoint) {
  const Tensor model = planned_nufft_meta(x, points, list, shape, adjoint);
  if (x.numel() == 0 || model.numel() == 0) return new_zeros(x, model.shape(), model.dtype());
  const NufftPlan plan = NufftPlan::in(list);
  const Dims grid = grid_for(shape, plan.footprints.width());
  const Tensor rows = reshape(x.to(compute_dtype(model.dtype())), concat(-1, adjoint ? Dims{points.size(0)} : shape));
  if (adjoint) {
    const Tensor spread = dispatch(spread_on_grid, rows, plan.footprints.list(), grid);
    return view(grid_to_modes(spread, shape) * plan.corrections, model.shape()).to(model.dtype());
  }
  const Tensor samples =
      dispatch(interpolate_grid, modes_to_grid(rows * plan.corrections, grid), plan.footprints.list());
  return view(samples, model.shape()).to(model.dtype());
}

inline Tensor unplanned_nufft(const Tensor& x, const Tensor& points, const Dims& shape, std::optional<double> eps,
                              bool adjoint) {
  check_modes(points, shape);
  const DType dtype = planned_nufft_meta(x, points, {}, shape, adjoint).dtype();
  return dispatch(planned_nufft, x, points, plan_nufft(points, shape, nufft_tolerance(eps, dtype), dtype).list(), shape,
                  adjoint);
}

/// The iteration of Pipe and Menon, after which the weights, blurred by the kernel twice, are 1 at every point.
inline Tensor nufft_density_decomp(const Tensor& points, const Dims& shape, int64_t iterations) {
  ARGAND_CHECK(iterations >= 1 && iterations <= 1000, ValueError, "iterations is {}, but must be from 1 to 1000",
               iterations);
  const DType dtype = complex_dtype(compute_dtype(inexact_dtype(points.dtype())));
  const NufftPlan plan = plan_nufft(points, shape, 1e-4, dtype);
  const TensorList footprints = plan.footprints.list();
  const Dims grid = grid_for(shape, plan.footprints.width());
  Tensor weights = ones({1, points.size(0)}, dtype);
  for (int64_t i = 0; i < iterations; ++i)
    weights =
        weights / real(dispatch(interpolate_grid, dispatch(spread_on_grid, weights, footprints, grid), footprints));
  const Tensor area = NufftKernel(plan.footprints.width()).transform(zeros({}, DType::float64));
  const Tensor scale = pow(area, 2 * shape.size()) / checked_numel(grid);
  return (real(weights[0]) * scale).to(inexact_dtype(points.dtype()));
}

inline void add_nufft_decompositions(const Decomposer& decompose) {
  add_gridding_decompositions(decompose);
  decompose.private_core(planned_nufft, planned_nufft_meta, planned_nufft_decomp);
  decompose(fft::op::nufft, [](const Tensor& x, const Tensor& points, std::optional<double> eps) {
    check_points(points);
    return unplanned_nufft(x, points, x.shape().slice(std::max<int64_t>(x.dim() - points.size(1), 0), x.dim()), eps,
                           false);
  });
  decompose(fft::op::nufft_adjoint,
            [](const Tensor& y, const Tensor& points, const Dims& shape, std::optional<double> eps) {
              return unplanned_nufft(y, points, shape, eps, true);
            });
  decompose(fft::op::nufft_density, nufft_density_decomp);
}

}  // namespace argand::detail
