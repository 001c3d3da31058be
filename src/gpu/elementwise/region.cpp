#include "gpu/elementwise/region.h"

#include "argand/core/check.h"

namespace argand::gpu {

namespace {

std::string name_of(int value) { return fmt::format("v{}", value); }

const char* suffix_of(std::size_t plane) { return plane == 0 ? "" : "_im"; }

}  // namespace

std::string statements_of(const backend::Region& given, const PortText& load, const PortText& store,
                          std::string_view uniform) {
  const backend::Region region = backend::to_primitives(given);
  std::string text;
  const auto define = [&](int value, const std::string& expression) {
    text += fmt::format("  const {} {} = {};\n", type_name(region.type_of(value)), name_of(value), expression);
  };
  for (std::size_t i = 0; i < region.loads.size(); ++i) {
    for (std::size_t plane = 0; plane < region.loads[i].size(); ++plane) define(region.loads[i][plane], load(i, plane));
  }
  for (std::size_t i = 0; i < region.uniforms.size(); ++i) {
    const int value = region.uniforms[i];
    const std::optional<DType> tensor = region.uniform_tensors[i];
    define(value, tensor ? converted(fmt::format("*{}{}", uniform, i), *tensor, region.type_of(value))
                         : fmt::format("{}{}", uniform, i));
  }
  for (const auto& [value, number] : region.constants) define(value, literal(number, region.type_of(value)));
  for (const backend::Instruction& instruction : region.code) {
    std::vector<std::string> operands;
    for (const int input : instruction.inputs) operands.push_back(name_of(input));
    const int result = instruction.outputs[0];
    if (instruction.fn == Fn::copy) {
      define(result, converted(operands[0], region.type_of(instruction.inputs[0]), region.type_of(result)));
    } else if (instruction.fn == Fn::sincos) {
      define(result, expression(Fn::sin, instruction.dtype, operands));
      define(instruction.outputs[1], expression(Fn::cos, instruction.dtype, operands));
    } else {
      define(result, expression(instruction.fn, instruction.dtype, operands));
    }
  }
  // Stores come last, because one may be to the memory of a load.
  for (std::size_t i = 0; i < region.stores.size(); ++i) {
    for (std::size_t plane = 0; plane < region.stores[i].size(); ++plane)
      text += fmt::format("  {} = {};\n", store(i, plane), name_of(region.stores[i][plane]));
  }
  return text;
}

void add_uniforms(Launch& launch, const backend::Region& region, Args uniforms, std::string_view name) {
  for (std::size_t i = 0; i < uniforms.size(); ++i) {
    std::string own = std::string(name) + std::to_string(i);
    uniforms[i].is_tensor()
        ? launch.table(std::move(own), uniforms[i].to<Tensor>())
        : launch.number(std::move(own), uniforms[i].to<Scalar>(), region.type_of(region.uniforms[i]));
  }
}

std::string body_of(const backend::Region& region, bool gives_terms) {
  return statements_of(
      region, [](std::size_t i, std::size_t plane) { return fmt::format("*in{}{}", i, suffix_of(plane)); },
      [&](std::size_t i, std::size_t plane) {
        return gives_terms ? fmt::format("term{}", i + plane) : fmt::format("*out{}{}", i, suffix_of(plane));
      });
}

void add_loads(Launch& launch, const backend::RegionCall& call) {
  for (std::size_t i = 0; i < call.loads.size(); ++i) launch.tensor("in" + std::to_string(i), call.loads[i]);
  add_uniforms(launch, call.region, call.uniforms);
}

Launch launch_of(const Gpu& gpu, const backend::RegionCall& call) {
  Launch launch(gpu, call.shape);
  for (std::size_t i = 0; i < call.stores.size(); ++i) launch.tensor("out" + std::to_string(i), call.stores[i]);
  add_loads(launch, call);
  return launch;
}

}  // namespace argand::gpu
