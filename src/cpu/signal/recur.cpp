// Channels fill the lanes of a vector, and with real coefficients so do the two planes of each. One or two such lanes
// leave room for their sections to run side by side. All get the same arithmetic.

#include <complex>

#include "argand/core/float_mode.h"
#include "argand/signal/loops.h"
#include "cpu/signal/window.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;
using detail::Recursion;

class Recurrence {
 public:
  explicit Recurrence(const Recursion& job)
      : job_(job),
        windows_{job.out, job.x, nullptr},
        is_paired_(job.a.is_complex() || (job.b.defined() && job.b.is_complex())),
        sections_(job.a.dim() == 2 ? job.a.size(0) : 1),
        own_order_(std::max(job.a.size(-1), job.b.defined() ? job.b.size(-1) : 1) - 1),
        order_(std::max<int64_t>(own_order_, 2)),
        lanes_each_(job.out.is_complex() && !is_paired_ ? 2 : 1),
        lanes_(windows_.rows() * lanes_each_ <= 2 ? 2 : ARGAND_ACTIVE(signal_kernels<double>()).lanes) {}

  void run() const {
    const int64_t size = 2 * (order_ + 1);
    const detail::Scratch scratch(2 * sections_ * size * int64_t{sizeof(double)});
    double* memory = scratch.data<double>();
    const Matrix<double> coefficients = take_row(memory, sections_ * size, is_paired_);
    clear(coefficients, 0, sections_ * size);
    for (int64_t section = 0; section < sections_; ++section)
      load_section(section, coefficients.shifted(section * size));
    const int64_t together = lanes_ / lanes_each_;
    parallel_for(ceil_div(windows_.rows(), together), job_.x.size(-1) * (2 + sections_ * order_ / 2),
                 [&](int64_t first, int64_t last) {
                   for (int64_t row = first * together; row < last * together; row += together)
                     run_rows(coefficients, row, std::min(together, windows_.rows() - row));
                 },
                 {work_bytes()});
  }

 private:
  static constexpr int64_t pitch = Recursion::span + most_lanes;  // Keeps the rows in different cache sets.

  int64_t state_size() const { return sections_ * order_ * lanes_; }
  int64_t work_bytes() const { return 2 * (state_size() + 2 * lanes_ * pitch) * int64_t{sizeof(double)}; }

  // As `Cascade` has them.
  void load_section(int64_t section, Matrix<double> row) const {
    const auto read = [&](const Tensor& from, Matrix<double> to) {
      Line::of(from, from.shape(), section).read(0, from.size(-1), to);
    };
    job_.b.defined() ? read(job_.b, row) : void(row.re[0] = 1);
    read(job_.a, row.shifted(order_ + 1));
    const auto get = [&](int64_t i) { return std::complex(row.re[i], row.im ? row.im[i] : 0); };
    const auto set = [&](int64_t i, std::complex<double> value) {
      row.re[i] = value.real();
      if (row.im) row.im[i] = value.imag();
    };
    const std::complex lead = get(order_ + 1);
    for (int64_t i = 0; i < 2 * (order_ + 1) && lead != 1.0; ++i) set(i, row.im ? get(i) / lead : get(i) / lead.real());
    for (int64_t k = 1; k <= order_; ++k) set(k, get(k) - get(order_ + 1 + k) * get(0));
  }

  // The planes of the `index`th row of a group, in memory whose lanes are `step` apart.
  Matrix<double> part(Matrix<double> all, int64_t index, int64_t step) const {
    Matrix<double> own = all.shifted(index * lanes_each_ * step);
    if (lanes_each_ == 2) own.im = own.re + step;
    return own;
  }

  // Between a tensor and [sections, order, lanes].
  template <class Move>
  void move_state(Matrix<double> state, Matrix<double> spare, int64_t first, int64_t rows, Move move) const {
    for (int64_t i = 0; i < rows && job_.state.defined(); ++i) {
      for (int64_t section = 0; section < sections_; ++section) {
        for (int64_t k = 0; k < own_order_; k += pitch) {
          move(Line{job_.state, ((first + i) * sections_ + section) * own_order_ + k, 1},
               std::min(pitch, own_order_ - k), part(spare, 0, pitch),
               part(state, i, 1).shifted((section * order_ + k) * lanes_).with_steps(0, lanes_));
        }
      }
    }
  }

  void silence(Matrix<double> state) const {
    for (int64_t lane = 0; lane < lanes_; ++lane) {
      const auto is_silent = [&](const double* plane) {
        for (int64_t i = lane; plane && i < state_size(); i += lanes_) {
          if (!(std::abs(plane[i]) < Recursion::silence)) return false;
        }
        return true;
      };
      if (!is_silent(state.re) || !is_silent(state.im)) continue;
      for (int64_t i = lane; i < state_size(); i += lanes_) clear(state, i, i + 1);
    }
  }

  Matrix<float> two_rows(const Tensor& tensor, int64_t first, int64_t rows) const {
    float* const start = detail::plane_data<float>(tensor) + windows_.line(tensor, first).offset;
    float* const other =
        detail::plane_data<float>(tensor, int{tensor.is_complex()}) + windows_.line(tensor, first + rows - 1).offset;
    return {start, nullptr, other - start, tensor.stride(-1)};
  }

  void run_rows(Matrix<const double> coefficients, int64_t first, int64_t rows) const {
    const detail::FlushingSubnormals flushing;
    const detail::Scratch scratch(work_bytes());
    double* memory = scratch.data<double>();
    const Matrix<double> by_lane = take_row(memory, lanes_ * pitch, is_paired_);
    const Matrix<double> by_time = take_row(memory, lanes_ * pitch, is_paired_);
    const Matrix<double> state = take_row(memory, state_size(), is_paired_);
    clear(state, 0, state_size());
    move_state(state, by_lane, first, rows, [](Line line, int64_t count, Matrix<double> spare, Matrix<double> own) {
      line.read(0, count, spare);
      copy_between<double>(spare, own, 1, count);
    });
    const Cascade cascade{coefficients, state, sections_, order_};
    const RecursionKernels kernels = ARGAND_ACTIVE(recursion_kernels());
    const auto through_memory = [&](int64_t at, int64_t count) {
      for (int64_t i = 0; i < rows; ++i) windows_.line(job_.x, first + i).read(at, count, part(by_lane, i, pitch));
      for (int64_t lane = rows * lanes_each_; lane < lanes_ && at == 0; ++lane)
        clear(by_lane.shifted(lane * pitch), 0, pitch);
      if (lanes_ == 2) {
        kernels.two_rows(cascade, by_lane.with_steps(pitch, 1), count);
      } else {
        copy_between<double>(by_lane.with_steps(1, pitch), by_time.with_steps(lanes_, 1), count, lanes_);
        kernels.vectors(cascade, by_time, count);
        copy_between<double>(by_time.with_steps(lanes_, 1), by_lane.with_steps(1, pitch), count, lanes_);
      }
      for (int64_t i = 0; i < rows; ++i) windows_.line(job_.out, first + i).write(at, count, part(by_lane, i, pitch));
    };
    // The pipeline mostly waits, so it can convert and gather for free.
    const bool is_direct = lanes_ == 2 && !is_paired_ && order_ == 2 && sections_ <= sections_together &&
                           job_.x.dtype() == job_.out.dtype() && real_dtype(job_.x.dtype()) == DType::float32;
    const Matrix<float> from = is_direct ? two_rows(job_.x, first, rows) : Matrix<float>();
    const Matrix<float> to = is_direct ? two_rows(job_.out, first, rows) : Matrix<float>();
    for (int64_t at = 0, count = 0, length = job_.x.size(-1); at < length; at += count) {
      count = std::min(Recursion::span - (job_.lead + at) % Recursion::span, length - at);
      is_direct ? kernels.pipeline(cascade, from.at(0, at), to.at(0, at), count) : through_memory(at, count);
      if ((job_.lead + at + count) % Recursion::span == 0) silence(state);
    }
    move_state(state, by_lane, first, rows, [](Line line, int64_t count, Matrix<double> spare, Matrix<double> own) {
      copy_between<double>(own, spare, 1, count);
      line.write(0, count, spare);
    });
  }

  const Recursion& job_;
  Windows windows_;
  bool is_paired_;  // The coefficients are complex, so a lane holds both planes.
  int64_t sections_;
  int64_t own_order_;
  int64_t order_;
  int64_t lanes_each_;
  int64_t lanes_;
};

}  // namespace
}  // namespace argand::cpu

void argand::detail::recur(const Recursion& job) { cpu::Recurrence(job).run(); }
