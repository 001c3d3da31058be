#include "argand/core/check.h"
#include "argand/core/scalar.h"
#include "argand/core/scalar_origin.h"
#include "argand/core/system.h"

namespace argand {

namespace {

template <class A, class B>
auto calculate(char operation, A a, B b) {
  return operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b;
}

Scalar calculate_numbers(char operation, const Scalar& a, const Scalar& b) {
  using Complex = std::complex<double>;
  if (a.is_complex() && b.is_complex()) return calculate(operation, a.to<Complex>(), b.to<Complex>());
  if (a.is_complex()) return calculate(operation, a.to<Complex>(), b.to<double>());
  if (b.is_complex()) return calculate(operation, a.to<double>(), b.to<Complex>());
  if (operation == '/' || is_inexact(a.dtype()) || is_inexact(b.dtype()))
    return calculate(operation, a.to<double>(), b.to<double>());
  const auto x = a.to<int64_t>();
  const auto y = b.to<int64_t>();
  int64_t whole = 0;
  const bool overflows = operation == '*' ? detail::mul_overflows(x, y, whole)
                                          : detail::add_overflows(operation == '-' ? ~x : x, y, whole);
  ARGAND_CHECK(!overflows, ValueError, "{} {} {} does not fit in int64; make one a double", a, operation, b);
  return operation == '-' ? ~whole : whole;  // x - y is ~(~x + y).
}

}  // namespace

detail::ScalarOrigin::Listener*& detail::ScalarOrigin::listener() {
  constinit thread_local Listener* current = nullptr;
  return current;
}

void Scalar::report_read() const {
  if (auto* const listener = detail::ScalarOrigin::listener()) listener->looked_at(*this);
}

Scalar Scalar::combine(char operation, const Scalar& a, const Scalar& b) {
  using detail::ScalarOrigin;
  Scalar result = calculate_numbers(operation, ScalarOrigin::with(a, 0), ScalarOrigin::with(b, 0));
  if ((a.origin_ | b.origin_) != 0 && ScalarOrigin::listener())
    result.origin_ = ScalarOrigin::listener()->derived(operation, a, b);
  return result;
}

bool Scalar::operator==(const Scalar& other) const {
  if (!is_inexact(dtype_) && !is_inexact(other.dtype_)) return to<int64_t>() == other.to<int64_t>();
  return to<std::complex<double>>() == other.to<std::complex<double>>();
}

void Scalar::refuse_imaginary() const {
  detail::fail<TypeError>("{} has an imaginary part, but a real number is needed; take its real() or abs()", *this);
}

void Scalar::refuse_unsigned(std::uint64_t value) {
  detail::fail<ValueError>("{} does not fit in int64; pass it as a double", value);
}

std::string to_string(const Scalar& value) {
  switch (value.dtype()) {
    case DType::bool_: return value.to<bool>() ? "True" : "False";
    case DType::int64: return std::to_string(value.to<int64_t>());
    case DType::float64: {
      const std::string text = fmt::format("{}", value.to<double>());
      return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    default: return fmt::format("({}{:+}j)", value.real().to<double>(), value.imag().to<double>());
  }
}

}  // namespace argand
