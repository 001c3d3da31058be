#pragma once

// From a C++ callable and the arguments of one call to a function of the tensors among them, as a transform takes it.

#include "argand/graph/body.h"

namespace argand::detail {

template <class T>
concept HoldsTensors = std::derived_from<T, Tensor> || std::derived_from<T, TensorList>;

/// None for an argument that holds no tensors.
template <class T>
Value tensors_or_none(const T& arg) {
  if constexpr (std::derived_from<T, TensorList>) {
    return static_cast<const TensorList&>(arg);
  } else if constexpr (std::derived_from<T, Tensor>) {
    return static_cast<const Tensor&>(arg);
  } else {
    return {};
  }
}

template <class... Ts>
std::vector<Value> tensor_arguments(const Ts&... args) {
  std::vector<Value> boxed;
  (boxed.push_back(tensors_or_none(args)), ...);
  return boxed;
}

template <class T>
decltype(auto) traced_or_given(const Value& traced, const T& given) {
  if constexpr (HoldsTensors<T>) {
    using Plain = std::conditional_t<std::derived_from<T, Tensor>, PlainResult<T>, TensorList>;
    return traced.is_none() ? Plain(given) : Plain(traced.to<Plain>());
  } else {
    return (given);
  }
}

/// Calls `function` on `args`, with each entry of `traced` that is not none in the place of its argument.
template <class F, class... Ts>
auto call_traced(F& function, Args traced, const Ts&... args) {
  const auto call = [&](auto&&... values) { return function(values...); };
  return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) {
    return call(traced_or_given(traced[I], args)...);
  }
  (std::index_sequence_for<Ts...>());
}

template <class F, class... Ts>
using ResultOf = PlainResult<decltype(call_traced(std::declval<F&>(), {}, std::declval<const Ts&>()...))>;

/// The same as a `Body`, which refers to the function and the arguments.
template <class F, class... Ts>
auto body_on(F& function, const Ts&... args) {
  using Result = ResultOf<F, Ts...>;
  static_assert(!std::is_void_v<Result> && !std::convertible_to<Result, Scalar>,
                "a transform takes a function that gives tensors; return the Tensor, and not its item()");
  return BoxedBody([&](Args traced) { return box_result<Result>(call_traced(function, traced, args...)); });
}

/// Calls `function` on the first `Count` of `tensors`.
template <std::size_t Count, class F>
decltype(auto) call_spread(F& function, std::span<const Tensor> tensors) {
  return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) { return function(tensors[I]...); }
  (std::make_index_sequence<Count>());
}

/// What a transform gives: `Call::run` on `F` and any arguments.
template <class F, class Call>
struct Transformed {
  template <class... Ts>
  auto operator()(const Ts&... args) const {
    return call(function, args...);
  }

  mutable F function;
  Call call;
};

template <class Generic, class R, class... Ps>
auto with_parameters(Generic generic, std::type_identity<R(Ps...)> /*signature*/) {
  return [generic = std::move(generic)](const Ps&... args) { return generic(args...); };
}

/// `call(function, args...)` as a function of the arguments. It has the parameter types of `function` if those are
/// known, so that `compile` takes it.
template <class F, class Call>
auto transformed(F function, Call call) {
  Transformed<F, Call> generic{std::move(function), std::move(call)};
  if constexpr (requires { signature_of(function); }) {
    return with_parameters(std::move(generic), decltype(signature_of(function))());
  } else {
    return generic;
  }
}

}  // namespace argand::detail
