// What the CPU offers to `compile`.

#include "argand/core/check.h"
#include "cpu/elementwise/kernels.h"
#include "cpu/fusion/code.h"
#include "cpu/fusion/dialect.h"
#include "cpu/kernels.h"
#include "cpu/reduce/reduce.h"

namespace argand::cpu {
namespace {

class CpuFuser final : public detail::Fuser {
 public:
  unsigned complex_operands(const detail::ElementwisePlan& plan) const override {
    return kernel_for(plan).complex_operands;
  }

  bool can_end_region(const detail::Node& node) const override {
    const std::optional<Reducing> reducing = reducing_of(*node.op, node.args);
    if (!reducing || !node.kernel->writes_result) return false;
    const auto& input = node.args[0].to<Tensor>();
    const auto& result = node.result.to<Tensor>();
    return input.numel() > result.numel() && input.is_complex() == result.is_complex();
  }

  std::vector<std::unique_ptr<detail::RegionCode>> build(std::span<const detail::Region* const> regions,
                                                         CompileReport& report) const override {
    const VectorDialect dialect(active_isa());
    detail::Module module(dialect);
    std::vector<Stages> stages;
    for (const detail::Region* const region : regions) stages.emplace_back(*region, &module);
    report.source = module.source();
    const jit::Outcome outcome =
        report.source.empty() ? jit::Outcome() : jit::load_or_build(report.source, dialect.flags());
    report.from_cache = outcome.from_cache;
    report.fallback_reason = outcome.failure;
    std::vector<std::unique_ptr<detail::RegionCode>> code;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      code.push_back(
          region_code(outcome.failure.empty() ? std::move(stages[i]) : Stages(*regions[i], nullptr), outcome.library));
    }
    return code;
  }

  void run_alone(const detail::ElementwisePlan& plan, std::span<const Tensor> outputs) const override {
    run_elementwise(plan, outputs, false);
  }
};

constinit const CpuFuser fuser;

}  // namespace

void add_fuser() { fuser.attach_to(Backend::define("cpu")); }

}  // namespace argand::cpu
