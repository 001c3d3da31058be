#include "gpu/kernels.h"

#include "argand/backend/device.h"
#include "gpu/runtime/gpu.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

const Gpu* new_device(const std::string& name, Hardware hardware) {
  const detail::Registering built_in(nullptr);
  auto* const gpu = new Gpu(name, std::move(hardware));
  const Writers writers(default_registry(), name);
  backend::attach(gpu->backend(), tuning::of_layers_above);
  backend::add_transfer_kernels(writers.registry(), *gpu);
  add_fuser(*gpu);
  add_elementwise_kernels(writers);
  add_fft_kernels(writers);
  add_nufft_kernels(writers);
  add_indexing_kernels(writers);
  add_linalg_kernels(writers);
  add_product_kernels(writers);
  add_gate_kernels(writers);
  add_random_kernels(writers);
  add_reduction_kernels(writers);
  add_scan_kernels(writers);
  add_signal_kernels(writers);
  add_sort_kernels(writers);
  gpu->publish();
  return gpu;
}

}  // namespace

void add_runtime(const std::string& name, const std::function<std::vector<Hardware>()>& find) {
  backend::add_runtime(name, [=] {
    std::vector<const backend::Driver*> drivers;
    for (Hardware& hardware : find())
      drivers.push_back(new_device(name + ':' + std::to_string(drivers.size()), std::move(hardware)));
    return drivers;
  });
}

void add_runtimes() {
  add_runtime("cuda", cuda_hardware);
  add_runtime("opencl", opencl_hardware);
}

}  // namespace argand::gpu
