#pragma once

// Transforms side by side, one in each lane.

#include <algorithm>

#include "cpu/engine/tuning.h"
#include "cpu/fft/plan.h"

namespace argand::cpu {

template <class T>
Matrix<T> packed_strip(T* data, int64_t lanes) {
  return {data, data + lanes, 2 * lanes, 1};
}

/// Whether the first pass can read a matrix where it lies, and whether the last can write it.
template <class T>
bool passes_read(const Matrix<const T>& matrix) {
  return matrix.im && (matrix.column_step == 1 || matrix.has_paired_rows());
}
template <class T>
bool passes_write(const Matrix<T>& matrix) {
  return matrix.im && matrix.column_step == 1;
}

/// The memory of a strip as two streams to prefetch, or null if it has no such form.
template <class T>
[[gnu::always_inline]] inline Matrix<const T> footprint(const Matrix<T>& strip, int64_t lanes) {
  if (strip.has_paired_rows()) return {strip.re, strip.re + lanes, strip.row_step, 1};
  if (strip.im && strip.column_step == 1) return strip;
  return {};
}

/// Prefetching while the passes compute overlaps the time for memory with the time for arithmetic.
template <class T>
struct Lookahead {
  Matrix<const T> destination = {};  ///< The footprint of where this strip's results end up.
  Matrix<const T> next = {};         ///< That of the next strip's input.
};

/// The forward transform, times `scale`. `work` is a packed strip. `to` may be `from`, or `work`.
template <class T>
[[gnu::always_inline]] inline void transform_strip(const StripPlan<T>& plan, const Matrix<const T>& from,
                                                   const Matrix<T>& to, T* work, T scale, const Lookahead<T>& ahead) {
  const Pass<T>& first = plan.passes.front();
  const Pass<T>& last = plan.passes.back();
  if (&first == &last) {
    first.start(first, from, to, 0, 1, ahead.next);
    if (scale != 1) plan.kernels.scale_strip(to, plan.length, scale);
    return;
  }
  // A long strip takes each of the last pass's inputs through all the passes before, while that is in L1.
  const Matrix<T> strip = packed_strip(work, plan.kernels.lanes);
  const bool is_long =
      plan.passes.size() > 2 && plan.length * strip.row_step * int64_t{sizeof(T)} > tuning::cached_strip_bytes;
  const int64_t rows = is_long ? last.span : plan.length;
  const int64_t butterflies = is_long ? first.span / last.radix : first.span;
  for (int64_t row = 0, done = 0; row < plan.length; row += rows, done += butterflies) {
    first.start(first, from, strip, done, done + butterflies, ahead.destination);
    const Matrix<T> part = strip.at(row, 0);
    for (const Pass<T>* pass = &first + 1; pass != &last; ++pass) pass->merge(*pass, part.re, part, rows, {});
    if (scale != 1) plan.kernels.scale_strip(part, rows, scale);
  }
  last.merge(last, work, to, plan.length, ahead.next);
}

}  // namespace argand::cpu
