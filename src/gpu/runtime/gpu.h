#pragma once

#include <map>
#include <mutex>

#include "argand/core/memory.h"
#include "argand/core/tensor.h"
#include "gpu/runtime/context.h"
#include "gpu/runtime/process.h"

namespace argand::gpu {

struct Kernel {
  void* handle;
  std::string source;
  bool from_cache;
};

/// A device of either runtime, with its built kernels. It is opened at its first use. The one queue runs in order, so a
/// freed buffer can be handed on while work that uses it is still queued.
class Gpu final : public backend::Driver, detail::BlockSource {
 public:
  Gpu(std::string name, Hardware hardware);
  using Driver::publish;

  /// Only for a tensor that a kernel of this backend has been given.
  static const Gpu& of(const Tensor& tensor) { return static_cast<const Gpu&>(*tensor.device().driver()); }
  const Hardware& hardware() const { return hardware_; }
  /// The items in a group, where a kernel has no reason to choose.
  int64_t group_size() const;

  const void* allocate(int64_t bytes) const override;
  void release(const void* handle, int64_t bytes) const noexcept override;
  void read(Location from, void* to, int64_t bytes) const override { opened().context->read(from, to, bytes); }
  void write(const void* from, Location to, int64_t bytes) const override { opened().context->write(from, to, bytes); }
  void synchronize() const override { opened().context->wait(); }
  void batch(const std::function<void()>& work) const override { opened().context->batch(work); }
  detail::CudaAccess* cuda() const override { return opened().context->cuda(); }

  /// The kernel that its `signature` and `body` stand for. At first it comes from the disk cache, or from `source()`.
  const Kernel& kernel(std::string_view signature, std::string_view body,
                       const std::function<std::string()>& source) const;
  void launch(Run run) const { opened().context->launch(std::move(run)); }

  /// A copy on the device of the dense host tensor that `make` gives, kept under `key`.
  Tensor table(int64_t key, const std::function<Tensor()>& make) const;

 private:
  template <class T>
  using ByText = std::map<std::string, T, std::less<>>;

  struct Opened {
    explicit Opened(const Hardware& hardware) : context(hardware.open()) {}

    std::unique_ptr<Context> context;
    std::atomic<int64_t> allocated{0};
    std::mutex building;
    ByText<ByText<Kernel>> kernels;
  };

  Opened& opened() const;
  Kernel build(std::string source) const;
  int64_t size_for(int64_t bytes) const;
  const void* new_block(int64_t size) const;
  void free_block(const void* block, int64_t size) const noexcept override;

  Hardware hardware_;
  Process process_;
  mutable std::mutex opening_;
  mutable std::atomic<Opened*> opened_{};
};

}  // namespace argand::gpu
