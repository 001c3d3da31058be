#pragma once

// The tables of a transform of one length.

#include <optional>
#include <vector>

#include "cpu/fft/cost.h"
#include "cpu/fft/simd.h"

namespace argand::cpu {

/// Zeroed memory that starts on a cache line.
template <class T>
class Table {
 public:
  Table() = default;
  explicit Table(int64_t count) : lines_(static_cast<std::size_t>(count) / per_line + 1) {}

  T* data() { return reinterpret_cast<T*>(lines_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(lines_.data()); }
  bool empty() const { return lines_.empty(); }
  int64_t bytes() const { return static_cast<int64_t>(lines_.size() * sizeof(Line)); }

 private:
  static constexpr std::size_t per_line = 64 / sizeof(T);
  struct alignas(64) Line {
    T values[per_line];
  };

  std::vector<Line> lines_;
};

/// A mixed-radix transform in each lane of a vector.
template <class T>
struct StripPlan {
  StripPlan(int64_t size, const FftKernels<T>& isa, FftCosts& costs);
  StripPlan(const StripPlan&) = delete;
  StripPlan& operator=(const StripPlan&) = delete;
  int64_t bytes() const { return twiddles.bytes() + static_cast<int64_t>(sources.size() * sizeof(int64_t)); }

  const FftKernels<T>& kernels;
  int64_t length;
  double cost;
  std::vector<Pass<T>> passes;
  std::vector<int64_t> sources;
  Table<T> twiddles;
};

/// One line as a row-major matrix: transform its columns, multiply by twiddles, transpose, and transform the columns
/// again.
template <class T>
struct SplitPlan {
  SplitPlan(int64_t rows, int64_t columns, const FftKernels<T>& kernels, FftCosts& costs);
  int64_t length() const { return first.length * second.length; }
  int64_t bytes() const { return first.bytes() + second.bytes() + twiddles.bytes() + shifts.bytes(); }

  StripPlan<T> first;
  StripPlan<T> second;
  int64_t strips;     ///< Those of the first round. The last may overlap the one before.
  int64_t tiles;      ///< The strips of the second.
  Table<T> twiddles;  ///< Those of every strip; or, to spare the cache, of the first, which `shifts` carry to the rest.
  Table<T> shifts;
};

/// A split of a line that fits in the cache, with so few columns that a `Join` ends it.
template <class T>
struct NarrowPlan {
  NarrowPlan(const SplitChoice& choice, const FftKernels<T>& kernels, FftCosts& costs);
  int64_t bytes() const { return first.bytes() + twiddles.bytes(); }

  StripPlan<T> first;
  int64_t columns;
  Table<T> twiddles;
};

/// Bluestein's method. With c(j) = exp(-pi i j^2 / n), the transform is c times the convolution of c x with conj(c).
/// Both tables are packed strips, in the order of their use.
template <class T>
struct ChirpPlan {
  ChirpPlan(int64_t length, const SplitPlan<T>& forward, FftCosts& costs);
  int64_t bytes() const { return back.bytes() + chirp.bytes() + filter.bytes(); }

  SplitPlan<T> back;  ///< The forward split transposed, so that it starts on the strips that the other ends with.
  int64_t rows;       ///< Those of the forward split that hold some of the line.
  Table<T> chirp;
  Table<T> filter;  ///< The transform of conj(c), over its length.
};

template <class T>
struct FftPlan {
  /// For a complex line of `size`, which holds the pairs of a real one if `untangles`.
  FftPlan(int64_t size, bool untangles);
  int64_t bytes() const;
  /// Whether its kernels take only lines that are arrays, but many in a call.
  bool takes_arrays() const { return short_kernel.run || narrow; }

  int64_t length;
  std::optional<StripPlan<T>> strip;  ///< For lines side by side.
  std::optional<SplitPlan<T>> split;  ///< For one line at a time. It is the convolution's if there is a chirp.
  std::optional<ChirpPlan<T>> chirp;
  std::optional<NarrowPlan<T>> narrow;  ///< This or a short kernel may take the place of the split.
  double line_cost = impossible;
  ShortKernel<T> short_kernel;
  Table<T> short_twiddles;
  std::vector<T> untangling;  ///< The twiddles of an `Untangling`.
};

/// The kernels of the active instruction set.
template <class T>
const FftKernels<T>& active_fft_kernels();

}  // namespace argand::cpu
