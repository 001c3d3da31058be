#pragma once

// What the FFT asks of an instruction set. Every kernel transforms forwards; swapping re with im on both sides gives
// the inverse. In a matrix, a transform runs down each column. A strip is a matrix with a column in each lane, and a
// packed strip has each row's pack of im right after its pack of re.

#include "cpu/engine/matrix.h"

namespace argand::cpu {

/// The radices with unrolled butterflies. Other primes up to `largest_radix` share a loop.
inline constexpr int unrolled_radices[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 16, 32};
inline constexpr int largest_radix = 127;
/// A larger power of two, with twiddles too, would spill more than another pass costs.
inline constexpr int largest_twiddled_power = 16;

/// The least radix that has `Pass::across`.
inline constexpr int least_across = 8;

/// The columns that a narrow split may have.
inline constexpr int narrow_columns[] = {4, 8, 16};

/// One round of butterflies of a decimation in time.
template <class T>
struct Pass {
  int64_t radix = 1;
  int64_t span = 1;                  ///< The rows between a butterfly's inputs.
  const int64_t* sources = nullptr;  ///< First pass: the first row that each butterfly reads.
  const T* twiddles = nullptr;       ///< Later passes: radix - 1 pairs for each of `span` butterflies.
  const T* roots = nullptr;          ///< The radix's roots of unity, as pairs.
  /// Butterflies `first` to `last` of the first pass, from a planar or interleaved strip to a planar one.
  /// Either kind of pass prefetches a row of `ahead`, unless that is null, for each row that it transforms.
  void (*start)(const Pass& pass, const Matrix<const T>& from, const Matrix<T>& to, int64_t first, int64_t last,
                const Matrix<const T>& ahead) = nullptr;
  /// If not null, the same for a strip of just this pass, from `count` packed strips `step` apart to adjacent strips.
  void (*across)(const Pass& pass, const T* from, int64_t step, const Matrix<T>& to, int64_t count,
                 const Matrix<const T>& ahead) = nullptr;
  /// A later pass over `rows` rows, from a packed strip to the same rows of a planar one.
  void (*merge)(const Pass& pass, const T* from, const Matrix<T>& to, int64_t rows,
                const Matrix<const T>& ahead) = nullptr;
};

/// The step between the two rounds of a split transform. It takes a packed strip, `lanes` rows at a time (the last
/// tile may overlap the one before), transposes each tile, multiplies it by twiddles and stores it packed.
template <class T>
struct Turn {
  const T* from;
  int64_t rows;
  const T* twiddles;     ///< A packed row for each row of a tile.
  int64_t twiddle_step;  ///< From one tile to the next, as the other steps are.
  const T* shifts;       ///< If not null, a packed row that multiplies all of a tile.
  int64_t shift_step;
  T scale;
  T* to;
  int64_t tile_step;
};

/// Between the transform of a real line's `half` pairs and the first `half + 1` entries of the line's own transform.
/// Entries k and `half - k` of either side depend only on those of the other.
template <class T>
struct Untangling {
  Matrix<const T> from;
  Matrix<T> to;
  int64_t half;
  const T* twiddles;  ///< For k up to `half / 2`: all of re, then all of im.
  bool inverse;
};

/// A whole split of `rows` rows, for `count` lines that are planar or interleaved arrays, into planar arrays.
template <class T>
struct ShortKernel {
  int64_t rows = 0;        ///< 0 if it has a line in each lane, and so no twiddles.
  int64_t line_lanes = 0;  ///< The columns of a strip, which the packed rows of `twiddles` repeat to fill the lanes.
  void (*run)(const T* twiddles, const Matrix<const T>& from, const Matrix<T>& to, int64_t count, T scale) = nullptr;
};

/// The turn and the second round of a narrow split, from its packed strips to a planar array.
template <class T>
struct Join {
  const T* from;
  int64_t strip_step;
  int64_t rows;
  const T* twiddles;  ///< For each `lanes` rows, a packed row for each column but the first.
  T scale;
  T* re;
  T* im;
  Matrix<const T> ahead;  ///< As a pass has it.
};

template <class T>
struct FftKernels {
  int64_t lanes;
  /// Sets the functions of a pass for its radix.
  void (*bind)(Pass<T>& pass);
  /// Its `run` is null unless there is one for the length.
  ShortKernel<T> (*short_kernel)(int64_t length);
  /// For `narrow_columns` that are a multiple of `lanes`.
  void (*join)(int64_t columns, const Join<T>& join);
  void (*turn)(const Turn<T>& turn);
  void (*untangle_strip)(const Untangling<T>& job);
  /// Entries `first` to `last` of one planar array, and their mirror images. Entry 0 takes the place of `half` too.
  void (*untangle_line)(const Untangling<T>& job, int64_t first, int64_t last);
  /// `to = from * factors`, for two planar strips and a packed one.
  void (*multiply)(const Matrix<const T>& from, const T* factors, const Matrix<T>& to, int64_t rows);
  void (*scale_strip)(const Matrix<T>& strip, int64_t rows, T scale);
  void (*copy)(const Matrix<const T>& from, const Matrix<T>& to, int64_t rows, int64_t columns);
};

ARGAND_PER_ISA(template <class T> FftKernels<T> fft_kernels());

}  // namespace argand::cpu
