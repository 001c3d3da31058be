#pragma once

// vmap: a function of single examples, applied along an axis.

#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "argand/dispatch/value.h"

namespace argand {

/// One axis for all arguments or results, or a braced list with an axis for each. In a list, `std::nullopt` passes an
/// argument whole to every call.
struct Axes {
  template <std::integral T>
  Axes(T axis) : list{static_cast<int64_t>(axis)}, is_shared(true) {}
  Axes(std::initializer_list<std::optional<int64_t>> axes) : list(axes) {}

  std::vector<std::optional<int64_t>> list;
  bool is_shared = false;
};

namespace detail {

/// Slices, calls and stacks. An undefined tensor in `args` stands for an argument of another type.
TensorList run_mapped(const TensorList& args, const Axes& in_axes, const Axes& out_axes,
                      TensorList (*call)(const void*, const TensorList&), const void* context);

template <class T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

template <class Result>
TensorList tensors_in(const Result& result) {
  if constexpr (std::derived_from<Result, Tensor>) {
    return {result};
  } else if constexpr (std::same_as<Result, TensorList>) {
    return result;
  } else if constexpr (TupleLike<Result>) {
    return std::apply([](const auto&... members) { return TensorList{members...}; }, result);
  } else if constexpr (sizeof(Result) == 2 * sizeof(Tensor)) {
    const auto& [a, b] = result;
    return {a, b};
  } else if constexpr (sizeof(Result) == 3 * sizeof(Tensor)) {
    const auto& [a, b, c] = result;
    return {a, b, c};
  } else {
    const auto& [a, b, c, d] = result;
    return {a, b, c, d};
  }
}

template <class Result>
auto result_from(const TensorList& tensors) {
  if constexpr (std::derived_from<Result, Tensor>) {
    return std::conditional_t<std::constructible_from<Result, Tensor>, Result, Tensor>(tensors[0]);
  } else if constexpr (std::same_as<Result, TensorList>) {
    return tensors;
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*members*/) { return Result{tensors[I]...}; }
    (std::make_index_sequence<sizeof(Result) / sizeof(Tensor)>());
  }
}

}  // namespace detail

/// What `vmap` gives.
template <class F>
class Mapped {
 public:
  Mapped(F function, Axes in_axes, Axes out_axes)
      : function_(std::move(function)), in_axes_(std::move(in_axes)), out_axes_(std::move(out_axes)) {}

  template <class... Ts>
  auto operator()(const Ts&... args) const {
    const auto call = [&](const TensorList& slices) {
      return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) {
        return function_(slice_or_whole(slices[I], args)...);
      }
      (std::index_sequence_for<Ts...>());
    };
    const auto listed = [](const void* context, const TensorList& slices) {
      return detail::tensors_in((*static_cast<decltype(&call)>(context))(slices));
    };
    return detail::result_from<decltype(call({}))>(
        detail::run_mapped({tensor_or_none(args)...}, in_axes_, out_axes_, listed, &call));
  }

 private:
  template <class T>
  static Tensor tensor_or_none(const T& arg) {
    if constexpr (std::derived_from<T, Tensor>) {
      return arg;
    } else {
      return {};
    }
  }

  template <class T>
  static const auto& slice_or_whole(const Tensor& slice, const T& arg) {
    if constexpr (std::derived_from<T, Tensor>) {
      return slice;
    } else {
      return arg;
    }
  }

  F function_;
  Axes in_axes_;
  Axes out_axes_;
};

/// `vmap(f)(a, b)` is the stack of `f(a[i], b[i])` over i, by a call for each i. `f` gives a tensor, or several in a
/// list, pair, tuple or struct. Arguments that are not tensors are passed as they are. If the mapped axis is empty,
/// `f` runs once on meta tensors, for the shapes of its results.
template <class F>
Mapped<F> vmap(F function, Axes in_axes = 0, Axes out_axes = 0) {
  return {std::move(function), std::move(in_axes), std::move(out_axes)};
}

}  // namespace argand
