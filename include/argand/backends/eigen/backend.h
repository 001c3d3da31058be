#pragma once

// A backend on Eigen and the C library, and the example for one of your own: it uses only argand/backend/ and the
// primitives. Rules give it complex numbers and the FFT, and decompositions every other op.

#include "argand/backend/fuser.h"
#include "argand/backends/eigen/elementwise.h"
#include "argand/backends/eigen/indexing.h"
#include "argand/backends/eigen/linalg.h"
#include "argand/backends/eigen/memory.h"
#include "argand/backends/eigen/reduction.h"
#include "argand/backends/eigen/unitary.h"

namespace argand::backends::eigen {

inline constexpr backend::Tuning tuning{
    .cached_elements = 1 << 17,
    .dims_rolled_at_once = 3,
    .longest_dft_product = 32,
    .least_direct_outputs = 1,
    .shortest_fft_block = 1024,
    .fft_block_per_tap = 4,
    .fft_point_cost = 7,
    .fft_call_cost = 4e5,
    .nufft_tile = {1024, 32, 16},
    .open_regions = 1,  // It has no fuser, so these four do not count.
    .region_instructions = 1,
    .region_planes = 8,
    .region_boxes = 1,
    .largest_constant = 1 << 20,
    .all_constants = 1 << 26,
    .arena_gap = 0,
    .slab_bytes = 0,
    .largest_slab = 0,
    .least_slab_run = 0,
    .largest_merged_gate = 0,
    .largest_merged_block = 0,
};

inline void add_kernels(const backend::Writers& writers) {
  backend::attach(Backend::define(writers.backend()), tuning);
  add_elementwise_kernels(writers);
  add_memory_kernels(writers);
  add_reduction_kernels(writers);
  add_indexing_kernels(writers);
  add_linalg_kernels(writers);
  add_unitary_kernels(writers);
}

}  // namespace argand::backends::eigen
