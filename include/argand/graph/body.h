#pragma once

// From a C++ callable to a function of boxed arguments, and back.

#include <tuple>
#include <type_traits>
#include <utility>

#include "argand/dispatch/function.h"

namespace argand::detail {

/// A function to trace.
struct Body : Shared {
  virtual Value run(Args args) const = 0;
};

template <class F>
struct BoxedBody final : Body {
  explicit BoxedBody(F f) : function(std::move(f)) {}
  Value run(Args args) const override { return function(args); }
  mutable F function;
};

template <class F>
Ref<Body> boxed_body(F function) {
  return Ref<Body>(new BoxedBody<F>(std::move(function)));
}

/// Whether `R` is a struct, pair, tuple or array of tensors.
template <class R>
concept SeveralTensors = !std::is_void_v<R> && !std::is_constructible_v<Value, R>;

template <class R, std::size_t... I>
constexpr bool is_made_of_tensors(std::index_sequence<I...> /*members*/) {
  return sizeof...(I) >= 2 && sizeof...(I) <= 4 && !requires(R result) { result.begin(); }
  &&requires(Tensor tensor) { R{(void(I), tensor)...}; };
}

/// A result type of the library's own specialises this, with `box` and `unbox`.
template <class R>
struct Boxing {};

template <class R>
concept HasBoxing = requires {
  &Boxing<R>::box;
};

/// Whether a traced function may give an `R`.
template <class R>
concept Returnable = HasBoxing<R> ||(!SeveralTensors<R> && !NumberList<R>) || requires {
  std::tuple_size<R>::value;
}
|| is_made_of_tensors<R>(std::make_index_sequence<sizeof(R) / sizeof(Tensor)>());

template <class R>
Value box_result(const R& result) {
  constexpr std::size_t count = sizeof(R) / sizeof(Tensor);
  if constexpr (HasBoxing<R>) {
    return Boxing<R>::box(result);
  } else if constexpr (!SeveralTensors<R>) {
    return result;
  } else if constexpr (requires { std::tuple_size<R>::value; }) {
    return std::apply([](const auto&... members) { return TensorList{members...}; }, result);
  } else if constexpr (count == 2) {
    const auto& [a, b] = result;
    return TensorList{a, b};
  } else if constexpr (count == 3) {
    const auto& [a, b, c] = result;
    return TensorList{a, b, c};
  } else {
    static_assert(count == 4, "return a Tensor, a TensorList, a tuple, or a struct of two to four");
    const auto& [a, b, c, d] = result;
    return TensorList{a, b, c, d};
  }
}

/// The type in which a result comes back: `x[mask]` only reads as a tensor.
template <class R>
using PlainResult = std::conditional_t<std::same_as<std::remove_cvref_t<R>, Selection>, Tensor, std::remove_cvref_t<R>>;

template <class R>
R unbox_result(Value result) {
  if constexpr (HasBoxing<R>) {
    return Boxing<R>::unbox(result.tensors());
  } else if constexpr (SeveralTensors<R>) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*members*/) { return R{result.tensors()[I]...}; }
    (std::make_index_sequence<sizeof(R) / sizeof(Tensor)>());
  } else if constexpr (!std::is_void_v<R>) {
    return std::move(result).template to<R>();
  }
}

template <class R>
R from_tensors(std::span<const Tensor> list) {
  return unbox_result<R>(std::derived_from<R, Tensor> ? Value(list[0]) : Value(TensorList(list.begin(), list.end())));
}

inline TensorList all_tensors(const Value& first, const Value& second = {}) {
  TensorList list(first.tensors().begin(), first.tensors().end());
  list.insert(list.end(), second.tensors().begin(), second.tensors().end());
  return list;
}

// No generic lambda, in which nvcc takes `F` for an empty `Ps`.
template <class R, class... Ps, class F, std::size_t... I>
Value call_typed(F& function, [[maybe_unused]] Args args, std::index_sequence<I...> /*positions*/) {
  const auto call = [&](Ps... values) -> Value {
    if constexpr (std::is_void_v<R>) {
      function(values...);
      return {};
    } else {
      return box_result<R>(function(values...));
    }
  };
  return call(args[I].template to<Ps>()...);
}

template <class R, class... Ps, class F>
Ref<Body> typed_body(F function) {
  return boxed_body([function = std::move(function)](Args args) mutable {
    return detail::call_typed<R, Ps...>(function, args, std::index_sequence_for<Ps...>());
  });
}

template <class R, class... Ps>
using PlainSignature = std::type_identity<PlainResult<R>(std::remove_cvref_t<Ps>...)>;

template <class R, class... Ps>
PlainSignature<R, Ps...> signature_of(R (*function)(Ps...));
template <class F, class R, class... Ps>
PlainSignature<R, Ps...> signature_of(R (F::*member)(Ps...));
template <class F, class R, class... Ps>
PlainSignature<R, Ps...> signature_of(R (F::*member)(Ps...) const);
template <class F>
auto signature_of(const F& function) -> decltype(signature_of(&F::operator()));
template <class F>
auto signature_of(const F& function) -> decltype(F::plain_signature());
template <class F, class = typename F::PlainFunction>  // Clang 14 would look at the result before a concept.
auto signature_of(const F& function) -> decltype(signature_of(&function));

}  // namespace argand::detail
