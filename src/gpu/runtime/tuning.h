#pragma once

// The numbers that the GPU kernels choose by.

#include "argand/dispatch/tuning.h"

namespace argand::gpu::tuning {

/// Work items in a group. Even a kernel that takes every register fits this many.
inline constexpr std::int64_t group_size = 256;
/// A write of up to so many bytes is staged, so that it need not wait for the queue.
inline constexpr std::int64_t staged_write = 1 << 16;
/// What one work item of a reduction or a scan folds in a pass.
inline constexpr std::int64_t folded_at_once = 32;
/// The radices that have a butterfly, in the order of their passes. Other lengths take Bluestein's algorithm.
inline constexpr std::int64_t radices[] = {16, 8, 4, 2, 3, 5, 7, 11, 13};

inline constexpr backend::Tuning of_layers_above{
    .cached_elements = 1 << 26,  // A launch costs more than a small temporary saves.
    .dims_rolled_at_once = 3,
    .longest_dft_product = 32,
    .least_direct_outputs = 64,
    .shortest_fft_block = 1024,
    .fft_block_per_tap = 4,
    .fft_point_cost = 0,  // There is no direct convolution to weigh an FFT against.
    .fft_call_cost = 0,
    .nufft_tile = {1, 1, 1},
    .open_regions = 8,
    .region_instructions = 256,
    .region_planes = 64,
    .region_boxes = 16,  // Each is a launch.
    .largest_constant = 1 << 20,
    .all_constants = 1 << 26,
    .arena_gap = 0,
};

}  // namespace argand::gpu::tuning
