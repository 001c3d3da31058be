#pragma once

#include <concepts>
#include <optional>

#include "argand/core/dtype.h"

namespace argand {

/// Python's `start:stop:step`. `{}` leaves a bound open: `Slice({}, {}, -1)` reverses.
struct Slice {
  Slice() = default;
  Slice(std::optional<int64_t> first, std::optional<int64_t> last, int64_t stride = 1)
      : start(first), stop(last), step(stride) {}

  std::optional<int64_t> start;
  std::optional<int64_t> stop;
  int64_t step = 1;
};

/// Python's `...`: as many whole dimensions as the other indices leave.
inline constexpr struct Ellipsis {
} ellipsis;
/// NumPy's `newaxis`: a new dimension of size 1.
inline constexpr struct NewAxis {
} new_axis;

namespace detail {
enum class IndexKind : std::uint8_t { integer, slice, rest, added };
}  // namespace detail

/// One entry of an index that gives a view. Only its constructors are public API.
struct Index {
  using Kind = detail::IndexKind;

  template <std::integral T>
  requires(!std::same_as<T, bool>) Index(T at) : kind(Kind::integer), position(static_cast<int64_t>(at)) {}
  Index(const Slice& range) : kind(Kind::slice), slice(range) {}
  Index(Ellipsis /*tag*/) : kind(Kind::rest) {}
  Index(NewAxis /*tag*/) : kind(Kind::added) {}

  Kind kind;
  int64_t position = 0;
  Slice slice;
};

}  // namespace argand
