#include "gpu/watched.h"

#include "gpu/kernels.h"

namespace argand::test {

namespace {

class Watched final : public gpu::Context {
 public:
  explicit Watched(const gpu::Hardware& hardware) : hardware_(hardware), inner_(hardware.open()) {}

  const void* allocate(int64_t bytes) override { return ++counts().allocations, inner_->allocate(bytes); }
  void release(const void* buffer) noexcept override { inner_->release(buffer); }
  void read(gpu::Location from, void* to, int64_t bytes) override { ++counts().copies, inner_->read(from, to, bytes); }
  void write(const void* from, gpu::Location to, int64_t bytes) override { inner_->write(from, to, bytes); }
  void wait() override { ++counts().waits, inner_->wait(); }
  void* load(const std::string& binary) override { return inner_->load(binary); }

  std::string compile(const std::string& source) override {
    ++counts().compilations;
    EXPECT_TRUE(hardware_.has_float64 || source.find("double") == std::string::npos) << source;
    if (nvrtc() && runtime_name() != "cuda") {
      EXPECT_THAT(nvrtc()->compile(source), testing::StartsWith("\177ELF"));
    }
    return inner_->compile(source);
  }

  void launch(gpu::Run run) override {
    ++counts().launches;
    EXPECT_LE(std::ssize(run.arguments), hardware_.most_arguments);
    EXPECT_LE(run.group_size, hardware_.largest_group);
    inner_->launch(std::move(run));
  }
  void batch(const std::function<void()>& work) override { inner_->batch(work); }

 private:
  gpu::Hardware hardware_;
  std::unique_ptr<Context> inner_;
};

}  // namespace

const gpu::Nvrtc* nvrtc() try {
  static const gpu::Nvrtc compiler(90);
  return &compiler;
} catch (const DeviceError&) {
  return nullptr;
}

bool is_thorough() { return std::getenv("ARGAND_TEST_LARGE") != nullptr; }

std::string runtime_name() {
  const char* const name = std::getenv("ARGAND_TEST_DEVICE");
  return name ? name : "opencl";
}

Counts& counts() {
  static Counts all;
  return all;
}

Device new_device(const std::function<void(gpu::Hardware&)>& change) {
  static int made = 0;
  const std::string name = "watched" + std::to_string(made++);
  gpu::Hardware hardware = (runtime_name() == "cuda" ? gpu::cuda_hardware() : gpu::opencl_hardware()).at(0);
  if (change) change(hardware);
  hardware.compiler += nvrtc() ? nvrtc()->identity() : "";  // So a cached kernel has passed both compilers.
  hardware.open = [hardware] { return std::make_unique<Watched>(hardware); };
  gpu::add_runtime(name, [=] { return std::vector{hardware}; });
  return Device(name);
}

const Device& device() {
  static const Device shared = new_device();
  return shared;
}

}  // namespace argand::test
