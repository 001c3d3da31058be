#pragma once

// Sharing a CUDA device with the rest of a program. None of this needs CUDA's headers.

#include "argand/core/blob.h"
#include "argand/core/driver.h"

namespace argand {
namespace detail {

class CudaAccess {
 public:
  virtual int ordinal() const = 0;
  /// The buffer and the offset of an address. Throws ValueError unless that is this device's memory.
  virtual Location locate(const void* address) = 0;
  /// The reverse. What is queued from now on in this thread's stream sees all that was written there.
  virtual void* share(Location at) = 0;
  /// Stops using a stream, which its owner may then destroy.
  virtual void leave(void* stream) noexcept = 0;

  virtual void* allocate_pinned(int64_t bytes) = 0;
  virtual void release_pinned(void* address) noexcept = 0;
  virtual bool is_pinned(const void* address) = 0;
  /// Between pinned memory and the device. It runs beside later work that does not touch its buffer.
  virtual void start_copy(Location from, Location to, int64_t bytes) = 0;

 protected:
  ~CudaAccess() = default;
};

/// Throws ValueError, in the name of `user`, for any other device.
CudaAccess& cuda_access(const Device& device, const char* user);
Tensor borrow_device_blob(const Device& device, const void* data, DType dtype, bool read_only, const Dims& shape,
                          const OptionalDims& strides, Owner owner);

}  // namespace detail

/// `from_blob` for the memory of a CUDA device. Work that is queued may still use it after the last view is gone.
template <std::same_as<Device> On, class T>
requires Element<std::remove_const_t<T>> Tensor from_blob(const On& device, T* data, const Dims& shape,
                                                          const OptionalDims& strides = {}) {
  return detail::borrow_device_blob(device, data, dtype_of<std::remove_const_t<T>>, std::is_const_v<T>, shape, strides,
                                    {});
}

/// The same, keeping `owner` alive until the last view is gone and the device has finished its work.
template <std::same_as<Device> On, class T, std::move_constructible Keep>
requires Element<std::remove_const_t<T>> Tensor from_blob(const On& device, T* data, const Dims& shape,
                                                          const OptionalDims& strides, Keep owner) {
  return detail::borrow_device_blob(device, data, dtype_of<std::remove_const_t<T>>, std::is_const_v<T>, shape, strides,
                                    {new Keep(std::move(owner)), [](void* kept) { delete static_cast<Keep*>(kept); }});
}

/// A planar copy of a host tensor, in memory that `copy_` with `non_blocking` moves to and from `device` while that
/// works. For a device that is not CUDA's it is ordinary memory.
Tensor pin_memory(const Tensor& tensor, const Device& device);

namespace detail {
/// That of the innermost scope for the device of that number, or null for the default stream.
void* current_stream(int ordinal);
}  // namespace detail

/// While it lives, this thread's work on a CUDA device goes to the caller's `cudaStream_t`. Scopes nest.
class CudaStreamScope {
 public:
  CudaStreamScope(const Device& device, void* stream);
  CudaStreamScope(const CudaStreamScope&) = delete;
  CudaStreamScope& operator=(const CudaStreamScope&) = delete;
  ~CudaStreamScope();

 private:
  friend void* detail::current_stream(int ordinal);

  detail::CudaAccess& access_;
  void* stream_;
  const CudaStreamScope* outer_;
};

}  // namespace argand
