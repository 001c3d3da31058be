// Neighbouring outputs meet different taps, so a vector runs along the taps of one output.

#include "cpu/signal/resample.h"

#include "argand/signal/loops.h"
#include "cpu/signal/window.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using detail::Pace;

static_assert(detail::Resampling::quantum % most_lanes == 0);

template <class T>
struct Bank {
  int64_t width() const { return whole_vectors(length); }

  Matrix<const T> taps;
  int64_t rows;
  int64_t length;  // Of a row, after its first zeros.
  int blended_bits = 0;
};

template <class T>
class Resampler {
 public:
  Resampler(const Windows& windows, const Bank<T>& bank, const Pace& pace, int64_t count)
      : windows_(windows), bank_(bank), pace_(pace), count_(count) {
    const int64_t fitting = tuning::resampling_window / ceil_div(pace.step, pace.unit);
    tile_ = std::clamp<int64_t>(fitting, 1, tuning::resampling_tile);
    if (tile_ > pace.unit) tile_ -= tile_ % pace.unit;  // Tiles of whole periods share their offsets.
  }

  void run(int64_t first_row, int64_t rows) const {
    const int64_t tiles = ceil_div(count_, tile_);
    parallel_for(
        rows * tiles, std::min(tile_, count_) * (1 + bank_.width() / 16) * detail::plane_count(windows_.out.dtype()),
        [&](int64_t first, int64_t last) { run_tiles(first_row * tiles + first, first_row * tiles + last, tiles); },
        {work_bytes()});
  }

  // It does not depend on the pace, which may change.
  int64_t work_bytes() const {
    return (2 * span() + 5 * room) * int64_t{sizeof(T)} + 2 * room * int64_t{sizeof(int64_t)};
  }

 private:
  static constexpr int64_t room = tuning::resampling_tile + most_lanes;

  int64_t span() const { return tuning::resampling_window + bank_.width(); }

  // Where the samples and the taps of each output start. Spare lanes repeat the first output.
  void locate(int64_t fraction, int64_t count, int64_t* samples, int64_t* taps, T* blends) const {
    const int64_t unit = pace_.unit;
    const int64_t whole_step = pace_.step / unit;
    const int64_t fraction_step = pace_.step % unit;
    const int bits = bank_.blended_bits;
    const T scale = T{1} / static_cast<T>(int64_t{1} << bits);
    for (int64_t i = 0, whole = 0, last = bank_.rows - 1, width = bank_.width(); i < count; ++i) {
      samples[i] = whole;
      taps[i] = std::min(fraction >> bits, last) * width;
      if (bits > 0) blends[i] = static_cast<T>(fraction & ((int64_t{1} << bits) - 1)) * scale;
      fraction += fraction_step;
      whole += whole_step + int64_t{fraction >= unit};
      fraction -= fraction >= unit ? unit : 0;
    }
    std::fill(samples + count, samples + whole_vectors(count), 0);
    std::fill(taps + count, taps + whole_vectors(count), taps[0]);
    std::fill(blends + count, blends + whole_vectors(count), T{0});
  }

  void run_tiles(int64_t first, int64_t last, int64_t tiles) const {
    const detail::Scratch scratch(work_bytes());
    int64_t* const sample_offsets = scratch.data<int64_t>();
    int64_t* const tap_offsets = sample_offsets + room;
    T* memory = reinterpret_cast<T*>(tap_offsets + room);
    const Matrix<T> window = take_row(memory, span(), windows_.x.is_complex());
    const Matrix<T> sums = take_row(memory, room, windows_.out.is_complex());
    const Matrix<T> crossed = take_row(memory, room, true);
    T* const blends = memory;
    const Dots<T> dots{sample_offsets, tap_offsets, bank_.blended_bits > 0 ? blends : nullptr, bank_.length,
                       bank_.width()};
    const auto dot = ARGAND_ACTIVE(signal_kernels<T>()).dots;
    const Matrix<const T> taps = bank_.taps;
    std::pair<int64_t, int64_t> located;
    for (int64_t item = first; item < last; ++item) {
      const int64_t row = item / tiles;
      const int64_t at = item % tiles * tile_;
      const int64_t count = std::min(tile_, count_ - at);
      const detail::Quotient time = pace_.time_of(at);
      if (std::exchange(located, {time.rest, count}) != std::pair(time.rest, count))
        locate(time.rest, count, sample_offsets, tap_offsets, blends);
      windows_.fill(window.shifted(bank_.width() - bank_.length), row, time.whole - (bank_.length - 1),
                    sample_offsets[count - 1] + bank_.length);
      dot(dots, window.re, taps.re, sums.re, count);
      if (sums.im) dot(dots, window.im ? window.im : window.re, window.im ? taps.re : taps.im, sums.im, count);
      if (window.im && taps.im) {
        dot(dots, window.im, taps.im, crossed.re, count);
        dot(dots, window.re, taps.im, crossed.im, count);
        std::transform(sums.re, sums.re + count, crossed.re, sums.re, std::minus());
        std::transform(sums.im, sums.im + count, crossed.im, sums.im, std::plus());
      }
      windows_.line(windows_.out, row).write(at, count, sums);
    }
  }

  const Windows& windows_;
  const Bank<T>& bank_;
  Pace pace_;
  int64_t count_;
  int64_t tile_;
};

}  // namespace

void resample_whole(const Tensor& out, const Tensor& x, const Tensor& taps, const Pace& pace) {
  if (out.numel() == 0) return;
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) {
    const int64_t size = taps.size(-1);
    Bank<T> bank{{}, std::min(pace.unit, size + 1), ceil_div(size, pace.unit)};
    const int64_t width = bank.width();
    const detail::Scratch scratch(2 * (bank.rows * width + bank.rows * bank.length) * int64_t{sizeof(T)});
    T* memory = scratch.data<T>();
    const Matrix<T> rows = take_row(memory, bank.rows * width, taps.is_complex()).with_steps(width, 1);
    const Matrix<T> given = take_row(memory, bank.rows * bank.length, taps.is_complex());
    clear(rows, 0, bank.rows * width);
    clear(given, size, bank.rows * bank.length);
    bank.taps = rows;
    const Windows windows{out, x, nullptr};
    const int64_t alike = taps.numel() == size ? windows.rows() : 1;
    for (int64_t row = 0; row < windows.rows(); row += alike) {
      windows.line(taps, row).read(0, size, given);
      copy_between<T>(given.shifted((bank.length - 1) * bank.rows).with_steps(1, -bank.rows),
                      rows.at(0, width - bank.length), bank.rows, bank.length);
      Resampler<T>(windows, bank, pace, out.size(-1)).run(row, alike);
    }
  });
}

}  // namespace argand::cpu

void argand::detail::resample(const Resampling& job) {
  using namespace cpu;
  visit_float_type(job.history.dtype(), [&]<class T>(T /*type*/) {
    const Bank<T> bank{{plane_data<T>(job.bank), job.bank.is_complex() ? plane_data<T>(job.bank, 1) : nullptr},
                       job.bank.size(0),
                       job.history.size(-1) + 1,
                       job.blended_bits};
    const Windows windows{job.out, job.x, &job.history};
    const Resampler<T> resampler(windows, bank, job.pace, job.count);
    resampler.run(0, windows.rows());
    windows.pass<T>(resampler.work_bytes());
  });
}
