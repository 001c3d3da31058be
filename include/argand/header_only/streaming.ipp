// The loops of the streaming filters, on Eigen.

#include <array>

#include "argand/backends/eigen/walk.h"
#include "argand/core/scratch.h"
#include "argand/signal/loops.h"

namespace argand::detail {
namespace {

using backends::eigen::Walk;

// Each channel is a window of its history and a piece of the block, which slides on.
template <class T>
void filter_plainly(const Filtering& job) {
  constexpr int64_t piece = 4096;
  const int64_t kept = job.taps.numel() - 1;
  const int64_t samples = job.x.size(-1);
  const int x_planes = plane_count(job.history->dtype());
  const int tap_planes = plane_count(job.taps.dtype());
  const Scratch memory(int64_t{sizeof(T)} * 2 * (2 * kept + 1 + piece));
  const auto reversed_taps = [&](int plane) { return memory.data<T>() + plane * (kept + 1); };
  const auto window = [&](int plane) { return reversed_taps(2) + plane * (kept + piece); };
  const auto walks = [](const Tensor& tensor, const Dims& shape) {
    return std::array{Walk(tensor, shape, tensor.strides()),
                      Walk(tensor, shape, tensor.strides(), {}, int{tensor.is_complex()})};
  };
  for (int plane = 0; plane < tap_planes; ++plane) {
    Walk(job.taps, {}, plane).read(reversed_taps(plane), kept + 1);
    std::reverse(reversed_taps(plane), reversed_taps(plane + 1));
  }
  auto input = walks(job.x, job.x.shape());
  auto before = walks(*job.history, job.history->shape());
  auto after = before;
  auto output = walks(job.out, with_entry(job.out.shape(), job.out.dim() - 1, job.count));
  for (int64_t left = job.x.numel(); left > 0; left -= samples) {
    for (int plane = 0; plane < x_planes; ++plane) before[plane].read(window(plane), kept);
    for (int64_t first = 0, made = 0; first < samples; first += piece) {
      const int64_t length = std::min(piece, samples - first);
      for (int plane = 0; plane < x_planes; ++plane) input[plane].read(window(plane) + kept, length);
      for (; made < job.count && job.start + made * job.decimation < first + length; ++made) {
        const auto dot = [&](int x, int tap) -> T {
          if (x >= x_planes || tap >= tap_planes) return 0;
          using Line = Eigen::Map<const Eigen::ArrayX<T>>;
          return (Line(window(x) + job.start + made * job.decimation - first, kept + 1) *
                  Line(reversed_taps(tap), kept + 1))
              .sum();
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

}  // namespace

void filter(const Filtering& job) {
  visit_float_type(job.history->dtype(), [&]<class T>(T /*type*/) { filter_plainly<T>(job); });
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
