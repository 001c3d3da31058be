// Gridding. A work item has a point, or else a cell, for which it visits the points that are sorted into the cells
// before it. So no two write to one place, and every run gives the same bits.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/ops/copy.h"
#include "argand/ops/nufft.h"
#include "gpu/source/launch.h"

namespace argand::gpu {
namespace {

using detail::Footprints;

// Dimension d of the grid has `size{d}` cells.
Launch with_footprints(const Tensor& out, const Dims& cells, const Footprints& footprints) {
  const Dims still = Dims::filled(out.dim(), 0);
  Launch launch(Gpu::of(out), out.shape());
  launch.tensor("order", footprints.order, still)
      .tensor("offsets", footprints.offsets, still)
      .tensor("polynomials", footprints.kernel, still)
      .number("points", footprints.offsets.size(1));
  for (int64_t dim = 0; dim < cells.size(); ++dim) launch.number(fmt::format("size{}", dim), cells[dim]);
  return launch;
}

// Sets the variable `weight` to that of a point's cell along a dimension.
std::string weigh(const Footprints& footprints, int64_t dim, const std::string& cell) {
  return fmt::format(R"(weight = 0;
    for (int term = 0; term < {0}; ++term) weight = fma(weight, offsets[{1} * points + point], polynomials[term * {2} + {3}]);
)",
                     footprints.kernel.size(0), dim, footprints.width(), cell);
}

void interpolate(const Tensor& out, const Tensor& grid, const TensorList& list) {
  const Footprints footprints = Footprints::in(list);
  const Dims cells = grid.shape().slice(1, grid.dim());
  const char* const real = type_name(footprints.kernel.dtype());
  Launch launch = with_footprints(out, cells, footprints);
  launch.tensor("out", out, {out.stride(0), 0})
      .number("out_step", out.stride(1))
      .tensor("grid", grid, {grid.stride(0), 0})
      .tensor("cells", footprints.cells, {0, 0})
      .coordinate("point", 1);
  std::string tables = fmt::format("  {} weight, total = 0, total_im = 0;\n", real);
  std::string loops;
  std::string place = "0";
  std::string product = "1";
  for (int64_t dim = 0; dim < cells.size(); ++dim) {
    launch.number(fmt::format("step{}", dim), grid.stride(dim + 1));
    tables += fmt::format(R"(  {0} weights{1}[{2}];
  long places{1}[{2}];
  for (int i = 0; i < {2}; ++i) {{
    {3}    weights{1}[i] = weight;
    places{1}[i] = (cells[{1} * points + point] + i) % size{1} * step{1};
  }}
)",
                          real, dim, footprints.width(), weigh(footprints, dim, "i"));
    loops += fmt::format("  for (int i{0} = 0; i{0} < {1}; ++i{0})\n", dim, footprints.width());
    place += fmt::format(" + places{0}[i{0}]", dim);
    product += fmt::format(" * weights{0}[i{0}]", dim);
  }
  launch.run(
      fmt::format("{0}{1}  {{\n    total += grid[{2}] * ({3});\n    total_im += grid_im[{2}] * ({3});\n  }}\n"
                  "  out[order[point] * out_step] = total;\n  out_im[order[point] * out_step] = total_im;\n",
                  tables, loops, place, product));
}

void spread(const Tensor& out, const Tensor& values, const TensorList& list, const Dims& cells) {
  const Footprints footprints = Footprints::in(list);
  if (values.numel() == 0) return void(fill_(out, 0));
  const Dims still = Dims::filled(out.dim(), 0);
  Launch launch = with_footprints(out, cells, footprints);
  launch.tensor("out", out)
      .tensor("values", values, detail::with_entry(still, 0, values.stride(0)))
      .tensor("ends", footprints.ends, still)
      .number("step", values.stride(1));
  std::string loops;
  std::string bin = "0";
  std::string product;
  for (int64_t dim = 0; dim < cells.size(); ++dim) {
    launch.coordinate(fmt::format("cell{}", dim), dim + 1);
    loops += fmt::format("  for (int i{0} = 0; i{0} < {1}; ++i{0})\n", dim, footprints.width());
    bin = fmt::format("({1}) * size{0} + (cell{0} - i{0} + (cell{0} < i{0} ? size{0} : 0))", dim, bin);
    product += weigh(footprints, dim, fmt::format("i{}", dim)) + "    product *= weight;\n    ";
  }
  // Many points may share a cell, so the sums are in float64, which the plan needed too.
  launch.run(fmt::format(R"(  double total = 0, total_im = 0;
{0}  for (long bin = {1}, point = bin > 0 ? ends[bin - 1] : 0; point < ends[bin]; ++point) {{
    {2} weight, product = 1;
    {3}total += values[order[point] * step] * product;
    total_im += values_im[order[point] * step] * product;
  }}
  *out = ({2})total;
  *out_im = ({2})total_im;
)",
                         loops, bin, type_name(footprints.kernel.dtype()), product));
}

}  // namespace

void add_nufft_kernels(const Writers& writers) {
  writers.complex(detail::interpolate_grid, interpolate);
  writers.complex(detail::spread_on_grid, spread);
}

}  // namespace argand::gpu
