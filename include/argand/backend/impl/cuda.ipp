#include <memory>

#include "argand/core/check.h"
#include "argand/core/cuda.h"
#include "argand/core/layout.h"
#include "argand/ops/copy.h"

namespace argand {

namespace {

constinit thread_local const CudaStreamScope* innermost_stream = nullptr;

// Its producer may use the memory again at once, on any stream.
struct ForeignMemory {
  ForeignMemory(const ForeignMemory&) = delete;
  ForeignMemory& operator=(const ForeignMemory&) = delete;
  ForeignMemory(const backend::Driver& device, detail::Owner kept) : driver(device), owner(kept) {}
  ~ForeignMemory() {
    try {
      driver.synchronize();
    } catch (const DeviceError&) {
      // A device that has failed runs nothing more.
    }
    owner.destroy(owner.object);
  }

  const backend::Driver& driver;
  detail::Owner owner;
};

struct PinnedMemory {
  detail::CudaAccess& access;
  void* address;
};

}  // namespace

detail::CudaAccess& detail::cuda_access(const Device& device, const char* user) {
  CudaAccess* const access = device.is_host() ? nullptr : device.driver()->cuda();
  ARGAND_CHECK(access, ValueError, "{} got {}, but shares only a CUDA device's memory and streams", user,
               device.name());
  return *access;
}

Tensor detail::borrow_device_blob(const Device& device, const void* data, DType dtype, bool read_only,
                                  const Dims& shape, const OptionalDims& strides, Owner owner) {
  const Tensor window = borrow_blob(data, dtype, read_only, shape, strides, owner);
  if (device.is_host()) return window;
  CudaAccess& access = cuda_access(device, "from_blob");
  if (window.numel() == 0) return make_tensor(shape, dtype, false, device);
  Storage& storage = *window.impl().planes[0].storage.get();
  const Location start = access.locate(storage.start.address());
  storage.start = {device.driver(), start.handle, start.offset};
  storage.home = this_copy();
  if (owner.destroy)
    storage.owner = {new ForeignMemory(*device.driver(), owner),
                     [](void* kept) { delete static_cast<ForeignMemory*>(kept); }};
  return make_view(window, shape, window.strides());
}

Tensor pin_memory(const Tensor& tensor, const Device& device) {
  detail::check_on_host(tensor, "pin_memory");
  detail::CudaAccess* const access = device.is_host() ? nullptr : device.driver()->cuda();
  if (!access || tensor.numel() == 0) return copy_(detail::make_tensor(tensor.shape(), tensor.dtype()), tensor);
  const int64_t bytes = tensor.numel() * element_size(tensor.dtype());
  void* const address = access->allocate_pinned(bytes);
  const auto release = [](void* kept) {
    const std::unique_ptr<PinnedMemory> memory(static_cast<PinnedMemory*>(kept));
    memory->access.release_pinned(memory->address);
  };
  const auto storage = detail::Storage::borrow(detail::Location::on_host(address), bytes, false,
                                               {new PinnedMemory{*access, address}, release});
  return copy_(detail::make_tensor(tensor.shape(), detail::row_major_strides(tensor.shape()), tensor.dtype(),
                                   {storage, 0}, {storage, tensor.numel()}),
               tensor);
}

CudaStreamScope::CudaStreamScope(const Device& device, void* stream)
    : access_(detail::cuda_access(device, "CudaStreamScope")), stream_(stream), outer_(innermost_stream) {
  constexpr std::uintptr_t per_thread = 2;
  ARGAND_CHECK(reinterpret_cast<std::uintptr_t>(stream) != per_thread, ValueError,
               "CudaStreamScope got cudaStreamPerThread, which other threads cannot wait for; create a stream");
  innermost_stream = this;
}

CudaStreamScope::~CudaStreamScope() {
  innermost_stream = outer_;
  access_.leave(stream_);
}

void* detail::current_stream(int ordinal) {
  const CudaStreamScope* scope = innermost_stream;
  while (scope && scope->access_.ordinal() != ordinal) scope = scope->outer_;
  return scope ? scope->stream_ : nullptr;
}

}  // namespace argand
