// Each lane takes a stretch of a long signal, a whole number of periods long. All lanes then meet the same taps, and
// every load is a whole, aligned vector.

#include <numeric>

#include "cpu/signal/resample.h"
#include "cpu/signal/window.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using detail::Pace;

template <class T>
class Segments {
 public:
  Segments(const Tensor& out, const Tensor& x, const Tensor& taps, const Pace& pace)
      : windows_{out, x, nullptr},
        taps_(taps),
        pace_(pace),
        kernels_(ARGAND_ACTIVE(signal_kernels<T>())),
        period_(pace.unit / std::gcd(pace.unit, pace.step)),
        hop_(pace.step / std::gcd(pace.unit, pace.step)),
        reach_((taps.size(-1) - 1) / pace.unit),
        periods_(tuning::periods_in_segment(std::max(period_, hop_))) {}

  bool pays() const {
    return !taps_.is_complex() && std::max(period_, hop_) <= tuning::longest_period && reach_ <= 2 * periods_ * hop_ &&
           windows_.out.size(-1) >= 2 * tile();
  }

  void run() const {
    const int64_t tiles = ceil_div(windows_.out.size(-1), tile());
    parallel_for(windows_.rows() * tiles, tile() * (1 + reach_ / 32),
                 [&](int64_t first, int64_t last) { run_tiles(first, last, tiles); }, {work_bytes()});
  }

 private:
  int64_t outputs() const { return periods_ * period_; }
  int64_t samples() const { return reach_ + periods_ * hop_ + 1; }
  int64_t tile() const { return kernels_.lanes * outputs(); }
  int64_t room() const { return kernels_.lanes * std::max(samples(), outputs()); }
  int64_t work_bytes() const { return (6 * room() + taps_.size(-1)) * int64_t{sizeof(T)}; }

  // Rows of a tensor's own memory, if it has these elements as `T`.
  static Matrix<T> in_place(const Line& line, int64_t first, int64_t count) {
    const bool has_them =
        real_dtype(line.tensor.dtype()) == dtype_of<T> && first >= 0 && first + count <= line.tensor.size(-1);
    return has_them ? line.own<T>(first) : Matrix<T>();
  }

  void run_tiles(int64_t first, int64_t last, int64_t tiles) const {
    const int64_t lanes = kernels_.lanes;
    const int64_t planes = detail::plane_count(windows_.x.dtype());
    const detail::Scratch scratch(work_bytes());
    T* memory = scratch.data<T>();
    const auto take_vectors = [&] {
      T* const re = std::exchange(memory, memory + 2 * room());
      return Matrix<T>{re, planes == 2 ? re + lanes : nullptr, 1, planes * lanes};
    };
    const Matrix<T> inputs = take_vectors();
    const Matrix<T> sums = take_vectors();
    const Matrix<T> spare = take_row(memory, room(), planes == 2);
    const int64_t tap_count = taps_.size(-1);
    const Matrix<T> taps = take_row(memory, tap_count, false);
    const detail::Quotient start = pace_.time_of(0);
    const detail::Quotient step{pace_.step / pace_.unit, pace_.step % pace_.unit};
    const int64_t last_full = (tap_count - 1) % pace_.unit;  // Later phases have a tap fewer.
    for (int64_t item = first; item < last; ++item) {
      const int64_t row = item / tiles;
      const int64_t at = item % tiles * tile();
      if (item == first || (at == 0 && taps_.dim() > 1)) windows_.line(taps_, row).read(0, tap_count, taps);

      const int64_t earliest = start.whole + at / period_ * hop_ - reach_;
      const int64_t span = (lanes - 1) * periods_ * hop_ + samples();
      Matrix<T> from = in_place(windows_.line(windows_.x, row), earliest, span);
      if (!from.re) windows_.fill(from = spare, row, earliest, span);
      copy_between<T>(from.with_steps(periods_ * hop_ * from.column_step, from.column_step), inputs, lanes, samples());

      for (int64_t output = 0, sample = reach_, tap = start.rest; output < period_; ++output) {
        for (int64_t plane = 0; plane < planes; ++plane) {
          kernels_.filter_vectors(inputs.at(plane * lanes, sample), hop_,
                                  taps.shifted(std::min(tap, tap_count)).with_steps(0, pace_.unit),
                                  reach_ + int{tap <= last_full},
                                  sums.at(plane * lanes, output).with_steps(1, period_ * sums.column_step), periods_);
        }
        tap += step.rest;
        sample += step.whole + int{tap >= pace_.unit};
        tap -= tap >= pace_.unit ? pace_.unit : 0;
      }

      const Line line = windows_.line(windows_.out, row);
      const Matrix<T> own = in_place(line, at, tile());
      const Matrix<T> to = own.re ? own : spare;
      copy_between<T>(sums, to.with_steps(outputs() * to.column_step, to.column_step), lanes, outputs());
      if (!own.re) line.write(at, std::min(tile(), line.tensor.size(-1) - at), spare);
    }
  }

  Windows windows_;
  const Tensor& taps_;
  Pace pace_;
  SignalKernels<T> kernels_;
  int64_t period_;  // So many outputs,
  int64_t hop_;     // and so many samples, bring the same taps back.
  int64_t reach_;   // The samples before its own that an output meets.
  int64_t periods_;
};

}  // namespace

bool resample_by_segments(const Tensor& out, const Tensor& x, const Tensor& taps, const Pace& pace) {
  bool pays = false;
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) {
    const Segments<T> segments(out, x, taps, pace);
    pays = segments.pays();
    if (pays) segments.run();
  });
  return pays;
}

}  // namespace argand::cpu
