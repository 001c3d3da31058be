#include <algorithm>
#include <mutex>

#include "argand/core/shape.h"
#include "gpu/runtime/context.h"
#include "gpu/runtime/opencl_api.h"
#include "gpu/runtime/process.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

using std::size_t;

// A fused product would give z * conj(z) an imaginary part.
constexpr const char* prelude = R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#ifdef HAS_MANY_REGISTERS
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("nounroll")
#endif
#define group() ((long)get_group_id(0))
#define lane() ((int)get_local_id(0))
#define float_of(bits) as_float((uint)(bits))
#define double_of(bits) as_double((ulong)(bits))
#define bits_of(x) as_uint((float)(x))
)";

const OpenClApi& opencl() {
  static const OpenClApi api;
  return api;
}

bool is_out_of_memory(int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
}

// A driver may put off an allocation until the buffer is used, so any call can run out of memory.
void check(int status, const char* action) {
  ARGAND_CHECK(status == 0, DeviceError, "OpenCL cannot {}: error {}{}", action, status,
               is_out_of_memory(status) ? ", out of memory; free some tensors and call empty_cache()" : "");
}

// Calls a function that gives its status through a last argument.
template <class Function, class... Ts>
void* create(const char* action, Function function, Ts... args) {
  int status = 0;
  void* const made = function(args..., &status);
  check(status, action);
  return made;
}

// Calls a function that fills a text of the size that it tells.
template <class Function, class... Ts>
std::string text_from(Function function, Ts... args) {
  size_t size = 0;
  function(args..., 0, nullptr, &size);
  std::string text(size, '\0');
  function(args..., size, text.data(), nullptr);
  return text.c_str();
}

// PoCL compiles on threads of its own, which crash if the process exits under them. A thread's objects go before any
// static one does.
struct WaitAtThreadExit {
  ~WaitAtThreadExit() {
    for (const auto& [queue, process] : queues) {
      if (process.is_current()) opencl().clFinish(queue);
    }
    has_exited = true;
  }

  static inline thread_local bool has_exited = false;
  std::vector<std::pair<void*, Process>> queues;
};

class OpenClContext final : public Context {
 public:
  OpenClContext(void* device, std::string options)
      : device_(device),
        options_(std::move(options)),
        context_(create("open the device", opencl().clCreateContext, nullptr, 1U, &device_, nullptr, nullptr)),
        queue_(create("make a queue", opencl().clCreateCommandQueue, context_, device_, 0U)) {}

  const void* allocate(int64_t bytes) override {
    int status = 0;
    void* const buffer =
        opencl().clCreateBuffer(context_, CL_MEM_READ_WRITE, static_cast<size_t>(bytes), nullptr, &status);
    if (is_out_of_memory(status)) return nullptr;
    check(status, "allocate");
    return buffer;
  }

  void release(const void* buffer) noexcept override { opencl().clReleaseMemObject(buffer); }

  void read(Location from, void* to, int64_t bytes) override {
    check(opencl().clEnqueueReadBuffer(queue_, from.handle, 1, static_cast<size_t>(from.offset),
                                       static_cast<size_t>(bytes), to, 0, nullptr, nullptr),
          "copy to the host");
  }

  void write(const void* from, Location to, int64_t bytes) override {
    const auto size = static_cast<size_t>(bytes);
    const auto offset = static_cast<size_t>(to.offset);
    if (bytes > tuning::staged_write)
      return check(opencl().clEnqueueWriteBuffer(queue_, to.handle, 1, offset, size, from, 0, nullptr, nullptr),
                   "copy to the device");
    const std::unique_ptr<void, int (*)(const void*)> stage(
        create("allocate", opencl().clCreateBuffer, context_, unsigned{CL_MEM_COPY_HOST_PTR}, size, from),
        opencl().clReleaseMemObject);
    check(opencl().clEnqueueCopyBuffer(queue_, stage.get(), to.handle, 0, offset, size, 0, nullptr, nullptr),
          "copy to the device");
    start_queue();
  }

  void wait() override { check(opencl().clFinish(queue_), "finish its work"); }

  std::string compile(const std::string& source) override {
    const char* texts[] = {prelude, source.c_str()};
    const Program program =
        built(create("read a kernel", opencl().clCreateProgramWithSource, context_, 2U, texts, nullptr));
    size_t size = 0;
    check(opencl().clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "give a binary");
    std::string binary(size, '\0');
    char* bytes = binary.data();
    check(opencl().clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
          "give a binary");
    return binary;
  }

  void* load(const std::string& binary) override {
    const size_t size = binary.size();
    const char* bytes = binary.data();
    const Program program = built(
        create("load a kernel", opencl().clCreateProgramWithBinary, context_, 1U, &device_, &size, &bytes, nullptr));
    return create("find a kernel", opencl().clCreateKernel, program.get(), "run");
  }

  void launch(Run run) override {
    const std::lock_guard lock(launching_);  // A kernel holds its arguments.
    for (unsigned i = 0; i < run.arguments.size(); ++i)
      check(opencl().clSetKernelArg(run.kernel, i, sizeof run.arguments[i], &run.arguments[i]), "pass an argument");
    const auto group = static_cast<size_t>(run.group_size);
    const size_t total = static_cast<size_t>(run.groups) * group;
    check(opencl().clEnqueueNDRangeKernel(queue_, run.kernel, 1, nullptr, &total, &group, 0, nullptr, nullptr),
          "launch a kernel");
    start_queue();
  }

 private:
  using Program = std::unique_ptr<void, int (*)(void*)>;

  Program built(void* handle) const {
    Program program(handle, opencl().clReleaseProgram);
    ARGAND_CHECK(opencl().clBuildProgram(handle, 1, &device_, options_.c_str(), nullptr, nullptr) == 0, DeviceError,
                 "OpenCL cannot build a kernel: {}",
                 text_from(opencl().clGetProgramBuildInfo, handle, device_, unsigned{CL_PROGRAM_BUILD_LOG}));
    return program;
  }

  void start_queue() {
    if (WaitAtThreadExit::has_exited) return wait();
    thread_local WaitAtThreadExit waiter;
    if (std::ranges::count(waiter.queues, queue_, &std::pair<void*, Process>::first) == 0)
      waiter.queues.emplace_back(queue_, Process());
    check(opencl().clFlush(queue_), "start its work");
  }

  void* device_;
  std::string options_;
  void* context_;
  void* queue_;
  std::mutex launching_;
};

Hardware hardware_of(void* device) {
  const auto text = [&](unsigned key) { return text_from(opencl().clGetDeviceInfo, device, key); };
  const auto number = [&](unsigned key) {
    int64_t value = 0;
    opencl().clGetDeviceInfo(device, key, sizeof value, &value, nullptr);
    return value;
  };
  const bool can_round = (number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const bool is_gpu = (number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  const std::string options = std::string(can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w") +
                              (is_gpu ? " -DHAS_MANY_REGISTERS" : "");
  return {.description = text(CL_DEVICE_NAME) + (is_gpu ? "" : ", not a GPU"),
          .compiler = fmt::format("{} {} {} {}\n{}", text(CL_DEVICE_NAME), text(CL_DEVICE_VERSION),
                                  text(CL_DRIVER_VERSION), options, prelude),
          .is_gpu = is_gpu,
          .has_float64 = number(CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
          .memory = number(CL_DEVICE_GLOBAL_MEM_SIZE),
          .largest_buffer = number(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .largest_group = number(CL_DEVICE_MAX_WORK_GROUP_SIZE),
          .shared_memory = std::min(number(CL_DEVICE_LOCAL_MEM_SIZE), tuning::shared_memory),
          .most_arguments = number(CL_DEVICE_MAX_PARAMETER_SIZE) / 8,
          .open = [=] { return std::make_unique<OpenClContext>(device, options); }};
}

// Calls a function that fills a list of the length that it tells. It fails if the list is empty.
template <class Function, class... Ts>
std::vector<void*> list_from(Function function, Ts... args) {
  unsigned count = 0;
  if (function(args..., 0, nullptr, &count) != 0 || count == 0) return {};
  std::vector<void*> list(count);
  check(function(args..., count, list.data(), nullptr), "list its devices");
  return list;
}

}  // namespace

std::vector<Hardware> opencl_hardware() {
  constexpr std::uint64_t kinds = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
  std::vector<Hardware> all;
  for (void* const platform : list_from(opencl().clGetPlatformIDs)) {
    for (void* const device : list_from(opencl().clGetDeviceIDs, platform, kinds)) all.push_back(hardware_of(device));
  }
  ARGAND_CHECK(!all.empty(), DeviceError, "no driver offers a device; {}", opencl_advice);
  std::ranges::stable_sort(all, std::greater(), &Hardware::is_gpu);
  return all;
}

}  // namespace argand::gpu
