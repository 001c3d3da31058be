// What a device offers to `compile`.

#include "argand/core/layout.h"
#include "gpu/elementwise/region.h"
#include "gpu/kernels.h"

namespace argand::gpu {

namespace {

class RegionKernel final : public backend::RegionCode {
 public:
  RegionKernel(const Gpu& gpu, const backend::Region& region) : gpu_(gpu), body_(body_of(region)) {}

  void run(const backend::RegionCall& call) const override { launch_of(gpu_, call).run(body_); }

  // The text depends on no shape, so stand-ins for the operands do.
  const Kernel& build(const backend::Region& region) const {
    const auto stand_ins = [&](const std::vector<backend::Port>& ports) {
      TensorList tensors;
      for (const backend::Port& port : ports)
        tensors.push_back(
            meta_tensor({}, port.size() == 2 ? complex_dtype(region.type_of(port[0])) : region.type_of(port[0])));
      return tensors;
    };
    std::vector<Value> uniforms;
    for (const std::optional<DType> tensor : region.uniform_tensors)
      uniforms.push_back(tensor ? Value(meta_tensor({}, *tensor)) : Value(0));
    return launch_of(gpu_, {region, {}, stand_ins(region.loads), uniforms, stand_ins(region.stores)}).build(body_);
  }

 private:
  const Gpu& gpu_;
  std::string body_;
};

class GpuFuser final : public backend::Fuser {
 public:
  explicit GpuFuser(const Gpu& gpu) : gpu_(gpu) {}

  backend::BuiltRegions build(std::span<const backend::Region* const> regions) const override {
    backend::BuiltRegions built{.code = {}, .from_cache = true};
    for (const backend::Region* const region : regions) {
      auto code = std::make_unique<RegionKernel>(gpu_, *region);
      const Kernel& kernel = code->build(*region);
      built.source += kernel.source;
      built.from_cache &= kernel.from_cache;
      built.code.push_back(std::move(code));
    }
    return built;
  }

 private:
  const Gpu& gpu_;
};

}  // namespace

void add_fuser(const Gpu& gpu) { backend::attach(gpu.backend(), *new GpuFuser(gpu)); }

}  // namespace argand::gpu
