#pragma once

// What Argand uses of OpenCL 1.2, so that building needs none of its headers. A test compares the rows with CL/cl.h.

#include <cstddef>
#include <cstdint>

#include "system/shared_library.h"

// clang-format off
#define ARGAND_OPENCL_CONSTANTS(X) \
  X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) \
  X(CL_OUT_OF_RESOURCES, -5) \
  X(CL_OUT_OF_HOST_MEMORY, -6) \
  X(CL_DEVICE_TYPE_CPU, 2) \
  X(CL_DEVICE_TYPE_GPU, 4) \
  X(CL_DEVICE_TYPE_ACCELERATOR, 8) \
  X(CL_DEVICE_TYPE, 0x1000) \
  X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
  X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) \
  X(CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017) \
  X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B) \
  X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
  X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023) \
  X(CL_DEVICE_NAME, 0x102B) \
  X(CL_DRIVER_VERSION, 0x102D) \
  X(CL_DEVICE_VERSION, 0x102F) \
  X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
  X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
  X(CL_MEM_READ_WRITE, 1) \
  X(CL_MEM_COPY_HOST_PTR, 32) \
  X(CL_PROGRAM_BINARY_SIZES, 0x1165) \
  X(CL_PROGRAM_BINARIES, 0x1166) \
  X(CL_PROGRAM_BUILD_LOG, 0x1183)

// X(name, the suffix of its symbol, signature)
#define ARGAND_OPENCL_FUNCTIONS(X) \
  X(clGetPlatformIDs, "", int(unsigned, void**, unsigned*)) \
  X(clGetDeviceIDs, "", int(void*, std::uint64_t, unsigned, void**, unsigned*)) \
  X(clGetDeviceInfo, "", int(void*, unsigned, std::size_t, void*, std::size_t*)) \
  X(clCreateContext, "", void*(const void*, unsigned, void* const*, void*, void*, int*)) \
  X(clCreateCommandQueue, "", void*(void*, void*, std::uint64_t, int*)) \
  X(clCreateBuffer, "", void*(void*, std::uint64_t, std::size_t, const void*, int*)) \
  X(clReleaseMemObject, "", int(const void*)) \
  X(clEnqueueReadBuffer, "", int(void*, const void*, unsigned, std::size_t, std::size_t, void*, unsigned, void*, void*)) \
  X(clEnqueueWriteBuffer, "", int(void*, const void*, unsigned, std::size_t, std::size_t, const void*, unsigned, void*, void*)) \
  X(clEnqueueCopyBuffer, "", int(void*, const void*, const void*, std::size_t, std::size_t, std::size_t, unsigned, void*, void*)) \
  X(clFlush, "", int(void*)) \
  X(clFinish, "", int(void*)) \
  X(clCreateProgramWithSource, "", void*(void*, unsigned, const char**, const std::size_t*, int*)) \
  X(clCreateProgramWithBinary, "", void*(void*, unsigned, void* const*, const std::size_t*, const char**, int*, int*)) \
  X(clBuildProgram, "", int(void*, unsigned, void* const*, const char*, void*, void*)) \
  X(clGetProgramInfo, "", int(void*, unsigned, std::size_t, void*, std::size_t*)) \
  X(clGetProgramBuildInfo, "", int(void*, void*, unsigned, std::size_t, void*, std::size_t*)) \
  X(clReleaseProgram, "", int(void*)) \
  X(clCreateKernel, "", void*(void*, const char*, int*)) \
  X(clSetKernelArg, "", int(void*, unsigned, std::size_t, const void*)) \
  X(clEnqueueNDRangeKernel, "", int(void*, void*, unsigned, const std::size_t*, const std::size_t*, const std::size_t*, unsigned, void*, void*))
// clang-format on

namespace argand::gpu {

ARGAND_OPENCL_CONSTANTS(ARGAND_API_CONSTANT)

inline constexpr const char* opencl_advice = "install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU";

struct OpenClApi {
  io::SharedLibrary<DeviceError> library{{"libOpenCL.so.1"}, opencl_advice};
  ARGAND_OPENCL_FUNCTIONS(ARGAND_API_FUNCTION)
};

}  // namespace argand::gpu
