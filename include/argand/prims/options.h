#pragma once

#include <concepts>
#include <optional>

#include "argand/core/dims.h"
#include "argand/core/dtype.h"

namespace argand {

/// For ops whose only keyword argument is a dtype. A bare `DType` works in its place.
struct DTypeOptions {
  std::optional<DType> dtype = {};
};

template <class T>
concept DTypeOrOptions = std::same_as<T, DTypeOptions> || std::convertible_to<T, std::optional<DType>>;

namespace detail {

/// A parameter that refuses what C++ would quietly turn into the wrong integer: `0.5`, `true` or `{}`.
using StrictInteger = AnyInteger;

/// An option that refuses a string, which C++ would turn into true.
struct StrictBool {
  constexpr StrictBool(bool given) : value(given) {}
  StrictBool(const char* true_or_false_is_needed) = delete;
  constexpr operator bool() const { return value; }
  bool value;
};

/// The first member of an options struct that only designated initialisers may reach, so that `{4, 4}` stays a list.
struct OnlyByName {
  explicit OnlyByName() = default;
};

inline std::optional<DType> dtype_in(const DTypeOptions& options) { return options.dtype; }
inline std::optional<DType> dtype_in(std::optional<DType> dtype) { return dtype; }

}  // namespace detail
}  // namespace argand
