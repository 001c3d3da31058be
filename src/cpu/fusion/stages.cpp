#include "cpu/fusion/stages.h"

#include <algorithm>

#include "cpu/elementwise/cost.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

using backend::Instruction;
using backend::Port;

class Scheduler {
 public:
  Scheduler(backend::Region region, backend::Module* module, Stages& stages)
      : region_(std::move(region)), module_(module), stages_(stages) {}

  void run() {
    route_stores();
    values_.resize(region_.types.size());
    for (const Port& load : region_.loads) add_stream(load);
    stages_.input_streams = stages_.stream_types.size();
    for (const Port& store : region_.stores) add_stream(store);
    for (const int uniform : region_.uniforms) at(uniform).slot = slot_count_++;
    stages_.fills_uniform.resize(region_.uniforms.size());
    first_temporary_ = slot_count_;
    for (std::size_t i = 0; i < region_.code.size(); ++i) {
      const Instruction& instruction = region_.code[i];
      for (const int input : instruction.inputs) at(input).last_use = i;
      stages_.cost += cost_of(instruction.fn,
                              instruction.complex_operands != 0 ? complex_dtype(instruction.dtype) : instruction.dtype);
      stages_.widest = std::max(stages_.widest, element_size(instruction.dtype));
    }
    for (std::size_t first = 0; first < region_.code.size();) first = add_stage(first);
    stages_.temporaries = slot_count_ - first_temporary_;
  }

 private:
  struct Place {
    int slot = -1;
    std::size_t last_use = 0;
    bool starts_pair = false;
  };

  Place& at(int value) { return values_[static_cast<std::size_t>(value)]; }

  Instruction copy_of(const Port& values) {
    Instruction copy{Fn::copy, region_.type_of(values[0]), values.size() == 2 ? 1U : 0U, values, {}};
    for (const int value : values) copy.outputs.push_back(region_.add_value(region_.type_of(value)));
    return copy;
  }

  // Gives each store values of its own, which their instruction then writes straight to memory. In place, only
  // the last instruction may do that, and a load that is stored is first put aside.
  void route_stores() {
    std::vector<int> unclaimed;
    for (const Instruction& instruction : region_.code) {
      if (region_.in_place) unclaimed.clear();
      if (!region_.in_place || !region_.converts(instruction))
        unclaimed.insert(unclaimed.end(), instruction.outputs.begin(), instruction.outputs.end());
    }
    for (Port& store : region_.stores) {
      if (store.size() == 1 && std::erase(unclaimed, store[0]) > 0) continue;
      for (int& value : store) {
        if (region_.in_place && std::ranges::count(region_.loads, Port{value}) > 0)
          value = region_.code.insert(region_.code.begin(), copy_of({value}))->outputs[0];
      }
      store = region_.code.emplace_back(copy_of(store)).outputs;
    }
  }

  void add_stream(const Port& port) {
    at(port[0]).starts_pair = port.size() == 2;
    for (const int value : port) {
      at(value).slot = slot_count_++;
      stages_.stream_types.push_back(region_.type_of(value));
    }
  }

  // Where the run of instructions ends that one generated kernel can take, and the type that it computes in.
  std::pair<std::size_t, DType> emittable_run(std::size_t first) const {
    DType real = DType::bool_;
    std::size_t last = first;
    for (; last < region_.code.size() && backend::is_emittable(region_, region_.code[last]); ++last) {
      const DType dtype = region_.code[last].dtype;
      if (dtype != DType::bool_ && real != DType::bool_ && dtype != real) break;
      real = std::max(real, dtype);
    }
    return {last, std::max(real, DType::float32)};
  }

  // Adds the stage that starts at `first`, and gives its end.
  std::size_t add_stage(std::size_t first) {
    const auto [end, real] = module_ && module_->instruction_count() < tuning::max_generated_instructions
                                 ? emittable_run(first)
                                 : std::pair(first, DType::float32);
    const auto code = std::span(region_.code).subspan(first, end - first);
    const bool generates =
        code.size() > 1 && std::ranges::any_of(code, [](const Instruction& each) { return each.fn != Fn::copy; });
    const std::size_t last = generates ? end : first + 1;
    Port inputs;
    Port made;
    Port outputs;
    for (const Instruction& instruction : std::span(region_.code).subspan(first, last - first)) {
      for (const int value : instruction.inputs) {
        if (std::ranges::count(made, value) + std::ranges::count(inputs, value) == 0) inputs.push_back(value);
      }
      for (const int value : instruction.outputs) {
        made.push_back(value);
        if (at(value).slot < 0 && (!generates || at(value).last_use >= last)) at(value).slot = take_slot();
        if (at(value).slot >= 0) outputs.push_back(value);
      }
    }
    stages_.list.push_back(
        generates ? Stage{.symbol = module_->add(
                              region_, {real, operands_of(inputs), {code.begin(), code.end()}, operands_of(outputs)})}
                  : built_in(region_.code[first]));
    for (const Port* const values : {&inputs, &outputs}) {
      for (const int value : *values) {
        if (at(value).slot >= first_temporary_ && at(value).last_use < last) free_slots_.push_back(at(value).slot);
      }
    }
    return last;
  }

  int take_slot() {
    if (free_slots_.empty()) return slot_count_++;
    const int slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }

  // The position of a value among the uniforms, or past their end.
  std::size_t uniform_of(int value) { return static_cast<std::size_t>(at(value).slot) - stages_.stream_types.size(); }

  std::vector<backend::Operand> operands_of(const Port& values) {
    std::vector<backend::Operand> operands;
    for (std::size_t i = 0; i < values.size(); ++i) {
      operands.push_back({{values[i]}, at(values[i]).slot, uniform_of(values[i]) < region_.uniforms.size()});
      if (at(values[i]).starts_pair) operands.back().values.push_back(values[++i]);
    }
    return operands;
  }

  Stage built_in(const Instruction& instruction) {
    Stage stage;
    const auto dtype = static_cast<int>(instruction.dtype);
    const bool takes_repeats = stage.is_short =
        is_short(instruction.fn, instruction.dtype, instruction.complex_operands);
    for (const int value : instruction.inputs) {
      if (uniform_of(value) < region_.uniforms.size()) {
        stage.repeated |= std::uint64_t{takes_repeats} << stage.slots.size();
        if (!takes_repeats) stages_.fills_uniform[uniform_of(value)] = true;
      }
      stage.slots.push_back(at(value).slot);
    }
    for (const int value : instruction.outputs) stage.slots.push_back(at(value).slot);
    if (region_.converts(instruction)) {
      stage.converter = kernel_table().converters[static_cast<int>(region_.type_of(instruction.inputs[0]))][dtype];
    } else {
      stage.kernel = kernel_table()
                         .elementwise[static_cast<int>(instruction.fn)][dtype]
                         .by_complex_operands[instruction.complex_operands];
    }
    return stage;
  }

  backend::Region region_;
  backend::Module* module_;
  Stages& stages_;
  std::vector<Place> values_;
  std::vector<int> free_slots_;
  int slot_count_ = 0;
  int first_temporary_ = 0;
};

}  // namespace

Stages::Stages(const backend::Region& region, backend::Module* module) { Scheduler(region, module, *this).run(); }

}  // namespace argand::cpu
