#pragma once

// Derivatives of functions of tensors. For a real loss L of z = x + iy, the gradient is dL/dx + i dL/dy, as in PyTorch.
// The function is traced at each call, so it cannot read elements. It gets copies of the tensors that are
// differentiated.

#include "argand/core/error.h"
#include "argand/graph/transformed.h"

namespace argand {

/// A list of gradients that can also be unpacked: `auto [da, db] = ...`.
template <std::size_t Count>
struct Gradients : TensorList {
  template <std::size_t Index>
  Tensor get() const {
    return at(Index);
  }
};

template <class G>
struct ValueAndGrad {
  Tensor value;
  G gradient;
};

template <class R>
struct ValueAndTangent {
  R value;
  R tangent;
};

template <class Signature>
class Adjoint;

/// The adjoint of a linear map, from cotangents like its results to gradients like its arguments. Threads may share it.
template <class G, class R>
class Adjoint<G(R)> {
 public:
  explicit Adjoint(detail::Ref<detail::Body> body) : body_(std::move(body)) {}

  G operator()(const R& cotangent) const {
    if (!body_.get()) throw ValueError("this Adjoint has been moved from; assign another to it first");
    const Value boxed = detail::box_result<R>(cotangent);
    return detail::from_tensors<G>(body_->run({&boxed, 1}).tensors());
  }

 private:
  detail::Ref<detail::Body> body_;
};

template <class R, class G>
struct ValueAndPullBack {
  R value;
  Adjoint<G(R)> pull_back;
};

namespace detail {

template <std::size_t Count>
struct Boxing<Gradients<Count>> {
  static Value box(const TensorList& list) { return list; }
  static Gradients<Count> unbox(std::span<const Tensor> list) { return {{list.begin(), list.end()}}; }
};

template <class G>
struct Boxing<ValueAndGrad<G>> {
  static Value box(const ValueAndGrad<G>& both) { return all_tensors(both.value, box_result<G>(both.gradient)); }
  static ValueAndGrad<G> unbox(std::span<const Tensor> list) { return {list[0], from_tensors<G>(list.subspan(1))}; }
};

template <class R>
struct Boxing<ValueAndTangent<R>> {
  static Value box(const ValueAndTangent<R>& both) {
    return all_tensors(box_result<R>(both.value), box_result<R>(both.tangent));
  }
  static ValueAndTangent<R> unbox(std::span<const Tensor> list) {
    return {from_tensors<R>(list.first(list.size() / 2)), from_tensors<R>(list.last(list.size() / 2))};
  }
};

/// Throws unless a gradient whose type is `Tensor` has that one tensor.
void expect_one_gradient(std::size_t count);

// Each takes a value for each argument, which is none unless it holds tensors.
TensorList run_functionalized(const Body& function, Args args);
/// The value if it is wanted, and then the gradients.
TensorList run_with_gradients(const Body& function, Args args, const Dims& positions, bool wants_value);
/// The results, and then their tangents.
TensorList run_with_tangents(const Body& function, Args args, const TensorList& tangents);
std::pair<TensorList, Ref<Body>> run_with_pull_back(const Body& function, Args args);
Ref<Body> adjoint_of_linear(const Body& function, Args args);

/// The type of the gradient for all the tensors among such arguments.
template <class... Ts>
using GradientFor = std::conditional_t<(std::derived_from<Ts, TensorList> || ...), TensorList,
                                       std::conditional_t<(int{HoldsTensors<Ts>} + ... + 0) == 1, Tensor,
                                                          Gradients<(std::size_t{HoldsTensors<Ts>} + ... + 0)>>>;

// Stand for the type of the gradient: that of the first argument, or else a tensor unless all the arguments are lists.
struct OfFirst {};
struct OfOne {};

template <class Which, class First = Tensor, class... Rest>
auto gradient_type() {
  constexpr bool is_list = std::derived_from<First, TensorList> &&
                           (std::same_as<Which, OfFirst> || (!std::derived_from<Rest, Tensor> && ...));
  if constexpr (std::derived_from<Which, TensorList>) {
    return std::type_identity<Which>();
  } else {
    return std::type_identity<std::conditional_t<is_list, TensorList, Tensor>>();
  }
}

template <bool WantsValue, class Which, class F>
auto differentiated(F function, const Dims& positions) {
  return transformed(std::move(function), [positions]<class... Ts>(F& f, Ts&... args) {
    using G = typename decltype(gradient_type<Which, Ts...>())::type;
    const TensorList results =
        run_with_gradients(body_on(f, args...), tensor_arguments(args...), positions, WantsValue);
    if constexpr (std::same_as<G, Tensor>) expect_one_gradient(results.size() - WantsValue);
    return from_tensors<std::conditional_t<WantsValue, ValueAndGrad<G>, G>>(results);
  });
}

template <class F, class... Ts>
auto tangents_along(F& function, const TensorList& tangents, const Ts&... primals) {
  return from_tensors<ValueAndTangent<ResultOf<F, const Ts...>>>(
      run_with_tangents(body_on(function, primals...), tensor_arguments(primals...), tangents));
}

}  // namespace detail

/// The same function, on values: it changes no argument, and its results share no memory.
template <class F>
auto functionalize(F function) {
  return detail::transformed(std::move(function), []<class... Ts>(F& f, Ts&... args) {
    return detail::from_tensors<detail::ResultOf<F, Ts...>>(
        detail::run_functionalized(detail::body_on(f, args...), detail::tensor_arguments(args...)));
  });
}

/// The gradient of a function that gives one real number, for its first argument: a tensor, or a list of them.
template <class F>
auto grad(F function) {
  return detail::differentiated<false, detail::OfFirst>(std::move(function), 0);
}
/// For the argument at that position.
template <class F, std::integral I>
auto grad(F function, I position) {
  return detail::differentiated<false, detail::OfOne>(std::move(function), position);
}
/// For several: `grad(f, {0, 2})`. Each tensor of a list has an entry of its own.
template <class F, std::size_t Count>
auto grad(F function, const int (&positions)[Count]) {
  return detail::differentiated<false, Gradients<Count>>(std::move(function), Dims(positions, positions + Count));
}

/// As `grad`, with the function's value, which costs no more.
template <class F>
auto value_and_grad(F function) {
  return detail::differentiated<true, detail::OfFirst>(std::move(function), 0);
}
template <class F, std::integral I>
auto value_and_grad(F function, I position) {
  return detail::differentiated<true, detail::OfOne>(std::move(function), position);
}
template <class F, std::size_t Count>
auto value_and_grad(F function, const int (&positions)[Count]) {
  return detail::differentiated<true, Gradients<Count>>(std::move(function), Dims(positions, positions + Count));
}

/// `function(primal)`, and its derivative in the direction of `tangent`.
template <class F>
auto jvp(F&& function, const Tensor& primal, const Tensor& tangent) {
  return detail::tangents_along(function, {tangent}, primal);
}
/// For a function of a list.
template <class F>
auto jvp(F&& function, const TensorList& primals, const TensorList& tangents) {
  return detail::tangents_along(function, tangents, primals);
}
/// For one of several tensors: `jvp(f, {a, b}, {da, db})`.
template <class F, std::size_t Count>
auto jvp(F&& function, const Tensor (&primals)[Count], const Tensor (&tangents)[Count]) {
  const auto spread = [&](const TensorList& list) { return detail::call_spread<Count>(function, list); };
  return detail::tangents_along(spread, {tangents, tangents + Count}, TensorList(primals, primals + Count));
}

/// `function(args...)`, and the adjoint of its derivative for the tensors among the arguments.
template <class F, class... Ts>
auto vjp(F&& function, Ts&&... args) {
  using R = detail::ResultOf<F, Ts...>;
  using G = detail::GradientFor<std::remove_cvref_t<Ts>...>;
  auto [value, body] =
      detail::run_with_pull_back(detail::body_on(function, args...), detail::tensor_arguments(args...));
  return ValueAndPullBack<R, G>{detail::from_tensors<R>(value), Adjoint<G(R)>(std::move(body))};
}

/// The adjoint of a function that is linear, over the reals, in the tensors among its arguments. Those give only their
/// shapes, dtypes and devices.
template <class F, class... Ts>
auto linear_adjoint(F&& function, Ts&&... args) {
  return Adjoint<detail::GradientFor<std::remove_cvref_t<Ts>...>(detail::ResultOf<F, Ts...>)>(
      detail::adjoint_of_linear(detail::body_on(function, args...), detail::tensor_arguments(args...)));
}

}  // namespace argand

template <std::size_t Count>
struct std::tuple_size<argand::Gradients<Count>> : std::integral_constant<std::size_t, Count> {};
template <std::size_t Index, std::size_t Count>
struct std::tuple_element<Index, argand::Gradients<Count>> : std::type_identity<argand::Tensor> {};
