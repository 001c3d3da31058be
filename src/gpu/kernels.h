#pragma once

#include <functional>

#include "argand/backend/writers.h"
#include "gpu/runtime/gpu.h"

namespace argand::gpu {

using backend::Writers;

/// Adds "cuda" and "opencl". Neither loads anything until a device is asked for.
void add_runtimes();
/// The devices that `find` gives get every kernel.
void add_runtime(const std::string& name, const std::function<std::vector<Hardware>()>& find);

void add_elementwise_kernels(const Writers& writers);
void add_fuser(const Gpu& gpu);
void add_fft_kernels(const Writers& writers);
void add_nufft_kernels(const Writers& writers);
void add_indexing_kernels(const Writers& writers);
void add_linalg_kernels(const Writers& writers);
void add_product_kernels(const Writers& writers);
void add_gate_kernels(const Writers& writers);
void add_random_kernels(const Writers& writers);
void add_reduction_kernels(const Writers& writers);
void add_scan_kernels(const Writers& writers);
void add_signal_kernels(const Writers& writers);
void add_sort_kernels(const Writers& writers);

}  // namespace argand::gpu
