// A merge sort, in which each element finds its own place by a search of the other run.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/view.h"
#include "argand/prims/indexing.h"
#include "gpu/source/launch.h"

namespace argand::gpu {
namespace {

// From runs of `width` along `dim` to runs of twice that. The positions of the first pass are the coordinates.
void merge(const TensorList& to, const TensorList& from, int64_t dim, int64_t width, bool descending) {
  const DType dtype = from[0].dtype();
  const DType wide = compute_dtype(dtype);
  Launch(Gpu::of(to[0]), to[0].shape())
      .tensor("values", from[0])
      .tensor("positions", from[1])
      .tensor("merged", to[0])
      .tensor("merged_positions", to[1])
      .coordinate("at", dim)
      .number("length", to[0].size(dim))
      .number("width", width)
      .number("step", from[0].stride(dim))
      .number("merged_step", to[0].stride(dim))
      .number("descending", int{descending})
      .run(fmt::format(R"(  const {0} own = {1};
  const long other = (at / width ^ 1) * width;
  const bool is_second = other < at;
  long low = 0, high = length - other < width ? length - other : width;
  while (low < high) {{
    const long middle = (low + high) / 2;
    const {0} rival = {2};
    const bool is_less = rival < own || (own != own && rival == rival);
    const bool is_more = own < rival || (rival != rival && own == own);
    if (is_less == is_more ? is_second : is_more == (descending != 0)) low = middle + 1; else high = middle;
  }}
  const long move = (low - (is_second ? width : 0)) * merged_step;
  merged[move] = *values;
  merged_positions[move] = width == 1 ? at : *positions;
)",
                       type_name(wide), converted("*values", dtype, wide),
                       converted("values[(other + middle - at) * step]", dtype, wide)));
}

void sort(const TensorList& outs, const Tensor& a, int64_t dim, bool descending, int64_t start, int64_t count) {
  if (outs[0].numel() == 0) return;
  const Tensor lines = a.dim() > 0 ? a : unsqueeze(a, 0);
  dim = detail::wrap_dim(dim, lines.dim());
  const auto fresh = [&](DType dtype) { return detail::make_tensor(lines.shape(), dtype, false, a.device()); };
  TensorList runs{lines, fresh(DType::int64)};
  for (int64_t width = 1; width == 1 || width < lines.size(dim); width *= 2) {
    const TensorList merged{fresh(a.dtype()), fresh(DType::int64)};
    merge(merged, runs, dim, width, descending);
    runs = merged;
  }
  for (std::size_t i = 0; i < 2; ++i) copy_(outs[i], view(narrow(runs[i], dim, start, count), outs[i].shape()));
}

}  // namespace

void add_sort_kernels(const Writers& writers) { writers.real(prims::op::sort, sort); }

}  // namespace argand::gpu
