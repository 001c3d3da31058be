#pragma once

// Devices that stand in front of the one under test, to count what it is asked and to pretend that it is smaller. Where
// NVRTC loads, it also compiles each of their kernels.

#include <gmock/gmock.h>

#include <atomic>

#include "gpu/runtime/context.h"
#include "gpu/runtime/nvrtc.h"
#include "support/harness.h"

namespace argand::test {

/// The runtime under test: ARGAND_TEST_DEVICE, or "opencl".
std::string runtime_name();

/// Null if it does not load.
const gpu::Nvrtc* nvrtc();
/// Building a kernel is slow, so most tests take a sample of their cases unless ARGAND_TEST_LARGE is set.
bool is_thorough();

struct Counts {
  std::atomic<int> allocations;
  std::atomic<int> compilations;
  std::atomic<int> launches;
  std::atomic<int> waits;
  std::atomic<int> copies;  ///< To the host.
};

/// Of all watched devices together.
Counts& counts();

/// How much `counter` grows while `action` runs.
template <class F>
int growth_of(const std::atomic<int>& counter, const F& action) {
  const int before = counter;
  action();
  return counter - before;
}

/// A new watched device, with nothing built or allocated.
Device new_device(const std::function<void(gpu::Hardware&)>& change = {});

inline Tensor on_host(const Tensor& tensor) { return tensor.to(Device()); }

/// A copy on `device()`, the watched one that most tests share.
inline Tensor on_device(const Tensor& tensor, Layout layout = Layout::planar) {
  return with_layout(tensor.to(device()), layout);
}

}  // namespace argand::test
