#include "argand/core/check.h"
#include "argand/core/scalar.h"
#include "argand/core/scalar_origin.h"

namespace argand {

detail::ScalarOrigin::Listener& detail::ScalarOrigin::listener() {
  constinit thread_local Listener current;
  return current;
}

void Scalar::report_read() const {
  if (const auto [hear, context] = detail::ScalarOrigin::listener(); hear) hear(context, origin_);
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
