#pragma once

#include <tuple>

#include "argand/dist/exchange.h"

namespace argand::detail::mpi {

/// The operands of an elementwise function.
class Operands {
 public:
  template <class T>
  void add(const T& argument) {
    if constexpr (std::same_as<T, Sharded>) sharded_.push_back(&argument);
    if constexpr (std::derived_from<T, Tensor>) whole_.push_back(&argument);
  }

  /// That of the most operands of the full shape, and of the first among equals.
  Partition partition(Ranks& ranks) const {
    Dims shape;
    for (const Tensor* x : whole_) shape = broadcast_shapes(shape, x->shape());
    for (const Sharded* x : sharded_) shape = broadcast_shapes(shape, operand(ranks, *x).partition.shape());
    const auto votes = [&](const Sharded* x) {
      const std::vector<Box> boxes = x->state().shard->partition.boxes();
      return std::ranges::count_if(sharded_, [&](const Sharded* other) {
        return x->shape() == shape && other->state().shard->partition.boxes() == boxes;
      });
    };
    const Sharded& chosen = *(std::ranges::max)(sharded_, {}, votes);
    ARGAND_CHECK(chosen.shape() == shape, ShapeError,
                 "the operands broadcast to {}, but no sharded one has that shape; make one with from_function", shape);
    return chosen.state().shard->partition;
  }

 private:
  std::vector<const Sharded*> sharded_;
  std::vector<const Tensor*> whole_;
};

/// What of `argument` belongs with this rank's part.
template <class T>
auto part_for(Ranks& ranks, const Partition& partition, const T& argument) {
  if constexpr (std::same_as<T, Sharded>) {
    std::vector<Box> boxes = partition.boxes();
    for (Box& box : boxes) box = before_broadcast(box, argument.shape());
    return view_or_fetch(ranks, operand(ranks, argument), boxes);
  } else if constexpr (std::derived_from<T, Tensor>) {
    return window(argument, before_broadcast(partition.box(ranks.rank), argument.shape()));
  } else {
    return argument;
  }
}

template <class T, class... Ts>
const Sharded& first_sharded(const T& first, const Ts&... others) {
  if constexpr (std::same_as<T, Sharded>) {
    return first;
  } else {
    return first_sharded(others...);
  }
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// Calls an elementwise `function`, which may be compiled, on each rank's parts. The operands broadcast, and those that
/// are split unlike the others are resharded. A plain tensor, which every rank has whole, is cut to fit; any other
/// argument is passed on.
template <class F, class... Ts>
requires(std::same_as<Ts, Sharded> || ...) Sharded map(F&& function, const Ts&... arguments) {
  using namespace detail::mpi;
  const Group& group = first_sharded(arguments...).group();
  return sharded_by(group, "dist::map", [&](Ranks& ranks) {
    Operands operands;
    (operands.add(arguments), ...);
    const Partition partition = operands.partition(ranks);
    // Braces keep the exchanges in order.
    std::tuple<decltype(part_for(ranks, partition, arguments))...> parts{part_for(ranks, partition, arguments)...};
    return Shard{partition, std::apply(function, parts)};
  });
}

}  // namespace argand::dist
