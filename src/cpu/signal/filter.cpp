#include "argand/signal/loops.h"
#include "cpu/engine/tuning.h"
#include "cpu/signal/window.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

// A tile's samples are copied into a window. With decimation they are then dealt into that many rows, so that each
// tap meets neighbouring samples for neighbouring outputs.
template <class T>
class Filter {
 public:
  explicit Filter(const detail::Filtering& job)
      : job_(job),
        windows_{job.out, job.x, job.history},
        taps_(job.taps.size(-1)),
        tile_(tuning::filter_tile(job.decimation, most_lanes)),
        stride_(tile_ == 1 ? 1 : job.decimation),
        phases_(std::min(stride_, taps_)),
        pitch_(whole_vectors(whole_vectors(tile_) + ceil_div(taps_, stride_)) | most_lanes),
        span_(stride_ * pitch_) {}

  void run() const {
    const int64_t tiles = ceil_div(job_.count, tile_);
    const int64_t cost =
        std::min(tile_, job_.count) * (taps_ * detail::plane_count(job_.out.dtype()) / 32 + stride_ / 2 + 1);
    parallel_for(windows_.rows() * tiles, cost, [&](int64_t first, int64_t last) { run_tiles(first, last, tiles); },
                 {work_bytes()});
    if (job_.history) windows_.pass<T>(work_bytes());
  }

 private:
  int64_t dealt_size() const { return stride_ > 1 ? phases_ * pitch_ : 0; }
  int64_t work_bytes() const {
    return 2 * (span_ + dealt_size() + whole_vectors(tile_) + whole_vectors(taps_)) * int64_t{sizeof(T)} + 8 * taps_;
  }

  void deal(Matrix<T> window, Matrix<T> dealt, int64_t columns) const {
    if (stride_ != 2 || phases_ != 2)
      return copy_between<T>(window.with_steps(1, stride_), dealt.with_steps(pitch_, 1), phases_, columns);
    // Two rows are too few to transpose by vectors, but they part as re and im do.
    copy_between<T>({window.re, window.re + 1, 0, 2}, {dealt.re, dealt.re + pitch_, 0, 1}, 1, columns);
    if (window.im) copy_between<T>({window.im, window.im + 1, 0, 2}, {dealt.im, dealt.im + pitch_, 0, 1}, 1, columns);
  }

  void run_tiles(int64_t first, int64_t last, int64_t tiles) const {
    const detail::Scratch scratch(work_bytes());
    T* memory = scratch.data<T>();
    const Matrix<T> window = take_row(memory, span_, job_.x.is_complex());
    const Matrix<T> dealt = take_row(memory, dealt_size(), job_.x.is_complex());
    const Matrix<T> sums = take_row(memory, whole_vectors(tile_), job_.out.is_complex());
    const Matrix<T> taps = take_row(memory, whole_vectors(taps_), job_.taps.is_complex());
    auto* const offsets = reinterpret_cast<int64_t*>(memory);
    for (int64_t k = taps_ - 1, phase = 0, column = 0; k >= 0; --k) {
      offsets[k] = phase * pitch_ + column;
      if (++phase == stride_) phase = 0, ++column;
    }
    const SignalKernels<T> kernels = ARGAND_ACTIVE(signal_kernels<T>());
    for (int64_t item = first; item < last; ++item) {
      const int64_t row = item / tiles;
      const int64_t at = item % tiles * tile_;
      if (item == first || (at == 0 && job_.taps.dim() > 1)) windows_.line(job_.taps, row).read(0, taps_, taps);
      const int64_t count = std::min(tile_, job_.count - at);
      const int64_t needed = (count - 1) * stride_ + taps_;
      const int64_t columns = whole_vectors(count) + (taps_ - 1) / stride_;
      windows_.fill(window, row, job_.start + at * job_.decimation - (taps_ - 1), needed);
      clear(window, needed, columns * stride_);  // Spare lanes must not meet subnormal numbers, which are slow.
      if (stride_ > 1) deal(window, dealt, columns);
      kernels.filter(stride_ > 1 ? dealt : window, offsets, taps, taps_, sums, count);
      windows_.line(job_.out, row).write(at, count, sums);
    }
  }

  const detail::Filtering& job_;
  Windows windows_;
  int64_t taps_;
  int64_t tile_;
  int64_t stride_;  // The decimation within a tile.
  int64_t phases_;  // The rows that some tap meets.
  int64_t pitch_;   // An odd number of vectors, so that rows fall in different cache sets.
  int64_t span_;
};

}  // namespace
}  // namespace argand::cpu

void argand::detail::filter(const Filtering& job) {
  using namespace cpu;
  detail::visit_float_type(promote_types(job.x.dtype(), job.taps.dtype()),
                           [&]<class T>(T /*type*/) { Filter<T>(job).run(); });
}
