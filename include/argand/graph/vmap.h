#pragma once

// vmap: a function of single examples, applied along an axis.

#include <optional>
#include <utility>
#include <vector>

#include "argand/graph/body.h"

namespace argand {

/// One axis for all arguments or results, or a braced list with an axis for each. In a list, `std::nullopt` passes an
/// argument whole to every call.
struct VmapAxes {
  template <std::integral T>
  VmapAxes(T axis) : list{static_cast<int64_t>(axis)}, is_shared(true) {}
  VmapAxes(std::initializer_list<std::optional<int64_t>> axes) : list(axes) {}

  std::vector<std::optional<int64_t>> list;
  bool is_shared = false;  ///< The one entry of `list` stands for all.
};

namespace detail {

/// Slices, calls and stacks. An undefined tensor in `args` stands for an argument of another type.
TensorList run_mapped(const TensorList& args, const VmapAxes& in_axes, const VmapAxes& out_axes,
                      TensorList (*call)(const void*, const TensorList&), const void* context);

}  // namespace detail

/// What `vmap` gives.
template <class F>
class Vmapped {
 public:
  Vmapped(F function, VmapAxes in_axes, VmapAxes out_axes)
      : function_(std::move(function)), in_axes_(std::move(in_axes)), out_axes_(std::move(out_axes)) {}

  template <class... Ts>
  auto operator()(const Ts&... args) const {
    const auto call = [&](const TensorList& slices) {
      return [&]<std::size_t... I>(std::index_sequence<I...> /*positions*/) {
        return function_(slice_or_whole(slices[I], args)...);
      }
      (std::index_sequence_for<Ts...>());
    };
    using Result = detail::PlainResult<decltype(call({}))>;
    static_assert(!std::convertible_to<Result, Scalar>, "vmap stacks tensors, so the function must give tensors");
    const auto listed = [](const void* context, const TensorList& slices) {
      return detail::all_tensors(detail::box_result<Result>((*static_cast<decltype(&call)>(context))(slices)));
    };
    const TensorList stacks = detail::run_mapped({tensor_or_none(args)...}, in_axes_, out_axes_, listed, &call);
    return detail::from_tensors<Result>(stacks);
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
  VmapAxes in_axes_;
  VmapAxes out_axes_;
};

/// `vmap(f)(a, b)` is the stack of `f(a[i], b[i])` over i, by a call for each i. `f` gives a tensor, or several in a
/// list, pair, tuple or struct. Arguments that are not tensors are passed as they are. If the mapped axis is empty,
/// `f` runs once on meta tensors, for the shapes of its results.
template <class F>
Vmapped<F> vmap(F function, VmapAxes in_axes = 0, VmapAxes out_axes = 0) {
  return {std::move(function), std::move(in_axes), std::move(out_axes)};
}

}  // namespace argand
