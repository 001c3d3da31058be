#include <cmath>

#include "argand/signal/loops.h"
#include "cpu/signal/line.h"
#include "cpu/signal/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

constexpr int64_t anchor_span = detail::Rotation::anchor_span;
constexpr int64_t table_size = detail::Rotation::table_size;
static_assert(table_size >= anchor_span + most_lanes);

template <class T>
void rotate(const detail::Rotation& job) {
  const Tensor& block = job.block;
  const int64_t samples = block.size(-1);
  const int64_t spans = detail::ceil_div(job.lead + samples, anchor_span);
  T table[2 * table_size];
  std::transform(job.table, job.table + 2 * table_size, table, [](double value) { return static_cast<T>(value); });
  const Matrix<const T> phasors{table, table + table_size, 0, 1};
  parallel_for(block.numel() / samples * spans, anchor_span / 2, [&](int64_t first, int64_t last) {
    alignas(64) T parts[2 * anchor_span] = {};
    const Matrix<T> z{parts, parts + anchor_span, 0, 1};
    for (int64_t item = first; item < last; ++item) {
      const int64_t anchor = item % spans * anchor_span - job.lead;
      const int64_t at = std::max<int64_t>(anchor, 0);
      const int64_t count = std::min(anchor + anchor_span, samples) - at;
      const double angle = job.angle_at(anchor);
      Line::of(block, block.shape(), item / spans).read(at, count, z);
      ARGAND_ACTIVE(signal_kernels<T>())
          .rotate(z, phasors.shifted(at - anchor), static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle)),
                  count);
      Line::of(job.out, block.shape(), item / spans).write(at, count, z);
    }
  });
}

}  // namespace
}  // namespace argand::cpu

void argand::detail::rotate(const Rotation& job) {
  visit_float_type(job.block.dtype(), [&]<class T>(T /*type*/) { cpu::rotate<T>(job); });
}
