#pragma once

// The transform of one line: the first column of a matrix, with any step. A missing im reads as zeros and is not
// written. `to` may be `from`. Long lines use threads, whose number changes no bit.

#include "cpu/fft/plan.h"

namespace argand::cpu {

template <class T>
struct LineOptions {
  bool inverse = false;
  T scale = 1;
  bool prefetches = false;  ///< It pays only if the data is beyond L2. The next line is then one column on.
};

template <class T>
void transform_split(const SplitPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to,
                     const LineOptions<T>& options);

/// By the split or the chirp, whichever the plan has.
template <class T>
void transform_line(const FftPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to,
                    const LineOptions<T>& options);

/// `count` lines, from planar or interleaved arrays to planar ones.
template <class T>
void transform_narrow(const NarrowPlan<T>& plan, const Matrix<const T>& from, const Matrix<T>& to, int64_t count,
                      const LineOptions<T>& options);

/// Both sides are planar arrays.
template <class T>
void untangle_line(const Untangling<T>& job);

}  // namespace argand::cpu
