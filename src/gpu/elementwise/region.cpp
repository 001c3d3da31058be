#include "gpu/elementwise/region.h"

#include "argand/core/check.h"

namespace argand::gpu {

namespace {

std::string name_of(int value) { return fmt::format("v{}", value); }

const char* suffix_of(std::size_t plane) { return plane == 0 ? "" : "_im"; }

}  // namespace

std::string body_of(const backend::Region& given) {
  const backend::Region region = backend::to_primitives(given);
  std::string text;
  const auto define = [&](int value, const std::string& expression) {
    text += fmt::format("  const {} {} = {};\n", type_name(region.type_of(value)), name_of(value), expression);
  };
  for (std::size_t i = 0; i < region.loads.size(); ++i) {
    for (std::size_t plane = 0; plane < region.loads[i].size(); ++plane)
      define(region.loads[i][plane], fmt::format("*in{}{}", i, suffix_of(plane)));
  }
  for (std::size_t i = 0; i < region.uniforms.size(); ++i) {
    const int value = region.uniforms[i];
    const std::optional<DType> tensor = region.uniform_tensors[i];
    define(value, tensor ? converted(fmt::format("*uniform{}", i), *tensor, region.type_of(value))
                         : fmt::format("uniform{}", i));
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
      text += fmt::format("  *out{}{} = {};\n", i, suffix_of(plane), name_of(region.stores[i][plane]));
  }
  return text;
}

Launch launch_of(const Gpu& gpu, const backend::RegionCall& call) {
  Launch launch(gpu, call.shape);
  for (std::size_t i = 0; i < call.stores.size(); ++i) launch.tensor("out" + std::to_string(i), call.stores[i]);
  for (std::size_t i = 0; i < call.loads.size(); ++i) launch.tensor("in" + std::to_string(i), call.loads[i]);
  for (std::size_t i = 0; i < call.uniforms.size(); ++i) {
    const Value& uniform = call.uniforms[i];
    const std::string name = "uniform" + std::to_string(i);
    uniform.is_tensor() ? launch.tensor(name, uniform.to<Tensor>())
                        : launch.number(name, uniform.to<Scalar>(), call.region.type_of(call.region.uniforms[i]));
  }
  return launch;
}

}  // namespace argand::gpu
