#pragma once

// ARGAND_CHECK, for people who write ops. It needs fmt, so argand.h leaves it out.

#include <fmt/core.h>
#if FMT_VERSION >= 110000  // Older versions have all that is needed in the smaller header.
#include <fmt/format.h>
#endif

#include <concepts>
#include <string>

#include "argand/core/dims.h"
#include "argand/core/dtype.h"
#include "argand/core/error.h"
#include "argand/core/scalar.h"

namespace argand::detail {

template <class T>
concept ShownInMessages = std::same_as<T, Dims> || std::same_as<T, DType> || std::same_as<T, Scalar>;

template <class E>
[[noreturn, gnu::cold, gnu::noinline]] void throw_formatted(fmt::string_view format, fmt::format_args args) {
  throw E(fmt::vformat(format, args));
}

/// Throws an `E` with a formatted reason.
template <class E, class... Ts>
[[noreturn, gnu::cold]] void fail(fmt::format_string<const Ts&...> format, const Ts&... args) {
#if FMT_VERSION >= 110100
  throw_formatted<E>(format.get(), fmt::make_format_args(args...));
#else
  throw_formatted<E>(format, fmt::make_format_args(args...));
#endif
}

}  // namespace argand::detail

template <argand::detail::ShownInMessages T>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const T& value, format_context& context) const {
    auto out = context.out();  // Clang cannot link `format_to` to an fmt 9 that GCC built.
    for (const char letter : argand::to_string(value)) *out++ = letter;
    return out;
  }
};

/// Throws `ErrorType` with a fmt message unless `condition` holds. The message costs nothing until then.
#define ARGAND_CHECK(condition, ErrorType, ...) \
  (static_cast<bool>(condition) ? void() : ::argand::detail::fail<ErrorType>(__VA_ARGS__))
