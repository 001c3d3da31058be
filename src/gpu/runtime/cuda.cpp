// CUDA, by the driver API, in a device's primary context, which the program's own CUDA code shares.

#include "argand/core/cuda.h"

#include "argand/core/override.h"
#include "gpu/runtime/cuda_queue.h"
#include "gpu/runtime/nvrtc.h"
#include "gpu/runtime/process.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

constinit thread_local const Context* batching = nullptr;

// The thread gets back whichever context it had. If the push fails, so does the call that follows.
class Current {
 public:
  explicit Current(void* context) : is_pushed_(cuda_api().cuCtxPushCurrent(context) == 0) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    void* popped = nullptr;
    if (is_pushed_) cuda_api().cuCtxPopCurrent(&popped);
  }

 private:
  bool is_pushed_;
};

// Zero for memory that CUDA does not know.
template <class T>
T attribute_of(const void* address, int attribute) {
  T value = 0;
  cuda_api().cuPointerGetAttribute(&value, attribute, reinterpret_cast<std::uintptr_t>(address));
  return value;
}

void copy_on(void* stream, Location from, Location to, int64_t bytes) {
  const auto size = static_cast<std::size_t>(bytes);
  to.handle
      ? check_cuda(cuda_api().cuMemcpyHtoDAsync(address_of(to), from.address(), size, stream), "copy to the device")
      : check_cuda(cuda_api().cuMemcpyDtoHAsync(to.address(), address_of(from), size, stream), "copy to the host");
}

void finish(void* stream) { check_cuda(cuda_api().cuStreamSynchronize(stream), "finish its work"); }

class CudaContext final : public Context, detail::CudaAccess {
 public:
  CudaContext(int ordinal, int device, Nvrtc compiler)
      : ordinal_(ordinal), compiler_(std::move(compiler)), queue_(ordinal) {
    check_cuda(cuda_api().cuDevicePrimaryCtxRetain(&context_, device), "open the device");
  }

  const void* allocate(int64_t bytes) override {
    const Current current(context_);
    unsigned long long address = 0;
    const int status = cuda_api().cuMemAlloc(&address, static_cast<std::size_t>(bytes));
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check_cuda(status, "allocate");
    return reinterpret_cast<const void*>(address);
  }

  void release(const void* buffer) noexcept override {
    clean_up([&] {
      wait();
      cuda_api().cuMemFree(address_of({.handle = buffer}));
    });
  }

  void read(Location from, void* to, int64_t bytes) override {
    const Current current(context_);
    finish(queue_.in_order(from.handle, [&](void* stream) { copy_on(stream, from, Location::on_host(to), bytes); }));
  }

  // The driver stages pageable memory before it returns.
  void write(const void* from, Location to, int64_t bytes) override {
    const Current current(context_);
    void* const used =
        queue_.in_order(to.handle, [&](void* stream) { copy_on(stream, Location::on_host(from), to, bytes); });
    if (bytes > tuning::staged_write || is_pinned(from)) finish(used);
  }

  void wait() override {
    const Current current(context_);
    finish(queue_.in_order(nullptr));
  }

  std::string compile(const std::string& source) override { return compiler_.compile(source); }

  void* load(const std::string& binary) override {
    const Current current(context_);
    void* module = nullptr;
    void* kernel = nullptr;
    check_cuda(cuda_api().cuModuleLoadData(&module, binary.data()), "load a kernel");
    check_cuda(cuda_api().cuModuleGetFunction(&kernel, module, "run"), "find a kernel");
    return kernel;
  }

  void launch(Run run) override {
    const Current current(context_);
    queue_.launch(std::move(run), batching == this);
  }

  // If `work` throws, what it has launched goes with whatever is queued next.
  void batch(const std::function<void()>& work) override {
    const detail::Override<const Context*> holding(batching, this);
    work();
    const Current current(context_);
    queue_.flush();
  }

  CudaAccess* cuda() override { return this; }

 private:
  int ordinal() const override { return ordinal_; }

  // All that one allocation holds gets one handle, so that two windows on it are seen to overlap.
  Location locate(const void* address) override {
    const Current current(context_);
    ARGAND_CHECK(attribute_of<int>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE &&
                     attribute_of<int>(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) == ordinal_,
                 ValueError, "got the address {}, which is not memory of cuda:{}; name the device that it is on",
                 address, ordinal_);
    const auto start = attribute_of<std::intptr_t>(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    return {nullptr, reinterpret_cast<const void*>(start), reinterpret_cast<std::intptr_t>(address) - start};
  }

  void* share(Location at) override {
    const Current current(context_);
    queue_.in_order(at.handle);
    return reinterpret_cast<void*>(address_of(at));
  }

  void leave(void* stream) noexcept override {
    clean_up([&] { queue_.leave(stream); });
  }

  void* allocate_pinned(int64_t bytes) override {
    const Current current(context_);
    void* address = nullptr;
    check_cuda(cuda_api().cuMemHostAlloc(&address, static_cast<std::size_t>(bytes), CU_MEMHOSTALLOC_PORTABLE),
               "pin memory");
    return address;
  }

  void release_pinned(void* address) noexcept override {
    clean_up([&] {
      wait();
      cuda_api().cuMemFreeHost(address);
    });
  }

  bool is_pinned(const void* address) override {
    const Current current(context_);
    return attribute_of<int>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_HOST;
  }

  void start_copy(Location from, Location to, int64_t bytes) override {
    const Current current(context_);
    queue_.aside(to.handle ? to.handle : from.handle, [&](void* stream) { copy_on(stream, from, to, bytes); });
  }

  // A device that has failed says so at its next use.
  void clean_up(const std::function<void()>& action) const noexcept try {
    if (!process_.is_current()) return;
    const Current current(context_);
    action();
  } catch (const std::exception&) {
    return;
  }

  int ordinal_;
  Nvrtc compiler_;
  CudaQueue queue_;
  Process process_;
  void* context_ = nullptr;
};

Hardware hardware_of(int ordinal) {
  int device = 0;
  int major = 0;
  int minor = 0;
  std::size_t memory = 0;
  char name[256] = {};
  for (const int status :
       {cuda_api().cuDeviceGet(&device, ordinal), cuda_api().cuDeviceGetName(name, sizeof name - 1, device),
        cuda_api().cuDeviceTotalMem(&memory, device),
        cuda_api().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
        cuda_api().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)})
    check_cuda(status, "describe a device");
  const Nvrtc compiler(10 * major + minor);
  return {.description = name,
          .compiler = compiler.identity(),
          .is_gpu = true,
          .has_float64 = true,
          .memory = static_cast<int64_t>(memory),
          .largest_buffer = static_cast<int64_t>(memory),
          .largest_group = 1024,
          .shared_memory = tuning::shared_memory,
          .most_arguments = 512,
          .open = [=] { return std::make_unique<CudaContext>(ordinal, device, compiler); }};
}

}  // namespace

std::vector<Hardware> cuda_hardware() {
  const int status = cuda_api().cuInit(0);
  ARGAND_CHECK(status != CUDA_ERROR_STUB_LIBRARY, DeviceError,
               "libcuda.so.1 is the toolkit's stub; install NVIDIA's driver");
  if (status == CUDA_ERROR_NO_DEVICE) return {};
  check_cuda(status, "start");
  int count = 0;
  check_cuda(cuda_api().cuDeviceGetCount(&count), "count its devices");
  std::vector<Hardware> all;
  for (int ordinal = 0; ordinal < count; ++ordinal) all.push_back(hardware_of(ordinal));
  return all;
}

}  // namespace argand::gpu
