#pragma once

// The numbers that the GPU kernels choose by.

#include "argand/dispatch/tuning.h"

namespace argand::gpu::tuning {

/// Work items in a group. Even a kernel that takes every register fits this many.
inline constexpr std::int64_t group_size = 256;
/// A write of up to so many bytes is staged, so that it need not wait for the queue.
inline constexpr std::int64_t staged_write = 1 << 16;
/// The most that CUDA lets a kernel declare. An OpenCL device gets no more, so that one text serves both.
inline constexpr std::int64_t shared_memory = 48 << 10;
/// So many kernels of a compiled call make a CUDA graph. A longer call is several, so that the device can start.
inline constexpr std::int64_t shortest_replay = 3;
inline constexpr std::int64_t longest_replay = 64;
inline constexpr std::int64_t kept_replays = 256;
/// What one work item of a reduction or a scan folds in a pass.
inline constexpr std::int64_t folded_at_once = 32;
/// The points of a line that a work item holds, and so the largest radix.
inline constexpr std::int64_t largest_radix = 16;
/// The work items that have room for such points in their registers, times the bytes of a real number.
inline constexpr std::int64_t fft_group_bytes = 2048;
/// A longer transform takes a pass for each factor. Those go down columns, and fit a sector's worth up to this length.
inline constexpr std::int64_t longest_factor = 2048;
/// The least that memory delivers.
inline constexpr std::int64_t sector = 32;
/// A product with sides of at least this goes by tiles. Its terms are cut into runs until there are `busy_groups`.
inline constexpr std::int64_t least_tiled_side = 16;
inline constexpr std::int64_t busy_groups = 256;
/// The largest matrix that `apply_matrix_` applies in place.
inline constexpr std::int64_t largest_gate = 16;
/// A work item factorises a matrix up to this side, and in its registers if that has no more than so many bytes.
inline constexpr std::int64_t small_matrix = 32;
inline constexpr std::int64_t matrix_in_registers = 600;
/// A scatter sorts its positions if its lines are longer than this, and fewer than `busy_groups` groups of items.
inline constexpr std::int64_t longest_serial_scatter = 256;

inline constexpr backend::Tuning of_layers_above{
    .cached_elements = 1 << 26,  // A launch costs more than a small temporary saves.
    .dims_rolled_at_once = 3,
    .longest_dft_product = 32,
    .least_direct_outputs = 64,
    .shortest_fft_block = 1024,
    .fft_block_per_tap = 4,
    .fft_point_cost = 0,  // The costs are unmeasured, so "auto" always takes the FFT.
    .fft_call_cost = 0,
    .nufft_tile = {1, 1, 1},
    .open_regions = 8,
    .region_instructions = 256,
    .region_planes = 64,
    .region_boxes = 16,  // Each is a launch.
    .largest_constant = 1 << 20,
    .all_constants = 1 << 26,
    .arena_gap = 0,
    .slab_bytes = 0,
    .largest_slab = 0,
    .least_slab_run = 0,
    .largest_merged_gate = 8,
    .largest_merged_block = 8,
};

}  // namespace argand::gpu::tuning
