#pragma once

#include <limits>
#include <type_traits>
#include <utility>

#include "argand/dispatch/value.h"

namespace argand {

class Mode;
class OpEntry;

namespace detail {

/// Marks a member that is not public.
struct Internal {};
/// For built-in kernels under `compile`: bit i asks for the conjugate of argument i.
using ConjugatedArguments = unsigned;
}  // namespace detail

/// One call of an op. The arguments are borrowed: copy a `Value` to keep it.
struct Call {
  const OpEntry& op;
  Args args;
  bool prefer_rule = false;  ///< Take the complex rule even where there is a complex kernel.
  Mode* modes = nullptr;     ///< The innermost mode when the call was made.
  detail::ConjugatedArguments conjugated = 0;
};

namespace detail {

/// An object that is one plain function, and also takes that function's arguments in other spellings.
template <class F>
concept StandsForFunction = requires {
  typename F::PlainFunction;
};

/// The kind of value that a C++ type stands for. None if it may be any.
using KindOfType = std::optional<Value::Kind>;

template <class T>
constexpr KindOfType kind_of_type() {
  using Kind = Value::Kind;
  if constexpr (std::is_void_v<T>) {
    return Kind::none;
  } else if constexpr (Optional<T>) {
    return kind_of_type<typename T::value_type>();
  } else {
    if (std::derived_from<T, Tensor>) return Kind::tensor;
    if (std::same_as<T, TensorList>) return Kind::tensors;
    if (std::same_as<T, Scalar> || std::is_arithmetic_v<T> || StdComplex<T>) return Kind::scalar;
    if (std::same_as<T, DType>) return Kind::dtype;
    if (std::same_as<T, Dims>) return Kind::ints;
    if (std::same_as<T, std::string> || std::same_as<T, std::string_view>) return Kind::string;
    if (std::same_as<T, Generator>) return Kind::generator;
    return NumberList<T> ? KindOfType(Kind::numbers) : std::nullopt;
  }
}

struct Callable : Shared {
  /// For a function of a `Call`, whose `arity` is -1.
  Callable() = default;
  Callable(KindOfType gives, std::initializer_list<KindOfType> takes);

  virtual Value run(const Call& call) const = 0;

  int64_t arity = -1;
  KindOfType result;
  std::vector<KindOfType> parameters;
};

/// Throws TypeError unless the number at `position` lies in the range of a parameter's type, and is whole if that is.
void check_fits(const Call& call, std::size_t position, const Scalar& lowest, const Scalar& highest);

template <class T>
struct WithoutOptional : std::type_identity<T> {};
template <Optional T>
struct WithoutOptional<T> : std::type_identity<typename T::value_type> {};

/// The argument at `position`, for a parameter of type `T`.
template <class T, class Plain = typename WithoutOptional<T>::type>
decltype(auto) argument(const Call& call, std::size_t position) {
  const Value& value = call.args[position];
  if constexpr (std::integral<Plain> || std::same_as<Plain, float>) {
    using Limits =
        std::numeric_limits<std::conditional_t<std::signed_integral<Plain> || sizeof(Plain) < 8, Plain, int64_t>>;
    constexpr bool holds_all = std::same_as<Plain, int64_t> || std::same_as<Plain, bool>;  // Of a Scalar like it.
    if (value.is_scalar() && !(holds_all && value.to<Scalar>().dtype() == Scalar(Plain()).dtype())) [[unlikely]]
      check_fits(call, position, std::is_signed_v<Plain> ? Scalar(Limits::lowest()) : Scalar(0), (Limits::max)());
  }
  return value.template to<T>();
}

template <class F>
struct BoxedCallable final : Callable {
  explicit BoxedCallable(F f) : function(std::move(f)) {}
  Value run(const Call& call) const override { return function(call); }
  F function;
};

/// Unpacks the arguments by the C++ signature, so that no op does it by hand.
template <class F, class R, class... Ps>
struct TypedCallable final : Callable {
  explicit TypedCallable(F f)
      : Callable(kind_of_type<std::remove_cvref_t<R>>(), {kind_of_type<std::remove_cvref_t<Ps>>()...}),
        function(std::move(f)) {}
  Value run(const Call& call) const override { return unpack(call, std::index_sequence_for<Ps...>()); }

  template <std::size_t... I>
  Value unpack([[maybe_unused]] const Call& call, std::index_sequence<I...> /*positions*/) const {
    if constexpr (std::is_void_v<R>) {
      function(argument<std::remove_cvref_t<Ps>>(call, I)...);
      return {};
    } else {
      return function(argument<std::remove_cvref_t<Ps>>(call, I)...);
    }
  }

  F function;
};

template <class R, class... Ps>
Callable* new_callable(R (*function)(Ps...)) {
  return new TypedCallable<R (*)(Ps...), R, Ps...>(function);
}

template <class F, class R, class... Ps>
Callable* new_callable(F function, R (F::* /*signature*/)(Ps...) const) {
  if constexpr (std::is_convertible_v<F, R (*)(Ps...)>) {  // Lambdas with one signature then share one thunk.
    return new_callable(static_cast<R (*)(Ps...)>(function));
  } else {
    return new TypedCallable<F, R, Ps...>(std::move(function));
  }
}

}  // namespace detail

/// The body of an op: a function or lambda whose parameters match the schema, or one that takes a `const Call&`.
/// It gives several results as a `TensorList`.
class Function {
 public:
  Function() = default;
  template <class F>
  requires(!std::same_as<F, Function> && (std::is_pointer_v<F> || requires { &F::operator(); })) Function(F function) {
    if constexpr (std::is_invocable_v<const F&, const Call&>) {
      callable_ = detail::Ref<detail::Callable>(new detail::BoxedCallable<F>(std::move(function)));
    } else if constexpr (std::is_pointer_v<F>) {
      callable_ = detail::Ref<detail::Callable>(detail::new_callable(function));
    } else {
      callable_ = detail::Ref<detail::Callable>(detail::new_callable(std::move(function), &F::operator()));
    }
  }

  template <detail::StandsForFunction F>
  Function(const F& function) : Function(&function) {}

  explicit Function(detail::Ref<detail::Callable> callable) : callable_(std::move(callable)) {}

  explicit operator bool() const { return callable_.get() != nullptr; }
  /// The number of parameters, or -1 for a function of a `Call`.
  int64_t arity() const { return callable_->arity; }
  Value operator()(const Call& call) const { return callable_->run(call); }
  detail::Callable& impl() const { return *callable_.get(); }

 private:
  detail::Ref<detail::Callable> callable_;
};

}  // namespace argand
