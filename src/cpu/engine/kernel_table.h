#pragma once

// The inner loops that the loop engine runs. They see contiguous memory of one dtype, and nothing else.

#include <cstddef>

#include "argand/complex/variants.h"
#include "argand/core/dtype.h"
#include "argand/core/system.h"
#include "argand/prims/elementwise_table.h"
#include "cpu/engine/isa.h"

namespace argand::cpu {

using detail::Fn;

/// The most elements in a vector. Every tile's count is a multiple of it.
inline constexpr int64_t tile_quantum = 16;

/// A run of elements for a kernel. An output may be the very memory of an input.
struct Tile {
  std::byte* const* planes;  ///< The inputs, then the outputs. A complex operand is two planes.
  int64_t count;
  std::uint64_t interleaved;  ///< Bit i is set if planes i and i + 1 are one array of pairs.
  const void* context;
  std::uint64_t repeated = 0;  ///< Bit i is set if input i is `tile_quantum` copies of one number, which stand for all.
  /// A hint that the outputs are too large to stay cached, so need not be read first. A fence must follow.
  bool bypasses_cache = false;
};

using Kernel = void (*)(const Tile&);
using Converter = void (*)(const void* from, void* to, int64_t count);

enum class Fold : std::uint8_t { sum, prod, max, min };

/// How many rows `FoldKernels::rows` takes.
inline constexpr int fold_width = 8;

struct FoldKernels {
  /// Folds `count` elements into one, or with `pairs` the even and the odd ones into two. It does so for `runs` runs
  /// that start `step` bytes apart, and leaves their results one after another.
  void (*run)(const std::byte* start, int64_t count, bool pairs, std::byte* results, int64_t runs, int64_t step);
  /// Folds `fold_width` input planes, elementwise and pairwise.
  Kernel rows;
};

/// Terms of sums, which are computed on the way into them. These heed `Tile::repeated`.
struct TermKernels {
  /// abs2(x - mean) and abs2(x - origin - mean), for real and for complex operands.
  Kernel squared_distance[2];
  Kernel squared_deviation[2];
  /// Two planes: exp(x - peak) and 0, or at a peak 0 and 1.
  Kernel exponential_and_tie;
  Kernel nan_to_zero;
};

inline constexpr int real_dtype_count = static_cast<int>(DType::float64) + 1;

/// Indexed by the dtype of a plane.
struct KernelTable {
  detail::Variants<Kernel> elementwise[detail::fn_count][real_dtype_count];
  bool takes_repeats[detail::fn_count][real_dtype_count][detail::Variants<Kernel>::count];  // As in `Loop`.
  FoldKernels folds[4][real_dtype_count];
  TermKernels terms[real_dtype_count];
  Converter converters[real_dtype_count][real_dtype_count];  // [from][to]
};

const KernelTable* fill_kernel_table();
inline const KernelTable& kernel_table() {
  return *detail::made_once([] { return fill_kernel_table(); });
}

inline const detail::Variants<Kernel>& variants_of(Fn fn, DType dtype) {
  return kernel_table().elementwise[static_cast<int>(fn)][static_cast<int>(real_dtype(dtype))];
}

/// Whether a kernel is plain arithmetic, which heeds `Tile::repeated` and may flush subnormal numbers.
inline bool is_short(Fn fn, DType dtype, unsigned complex_operands) {
  return kernel_table().takes_repeats[static_cast<int>(fn)][static_cast<int>(real_dtype(dtype))][complex_operands];
}

/// The x for which erfc(x) is `rest`, which is below 1/2. It serves the vector kernels' rare lanes.
double inverse_erfc(double rest, bool for_float32);
/// The same for the `lgamma` of float32.
double log_gamma(double x);

void add_converters(KernelTable& table);
void add_integer_kernels(KernelTable& table);
void add_special_kernels(KernelTable& table);
ARGAND_PER_ISA(void add_real_kernels(KernelTable& table); void add_formula_kernels(KernelTable& table);
               void add_error_kernels(KernelTable& table); void add_fold_kernels(KernelTable& table);
               void add_half_converters(KernelTable& table));

}  // namespace argand::cpu
