// The kernels of direct convolution and of feedback.

#include "cpu/kernels.h"

#include "argand/ops/filter.h"
#include "argand/ops/signal.h"
#include "argand/signal/loops.h"
#include "cpu/elementwise/copy.h"
#include "cpu/signal/median.h"
#include "cpu/signal/resample.h"

namespace argand::cpu {
namespace {

void convolve(const Tensor& out, const Tensor& self, const Tensor& taps, int64_t start, int64_t length, int64_t up,
              int64_t down) {
  if (std::max(up, down) > 1 && resample_by_segments(out, self, taps, {up, down, start})) return;
  up == 1 ? detail::filter({out, self, taps, start, length, down}) : resample_whole(out, self, taps, {up, down, start});
}

void cascade(const TensorList& outs, const Tensor& x, const Tensor& b, const Tensor& a, const Tensor& state) {
  copy_elements(outs[1], state);
  detail::recur({outs[0], x, b, a, outs[1]});
}

void all_pole(const Tensor& out, const Tensor& x, const Tensor& a) { detail::recur({out, x, {}, a, {}}); }

}  // namespace

void add_signal_kernels(const Writers& writers) {
  writers.real_and_complex(detail::direct_convolution, convolve);
  writers.real_and_complex(detail::cascade, cascade);
  writers.real_and_complex(detail::all_pole, all_pole);
  writers.real(detail::running_median, running_median);
}

}  // namespace argand::cpu
