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
decltype(auto) traced_or_given(const Value& traced, T& given) {
  if constexpr (HoldsTensors<T>) {
    using Plain = std::conditional_t<std::derived_from<T, Tensor>, PlainResult<T>, TensorList>;
    return traced.is_none() ? Plain(given) : Plain(traced.to<Plain>());
  } else {
    return (given);
  }
}

/// Calls `function` on `args`, with each entry of `traced` that is not none in the place of its argument.
template <class F, class... Ts>
auto call_traced(F& function, Args traced, Ts&... args) {
  const auto call = [&](auto&&... values) { return function(values...); };
  return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) {
    return call(traced_or_given(traced[I], args)...);
  }
  (std::index_sequence_for<Ts...>());
}

template <class F, class... Ts>
using ResultOf = PlainResult<decltype(call_traced(std::declval<F&>(), {}, std::declval<Ts&>()...))>;

/// The same as a `Body`, which refers to the function and the arguments.
template <class F, class... Ts>
auto body_on(F& function, Ts&... args) {
  using Result = ResultOf<F, Ts...>;
  static_assert(!std::convertible_to<Result, Scalar>,
                "a transform takes a function that gives tensors; return the Tensor, and not its item()");
  return BoxedBody([&](Args traced) {
    if constexpr (std::is_void_v<Result>) {
      return call_traced(function, traced, args...), Value();
    } else {
      return box_result<Result>(call_traced(function, traced, args...));
    }
  });
}

template <class F, std::size_t... I>
auto call_spread(F& function, std::span<const Tensor> tensors, std::index_sequence<I...> /*positions*/) {
  if constexpr (requires { function(tensors[I]...); }) {
    return function(tensors[I]...);
  } else {
    return function(TensorList(tensors.begin(), tensors.end()));
  }
}

/// Calls `function` on the first `Count` of `tensors`, or if it does not take so many, on the list.
template <std::size_t Count, class F>
auto call_spread(F& function, std::span<const Tensor> tensors) {
  return detail::call_spread(function, tensors, std::make_index_sequence<Count>());
}

/// What a transform gives: `call(function, args...)`, as a function of any arguments.
template <class F, class Call, class Signature = void>
struct Transformed {
  template <class... Ts>
  auto operator()(Ts&&... args) const {
    return call(function, args...);
  }

  mutable F function;
  Call call;
};

/// Where the parameter types of the function are known, braces serve for them too, and `compile` takes it.
template <class F, class Call, class R, class... Ps>
struct Transformed<F, Call, std::type_identity<R(Ps...)>> : Transformed<F, Call> {
  using Transformed<F, Call>::operator();
  template <class = void>
  auto operator()(const Ps&... args) const {
    return this->call(this->function, args...);
  }

  template <class Self = Transformed<F, Call>>
  static PlainSignature<std::invoke_result_t<const Self&, Ps&...>, Ps...> plain_signature();
};

template <class F, class Call>
auto transformed(F function, Call call) {
  if constexpr (requires { signature_of(function); }) {
    return Transformed<F, Call, decltype(signature_of(function))>{{std::move(function), std::move(call)}};
  } else {
    return Transformed<F, Call>{std::move(function), std::move(call)};
  }
}

}  // namespace argand::detail
