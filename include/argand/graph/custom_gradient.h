#pragma once

// Telling the transforms how to treat an op or a function, and checking what they then give.

#include "argand/dispatch/registry.h"
#include "argand/graph/transformed.h"

namespace argand {

/// The derivative of an op. `rule` takes the op's arguments, and then a tangent for each that is a tensor or a list of
/// them. It gives the tangents of the results, by ops that are linear in those it got.
void register_derivative(Registry& registry, const OpNames& ops, const Function& rule,
                         const RegisterOptions& options = {});
/// Declares an op linear in its first argument. `adjoint` takes a cotangent for each result, and then the op's
/// arguments with zeros for the first. It gives the cotangent of that.
void register_adjoint(Registry& registry, const OpNames& ops, const Function& adjoint,
                      const RegisterOptions& options = {});

struct GradcheckOptions {
  std::optional<double> step = {};  ///< Of the differences, relative to the argument. It suits the dtype by default,
  std::optional<double> tolerance = {};  ///< as does this: 1e-6 in double precision, and 1e-2 in single.
  int directions = 2;                    ///< For each tensor.
};

namespace detail {

enum class OwnRule : std::uint8_t { derivative, adjoint };

TensorList run_checkpointed(const Body& function, Args args);
/// `rule` takes one list of tensors.
TensorList run_with_rule(const Body& function, Args args, OwnRule kind, const Body& rule);
bool check_derivatives(const Body& function, Args args, const GradcheckOptions& options);

template <class F, class Rule, class... Ts>
auto call_with_rule(F& function, OwnRule kind, const Rule& rule, const Ts&... args) {
  static_assert((std::derived_from<Ts, Tensor> && ...), "a function with its own rule takes tensors; capture the rest");
  const BoxedBody body([&](Args list) {
    const auto made = rule(list[0].tensors());
    return box_result<PlainResult<decltype(made)>>(made);
  });
  return from_tensors<ResultOf<F, Ts...>>(
      run_with_rule(body_on(function, args...), tensor_arguments(args...), kind, body));
}

}  // namespace detail

/// The same function, of which a gradient keeps only the arguments, and which it runs again in the backward pass.
template <class F>
auto checkpoint(F function) {
  return detail::transformed(std::move(function), []<class... Ts>(F& f, Ts&... args) {
    return detail::from_tensors<detail::ResultOf<F, Ts...>>(
        detail::run_checkpointed(detail::body_on(f, args...), detail::tensor_arguments(args...)));
  });
}

/// The same function of tensors, with `derivative(args..., tangents...)` for the tangents of its results.
template <class F, class D>
auto with_derivative(F function, D derivative) {
  return detail::transformed(std::move(function), [derivative = std::move(derivative)]<class... Ts>(F& f, Ts&... args) {
    const auto rule = [&](std::span<const Tensor> list) {
      return detail::call_spread<2 * sizeof...(Ts)>(derivative, list);
    };
    return detail::call_with_rule(f, detail::OwnRule::derivative, rule, args...);
  });
}

/// The same linear function of tensors, with `adjoint` from cotangents like its result to those of its arguments.
template <class F, class A>
auto with_adjoint(F function, A adjoint) {
  return detail::transformed(std::move(function), [adjoint = std::move(adjoint)]<class... Ts>(F& f, Ts&... args) {
    const auto rule = [&](std::span<const Tensor> list) {
      return adjoint(detail::from_tensors<detail::ResultOf<F, Ts...>>(list));
    };
    return detail::call_with_rule(f, detail::OwnRule::adjoint, rule, args...);
  });
}

/// Compares `jvp` with central differences, and `vjp` with `jvp`, in seeded random directions from `at`. It gives true,
/// or throws a ValueError that says which is off, and by how much.
template <class F>
bool gradcheck(F&& function, const Tensor& at, const GradcheckOptions& options = {}) {
  return detail::check_derivatives(detail::body_on(function, at), detail::tensor_arguments(at), options);
}
/// For a function of a list.
template <class F>
bool gradcheck(F&& function, const TensorList& at, const GradcheckOptions& options = {}) {
  return detail::check_derivatives(detail::body_on(function, at), detail::tensor_arguments(at), options);
}
/// For one of several tensors: `gradcheck(f, {a, b})`.
template <class F, std::size_t Count>
bool gradcheck(F&& function, const Tensor (&at)[Count], const GradcheckOptions& options = {}) {
  const auto spread = [&](const TensorList& list) { return detail::call_spread<Count>(function, list); };
  return argand::gradcheck(spread, TensorList(at, at + Count), options);
}

}  // namespace argand
