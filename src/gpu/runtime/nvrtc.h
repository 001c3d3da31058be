#pragma once

#include <string>

#include "gpu/runtime/cuda_api.h"

namespace argand::gpu {

/// CUDA's compiler, which needs neither a driver nor a GPU.
class Nvrtc {
 public:
  /// As in 90 for sm_90.
  explicit Nvrtc(int architecture);

  /// As `Hardware::compiler` and `Context::compile`.
  std::string identity() const;
  /// `report` gets what the kernel needs of registers and memory.
  std::string compile(const std::string& source, std::string* report = nullptr) const;

 private:
  NvrtcApi api_;
  std::string target_;
};

}  // namespace argand::gpu
