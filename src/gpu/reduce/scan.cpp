// Scans, as passes in which a work item takes a run of elements.

#include "argand/core/check.h"
#include "argand/prims/indexing.h"
#include "argand/prims/meta/reduction.h"
#include "gpu/kernels.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

using detail::with_entry;

// Shortens `dim` to one entry for each work item, laid out as the input is.
Tensor new_totals(const Tensor& input, int64_t dim, DType dtype) {
  const Dims shape = with_entry(input.shape(), dim, detail::ceil_div(input.size(dim), tuning::folded_at_once));
  return detail::make_tensor(shape, detail::dense_strides_like(shape, input.strides()), dtype, false, input.device());
}

// Scans the totals of runs of elements, and then each run from the total of those before it.
void scan_in(Fn fn, DType wide, const Tensor& out, const Tensor& a, int64_t dim) {
  const Tensor totals = new_totals(a, dim, wide);
  const auto by_runs = [&](const Tensor& tensor) {
    return with_entry(tensor.strides(), dim, tensor.strides()[dim] * tuning::folded_at_once);
  };
  const auto pass = [&](const Tensor& to, const Dims& strides, int64_t step, const Tensor& before, bool carries) {
    const std::string combined = expression(fn, wide, "total", "next");
    Launch(Gpu::of(a), totals.shape())
        .tensor("in", a, by_runs(a))
        .tensor("out", to, strides)
        .tensor("before", before)
        .coordinate("part", dim)
        .number("length", a.size(dim))
        .number("in_step", a.strides()[dim])
        .number("out_step", step)
        .number("back", carries ? before.strides()[dim] : 0)
        .run(fmt::format(R"(  const bool carries = back != 0 && part > 0;
  {0} total = carries ? before[-back] : 0;
  for (long i = 0; i < {1} && part * {1} + i < length; ++i) {{
    const {0} next = in[i * in_step];
    total = i > 0 || carries ? ({0})({2}) : next;
    out[i * out_step] = total;
  }}
)",
                         type_name(wide), tuning::folded_at_once, combined));
  };
  const bool has_runs = totals.size(dim) > 1;
  if (has_runs) {
    pass(totals, totals.strides(), 0, totals, false);
    scan_in(fn, wide, totals, totals, dim);
  }
  pass(out, by_runs(out), out.strides()[dim], totals, has_runs);
}

void scan(const Tensor& out, const Tensor& a, int64_t dim, const std::string& fold) {
  if (a.numel() == 0) return;
  const Fn fn = fold == "sum" ? Fn::add : fold == "prod" ? Fn::mul : fold == "max" ? Fn::maximum : Fn::minimum;
  const bool widens =
      a.dtype() == DType::float32 && (fn == Fn::add || fn == Fn::mul) && Gpu::of(a).hardware().has_float64;
  scan_in(fn, widens ? DType::float64 : a.dtype(), out, a, detail::wrap_dim(dim, a.dim()));
}

}  // namespace

void add_scan_kernels(const Writers& writers) { writers.real(prims::op::scan, scan); }

}  // namespace argand::gpu
