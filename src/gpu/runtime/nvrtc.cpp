#include "gpu/runtime/nvrtc.h"

#include <fmt/ranges.h>

#include <memory>

namespace argand::gpu {

namespace {

constexpr const char* cuda_prelude = R"(#define KERNEL(size) extern "C" __global__ __launch_bounds__(size) void
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define UNROLL _Pragma("unroll")
#define group() ((long)blockIdx.x)
#define lane() ((int)threadIdx.x)
#define mul_hi __umul64hi
#define float_of __uint_as_float
#define double_of __longlong_as_double
#define bits_of __float_as_uint
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
)";

// A fused product would give z * conj(z) an imaginary part.
constexpr const char* nvrtc_options[] = {"--fmad=false", "--device-as-default-execution-space", "--disable-warnings"};

}  // namespace

Nvrtc::Nvrtc(int architecture) : target_(fmt::format("--gpu-architecture=sm_{}", architecture)) {}

std::string Nvrtc::identity() const {
  int major = 0;
  int minor = 0;
  api_.nvrtcVersion(&major, &minor);
  return fmt::format("NVRTC {}.{} {} {}\n{}", major, minor, target_, fmt::join(nvrtc_options, " "), cuda_prelude);
}

std::string Nvrtc::compile(const std::string& source, std::string* report) const {
  void* program = nullptr;
  const int refusal =
      api_.nvrtcCreateProgram(&program, (cuda_prelude + source).c_str(), "kernel.cu", 0, nullptr, nullptr);
  ARGAND_CHECK(refusal == 0, DeviceError, "NVRTC cannot start a program: error {}", refusal);
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, api_.nvrtcDestroyProgram);
  const auto fetch = [&](auto measure, auto get) {
    std::size_t size = 0;
    measure(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  // With a report, it must not take the binary from a cache of its own.
  const char* const all[] = {target_.c_str(),  nvrtc_options[0],     nvrtc_options[1],
                             nvrtc_options[2], "--ptxas-options=-v", "--no-cache"};
  ARGAND_CHECK(api_.nvrtcCompileProgram(program, report ? 6 : 4, all) == 0, DeviceError,
               "NVRTC cannot compile with {}, for which it may be too old or too new: {}", target_,
               fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog).c_str());
  if (report) *report = fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
  return fetch(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN);
}

}  // namespace argand::gpu
