#pragma once

// The numbers that were found by measuring. Those that follow from the registers of an instruction set stand beside
// their kernels.

#include <cstddef>
#include <cstdint>

#include "argand/dispatch/tuning.h"

namespace argand::cpu::tuning {

using std::int64_t;

// Threads.

/// The least work, in roughly nanoseconds, that pays for waking another thread.
inline constexpr int64_t thread_work = 60'000;
/// The same for a thread that is awake.
inline constexpr int64_t awake_thread_work = 15'000;
/// How long an idle worker looks for a job before it sleeps, and a caller for its helpers, in nanoseconds.
inline constexpr int64_t spin_time = 100'000;

// The loop engine.

/// The most elements in a tile.
inline constexpr int64_t max_tile = 1024;
/// Shorter rows are stacked to fill a tile.
inline constexpr int64_t long_row = 128;
/// The rows of a tile that transposes.
inline constexpr int64_t square_side = 32;
/// The elements of a tile that needs no buffer.
inline constexpr int64_t direct_tile = 8 * max_tile;
/// From this step on, each element has a cache line of its own, and a transposing tile pays.
inline constexpr int64_t far_step = 8;
/// Roughly the nanoseconds that setting a tile up takes.
inline constexpr int64_t tile_overhead = 20;
/// The buffers of all streams have to stay in L1.
constexpr int64_t tile_for(std::size_t streams) { return max_tile / (streams <= 4 ? 1 : streams <= 12 ? 2 : 4); }
/// Below this many elements, cutting the work into tiles costs as much as the work.
inline constexpr int64_t small_work = 2048;
/// What a transcendental function costs, where a sum costs 1.
inline constexpr int64_t heavy_function = 8;
/// A new result of this many bytes is written past the cache.
inline constexpr int64_t too_large_to_cache = int64_t{1} << 25;
/// Rows far apart defeat the hardware's prefetcher, so short ones are requested this many rows ahead.
inline constexpr int64_t rows_ahead = 8;
/// The most lines in a panel.
inline constexpr int64_t panel_width = 512;
/// Shorter lines share a panel, since the calls would cost more than the order of reads saves.
inline constexpr int64_t shortest_lone_line = 16;
/// The same for `argmax`, whose new extremes in a short line are too many to predict.
inline constexpr int64_t shortest_searched_line = 256;

// Fused regions.

/// Beyond this the compiler would take seconds.
inline constexpr std::size_t max_generated_instructions = 2048;
/// A chain of this many dependent instructions runs on two vectors at once.
inline constexpr int long_chain = 6;
/// What each slot of a region holds, so that all stay in L1.
constexpr int64_t chunk_bytes(int64_t slots) { return slots <= 12 ? 2048 : 1024; }

// Reductions, scatters and sorting.

/// Runs shorter than this are folded across their neighbours, where the vectors fill.
inline constexpr int64_t shortest_run = 16;
/// So many runs are too few to share among threads.
inline constexpr int64_t array_runs = 128;
/// The terms that are computed at a time on their way into a reduction. They stay in L2, and pay for a loop's set-up.
inline constexpr int64_t reduction_slab = 16 * max_tile;
/// Those of plain arrays need no set-up, and stay in L1.
inline constexpr int64_t array_reduction_slab = 4 * max_tile;
/// The most partial results of a pass over a view that repeats its elements.
inline constexpr int64_t largest_partial = 1 << 16;
/// The elements of one long line whose running sums start from 0.
inline constexpr int64_t scan_block = 4000;
/// The positions that a scatter reads before it stores.
inline constexpr int positions_ahead = 4;
/// Under one in this many entries, a selection beats a sort.
inline constexpr int64_t partial_sort_share = 64;
/// For each byte of the key, the length from which a radix sort pays.
inline constexpr int64_t radix_sort_length = 12;

// Products.

/// The limits on matrices that take a lane each: a side, the operands of all lanes, and a result.
inline constexpr int64_t longest_lane_side = 64;
inline constexpr int64_t lane_operand_bytes = 32768;
inline constexpr int64_t most_lane_results = 256;
/// The longest side of a result that counts as small beside its terms.
inline constexpr int64_t most_deep_side = 32;
/// The most pieces of a long dot product that threads share.
inline constexpr int64_t most_dot_segments = 256;
/// A slab of rows packs the right side again, so one with more elements keeps its product whole.
inline constexpr int64_t largest_repacked = 1 << 14;

// FFTs.

/// A strip that is larger leaves L1.
inline constexpr int64_t cached_strip_bytes = 16384;
/// Larger input is prefetched. It is half of a usual L2, since there is a result too.
inline constexpr int64_t cached_transform_bytes = 1 << 20;
/// A narrow split takes one thread, and its twiddles are as large as its line.
inline constexpr int64_t longest_narrow_bytes = 1 << 19;
/// Longer lines are never transformed side by side.
inline constexpr int64_t longest_strip = 1 << 14;
/// The entries of a long real line that a thread untangles at a time.
inline constexpr int64_t untangled_piece = 1024;
/// What the cost model charges for a call.
inline constexpr double call_cycles = 25;

// Linear algebra.

/// The most rows, and the most right sides, that are worked on with a matrix in each lane.
inline constexpr int64_t small_matrix = 16;
/// Blocks up to this wide are worked on column by column.
inline constexpr int64_t strip_width = 16;
/// Of a triangular solve.
template <class T>
inline constexpr int64_t right_sides_at_once = 1024 / sizeof(T);
/// A narrow band wastes little on what lies above the diagonal.
inline constexpr int64_t cholesky_band = 128;

// Signals.

/// The table of free positions that `apply_matrix_` runs through in one call.
inline constexpr int64_t most_places = 64;
/// A free axis of this size fills the vectors.
inline constexpr int64_t long_enough_axis = 16;
/// The outputs that a filter makes at a time: enough for the widest group of vectors, from samples that stay cached.
constexpr int64_t filter_tile(int64_t decimation, int64_t lanes) {
  if (decimation > 1024) return decimation > 16384 ? 1 : lanes;
  return decimation > 16 ? 128 : 2048 / decimation / 128 * 128;
}
/// The most outputs that a resampler makes at a time, and the most samples that they may span.
inline constexpr int64_t resampling_tile = 768;
inline constexpr int64_t resampling_window = 2048;
/// The stretch of a long signal that a lane takes: a multiple of 4 periods, whose vectors stay cached.
constexpr int64_t periods_in_segment(int64_t period) { return period > 32 ? 4 : (96 / period + 7) / 8 * 8; }
inline constexpr int64_t longest_period = 1024;
/// The bytes of a NUFFT's tiles that share the weights of their points.
inline constexpr int64_t gridding_bytes = 28 << 10;
/// The cells of the strips that are read from the grid together.
inline constexpr int64_t gridding_run = 28;

/// For decompositions and `compile`.
inline constexpr backend::Tuning of_layers_above{
    .cached_elements = 1 << 17,
    .dims_rolled_at_once = 3,
    .longest_dft_product = 32,
    .least_direct_outputs = 64,
    .shortest_fft_block = 1024,
    .fft_block_per_tap = 4,
    .fft_point_cost = 7,
    .fft_call_cost = 4e5,
    .nufft_tile = {1024, 32, 16},
    .open_regions = 8,
    .region_instructions = 256,  // Longer code would only compile more slowly.
    .region_planes = 64,
    .region_boxes = 32,  // More cost more in set-up than the copy that they save.
    .largest_constant = 1 << 20,
    .all_constants = 1 << 26,
    .arena_gap = 192,  // Three lines keep equal buffers in different cache sets.
    .slab_bytes = 1 << 18,
    .largest_slab = 1 << 22,
    .least_slab_run = 1024,
    .largest_merged_gate = 32,
    .largest_merged_block = 4,  // Two qubits at once take no more multiply-adds than one after the other.
};

}  // namespace argand::cpu::tuning
