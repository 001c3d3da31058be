// What the CPU offers to `compile`.

#include "argand/core/override.h"
#include "cpu/fusion/code.h"
#include "cpu/fusion/dialect.h"
#include "cpu/kernels.h"
#include "cpu/reduce/reducing.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

class CpuFuser final : public backend::Fuser {
 public:
  bool can_end_region(const Call& call, const Value& made) const override {
    if (!reducing_of(call.op, call.args)) return false;
    const auto& input = call.args[0].to<Tensor>();
    const auto& result = made.to<Tensor>();
    return input.numel() > result.numel() && input.is_complex() == result.is_complex();
  }

  void share_slabs(int64_t count, const std::function<void(int64_t, int64_t)>& run) const override {
    const auto run_marked = [&](int64_t first, int64_t last) {
      const detail::Override<bool> marked(runs_slab, true);
      run(first, last);
    };
    if (count < usable_threads()) return run_marked(0, count);  // Leaves the threads to the kernels.
    parallel_for(count, 2 * tuning::thread_work, run_marked);
  }

  backend::BuiltRegions build(std::span<const backend::Region* const> regions) const override {
    const VectorDialect dialect(active_isa());
    backend::Module module(dialect);
    std::vector<Stages> stages;
    for (const backend::Region* const region : regions) stages.emplace_back(*region, &module);
    const std::string source = module.source();
    const jit::Outcome outcome = source.empty() ? jit::Outcome() : jit::load_or_build(source, dialect.flags());
    backend::BuiltRegions built{{}, source, outcome.from_cache, outcome.failure};
    for (std::size_t i = 0; i < regions.size(); ++i) {
      built.code.push_back(
          region_code(outcome.failure.empty() ? std::move(stages[i]) : Stages(*regions[i], nullptr), outcome.library));
    }
    return built;
  }
};

constinit const CpuFuser fuser;

}  // namespace

void add_fuser(const Backend& cpu) { backend::attach(cpu, fuser); }

}  // namespace argand::cpu
