// The benchmark's workloads at their full size, on a device that compiles its kernels for CUDA and runs nothing.

#include "../bench/device/workloads.h"

#include "gpu/kernels.h"
#include "gpu/watched.h"

namespace argand::test {

namespace {

class OnlyCompiles final : public gpu::Context {
 public:
  const void* allocate(int64_t /*bytes*/) override { return new char; }
  void release(const void* buffer) noexcept override { delete static_cast<const char*>(buffer); }
  void read(gpu::Location /*from*/, void* to, int64_t bytes) override { std::fill_n(static_cast<char*>(to), bytes, 0); }
  void write(const void* /*from*/, gpu::Location /*to*/, int64_t /*bytes*/) override {}
  void wait() override {}
  void launch(gpu::Run /*run*/) override { ++counts().launches; }

  // The report stands for the binary, so that a cached one is judged too.
  std::string compile(const std::string& source) override {
    std::string report;
    nvrtc()->compile(source, &report);
    return report.c_str();
  }
  void* load(const std::string& report) override {
    EXPECT_THAT(report, testing::HasSubstr(" 0 bytes spill stores"));
    return nullptr;
  }
};

TEST(DeviceWorkloads, CompileWithoutSpillsIntoTheirFewKernels) {
  if (!nvrtc() || nvrtc()->identity().starts_with("NVRTC 0")) GTEST_SKIP() << "there is no NVRTC";
  gpu::add_runtime("compiler", [] {
    constexpr int64_t memory = int64_t{80} << 30;
    return std::vector<gpu::Hardware>{{"", "reports of " + nvrtc()->identity(), false, true, memory, memory, 1024,
                                       48 << 10, 512, [] { return std::make_unique<OnlyCompiles>(); }}};
  });
  const DeviceScope scope{Device("compiler")};
  for (const bench::DeviceWorkload& workload : bench::device_workloads(26)) {
    if (!is_thorough() && workload.group != "spectral") continue;
    SCOPED_TRACE(workload.group + '/' + workload.name);
    TensorList operands;
    for (const Dims& shape : workload.shapes) operands.push_back(empty(shape, DType::complex64));
    const auto function = workload.ready();
    function(operands);
    EXPECT_EQ(growth_of(counts().launches, [&] { function(operands); }), workload.kernels);
  }
}

}  // namespace

}  // namespace argand::test
