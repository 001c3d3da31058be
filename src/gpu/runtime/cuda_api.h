#pragma once

// What Argand uses of cuda.h and nvrtc.h, so that building needs no toolkit. A test compares the rows with those.

#include <cstddef>

#include "system/shared_library.h"

// clang-format off
#define ARGAND_CUDA_CONSTANTS(X) \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUDA_ERROR_STUB_LIBRARY, 34) \
  X(CUDA_ERROR_NO_DEVICE, 100) \
  X(CU_STREAM_NON_BLOCKING, 1) \
  X(CU_EVENT_DISABLE_TIMING, 2) \
  X(CU_MEMHOSTALLOC_PORTABLE, 1) \
  X(CU_MEMORYTYPE_HOST, 1) \
  X(CU_MEMORYTYPE_DEVICE, 2) \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
  X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
  X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

// X(name, the suffix of its symbol, signature)
#define ARGAND_CUDA_FUNCTIONS(X) \
  X(cuInit, "", int(unsigned)) \
  X(cuGetErrorString, "", int(int, const char**)) \
  X(cuDeviceGetCount, "", int(int*)) \
  X(cuDeviceGet, "", int(int*, int)) \
  X(cuDeviceGetName, "", int(char*, int, int)) \
  X(cuDeviceGetAttribute, "", int(int*, int, int)) \
  X(cuDeviceTotalMem, "_v2", int(std::size_t*, int)) \
  X(cuDevicePrimaryCtxRetain, "", int(void**, int)) \
  X(cuCtxPushCurrent, "_v2", int(void*)) \
  X(cuCtxPopCurrent, "_v2", int(void**)) \
  X(cuMemAlloc, "_v2", int(unsigned long long*, std::size_t)) \
  X(cuMemFree, "_v2", int(unsigned long long)) \
  X(cuMemHostAlloc, "", int(void**, std::size_t, unsigned)) \
  X(cuMemFreeHost, "", int(void*)) \
  X(cuPointerGetAttribute, "", int(void*, int, unsigned long long)) \
  X(cuMemcpyDtoHAsync, "_v2", int(void*, unsigned long long, std::size_t, void*)) \
  X(cuMemcpyHtoDAsync, "_v2", int(unsigned long long, const void*, std::size_t, void*)) \
  X(cuStreamSynchronize, "", int(void*)) \
  X(cuStreamCreate, "", int(void**, unsigned)) \
  X(cuStreamWaitEvent, "", int(void*, void*, unsigned)) \
  X(cuEventCreate, "", int(void**, unsigned)) \
  X(cuEventRecord, "", int(void*, void*)) \
  X(cuEventDestroy, "_v2", int(void*)) \
  X(cuGraphCreate, "", int(void**, unsigned)) \
  X(cuGraphDestroy, "", int(void*)) \
  X(cuGraphAddKernelNode, "_v2", int(void**, void*, void* const*, std::size_t, const void*)) \
  X(cuGraphInstantiateWithFlags, "", int(void**, void*, unsigned long long)) \
  X(cuGraphExecKernelNodeSetParams, "_v2", int(void*, void*, const void*)) \
  X(cuGraphExecDestroy, "", int(void*)) \
  X(cuGraphLaunch, "", int(void*, void*)) \
  X(cuModuleLoadData, "", int(void**, const void*)) \
  X(cuModuleGetFunction, "", int(void**, void*, const char*)) \
  X(cuLaunchKernel, "", int(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**))

#define ARGAND_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, "", int(int*, int*)) \
  X(nvrtcCreateProgram, "", int(void**, const char*, const char*, int, const char* const*, const char* const*)) \
  X(nvrtcDestroyProgram, "", int(void**)) \
  X(nvrtcCompileProgram, "", int(void*, int, const char* const*)) \
  X(nvrtcGetProgramLogSize, "", int(void*, std::size_t*)) \
  X(nvrtcGetProgramLog, "", int(void*, char*)) \
  X(nvrtcGetCUBINSize, "", int(void*, std::size_t*)) \
  X(nvrtcGetCUBIN, "", int(void*, char*))
// clang-format on

namespace argand::gpu {

ARGAND_CUDA_CONSTANTS(ARGAND_API_CONSTANT)

/// CUDA_KERNEL_NODE_PARAMS.
struct KernelNodeParameters {
  void* kernel;
  unsigned groups[3];
  unsigned group_size[3];
  unsigned shared_memory;
  void** arguments;
  void* unused[3];
};

struct CudaApi {
  io::SharedLibrary<DeviceError> library{{"libcuda.so.1"}, "install NVIDIA's driver"};
  ARGAND_CUDA_FUNCTIONS(ARGAND_API_FUNCTION)
};

struct NvrtcApi {
  io::SharedLibrary<DeviceError> library{
      {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"},
      "install NVRTC 12 or 13 (the CUDA toolkit, or conda-forge's cuda-nvrtc) where the loader looks"};
  ARGAND_NVRTC_FUNCTIONS(ARGAND_API_FUNCTION)
};

}  // namespace argand::gpu
