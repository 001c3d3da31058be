// The loops of the streaming filters, on Eigen.

#include <array>
#include <complex>

#include "argand/backends/eigen/walk.h"
#include "argand/core/scratch.h"
#include "argand/signal/loops.h"

namespace argand::detail {
namespace {

using backends::eigen::Walk;

std::array<Walk, 2> walks_of(const Tensor& tensor, int64_t length) {
  const Dims shape = with_entry(tensor.shape(), tensor.dim() - 1, length);
  return {Walk(tensor, shape, tensor.strides()), Walk(tensor, shape, tensor.strides(), {}, int{tensor.is_complex()})};
}

// Each channel is a window of its history and a piece of the block, which slides on. `taps[plane]` is a bank.
template <class T>
void resample_plainly(const Resampling& job, std::array<const T*, 2> taps, int64_t rows, int64_t width) {
  constexpr int64_t piece = 4096;
  const int64_t kept = job.history.size(-1);
  const int64_t samples = job.x.size(-1);
  const int x_planes = plane_count(job.history.dtype());
  const Scratch memory(int64_t{sizeof(T)} * 2 * (kept + piece));
  const auto window = [&](int plane) { return memory.data<T>() + plane * (kept + piece); };
  auto input = walks_of(job.x, samples);
  auto before = walks_of(job.history, kept);
  auto after = before;
  auto output = walks_of(job.out, job.count);
  for (int64_t left = job.x.numel(); left > 0; left -= samples) {
    for (int plane = 0; plane < x_planes; ++plane) before[plane].read(window(plane), kept);
    for (int64_t first = 0, made = 0; first < samples; first += piece) {
      const int64_t length = std::min(piece, samples - first);
      for (int plane = 0; plane < x_planes; ++plane) input[plane].read(window(plane) + kept, length);
      for (; made < job.count && job.pace.time_of(made).whole < first + length; ++made) {
        const Quotient time = job.pace.time_of(made);
        const int64_t row = std::min(time.rest >> job.blended_bits, rows - 1);
        const auto dot = [&](int x, int tap) -> T {
          if (x >= x_planes || !taps[tap]) return 0;
          using Line = Eigen::Map<const Eigen::ArrayX<T>>;
          const auto with = [&](int64_t i) {
            return (Line(window(x) + time.whole - first, kept + 1) *
                    Line(taps[tap] + (i + 1) * width - kept - 1, kept + 1))
                .sum();
          };
          if (job.blended_bits == 0) return with(row);
          return std::lerp(with(row), with(row + 1),
                           std::ldexp(static_cast<T>(time.rest - (row << job.blended_bits)), -job.blended_bits));
        };
        output[0].put(dot(0, 0) - dot(1, 1));
        if (job.out.is_complex()) output[1].put(dot(0, 1) + dot(1, 0));
      }
      for (int plane = 0; plane < x_planes; ++plane)
        std::copy(window(plane) + length, window(plane) + length + kept, window(plane));
    }
    for (int plane = 0; plane < x_planes; ++plane) after[plane].write(window(plane), kept);
  }
}

// A section on one sample, for real or complex `Number`s.
template <class Number>
Number through_section(const Number* b, const Number* a, Number* state, Number x) {
  const Number y = b[0] * x + state[0];
  state[0] = b[1] * x + state[1] - a[1] * y;
  state[1] = b[2] * x - a[2] * y;
  return y;
}

// For the sections of an `Iir`. With real ones, each plane is a signal of its own.
template <class Number>
void recur_plainly(const Recursion& job, int plane) {
  constexpr bool is_pair = !std::is_same_v<Number, double>;
  const auto read = [&](std::array<Walk, 2>& from, bool has_im) {
    if constexpr (is_pair)
      return Number{from[0].next<double>(), has_im ? from[1].next<double>() : 0};
    else
      return from[plane].next<double>();
  };
  const auto write = [&](std::array<Walk, 2>& to, Number value) {
    to[plane].put(std::real(value));
    if (is_pair) to[1].put(std::imag(value));
  };
  const int64_t rows = job.a.size(0);
  const Scratch memory(int64_t{sizeof(Number)} * 8 * rows);
  Number* const state = memory.data<Number>() + 6 * rows;
  auto numerators = walks_of(job.b, 3);
  auto denominators = walks_of(job.a, 3);
  for (Number* row = memory.data<Number>(); row < state; row += 6) {
    for (int i = 0; i < 6; ++i) row[i] = read(i < 3 ? numerators : denominators, true);
    for (const int i : {0, 1, 2, 4, 5}) row[i] /= row[3];
  }
  const int64_t samples = job.x.size(-1);
  auto input = walks_of(job.x, samples);
  auto output = walks_of(job.out, samples);
  auto before = walks_of(job.state, 2);
  auto after = before;
  for (int64_t left = job.x.numel(); left > 0; left -= samples) {
    for (int64_t i = 0; i < 2 * rows; ++i) state[i] = read(before, true);
    for (int64_t n = 1; n <= samples; ++n) {
      Number value = read(input, job.x.is_complex());
      for (int64_t i = 0; i < rows; ++i)
        value = through_section(memory.data<Number>() + 6 * i, memory.data<Number>() + 6 * i + 3, state + 2 * i, value);
      write(output, value);
      const auto is_silent = [](Number each) { return std::abs(each) < Recursion::silence; };
      if ((job.lead + n) % Recursion::span == 0 && std::all_of(state, state + 2 * rows, is_silent))
        std::fill_n(state, 2 * rows, 0);
    }
    for (int64_t i = 0; i < 2 * rows; ++i) write(after, state[i]);
  }
}

}  // namespace

void filter(const Filtering& job) {
  visit_float_type(job.history->dtype(), [&]<class T>(T /*type*/) {
    const int64_t width = job.taps.numel();
    const Scratch memory(int64_t{sizeof(T)} * 2 * width);
    T* const taps = memory.data<T>();
    for (int plane = 0; plane < plane_count(job.taps.dtype()); ++plane)
      Walk(job.taps, {}, plane).read(taps + (plane + 1) * width - 1, width, -1);
    resample_plainly<T>({job.out, job.x, job.taps, *job.history, {1, job.decimation, job.start}, job.count},
                        {taps, job.taps.is_complex() ? taps + width : nullptr}, 1, width);
  });
}

void resample(const Resampling& job) {
  visit_float_type(job.history.dtype(), [&]<class T>(T /*type*/) {
    resample_plainly<T>(job, {plane_data<T>(job.bank), job.bank.is_complex() ? plane_data<T>(job.bank, 1) : nullptr},
                        job.bank.size(0), job.bank.size(1));
  });
}

void recur(const Recursion& job) {
  const FlushingSubnormals flushing;
  if (job.a.is_complex()) return recur_plainly<std::complex<double>>(job, 0);
  for (int plane = 0; plane < plane_count(job.x.dtype()); ++plane) recur_plainly<double>(job, plane);
}

void rotate(const Rotation& job) {
  Walk from[] = {Walk(job.block), Walk(job.block, {}, int{job.block.is_complex()})};
  Walk to[] = {Walk(job.out), Walk(job.out, {}, 1)};
  const auto times = [](std::complex<double> a, std::complex<double> b) {
    return std::complex(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  };
  const int64_t samples = job.block.size(-1);
  for (int64_t left = job.block.numel(); left > 0; left -= samples) {
    for (int64_t anchor = -job.lead; anchor < samples; anchor += Rotation::anchor_span) {
      const std::complex<double> phasor = std::polar(1.0, job.angle_at(anchor));
      for (int64_t i = std::max<int64_t>(-anchor, 0); i < std::min(Rotation::anchor_span, samples - anchor); ++i) {
        const std::complex sample(from[0].next<double>(), job.block.is_complex() ? from[1].next<double>() : 0);
        const std::complex<double> turned =
            times(sample, times(phasor, {job.table[i], job.table[Rotation::table_size + i]}));
        to[0].put(turned.real());
        to[1].put(turned.imag());
      }
    }
  }
}

}  // namespace argand::detail
