#pragma once

// The elementwise ops without kernels of their own: promote and broadcast, then call primitives. That is the
// decomposition of a real call, and with a formula in between it is the rule of a complex one.

#include <algorithm>
#include <array>
#include <memory>

#include "argand/complex/formulas/table.h"
#include "argand/complex/real_tensor.h"
#include "argand/complex/rules.h"
#include "argand/complex/variants.h"
#include "argand/decomp/helpers.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::detail {

/// Real planes in, real planes out.
using TensorFormula = TensorList (*)(const TensorList&);

template <class R, class F>
TensorList run_formula(const TensorList& planes) {
  auto next = planes.begin();
  const auto result = formula::Signature<F>::call([&]<class T>(std::type_identity<T> /*operand*/) {
    if constexpr (std::same_as<T, formula::Parts<R>>) {
      return T{Symbol{*next++}, Symbol{*next++}};
    } else {
      return T{Symbol{*next++}};
    }
  });
  if constexpr (requires { result.im; }) {
    return {result.re.tensor, result.im.tensor};
  } else {
    return {result.tensor};
  }
}

class ElementwiseBodies {
 public:
  ElementwiseBodies() {
    collect<float>(single_);
    collect<double>(double_);
  }

  bool takes_complex(Fn fn) const { return single_[static_cast<int>(fn)].takes_complex(); }

  Value run(const ElementwisePlan& plan) const {
    const auto& table = real_dtype(plan.compute) == DType::float64 ? double_ : single_;
    const auto [formula, complex_operands] = table[static_cast<int>(plan.fn)].find(plan.complex_operands);
    const TensorList inputs = planes_of(plan, complex_operands);
    TensorList outputs;
    if (formula) {
      outputs = formula(inputs);
    } else {
      const std::vector<Value> args(inputs.begin(), inputs.end());
      const Value result = elementwise_op(plan.fn, Form::primitive).call(args);
      outputs.assign(result.tensors().begin(), result.tensors().end());
    }
    for (Tensor& output : outputs) output = as_result(plan, output, inputs);
    if (is_complex(plan.result)) return ComplexTensor(outputs[0], outputs[1]);
    return plan.result_count() == 1 ? Value(outputs[0]) : Value(outputs);
  }

 private:
  using Table = std::array<Variants<TensorFormula>, fn_count>;

  template <class T>
  static void collect(Table& table) {
    formula::for_each_formula<RealTensor<T>>([&]<class F>(Fn fn, F /*formula*/) {
      table[static_cast<int>(fn)].by_complex_operands[formula::Signature<F>::complex_operands] =
          run_formula<RealTensor<T>, F>;
    });
  }

  static TensorList planes_of(const ElementwisePlan& plan, unsigned complex_operands) {
    TensorList planes;
    for (int i = 0; i < plan.count; ++i) {
      const DType dtype = plan.operand_dtype(i, false);
      const auto add_plane = [&](const Value& part) {
        const Tensor plane =
            part.is_tensor() ? part.to<Tensor>().to(dtype) : prims::scalar_tensor(part.to<Scalar>(), dtype);
        planes.push_back(plane.shape() == plan.shape ? plane : expand(plane, plan.shape));
      };
      if (plan.complex_operands >> i & 1U) {
        const SplitValue parts = split_complex_arg(plan.operands[i]);
        add_plane(parts.re);
        add_plane(parts.im);
      } else {
        add_plane(plan.operands[i]);
        if (complex_operands >> i & 1U) add_plane(0);
      }
    }
    return planes;
  }

  // A formula may hand an operand back, as conj does its real part; the op's result has memory of its own.
  static Tensor as_result(const ElementwisePlan& plan, const Tensor& plane, const TensorList& inputs) {
    const Dims strides = plan.result_strides();
    const DType dtype = real_dtype(plan.result);
    const bool is_input = std::ranges::any_of(inputs, [&](const Tensor& input) { return input.is_same(plane); });
    if (!is_input && plane.dtype() == dtype && plane.strides() == strides) return plane;
    return prims::copy_to(prims::empty_strided(plan.shape, strides, dtype), plane);
  }

  Table single_{};
  Table double_{};
};

inline const char* why_not_complex(Fn fn) {
  switch (fn) {
    case Fn::lt:
    case Fn::le:
    case Fn::gt:
    case Fn::ge:
    case Fn::maximum:
    case Fn::minimum:
    case Fn::fmax:
    case Fn::fmin: return "complex numbers have no order; compare abs(z) or real(z)";
    case Fn::ceil:
    case Fn::floor:
    case Fn::round:
    case Fn::trunc:
    case Fn::fmod:
    case Fn::remainder: return "rounding needs an order, which complex numbers lack; apply it to real(z) and imag(z)";
    case Fn::sign:
    case Fn::signbit:
    case Fn::copysign: return "complex numbers have no sign; sgn(z) gives z / abs(z)";
    default: return "it is defined for real input only; apply it to real(z), imag(z) or abs(z)";
  }
}

inline RuleKind rule_kind_of(Fn fn) {
  if (fn == Fn::add || fn == Fn::sub) return RuleKind::binary_linear;
  return fn == Fn::mul ? RuleKind::binary_nonlinear : fn == Fn::neg ? RuleKind::simple : RuleKind::custom;
}

inline void add_elementwise_bodies(Registry& registry) {
  const auto bodies = std::make_shared<const ElementwiseBodies>();
  const RegisterOptions exact{.exact_overload = true};
  for (const ElementwiseOp& op : elementwise_ops()) {
    const Function body = [bodies, &op](const Call& call) {
      return bodies->run(ElementwisePlan(op.fn, op.form, call.args));
    };
    if (op.in_place()) {
      const Function store = [&op](const Call& call) {
        const Form functional = op.form == Form::tensor_in_place ? Form::tensor : Form::scalar;
        return store_in_place(call.args[0].to<Tensor>(),
                              elementwise_op(op.fn, functional).call(call.args).to<Tensor>());
      };
      registry.register_decomposition(op.name, store, exact);
      continue;
    }
    if (op.form != Form::primitive) registry.register_decomposition(op.name, body, exact);
    if (bodies->takes_complex(op.fn)) {
      registry.fill(op.name, SlotKind::rule, "", {body, rule_kind_of(op.fn)}, exact);
    } else {
      register_error(registry, op.name, why_not_complex(op.fn), exact);
    }
  }
}

}  // namespace argand::detail
