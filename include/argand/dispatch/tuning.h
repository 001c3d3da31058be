#pragma once

#include <cstdint>

namespace argand {
class Backend;
}

namespace argand::backend {

/// The numbers that decompositions and `compile` choose by, which depend on the hardware. None has a default.
struct Tuning {
  std::int64_t cached_elements;      ///< A temporary of so many stays in the cache.
  std::int64_t dims_rolled_at_once;  ///< Each doubles the blocks that one pass of `roll` copies.
  std::int64_t longest_dft_product;  ///< Without an FFT kernel, the longest transform that is one product; 2 or more.

  std::int64_t least_direct_outputs;  ///< A direct convolution costs as much for fewer.
  std::int64_t shortest_fft_block;    ///< Of a convolution by FFTs,
  std::int64_t fft_block_per_tap;     ///< unless this many for each tap are more.
  double fft_point_cost;              ///< For a point and a level, in multiply-adds of the direct convolution.
  double fft_call_cost;               ///< The same for the whole call.
  /// For 1 to 3 dimensions, the side of the tiles that a NUFFT sorts its points into. 1 sorts them by cells.
  std::int64_t nufft_tile[3];

  std::int64_t open_regions;         ///< The shapes that fusion works on at once.
  std::int64_t region_instructions;  ///< The most in a region.
  std::int64_t region_planes;        ///< The most that a region loads and stores; 8 or more.
  std::int64_t region_boxes;         ///< The most pieces in which a region runs to read through a copy.
  std::int64_t largest_constant;     ///< The bytes of one result that is computed while compiling,
  std::int64_t all_constants;        ///< and of all that a graph keeps.
  std::int64_t arena_gap;            ///< The spare bytes after each temporary.

  std::int64_t slab_bytes;            ///< What the operands of one op should be cut down to; 0 for no slabs.
  std::int64_t largest_slab;          ///< The most bytes that still pay. Ops on under twice as many are not cut.
  std::int64_t least_slab_run;        ///< The fewest neighbouring bytes in a slab.
  std::int64_t largest_merged_gate;   ///< The order up to which `reassociate` multiplies gates together,
  std::int64_t largest_merged_block;  ///< and that of the blocks on the diagonal of their product.
};

/// A backend that has none gets that of `Backend::host()`.
const Tuning& tuning_of(const Backend& backend);
void attach(const Backend& backend, const Tuning& tuning);

}  // namespace argand::backend
