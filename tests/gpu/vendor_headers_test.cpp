// Our declarations beside the vendors' headers, where those are found.

#include <gtest/gtest.h>

#include <type_traits>

#include "gpu/runtime/cuda_api.h"
#include "gpu/runtime/opencl_api.h"

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#endif
#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif

namespace {

// All that the calling convention knows of a type. A pointer to a number also says how much is written there.
template <class T>
std::string passed_as() {
  using Target = std::remove_pointer_t<T>;
  if constexpr (!std::is_pointer_v<T>) {
    return "integer of " + std::to_string(sizeof(T));
  } else if constexpr (std::is_integral_v<Target> && !std::is_const_v<Target>) {
    return "pointer to " + passed_as<Target>();
  } else {
    return "pointer";
  }
}

template <class Result, class... Parameters>
std::vector<std::string> convention_of(Result (* /*function*/)(Parameters...)) {
  return {passed_as<Result>(), passed_as<Parameters>()...};
}

#define TEXT_OF(name) #name
#define EXPECT_CONSTANT(name, value) EXPECT_EQ(static_cast<int>(name), value);
// A header may rename a function by a macro, and then the symbol is the new name.
#define EXPECT_FUNCTION(name, suffix, ...)   \
  EXPECT_STREQ(TEXT_OF(name), #name suffix); \
  EXPECT_EQ(convention_of(decltype (&name)()), convention_of(std::add_pointer_t<__VA_ARGS__>())) << #name;

TEST(Declarations, MatchCudasHeaders) {
#ifdef CUDA_VERSION
  ARGAND_CUDA_CONSTANTS(EXPECT_CONSTANT)
  ARGAND_CUDA_FUNCTIONS(EXPECT_FUNCTION)
  ARGAND_NVRTC_FUNCTIONS(EXPECT_FUNCTION)
  using Ours = argand::gpu::KernelNodeParameters;
  EXPECT_EQ(sizeof(Ours), sizeof(CUDA_KERNEL_NODE_PARAMS));
  EXPECT_EQ(offsetof(Ours, group_size), offsetof(CUDA_KERNEL_NODE_PARAMS, blockDimX));
  EXPECT_EQ(offsetof(Ours, arguments), offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams));
#else
  GTEST_SKIP() << "there is no CUDA toolkit";
#endif
}

TEST(Declarations, MatchOpenClsHeader) {
#ifdef CL_VERSION_1_2
  ARGAND_OPENCL_CONSTANTS(EXPECT_CONSTANT)
  ARGAND_OPENCL_FUNCTIONS(EXPECT_FUNCTION)
#else
  GTEST_SKIP() << "there is no CL/cl.h";
#endif
}

}  // namespace
