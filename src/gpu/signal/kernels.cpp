// Direct convolution, with a work item for each output, and feedback, with one for each line.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/ops/copy.h"
#include "argand/ops/filter.h"
#include "argand/ops/signal.h"
#include "argand/ops/view.h"
#include "gpu/source/launch.h"

namespace argand::gpu {
namespace {

Parts totals() { return {"total", "total_im"}; }

void convolve(const Tensor& out, const Tensor& x, const Tensor& taps, int64_t start, int64_t /*length*/, int64_t up,
              int64_t down) {
  if (x.numel() == 0 || out.numel() == 0) return void(fill_(out, 0));
  const DType wide = real_dtype(compute_dtype(out.dtype()));
  Launch(Gpu::of(out), out.shape())
      .tensor("out", out)
      .tensor("x", narrow(x, -1, 0, 1))
      .tensor("taps", narrow(taps, -1, 0, 1))
      .coordinate("output", out.dim() - 1)
      .number("start", start)
      .number("up", up)
      .number("down", down)
      .number("samples", x.size(-1))
      .number("x_step", x.stride(-1))
      .number("tap_count", taps.size(-1))
      .number("tap_step", taps.stride(-1))
      .run(fmt::format(R"(  {} total = 0, total_im = 0;
  const long time = start + output * down;
  long i = time < 0 ? -1 : time / up < samples ? time / up : samples - 1;
  for (long k = time - i * up; i >= 0 && k < tap_count; --i, k += up) {{
{}  }}
{})",
                       type_name(wide),
                       add_product(totals(), element_of("x", "i * x_step", x.dtype(), wide),
                                   element_of("taps", "k * tap_step", taps.dtype(), wide), wide),
                       store_element("out", "0", out.dtype(), totals(), wide)));
}

void recur(const Tensor& out, const Tensor& x, const Tensor& a) {
  if (out.numel() == 0) return;
  const DType wide = real_dtype(out.dtype());
  const Tensor lines = narrow(out, -1, 0, 1);
  Launch(Gpu::of(out), lines.shape())
      .tensor("out", lines)
      .tensor("x", narrow(x, -1, 0, 1))
      .tensor("a", narrow(a, 0, 0, 1))
      .number("samples", x.size(-1))
      .number("x_step", x.stride(-1))
      .number("out_step", out.stride(-1))
      .number("order", a.numel() - 1)
      .number("a_step", a.stride(0))
      .run(fmt::format(R"(  for (long n = 0; n < samples; ++n) {{
    {} total, total_im;
{}    for (long k = order < n ? order : n; k > 0; --k) {{
{}    }}
{}  }}
)",
                       type_name(wide), for_each_plane(x.dtype(), "total{0} = x{0}[n * x_step];\n"),
                       add_product(totals(), element_of("-out", "(n - k) * out_step", out.dtype(), wide),
                                   element_of("a", "k * a_step", a.dtype(), wide), wide),
                       store_element("out", "n * out_step", out.dtype(), totals(), wide)));
}

}  // namespace

void add_signal_kernels(const Writers& writers) {
  writers.real_and_complex(detail::direct_convolution, convolve);
  writers.real_and_complex(detail::all_pole, recur);
}

}  // namespace argand::gpu
