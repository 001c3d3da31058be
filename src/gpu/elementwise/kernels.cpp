// Eager elementwise calls and copies.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/decomp/copy.h"
#include "argand/prims/check.h"
#include "argand/prims/memory.h"
#include "gpu/elementwise/region.h"

namespace argand::gpu {

namespace {

using backend::Port;

// The region of one call, with its operands.
class SingleCall {
 public:
  // The planes of a tensor or a number in `dtype`, with a zero for an im that it lacks.
  Port read(const Value& operand, DType dtype, bool as_complex) {
    Port values;
    if (operand.is_tensor()) {
      const Tensor& tensor = loads_.emplace_back(operand.to<Tensor>());
      region_.loads.push_back(new_values(real_dtype(tensor.dtype()), detail::plane_count(tensor.dtype())));
      values = region_.loads.back();
      values.resize(std::min<std::size_t>(values.size(), as_complex ? 2 : 1));
      for (int& value : values) value = convert(value, dtype);
    } else {
      values = {uniform(operand.to<Scalar>().real(), dtype)};
    }
    if (as_complex && values.size() == 1)
      values.push_back(uniform(operand.is_tensor() ? 0 : operand.to<Scalar>().imag(), dtype));
    return values;
  }

  Port apply(Fn fn, DType dtype, unsigned complex_operands, Port inputs, DType result, int results) {
    region_.code.push_back({fn, dtype, complex_operands, std::move(inputs), new_values(result, results)});
    return region_.code.back().outputs;
  }

  void store(const Tensor& tensor, Port values) {
    const DType dtype = real_dtype(tensor.dtype());
    for (int& value : values) value = convert(value, dtype);
    if (tensor.is_complex() && values.size() == 1) values.push_back(uniform(0, dtype));
    region_.stores.push_back(std::move(values));
    stores_.push_back(tensor);
  }

  int convert(int value, DType dtype) {
    return region_.type_of(value) == dtype ? value : apply(Fn::copy, dtype, 0, {value}, dtype, 1)[0];
  }

  void run() const {
    launch_of(Gpu::of(stores_[0]), {region_, stores_[0].shape(), loads_, uniforms_, stores_}).run(body());
  }

 private:
  Port new_values(DType dtype, int count) {
    Port values;
    for (int i = 0; i < count; ++i) values.push_back(region_.add_value(dtype));
    return values;
  }

  int uniform(const Scalar& number, DType dtype) {
    uniforms_.emplace_back(number);
    region_.uniform_tensors.emplace_back();
    return region_.uniforms.emplace_back(region_.add_value(dtype));
  }

  // Writing out a long formula takes far longer than a launch, so each is written once.
  const std::string& body() const {
    std::string key;
    const auto add = [&](const auto& list) {
      for (const auto entry : list) key += static_cast<char>(entry);
      key += ';';
    };
    add(region_.types);
    add(region_.uniforms);
    std::ranges::for_each(region_.loads, add);
    for (const backend::Instruction& each : region_.code) {
      key += {'=', static_cast<char>(each.fn), static_cast<char>(each.dtype), static_cast<char>(each.complex_operands)};
      add(each.inputs);
    }
    key += '>';
    std::ranges::for_each(region_.stores, add);
    auto& bodies = detail::made_once([] { return std::map<std::string, std::string>(); });
    const detail::ForkSafeLock<SingleCall> lock;
    const auto known = bodies.find(key);
    return (known != bodies.end() ? known : bodies.emplace(key, body_of(region_)).first)->second;
  }

  backend::Region region_;
  TensorList loads_;
  std::vector<Value> uniforms_;
  TensorList stores_;
};

// It runs before the division, so that an in-place op that throws has changed nothing.
void check_divisor(const Value& divisor, DType dtype) {
  if (divisor.is_tensor())
    return prims::check(divisor.to<Tensor>().to(dtype).to(DType::bool_), detail::division_by_zero);
  ARGAND_CHECK(divisor.to<int64_t>() != 0, FromData<ValueError>, "{}", detail::division_by_zero);
}

void write_planned(const backend::ElementwisePlan& plan, std::span<const Tensor> results) {
  if (results[0].numel() == 0) return;
  if (plan.can_throw()) check_divisor(plan.operands[1], plan.compute);
  SingleCall call;
  const unsigned complex_operands = backend::complex_operands_of(plan);
  Port inputs;
  for (int i = 0; i < plan.count; ++i) {
    for (const int value : call.read(plan.operands[i], plan.operand_dtype(i), (complex_operands >> i & 1U) != 0))
      inputs.push_back(value);
  }
  const DType dtype = real_dtype(plan.compute);
  const int planes = detail::plane_count(plan.result);
  const Port outputs = call.apply(plan.fn, dtype, complex_operands, inputs,
                                  plan.result == DType::bool_ ? DType::bool_ : dtype, planes * plan.result_count());
  for (auto next = outputs.begin(); const Tensor& result : results) {
    call.store(result, {next, next + planes});
    next += planes;
  }
  call.run();
}

void copy_elements(const Tensor& destination, const Value& source) {
  if (destination.numel() == 0) return;
  if (source.is_tensor() && detail::write_clobbers(destination, source.to<Tensor>()))
    return copy_elements(destination, clone(source.to<Tensor>()));
  SingleCall call;
  const DType dtype = real_dtype(destination.dtype());
  const bool tests_both = dtype == DType::bool_ && is_complex(source);
  const Port values = call.read(source, dtype, destination.is_complex() || tests_both);
  call.store(destination, tests_both ? call.apply(Fn::bitwise_or, dtype, 0, values, dtype, 1) : values);
  call.run();
}

}  // namespace

void add_elementwise_kernels(const Writers& writers) {
  writers.elementwise(write_planned, backend::Coverage::all);
  writers.real_and_complex(prims::op::copy_to,
                           [](const Tensor& out, const Tensor& /*a*/, const Tensor& b) { copy_elements(out, b); });
  writers.real_and_complex(op::copy_, [](const Tensor& out, const Tensor& /*self*/, const Tensor& src,
                                         bool /*non_blocking*/) { copy_elements(out, detail::source_for(out, src)); });
  writers.real(prims::op::scalar_tensor,
               [](const Tensor& out, const Scalar& s, std::optional<DType> /*dtype*/) { copy_elements(out, s); });
  writers.real(prims::op::iota,
               [](const Tensor& out, int64_t /*length*/, int64_t start, int64_t step, DType /*dtype*/) {
                 Launch(Gpu::of(out), out.shape())
                     .tensor("out", out)
                     .index("offset", {step})
                     .number("start", start)
                     .run("  *out = start + offset;\n");
               });
}

}  // namespace argand::gpu
