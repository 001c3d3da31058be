#pragma once

// The C++ types of elements.

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "argand/core/dtype.h"
#include "argand/core/half.h"

namespace argand {
namespace detail {

template <class T>
concept StdComplex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;
template <class T>
concept Half = std::same_as<T, Float16> || std::same_as<T, BFloat16>;

template <class T>
constexpr DType find_dtype() {
  if constexpr (std::same_as<T, bool>) return DType::bool_;
  if constexpr (std::same_as<T, std::uint8_t>) return DType::uint8;
  if constexpr (std::same_as<T, Float16>) return DType::float16;
  if constexpr (std::same_as<T, BFloat16>) return DType::bfloat16;
  if constexpr (std::floating_point<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  if constexpr (StdComplex<T>) return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
  return sizeof(T) == 1 ? DType::int8 : sizeof(T) == 2 ? DType::int16 : sizeof(T) == 4 ? DType::int32 : DType::int64;
}

}  // namespace detail

/// A C++ type that has a dtype.
template <class T>
concept Element = std::same_as<T, bool> || std::same_as<T, std::uint8_t> || std::signed_integral<T> ||
    detail::Half<T> || std::same_as<T, float> || std::same_as<T, double> || detail::StdComplex<T>;

template <Element T>
inline constexpr DType dtype_of = detail::find_dtype<T>();

namespace detail {

/// Calls `f(T{})` with the C++ type of one plane of `dtype`.
template <class F>
decltype(auto) visit_plane_type(DType dtype, F&& f) {
  switch (real_dtype(dtype)) {
    case DType::bool_: return f(bool{});
    case DType::uint8: return f(std::uint8_t{});
    case DType::int8: return f(std::int8_t{});
    case DType::int16: return f(std::int16_t{});
    case DType::int32: return f(std::int32_t{});
    case DType::int64: return f(std::int64_t{});
    case DType::float16: return f(Float16{});
    case DType::bfloat16: return f(BFloat16{});
    case DType::float32: return f(float{});
    default: return f(double{});
  }
}

/// Calls `f(float{})` or `f(double{})`, whichever arithmetic on a plane of `dtype` runs in.
template <class F>
decltype(auto) visit_float_type(DType dtype, F&& f) {
  if (real_dtype(dtype) == DType::float64) return f(double{});
  return f(float{});
}

/// Narrows with rounding to odd, so that a second rounding to a half gives the correctly rounded result.
constexpr float narrow_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || value != value) return nearest;
  const bool rounded_away = value > 0 ? nearest > value : nearest < value;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - std::uint32_t{rounded_away}) | 1U);
}

/// Converts one real element, with no undefined behaviour: a float goes to an integer by truncating to
/// int64, saturating there (NaN gives 0), and integers wrap.
template <class To, class From>
constexpr To convert(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (Half<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (Half<To>) {
    return To(std::same_as<From, float> ? static_cast<float>(value) : narrow_to_odd(static_cast<double>(value)));
  } else if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    using Limits = std::numeric_limits<int64_t>;
    if (value > -0x1p63 && value < 0x1p63) return static_cast<To>(static_cast<int64_t>(value));
    return static_cast<To>(value > 0 ? (Limits::max)() : value < 0 ? Limits::lowest() : 0);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
}  // namespace argand
