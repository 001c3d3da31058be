// Cuts the lines of an axis into groups, and reduces real transforms to complex ones.

#include "cpu/fft/axis.h"

#include <cstdlib>

#include "argand/core/shape.h"
#include "argand/ops/settings.h"
#include "cpu/batch_loop.h"
#include "cpu/fft/cache.h"
#include "cpu/fft/line.h"
#include "cpu/fft/strip.h"
#include "cpu/parallel.h"
#include "cpu/scratch.h"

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

// Transforms a few lines at a time, either side by side in a strip or one after another. Lines that lie the wrong way
// for that are copied, which transposes them within the cache.
template <class T>
class Group {
 public:
  Group(const AxisTransform<T>& transform, const FftPlan<T>& plan, bool is_strip, int64_t size)
      : transform_(transform),
        plan_(plan),
        kernels_(active_fft_kernels<T>()),
        is_strip_(is_strip),
        plane_(ceil_div(plan.length + 1, 16) * 16),
        scratch_(needs_buffers(size) ? 4 * plane_ * size * int64_t{sizeof(T)} : 0),
        stage_(buffer(0)),
        spare_(buffer(needs_buffers(size) ? 2 * plane_ * size : 0)) {}

  void run(const Matrix<const T>& from, const Matrix<T>& to, int64_t count) {
    count_ = count;
    if (is_strip_ && count < kernels_.lanes) {  // Stale subnormals in the idle lanes would be slow.
      for (const Matrix<T>& strip : {stage_, spare_}) std::fill_n(strip.re, (plan_.length + 1) * strip.row_step, T{0});
    }
    const bool folds = !plan_.fold.empty();
    switch (transform_.kind) {
      case FftKind::complex: return transform(from, to, transform_.scale);
      case FftKind::to_half: return folds ? even_to_half(from, to) : odd_to_half(from, to);
      case FftKind::from_half: return folds ? even_from_half(from, to) : odd_from_half(from, to);
    }
  }

 private:
  bool needs_buffers(int64_t size) const { return size > 1 || transform_.kind != FftKind::complex; }

  Matrix<T> buffer(int64_t offset) const {
    T* const data = scratch_.data<T>() + offset;
    return is_strip_ ? packed_strip(data, kernels_.lanes) : Matrix<T>{data, data + plane_, 1, 2 * plane_};
  }

  bool is_planar(const Matrix<const T>& lines) const {
    return is_strip_ ? count_ == kernels_.lanes && lines.column_step == 1 : lines.row_step == 1;
  }

  Matrix<const T> copied(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows) const {
    kernels_.copy(from, to, rows, count_);
    return to;
  }

  void transform(const Matrix<const T>& from, const Matrix<T>& to, T scale) const {
    const bool inverse = transform_.inverse;
    const bool is_whole = count_ == kernels_.lanes;
    const bool reads = is_strip_ ? is_whole && passes_read(from) : count_ == 1 || runs_along(from);
    const bool writes = is_strip_ ? is_whole && passes_write(to) : count_ == 1 || runs_along(to);
    const Matrix<const T> source = reads || from.re == stage_.re ? from : copied(from, stage_, plan_.length);
    const Matrix<T>& target = writes ? to : stage_;
    if (is_strip_) {
      transform_strip(*plan_.strip, source.swapped(inverse), target.swapped(inverse), spare_.re, scale);
    } else {
      for (int64_t i = 0; i < count_; ++i) transform_line(plan_, source.at(0, i), target.at(0, i), inverse, scale);
    }
    if (target.re != to.re) copied(target, to, plan_.length);
  }

  void fold(const Matrix<const T>& from, const Matrix<T>& to) const {
    const auto line = [&](int64_t i) {
      return Fold<T>{from.at(0, i), to.at(0, i), plan_.length, plan_.fold.planes(), transform_.inverse};
    };
    if (is_strip_) return kernels_.fold_strip(line(0));
    for (int64_t i = 0; i < count_; ++i) fold_line(line(i));
  }

  void even_to_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    transform(as_pairs(from), stage_, transform_.scale);
    fold(stage_, is_planar(to) ? to : spare_);
    if (!is_planar(to)) copied(spare_, to, plan_.length + 1);
  }

  void even_from_half(const Matrix<const T>& from, const Matrix<T>& to) const {
    fold(is_planar(from) ? from : copied(from, spare_, plan_.length + 1), stage_);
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
  bool is_strip_;
  int64_t plane_;
  Scratch scratch_;
  Matrix<T> stage_;
  Matrix<T> spare_;
  int64_t count_ = 0;
};

// The other dimensions, with the one that is closest in memory innermost.
template <class T>
BatchLoop<2> lines_of(const AxisTransform<T>& transform) {
  Dims order;
  for (int64_t dim = 0; dim < transform.shape.size(); ++dim) {
    if (dim != transform.axis) order.push_back(dim);
  }
  std::ranges::sort(order, std::greater(), [&](int64_t dim) { return std::abs(transform.to.strides[dim]); });
  BatchLoop<2> loop;
  for (const int64_t dim : order)
    loop.add(transform.shape[dim], {transform.from.strides[dim], transform.to.strides[dim]});
  return loop;
}

}  // namespace

template <class T>
void transform_axis(const AxisTransform<T>& transform) {
  const int64_t n = transform.shape[transform.axis];
  const bool folds = transform.kind != FftKind::complex && n % 2 == 0;
  const CachedPlan<T> cached(folds ? n / 2 : n, folds);
  const FftPlan<T>& plan = *cached;
  const BatchLoop<2> loop = lines_of(transform);
  const int64_t count = loop.inner_size();
  const Matrix<const T> from{transform.from.re, transform.from.im, transform.from.strides[transform.axis],
                             loop.inner_steps()[0]};
  const Matrix<T> to{transform.to.re, transform.to.im, transform.to.strides[transform.axis], loop.inner_steps()[1]};

  // Each side that lies the wrong way costs a transposition, and a strip that is not full is copied number by number.
  const int64_t lanes = active_fft_kernels<T>().lanes;
  const int along = int{runs_along(from)} + int{runs_along(to)};
  const auto copies = [&](int sides) { return static_cast<double>(sides * (6 * plan.length + 60)); };
  const double strip_cost = plan.strip ? plan.strip->cost + copies(along) : impossible;
  const double line_cost = plan.line_cost + copies(2 - along) / static_cast<double>(lanes);
  const bool is_strip =
      strip_cost * static_cast<double>(ceil_div(count, lanes)) + static_cast<double>(count % lanes * 4 * plan.length) <
      line_cost * static_cast<double>(count);

  const int64_t size = is_strip ? lanes : along == 2 ? 1 : std::min(count, lanes);
  const int64_t groups = ceil_div(count, size);
  const auto run = [&](int64_t first, int64_t last) {
    Group<T> group(transform, plan, is_strip, size);
    for (int64_t outer = first / groups; first < last; ++outer) {
      const auto offsets = loop.offsets(outer);
      for (int64_t line = (first - outer * groups) * size; line < count && first < last; line += size, ++first) {
        group.run(from.shifted(offsets[0]).at(0, line), to.shifted(offsets[1]).at(0, line),
                  std::min(size, count - line));
      }
    }
  };
  const int64_t total = loop.outer_count() * groups;
  if (total < num_threads()) return run(0, total);  // Leaves the threads to long lines.
  parallel_for(total, static_cast<int64_t>((is_strip ? strip_cost : line_cost * static_cast<double>(size)) / 2), run);
}

template void transform_axis(const AxisTransform<float>&);
template void transform_axis(const AxisTransform<double>&);

}  // namespace argand::cpu
