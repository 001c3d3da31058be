#pragma once

// All that differs between CUDA and OpenCL. Failures throw DeviceError.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "argand/core/driver.h"

namespace argand::gpu {

using backend::Location;

struct Run {
  bool operator==(const Run&) const = default;

  void* kernel;
  int64_t groups;
  int64_t group_size;
  std::vector<std::uint64_t> arguments;  ///< Each is a buffer, null, or a `long`.
};

/// An open device, with one queue that runs in order. Calls may come from any thread.
class Context {
 public:
  virtual ~Context() = default;

  /// Null if there is no room.
  virtual const void* allocate(int64_t bytes) = 0;
  virtual void release(const void* buffer) noexcept = 0;
  virtual void read(Location from, void* to, int64_t bytes) = 0;
  virtual void write(const void* from, Location to, int64_t bytes) = 0;
  virtual void wait() = 0;

  /// The binary of a source that defines `KERNEL(items in a group) run(...)`. The source is C that may use GLOBAL,
  /// SHARED, BARRIER, UNROLL, `group()`, `lane()`, the types `uchar` to `ulong`, `mul_hi`, `float_of`, `double_of` and
  /// `bits_of`, and the maths library.
  virtual std::string compile(const std::string& source) = 0;
  virtual void* load(const std::string& binary) = 0;
  virtual void launch(Run run) = 0;

  /// As in `backend::Driver`.
  virtual void batch(const std::function<void()>& work) { work(); }
  virtual detail::CudaAccess* cuda() { return nullptr; }
};

/// What is known of a device before it is opened.
struct Hardware {
  std::string description;
  std::string compiler;  ///< All that a binary depends on, besides its source.
  bool is_gpu;
  bool has_float64;
  int64_t memory;
  int64_t largest_buffer;
  int64_t largest_group;
  int64_t shared_memory;  ///< The bytes that a group may have.
  int64_t most_arguments;
  std::function<std::unique_ptr<Context>()> open;
};

/// The best first. They throw to say why there is none.
std::vector<Hardware> cuda_hardware();
std::vector<Hardware> opencl_hardware();

}  // namespace argand::gpu
