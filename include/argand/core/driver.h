#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "argand/core/memory.h"
#include "argand/core/storage.h"

namespace argand {

class Backend;

namespace detail {
class CudaAccess;
}

namespace backend {

using detail::Location;

/// A device's memory and its queue. Work runs in the order in which it was queued, from whichever thread. A driver
/// lives as long as the process, and reports failures as DeviceError.
class Driver {
 public:
  /// The device's kernels go to the backend of the same name.
  Driver(std::string name, std::string description, bool is_gpu);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  bool is_gpu() const { return is_gpu_; }
  const Backend& backend() const { return backend_; }

  /// The handle of a buffer, which need not be an address.
  virtual const void* allocate(int64_t bytes) const = 0;
  /// Work that uses the buffer may still be queued.
  virtual void release(const void* handle, int64_t bytes) const noexcept = 0;
  /// Returns the buffers that it has kept for reuse.
  virtual void empty_cache() const {}

  /// It waits for the queue.
  virtual void read(Location from, void* to, int64_t bytes) const = 0;
  /// It has finished with `from` when it returns.
  virtual void write(const void* from, Location to, int64_t bytes) const = 0;
  virtual void synchronize() const = 0;
  /// Runs `work`, which is likely to come again. Its kernels may be held back until it ends, to be queued as one.
  virtual void batch(const std::function<void()>& work) const { work(); }
  /// Null unless it is a CUDA device.
  virtual detail::CudaAccess* cuda() const { return nullptr; }

 protected:
  ~Driver() = default;
  /// To be called once the driver is whole.
  void publish();

 private:
  friend void argand::empty_cache();

  std::string name_;
  std::string description_;
  bool is_gpu_;
  const Backend& backend_;
  const Driver* older_ = nullptr;  // All drivers form a list that only grows.
};

}  // namespace backend

namespace detail {

/// Null until a device is found, and so far calls need not look for one.
extern std::atomic<const backend::Driver*> newest_driver;

}  // namespace detail

}  // namespace argand
