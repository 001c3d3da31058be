#pragma once

#include <complex>
#include <concepts>
#include <string>

#include "argand/core/dtype.h"
#include "argand/core/element.h"

namespace argand {

class Scalar;

namespace detail {
struct ScalarOrigin;

template <class A, class B>
concept ScalarOperands = (std::same_as<A, Scalar> && std::convertible_to<B, Scalar>) ||
                         (std::same_as<B, Scalar> && std::convertible_to<A, Scalar>);
}  // namespace detail

/// One number of any kind. In an op it can raise the result's kind, but never its width.
class Scalar {
 public:
  constexpr Scalar() : Scalar(0) {}
  template <std::integral T>
  constexpr Scalar(T value)
      : integer_(static_cast<int64_t>(value)), dtype_(std::same_as<T, bool> ? DType::bool_ : DType::int64) {
    if (std::is_unsigned_v<T> && integer_ < 0) refuse_unsigned(value);
  }
  template <class T>
  requires std::floating_point<T> || detail::Half<T>
  constexpr Scalar(T value) : re_(static_cast<double>(value)), dtype_(DType::float64) {}
  template <std::floating_point T>
  constexpr Scalar(std::complex<T> value)
      : re_(static_cast<double>(value.real())), im_(static_cast<double>(value.imag())), dtype_(DType::complex128) {}

  /// bool, int64, float64 or complex128.
  constexpr DType dtype() const { return dtype_; }
  constexpr bool is_complex() const { return dtype_ == DType::complex128; }
  constexpr Scalar real() const { return is_complex() ? part(re_, 1) : *this; }
  constexpr Scalar imag() const { return is_complex() ? part(im_, 2) : Scalar(0); }

  /// The number as a `T`. A real `T` refuses a nonzero imaginary part; an integer one truncates.
  template <class T>
  T to() const {
    if (origin_ != 0) report_read();
    if constexpr (detail::StdComplex<T>) {
      return T(real().to<typename T::value_type>(), imag().to<typename T::value_type>());
    } else if constexpr (std::same_as<T, bool>) {
      return is_inexact(dtype_) ? re_ != 0 || im_ != 0 : integer_ != 0;
    } else {
      if (im_ != 0) refuse_imaginary();
      return is_inexact(dtype_) ? detail::convert<T>(re_) : detail::convert<T>(integer_);
    }
  }

  /// Compares values, whatever their kinds.
  bool operator==(const Scalar& other) const;

  // As in Python: whole numbers stay whole, except in a quotient. Under `compile` the result is computed at each call.
  // They are templates so that a program's own operators on Scalars still win.
#define ARGAND_OPERATOR(symbol, assigning)                                                    \
  template <class A, class B>                                                                 \
  requires detail::ScalarOperands<A, B>                                                       \
  friend Scalar operator symbol(const A& a, const B& b) { return combine(#symbol[0], a, b); } \
  template <std::same_as<Scalar> A, std::convertible_to<Scalar> B>                            \
  friend Scalar& operator assigning(A& a, const B& b) {                                       \
    return a = a symbol b;                                                                    \
  }
  ARGAND_OPERATOR(+, +=)
  ARGAND_OPERATOR(-, -=)
  ARGAND_OPERATOR(*, *=)
  ARGAND_OPERATOR(/, /=)
#undef ARGAND_OPERATOR
  template <std::same_as<Scalar> A>
  friend Scalar operator-(const A& a) {
    return a * -1;
  }

 private:
  friend struct detail::ScalarOrigin;

  constexpr Scalar part(double value, std::uint32_t which) const {
    Scalar result(value);
    result.origin_ = origin_ == 0 ? 0 : origin_ | which;
    return result;
  }
  static Scalar combine(char operation, const Scalar& a, const Scalar& b);
  void report_read() const;
  [[noreturn]] void refuse_imaginary() const;
  [[noreturn]] static void refuse_unsigned(std::uint64_t value);

  union {
    int64_t integer_;
    double re_;
  };
  double im_ = 0;
  DType dtype_;
  std::uint32_t origin_ = 0;  // See scalar_origin.h.
};

std::string to_string(const Scalar& value);

}  // namespace argand
