// CUDA, by the driver API. Work goes to the default stream of a device's primary context, which the program's own CUDA
// code shares.

#include "argand/core/shape.h"
#include "gpu/runtime/context.h"
#include "gpu/runtime/nvrtc.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

const CudaApi& cuda() {
  static const CudaApi api;
  return api;
}

void check(int status, const char* action) {
  if (status == 0) return;
  const char* reason = "no reason given";
  cuda().cuGetErrorString(status, &reason);
  detail::fail<DeviceError>("CUDA cannot {}: {} (error {})", action, reason ? reason : "unknown", status);
}

unsigned long long address_of(Location at) {
  return reinterpret_cast<std::uintptr_t>(at.handle) + static_cast<std::uintptr_t>(at.offset);
}

// The thread gets back whichever context it had. If the push fails, so does the call that follows.
class Current {
 public:
  explicit Current(void* context) : is_pushed_(cuda().cuCtxPushCurrent(context) == 0) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    void* popped = nullptr;
    if (is_pushed_) cuda().cuCtxPopCurrent(&popped);
  }

 private:
  bool is_pushed_;
};

class CudaContext final : public Context {
 public:
  CudaContext(int device, Nvrtc compiler) : compiler_(std::move(compiler)) {
    check(cuda().cuDevicePrimaryCtxRetain(&context_, device), "open the device");
  }

  const void* allocate(int64_t bytes) override {
    const Current current(context_);
    unsigned long long address = 0;
    const int status = cuda().cuMemAlloc(&address, static_cast<std::size_t>(bytes));
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(status, "allocate");
    return reinterpret_cast<const void*>(address);
  }

  void release(const void* buffer) noexcept override {
    const Current current(context_);
    cuda().cuStreamSynchronize(nullptr);
    cuda().cuMemFree(address_of({.handle = buffer}));
  }

  void read(Location from, void* to, int64_t bytes) override {
    const Current current(context_);
    check(cuda().cuMemcpyDtoH(to, address_of(from), static_cast<std::size_t>(bytes)), "copy to the host");
  }

  void write(const void* from, Location to, int64_t bytes) override {
    const Current current(context_);
    const auto size = static_cast<std::size_t>(bytes);
    if (bytes > tuning::staged_write)
      return check(cuda().cuMemcpyHtoD(address_of(to), from, size), "copy to the device");
    // The driver stages pageable memory before it returns, but `from` may be pinned.
    const std::string pageable(static_cast<const char*>(from), size);
    check(cuda().cuMemcpyHtoDAsync(address_of(to), pageable.data(), size, nullptr), "copy to the device");
  }

  void wait() override {
    const Current current(context_);
    check(cuda().cuStreamSynchronize(nullptr), "finish its work");
  }

  std::string compile(const std::string& source) override { return compiler_.compile(source); }

  void* load(const std::string& binary) override {
    const Current current(context_);
    void* module = nullptr;
    void* kernel = nullptr;
    check(cuda().cuModuleLoadData(&module, binary.data()), "load a kernel");
    check(cuda().cuModuleGetFunction(&kernel, module, "run"), "find a kernel");
    return kernel;
  }

  void launch(void* kernel, int64_t items, std::span<std::uint64_t> arguments) override {
    const Current current(context_);
    std::vector<void*> places;
    places.reserve(arguments.size());
    for (std::uint64_t& argument : arguments) places.push_back(&argument);
    const auto groups = static_cast<unsigned>(detail::ceil_div(items, tuning::group_size));
    check(cuda().cuLaunchKernel(kernel, groups, 1, 1, tuning::group_size, 1, 1, 0, nullptr, places.data(), nullptr),
          "launch a kernel");
  }

 private:
  Nvrtc compiler_;
  void* context_ = nullptr;
};

Hardware hardware_of(int ordinal) {
  int device = 0;
  int major = 0;
  int minor = 0;
  std::size_t memory = 0;
  char name[256] = {};
  for (const int status : {cuda().cuDeviceGet(&device, ordinal), cuda().cuDeviceGetName(name, sizeof name - 1, device),
                           cuda().cuDeviceTotalMem(&memory, device),
                           cuda().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
                           cuda().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)})
    check(status, "describe a device");
  const Nvrtc compiler(10 * major + minor);
  return {.description = name,
          .compiler = compiler.identity(),
          .is_gpu = true,
          .has_float64 = true,
          .memory = static_cast<int64_t>(memory),
          .largest_buffer = static_cast<int64_t>(memory),
          .open = [=] { return std::make_unique<CudaContext>(device, compiler); }};
}

}  // namespace

std::vector<Hardware> cuda_hardware() {
  const int status = cuda().cuInit(0);
  ARGAND_CHECK(status != CUDA_ERROR_STUB_LIBRARY, DeviceError,
               "libcuda.so.1 is the toolkit's stub; install NVIDIA's driver");
  if (status == CUDA_ERROR_NO_DEVICE) return {};
  check(status, "start");
  int count = 0;
  check(cuda().cuDeviceGetCount(&count), "count its devices");
  std::vector<Hardware> all;
  for (int ordinal = 0; ordinal < count; ++ordinal) all.push_back(hardware_of(ordinal));
  return all;
}

}  // namespace argand::gpu
