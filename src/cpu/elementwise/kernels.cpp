// From a planned elementwise call to the loop engine.

#include "cpu/kernels.h"

#include <atomic>

#include "argand/backend/host.h"
#include "argand/core/check.h"
#include "argand/core/float_mode.h"
#include "cpu/elementwise/cost.h"
#include "cpu/elementwise/streams.h"

namespace argand::cpu {

namespace {

// It runs before the division, so that an in-place op that throws has changed nothing.
void check_divisor(const Value& divisor, DType dtype) {
  std::atomic<bool> has_zero = divisor.is_scalar() && divisor.to<int64_t>() == 0;
  if (divisor.is_tensor()) {
    const Kernel find_zero = detail::visit_plane_type(dtype, []<class T>(T /*type*/) -> Kernel {
      return [](const Tile& tile) {
        bool found = false;
        for (int64_t i = 0; i < tile.count; ++i) found |= reinterpret_cast<const T*>(tile.planes[0])[i] == 0;
        if (found) *static_cast<std::atomic<bool>*>(const_cast<void*>(tile.context)) = true;
      };
    });
    inspect(divisor.to<Tensor>(), dtype, find_zero, &has_zero);
  }
  if (has_zero) backend::refuse_zero_divisor();
}

DType computed_result(const backend::ElementwisePlan& plan) {
  return plan.result == DType::bool_ ? DType::bool_ : real_dtype(plan.compute);
}

// Where each plane is one number, or an array that the kernel takes as it is, small work is one tile. False if not.
bool run_as_one_tile(const backend::ElementwisePlan& plan, Kernel kernel, std::span<const Tensor> results) {
  Arrays arrays;
  for (int i = 0; i < plan.count; ++i) {
    const Value& operand = plan.operands[i];
    if (operand.is_tensor() && operand.to<Tensor>().numel() == results[0].numel()) {
      if (!arrays.add(operand.to<Tensor>(), plan.operand_dtype(i))) return false;
      continue;
    }
    const DType computed = plan.operand_dtype(i);
    if (!is_short(plan.fn, plan.compute, plan.complex_operands) ||
        (operand.is_tensor() && operand.to<Tensor>().numel() > 1))
      return false;
    const Scalar number = operand.is_tensor() ? detail::read_element(operand.to<Tensor>(), 0) : operand.to<Scalar>();
    arrays.add_repeated(number.real(), computed);
    if ((plan.complex_operands >> i & 1U) != 0) arrays.add_repeated(number.imag(), computed);
  }
  arrays.inputs = arrays.count;
  for (const Tensor& result : results) {
    if (!arrays.add(result, computed_result(plan))) return false;
  }
  run_arrays(kernel, arrays, results[0].numel());
  return true;
}

[[gnu::noinline]] void run_as_loop(const backend::ElementwisePlan& plan, Kernel kernel, unsigned complex_operands,
                                   std::span<const Tensor> results) {
  Streams streams;
  for (int i = 0; i < plan.count; ++i) {
    const Value& operand = plan.operands[i];
    const DType computed = plan.operand_dtype(i);
    const bool as_complex = (complex_operands >> i & 1U) != 0;
    if (operand.is_tensor()) {
      streams.add(operand.to<Tensor>(), computed, as_complex);
    } else {
      streams.add(operand.to<Scalar>().real(), computed);
      if (as_complex) streams.add(operand.to<Scalar>().imag(), computed);
    }
  }
  const std::size_t inputs = streams.all().size();
  for (const Tensor& result : results) streams.add(result, computed_result(plan), is_complex(plan.result));

  Loop loop{plan.shape, streams.all(), inputs, kernel};
  loop.cost = cost_of(plan.fn, plan.compute);
  loop.takes_repeats = is_short(plan.fn, plan.compute, complex_operands);
  loop.bypasses_cache = !plan.in_place && results[0].numel() * element_size(plan.result) >= tuning::too_large_to_cache;
  run_loop(loop);
}

void write_planned(const backend::ElementwisePlan& plan, std::span<const Tensor> results) {
  const int64_t numel = results[0].numel();
  if (numel == 0) return;
  if (plan.can_throw()) check_divisor(plan.operands[1], plan.compute);
  const auto [kernel, complex_operands] = variants_of(plan.fn, plan.compute).find(plan.complex_operands);
  ARGAND_CHECK(kernel, NotImplementedError, "the CPU has no kernel for {}", plan.compute);
  const detail::KeepingSubnormals subnormals(!is_short(plan.fn, plan.compute, complex_operands));

  const bool may_be_one_tile = numel <= tuning::small_work && complex_operands == plan.complex_operands;
  if (!may_be_one_tile || !run_as_one_tile(plan, kernel, results)) run_as_loop(plan, kernel, complex_operands, results);
}

}  // namespace

void add_elementwise_kernels(const Writers& writers) { writers.elementwise(write_planned, backend::Coverage::all); }

}  // namespace argand::cpu
