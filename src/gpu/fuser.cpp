// What a device offers to `compile`.

#include "argand/core/layout.h"
#include "gpu/elementwise/region.h"
#include "gpu/fft/chain.h"
#include "gpu/kernels.h"
#include "gpu/reduce/fold.h"

namespace argand::gpu {

namespace {

class RegionKernel final : public backend::RegionCode {
 public:
  RegionKernel(const Gpu& gpu, const backend::Region& region)
      : gpu_(gpu), body_(body_of(region, region.ends_in_reduction)) {}

  void run(const backend::RegionCall& call) const override {
    if (!call.reduction) return launch_of(gpu_, call).run(body_);
    const auto& input = call.reduction->args[0].to<Tensor>();
    const auto overlaps = [&](const Tensor& load) { return detail::may_overlap(load, call.stores[0]); };
    fold(*folding_of(*call.reduction), call.stores[0],
         {input.shape(), input.strides(), real_dtype(input.dtype()), body_,
          [&](Launch& launch) { add_loads(launch, call); }, std::ranges::any_of(call.loads, overlaps)});
  }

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

class ChainKernel final : public backend::RegionCode {
 public:
  ChainKernel(const Gpu& gpu, const detail::Chain& chain) : gpu_(gpu), chain_(chain), body_(body_of(gpu, chain)) {}

  void run(const backend::RegionCall& call) const override {
    launch_of(gpu_, chain_, call.loads, call.uniforms, call.stores).run(body_);
  }
  const Kernel& build() const {
    return launch_of(gpu_, chain_, chain_.loads, chain_.uniforms, chain_.stores).build(body_);
  }

 private:
  const Gpu& gpu_;
  const detail::Chain& chain_;
  std::string body_;
};

class GpuFuser final : public backend::Fuser {
 public:
  explicit GpuFuser(const Gpu& gpu) : gpu_(gpu) {}

  bool can_end_region(const Call& call, const Value& result) const override {
    return folding_of(call) && call.args[0].to<Tensor>().numel() > result.to<Tensor>().numel() &&
           is_complex(call.args[0]) == is_complex(result);
  }

  std::optional<detail::LineOp> line_op(const Call& call) const override { return line_op_of(call); }

  backend::BuiltRegions build(std::span<const backend::Region* const> regions) const override {
    backend::BuiltRegions built{.code = {}, .from_cache = true};
    const auto report = [&](const Kernel& kernel) {
      built.source += kernel.source;
      built.from_cache &= kernel.from_cache;
    };
    for (const backend::Region* const region : regions) {
      if (region->chain) {
        auto code = std::make_unique<ChainKernel>(gpu_, *region->chain);
        report(code->build());
        built.code.push_back(std::move(code));
      } else {
        auto code = std::make_unique<RegionKernel>(gpu_, *region);
        if (!region->ends_in_reduction) report(code->build(*region));  // That kernel is built when it first runs.
        built.code.push_back(std::move(code));
      }
    }
    return built;
  }

 private:
  const Gpu& gpu_;
};

}  // namespace

void add_fuser(const Gpu& gpu) { backend::attach(gpu.backend(), *new GpuFuser(gpu)); }

}  // namespace argand::gpu
