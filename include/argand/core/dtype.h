#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace argand {

using std::int64_t;

/// The type of a tensor's elements. Kinds are in promotion order: bool, integer, floating, complex.
enum class DType : std::uint8_t {
  bool_,
  uint8,
  int8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex32,
  complex64,
  complex128
};

inline constexpr DType all_dtypes[] = {DType::bool_,     DType::uint8,   DType::int8,      DType::int16,
                                       DType::int32,     DType::int64,   DType::float16,   DType::bfloat16,
                                       DType::float32,   DType::float64, DType::complex32, DType::complex64,
                                       DType::complex128};

constexpr bool is_complex(DType dtype) { return dtype >= DType::complex32; }
/// Real floating point, as in PyTorch: false for complex dtypes.
constexpr bool is_floating_point(DType dtype) { return dtype >= DType::float16 && dtype <= DType::float64; }
/// Floating point or complex.
constexpr bool is_inexact(DType dtype) { return dtype >= DType::float16; }
/// An integer of any width; false for bool.
constexpr bool is_integer(DType dtype) { return dtype >= DType::uint8 && dtype <= DType::int64; }

namespace detail {

// Every call asks for these, and a table takes no branch.
inline constexpr DType plane_dtypes[] = {
    DType::bool_,    DType::uint8,   DType::int8,    DType::int16,   DType::int32,   DType::int64,  DType::float16,
    DType::bfloat16, DType::float32, DType::float64, DType::float16, DType::float32, DType::float64};
inline constexpr std::uint8_t plane_sizes[] = {1, 1, 1, 2, 4, 8, 2, 2, 4, 8, 2, 4, 8};

}  // namespace detail

/// The dtype of one plane: float32 for complex64. A real dtype maps to itself.
constexpr DType real_dtype(DType dtype) { return detail::plane_dtypes[static_cast<int>(dtype)]; }

/// The complex dtype that `dtype` promotes to: complex64 for float32, bfloat16, integers and bool.
constexpr DType complex_dtype(DType dtype) {
  switch (real_dtype(dtype)) {
    case DType::float16: return DType::complex32;
    case DType::float64: return DType::complex128;
    default: return DType::complex64;
  }
}

/// The dtype that arithmetic on `dtype` runs in: halves widen to single precision.
constexpr DType compute_dtype(DType dtype) {
  if (dtype == DType::float16 || dtype == DType::bfloat16) return DType::float32;
  return dtype == DType::complex32 ? DType::complex64 : dtype;
}

/// Bytes per element, both planes together.
constexpr int64_t element_size(DType dtype) {
  return int64_t{detail::plane_sizes[static_cast<int>(dtype)]} << int{is_complex(dtype)};
}

namespace detail {

/// 0 for bool, 1 for integers, 2 for floating point, 3 for complex.
constexpr int kind_of(DType dtype) {
  return int{dtype != DType::bool_} + int{is_inexact(dtype)} + int{is_complex(dtype)};
}

/// Bytes per element of one plane.
constexpr int64_t plane_size(DType dtype) { return plane_sizes[static_cast<int>(dtype)]; }

/// The dtype of a result that is not whole: float32 for integers and bool, and otherwise `dtype`.
constexpr DType inexact_dtype(DType dtype) { return is_inexact(dtype) ? dtype : DType::float32; }

/// That of the arithmetic on a dtype, which for half precision is float32's.
constexpr double working_epsilon(DType dtype) { return real_dtype(dtype) == DType::float64 ? 0x1p-52 : 0x1p-23; }

}  // namespace detail

/// The smallest dtype that serves both, by PyTorch's table.
constexpr DType promote_types(DType a, DType b) {
  if (a == b) return a;
  const DType low = a < b ? a : b;
  const DType high = a < b ? b : a;
  if (is_complex(high)) return complex_dtype(promote_types(real_dtype(low), real_dtype(high)));
  if (low == DType::uint8 && high == DType::int8) return DType::int16;
  return low == DType::float16 && high == DType::bfloat16 ? DType::float32 : high;
}

/// Whether an in-place op may store a `from` result in a `to` tensor: it may narrow, but not to a lower kind.
constexpr bool can_cast(DType from, DType to) { return detail::kind_of(from) <= detail::kind_of(to); }

std::string to_string(DType dtype);
/// The inverse of `to_string`.
DType dtype_from_string(std::string_view name);

}  // namespace argand
