// Cuts the lines of an axis into groups, and reduces real transforms to complex ones.

#include "cpu/fft/axis.h"

#include <cstdlib>

#include "argand/core/kept.h"
#include "argand/core/scratch.h"
#include "argand/core/shape.h"
#include "cpu/engine/nest.h"
#include "cpu/engine/tuning.h"
#include "cpu/fft/line.h"
#include "cpu/fft/plan.h"
#include "cpu/fft/strip.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

// Whether the entries of a line lie closer together than the lines.
template <class T>
bool runs_along(const Matrix<T>& lines) {
  return std::abs(lines.row_step) <= std::abs(lines.column_step) || lines.column_step == 0;
}

// Entries 2 j and 2 j + 1 of real lines, as entry j of complex ones.
template <class T>
Matrix<T> as_pairs(const Matrix<T>& lines) {
  return {lines.re, lines.re + lines.row_step, 2 * lines.row_step, lines.column_step};
}

template <class T>
constexpr std::size_t plan_kind = sizeof(T);

// How the lines of an axis are taken.
struct Grouping {
  bool in_strips;  // Side by side, or else one after another.
  int64_t size;    // The lines of a group.
  bool prefetches;
  double cost;
};

// Transforms a few lines at a time. Lines that lie the wrong way for the kernels are copied, which transposes them
// within the cache.
template <class T>
class Group {
 public:
  Group(const AxisTransform<T>& transform, const FftPlan<T>& plan, const Grouping& grouping)
      : transform_(transform),
        plan_(plan),
        kernels_(active_fft_kernels<T>()),
        grouping_(grouping),
        plane_(ceil_div(plan.length + 1, 16) * 16),
        buffer_size_(grouping.size > 1 || transform.kind != FftKind::complex ? 2 * plane_ * grouping.size : 0),
        scratch_(2 * buffer_size_ * int64_t{sizeof(T)}),
        stage_(buffer(0)),
        spare_(buffer(buffer_size_)) {}

  void run(const Matrix<const T>& from, const Matrix<T>& to, int64_t count) {
    count_ = count;
    is_whole_ = (count & (kernels_.lanes - 1)) == 0;
    if (grouping_.in_strips && !is_whole_) {  // Stale subnormals in the idle lanes would be slow.
      for (const Matrix<T>& strips : {stage_, spare_})
        std::fill_n(strips.re, (plan_.length + 1) * strips.row_step, T{0});
    }
    const bool untangles = !plan_.untangling.empty();
    switch (transform_.kind) {
      case FftKind::complex: return transform(from, to, transform_.scale);
      case FftKind::to_half: return untangles ? even_to_half(from, to) : odd_to_half(from, to);
      case FftKind::from_half: return untangles ? even_from_half(from, to) : odd_from_half(from, to);
    }
  }

 private:
  Matrix<T> buffer(int64_t offset) const {
    T* const data = scratch_.data<T>() + offset;
    return grouping_.in_strips ? packed_strip(data, grouping_.size) : Matrix<T>{data, data + plane_, 1, 2 * plane_};
  }

  bool is_planar(const Matrix<const T>& lines) const {
    return lines.im && (grouping_.in_strips ? is_whole_ && lines.column_step == 1 : lines.row_step == 1);
  }

  // Whether the kernels take the lines where they lie. A split takes any line, but is quick only on arrays.
  bool reaches(const Matrix<const T>& lines, bool is_input) const {
    if (grouping_.in_strips) return is_input ? is_whole_ && passes_read(lines) : is_planar(lines);
    if (plan_.takes_arrays()) return is_input ? passes_read(lines.transposed()) : is_planar(lines);
    return count_ == 1 || runs_along(lines);
  }

  Matrix<const T> copied(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows) const {
    kernels_.copy(from, to, rows, count_);
    return to;
  }

  // The footprint of a strip's lines, which is one array if each follows the one before.
  Matrix<const T> block_of(const Matrix<const T>& lines) const {
    const int64_t lanes = kernels_.lanes;
    if (lines.column_step != plan_.length * lines.row_step) return footprint(lines, lanes);
    return footprint(lines.with_steps(lanes * lines.row_step, lines.row_step), lanes);
  }

  void transform(const Matrix<const T>& from, const Matrix<T>& to, T scale) const {
    const bool inverse = transform_.inverse;
    const bool reads = from.re == stage_.re || reaches(from, true);
    const Matrix<const T> source = reads ? from : copied(from, stage_, plan_.length);
    const Matrix<T>& target = reaches(to, false) ? to : stage_;
    if (grouping_.in_strips) {
      for (int64_t i = 0; i < count_; i += kernels_.lanes) {
        Lookahead<T> ahead;
        if (grouping_.prefetches) ahead = {block_of(to.at(0, i)), block_of(from.at(0, count_ + i))};
        transform_strip(*plan_.strip, source.at(0, i).swapped(inverse), target.at(0, i).swapped(inverse), spare_.re,
                        scale, ahead);
      }
    } else if (plan_.short_kernel.run) {
      plan_.short_kernel.run(plan_.short_twiddles.data(), source.swapped(inverse), target.swapped(inverse), count_,
                             scale);
    } else if (plan_.narrow) {
      transform_narrow(*plan_.narrow, source, target, count_, {inverse, scale, grouping_.prefetches});
    } else {
      for (int64_t i = 0; i < count_; ++i)
        transform_line(plan_, source.at(0, i), target.at(0, i), {inverse, scale, grouping_.prefetches});
    }
    if (target.re != to.re) copied(target, to, plan_.length);
  }

  void untangle(const Matrix<const T>& from, const Matrix<T>& to) const {
    for (int64_t i = 0; i < count_; i += grouping_.in_strips ? kernels_.lanes : 1) {
      const Untangling<T> part{from.at(0, i), to.at(0, i), plan_.length, plan_.untangling.data(), transform_.inverse};
      grouping_.in_strips ? kernels_.untangle_strip(part) : untangle_line(part);
    }
  }

  void even_to_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    transform(as_pairs(from), stage_, transform_.scale);
    untangle(stage_, is_planar(to) ? to : spare_);
    if (!is_planar(to)) copied(spare_, to, plan_.length + 1);
  }

  void even_from_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    untangle(is_planar(from) ? from : copied(from, spare_, plan_.length + 1), stage_);
    transform(stage_, as_pairs(to), 2 * transform_.scale);
  }

  void odd_to_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    transform(from, stage_, transform_.scale);
    for (int64_t i = 0; i < count_; ++i) *stage_.at(0, i).im = 0;
    copied(stage_, to, plan_.length / 2 + 1);
  }

  // Each missing entry adds the conjugate of what its mirror image does, so the result is twice a real part.
  void odd_from_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    static constexpr T zero = 0;
    const int64_t given = plan_.length / 2 + 1;
    copied(from, stage_, given);
    copied({&zero}, stage_.at(given, 0), plan_.length - given);
    for (int64_t i = 0; i < count_; ++i) {
      *stage_.at(0, i).re /= 2;
      *stage_.at(0, i).im = 0;
    }
    transform(stage_, to, 2 * transform_.scale);
  }

  const AxisTransform<T>& transform_;
  const FftPlan<T>& plan_;
  const FftKernels<T>& kernels_;
  const Grouping& grouping_;
  int64_t plane_;
  int64_t buffer_size_;
  detail::Scratch scratch_;
  Matrix<T> stage_;
  Matrix<T> spare_;
  int64_t count_ = 0;
  bool is_whole_ = false;  // Whether the lines fill all their strips.
};

// For `count` adjacent lines of `elements` in all. `along` counts the sides, from and to, where lines are arrays.
template <class T>
Grouping group_lines(const FftPlan<T>& plan, int64_t count, int along, int64_t elements) {
  const int64_t lanes = active_fft_kernels<T>().lanes;
  const int64_t line_bytes = 2 * plan.length * int64_t{sizeof(T)};
  // A side that lies the wrong way is transposed, and a strip that is not full is copied number by number.
  const auto copy_cost = static_cast<double>(plan.length * (line_bytes * lanes > tuning::cached_strip_bytes ? 16 : 7));
  const double strip_cost = plan.strip ? plan.strip->cost + along * copy_cost : impossible;
  const double line_cost = plan.line_cost + (2 - along) * copy_cost / static_cast<double>(lanes);
  const bool in_strips =
      strip_cost * static_cast<double>(ceil_div(count, lanes)) + static_cast<double>(count % lanes * 4 * plan.length) <
      line_cost * static_cast<double>(count);
  // Short lines come in larger groups, which share the cost of the calls.
  const int64_t least = in_strips ? lanes : along < 2 ? std::min(count, lanes) : plan.takes_arrays() ? 2 : 1;
  const int64_t size =
      least * std::clamp<int64_t>(tuning::cached_strip_bytes / 2 / (least * line_bytes), 1, ceil_div(count, least));
  const double each = in_strips ? strip_cost / static_cast<double>(lanes) : line_cost;
  return {in_strips, plan.takes_arrays() ? std::max<int64_t>(size, 2) : size,
          runs_slab || 2 * elements * int64_t{sizeof(T)} >= tuning::cached_transform_bytes,
          each * static_cast<double>(size)};
}

// Calls `f` with the plan, the lines, the first of those that are adjacent on both sides, and how to take them.
template <class T, class F>
auto with_lines(const AxisTransform<T>& transform, F f) {
  const int64_t n = transform.shape[transform.axis];
  const bool untangles = transform.kind != FftKind::complex && n % 2 == 0;
  const detail::Kept<FftPlan<T>> cached({&plan_kind<T>, 2 * n + int64_t{untangles}},
                                        [&] { return FftPlan<T>(untangles ? n / 2 : n, untangles); });
  const FftPlan<T>& plan = *cached;
  Nest<2> lines;
  lines.add_in_memory_order(transform.shape, transform.axis, 1, [&](int64_t dim, std::size_t i) {
    return (i == 0 ? transform.from.strides : transform.to.strides)[dim];
  });
  const int64_t count = lines.size(lines.inner());
  lines.set_block(lines.inner(), count);
  const Matrix<const T> from{transform.from.re, transform.from.im, transform.from.strides[transform.axis],
                             lines.step(lines.inner(), 0)};
  const Matrix<T> to{transform.to.re, transform.to.im, transform.to.strides[transform.axis],
                     lines.step(lines.inner(), 1)};
  return f(plan, lines, from, to,
           group_lines(plan, count, int{runs_along(from)} + int{runs_along(to)}, lines.count() * count * plan.length));
}

template <class T>
void run_groups(const AxisTransform<T>& transform, const FftPlan<T>& plan, const Nest<2>& lines,
                const Matrix<const T>& from, const Matrix<T>& to, const Grouping& grouping) {
  const int64_t count = lines.size(lines.inner());
  const int64_t size = grouping.size;
  const int64_t groups = ceil_div(count, size);
  const auto run = [&](int64_t first, int64_t last) {
    Group<T> group(transform, plan, grouping);
    for (int64_t outer = first / groups; first < last; ++outer) {
      const auto at = lines.at(outer);
      for (int64_t line = (first - outer * groups) * size; line < count && first < last; line += size, ++first) {
        group.run(from.shifted(at.offset(0)).at(0, line), to.shifted(at.offset(1)).at(0, line),
                  std::min(size, count - line));
      }
    }
  };
  const int64_t total = lines.count() * groups;
  if (total < usable_threads()) return run(0, total);  // Leaves the threads to long lines.
  parallel_for(total, static_cast<int64_t>(grouping.cost / 2), run);
}

}  // namespace

template <class T>
void transform_axis(const AxisTransform<T>& transform) {
  with_lines(transform, [&](const auto&... layout) { run_groups(transform, layout...); });
}

template <class T>
bool takes_strips(const AxisTransform<T>& transform) {
  return with_lines(transform, [](const auto& /*plan*/, const auto& /*lines*/, const auto& /*from*/, const auto& /*to*/,
                                  const Grouping& grouping) { return grouping.in_strips; });
}

template bool takes_strips(const AxisTransform<float>&);
template bool takes_strips(const AxisTransform<double>&);
template void transform_axis(const AxisTransform<float>&);
template void transform_axis(const AxisTransform<double>&);

}  // namespace argand::cpu
