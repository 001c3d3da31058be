#pragma once

#include <type_traits>
#include <utility>

#include "argand/dispatch/value.h"

namespace argand {

class Mode;
class OpEntry;

namespace detail {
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

struct Callable {
  std::atomic<int64_t> references{1};
  int64_t arity = -1;

  virtual ~Callable() = default;
  virtual Value run(const Call& call) const = 0;
  static void release(Callable* callable) noexcept;
};

template <class F>
struct BoxedCallable final : Callable {
  explicit BoxedCallable(F f) : function(std::move(f)) {}
  Value run(const Call& call) const override { return function(call); }
  F function;
};

/// Unpacks the arguments by the C++ signature, so that no op does it by hand.
template <class F, class R, class... Ps>
struct TypedCallable final : Callable {
  explicit TypedCallable(F f) : function(std::move(f)) { arity = sizeof...(Ps); }
  Value run(const Call& call) const override { return unpack(call.args.data(), std::index_sequence_for<Ps...>()); }

  template <std::size_t... I>
  Value unpack([[maybe_unused]] const Value* args, std::index_sequence<I...> /*positions*/) const {
    if constexpr (std::is_void_v<R>) {
      function(args[I].template to<std::remove_cvref_t<Ps>>()...);
      return {};
    } else {
      return function(args[I].template to<std::remove_cvref_t<Ps>>()...);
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

  explicit operator bool() const { return callable_.get() != nullptr; }
  /// The number of parameters, or -1 for a function of a `Call`.
  int64_t arity() const { return callable_->arity; }
  Value operator()(const Call& call) const { return callable_->run(call); }

 private:
  detail::Ref<detail::Callable> callable_;
};

}  // namespace argand
