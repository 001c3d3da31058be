#include "argand/complex/rules.h"
#include "argand/decomp/helpers.h"

namespace argand {

void register_complex(Registry& registry, const OpNames& ops, const Function& rule, const RegisterOptions& options) {
  registry.fill(ops, detail::SlotKind::rule, "", {rule, RuleKind::custom}, options);
}

void detail::register_thrower(Registry& registry, const OpNames& ops, void (*raise)(const std::string&),
                              const std::string& reason, const RegisterOptions& options) {
  const auto rule = [raise, message = "got complex input, but " + reason](const Call& /*call*/) {
    raise(message);
    return Value();
  };
  registry.fill(ops, detail::SlotKind::rule, "", {rule, RuleKind::error}, options);
}

Function lookup_complex(const Registry& registry, std::string_view name) {
  const Route route = registry.at(name).route(Backend::current(), true, true);
  return route.kind == Route::Kind::complex_rule ? route.implementation->function : Function();
}

SplitValue split_complex_arg(const Value& arg) {
  if (arg.is_scalar()) return {arg.to<Scalar>().real(), arg.to<Scalar>().imag()};
  if (arg.kind() == Value::Kind::dtype) return {real_dtype(arg.to<DType>()), real_dtype(arg.to<DType>())};
  if (arg.kind() == Value::Kind::numbers) {
    std::vector<Scalar> re;
    std::vector<Scalar> im;
    for (const Scalar& number : arg.to<std::vector<Scalar>>()) {
      re.push_back(number.real());
      im.push_back(number.imag());
    }
    return {re, im};
  }
  if (arg.tensors().empty()) return {arg, arg};
  TensorList re;
  TensorList im;
  for (const Tensor& tensor : arg.tensors()) {
    re.push_back(detail::plane_of(tensor, 0));
    im.push_back(tensor.is_complex() ? detail::plane_of(tensor, 1) : zeros_like(tensor));
  }
  return arg.is_tensor() ? SplitValue{re[0], im[0]} : SplitValue{re, im};
}

TensorList promote_tensors(const TensorList& tensors) {
  detail::Promotion promotion;
  for (const Tensor& tensor : tensors) promotion.add(tensor);
  TensorList promoted;
  for (const Tensor& tensor : tensors) promoted.push_back(tensor.to(promotion.result()));
  return promoted;
}

}  // namespace argand
