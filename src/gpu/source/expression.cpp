#include "gpu/source/expression.h"

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/elementwise_row.h"
#include "gpu/source/library.h"

namespace argand::gpu {

namespace {

bool is_half(DType dtype) { return dtype == DType::float16 || dtype == DType::bfloat16; }

// Spellings are for the operands {0} to {2}. One that is null is a call.
const char* spelling_for_any(Fn fn) {
  switch (fn) {
    case Fn::eq: return "{0} == {1}";
    case Fn::ne: return "{0} != {1}";
    case Fn::lt: return "{0} < {1}";
    case Fn::le: return "{0} <= {1}";
    case Fn::gt: return "{0} > {1}";
    case Fn::ge: return "{0} >= {1}";
    case Fn::where: return "{0} ? {1} : {2}";
    case Fn::sign: return "({0} > 0) - ({0} < 0)";
    case Fn::maximum: return "{0} > {1} || {0} != {0} ? {0} : {1}";
    case Fn::minimum: return "{0} < {1} || {0} != {0} ? {0} : {1}";
    default: return nullptr;
  }
}

// These are exact or correctly rounded on every device.
const char* spelling_for_floats(Fn fn) {
  switch (fn) {
    case Fn::add: return "{0} + {1}";
    case Fn::sub: return "{0} - {1}";
    case Fn::mul: return "{0} * {1}";
    case Fn::div: return "{0} / {1}";
    case Fn::neg: return "-{0}";
    case Fn::abs: return "fabs({0})";
    case Fn::copysign: return "copysign({0}, {1})";
    case Fn::signbit: return "signbit({0}) != 0";
    case Fn::isfinite: return "isfinite({0}) != 0";
    case Fn::sqrt: return "sqrt({0})";
    case Fn::fma: return "fma({0}, {1}, {2})";
    case Fn::ceil: return "ceil({0})";
    case Fn::floor: return "floor({0})";
    case Fn::trunc: return "trunc({0})";
    case Fn::round: return "rint({0})";
    case Fn::nextafter: return "nextafter({0}, {1})";
    default: return spelling_for_any(fn);
  }
}

// {3} is the unsigned type that arithmetic wraps in, and {4} the bits of the dtype. A zero divisor has been refused,
// and dividing the lowest number by -1 could trap.
const char* spelling_for_integers(Fn fn, bool is_bool) {
  switch (fn) {
    case Fn::add: return is_bool ? "{0} | {1}" : "({3}){0} + ({3}){1}";
    case Fn::sub: return "({3}){0} - ({3}){1}";
    case Fn::mul: return "({3}){0} * ({3}){1}";
    case Fn::div: return "{1} == -1 ? -({3}){0} : ({3})({0} / {1})";
    case Fn::fmod: return "{1} == -1 ? 0 : {0} % {1}";
    case Fn::neg: return "-({3}){0}";
    case Fn::abs: return "{0} < 0 ? -({3}){0} : ({3}){0}";
    case Fn::signbit: return "{0} < 0";
    case Fn::isfinite: return "1";
    case Fn::ceil:
    case Fn::floor:
    case Fn::trunc:
    case Fn::round: return "{0}";
    case Fn::fmax: return spelling_for_any(Fn::maximum);
    case Fn::fmin: return spelling_for_any(Fn::minimum);
    case Fn::bitwise_and: return "{0} & {1}";
    case Fn::bitwise_or: return "{0} | {1}";
    case Fn::bitwise_xor: return "{0} ^ {1}";
    case Fn::bitwise_not: return is_bool ? "!{0}" : "~{0}";
    case Fn::bitwise_left_shift: return "({3}){1} < {4} ? ({3}){0} << {1} : 0";
    case Fn::bitwise_right_shift: return "({3}){1} < {4} ? {0} >> {1} : -({0} < 0)";
    case Fn::bitwise_right_shift_logical: return "({3}){1} < {4} ? (({3}){0} & ~0UL >> (64 - {4})) >> {1} : 0";
    default: return spelling_for_any(fn);
  }
}

// A call in the widest type of its kind: of the library's function for it, or else of the device's of the same name.
// So float32 is computed in float64 and rounded once, whatever the device's own float32 functions are worth.
std::string call(Fn fn, DType dtype, std::span<const std::string> operands) {
  std::string name = detail::row_of(fn).name;
  if (name.starts_with("special_")) name.erase(0, name.find('_') + 1);
  const std::string own = (is_inexact(dtype) ? "real_" : "integer_") + name;
  std::string text = has_function(own) ? own : name;
  for (const std::string& operand : operands)
    text += (&operand == operands.data() ? "(" : ", ") + std::string(is_inexact(dtype) ? "(Wide)" : "") + operand;
  return text + ')';
}

}  // namespace

const char* type_name(DType dtype) {
  switch (real_dtype(dtype)) {
    case DType::bool_:
    case DType::uint8: return "uchar";
    case DType::int8: return "signed char";
    case DType::int16: return "short";
    case DType::int32: return "int";
    case DType::int64: return "long";
    case DType::float32: return "float";
    case DType::float64: return "double";
    default: return "ushort";
  }
}

std::uint64_t bits_of(const Scalar& number, DType dtype) {
  std::uint64_t bits = 0;
  detail::write_element(&bits, dtype, number);
  return bits;
}

std::string from_bits(const std::string& bits, DType dtype) {
  const bool is_float = dtype == DType::float32 || dtype == DType::float64;
  return is_float ? fmt::format("{}_of({})", type_name(dtype), bits) : fmt::format("({}){}", type_name(dtype), bits);
}

std::string literal(const Scalar& number, DType dtype) {
  return from_bits(fmt::format("{:#x}UL", bits_of(number, dtype)), dtype);
}

std::string converted(const std::string& value, DType from, DType to) {
  if (from == to) return value;
  if (is_half(from)) return converted(fmt::format("{}_value({})", from, value), DType::float32, to);
  if (is_half(to))
    return fmt::format("{}_bits({})", to, from == DType::float32 ? value : "narrow_to_odd((Wide)" + value + ')');
  if (to == DType::bool_) return fmt::format("(uchar)({} != 0)", value);
  if (is_inexact(from) && !is_inexact(to)) return fmt::format("({})saturate({})", type_name(to), value);
  return fmt::format("({}){}", type_name(to), value);
}

std::string expression(Fn fn, DType dtype, std::span<const std::string> operands) {
  const auto operand = [&](std::size_t i) { return i < operands.size() ? operands[i] : ""; };
  if (is_half(dtype)) {  // Only nextafter computes in half precision.
    return fmt::format("next_half({0}, {1}, {2}_value({0}), {2}_value({1}))", operand(0), operand(1), dtype);
  }
  const char* const spelling =
      is_inexact(dtype) ? spelling_for_floats(fn) : spelling_for_integers(fn, dtype == DType::bool_);
  if (!spelling) return call(fn, dtype, operands);
  return fmt::format(fmt::runtime(spelling), operand(0), operand(1), operand(2),
                     dtype == DType::int64 ? "ulong" : "uint", 8 * element_size(dtype));
}

Parts element_of(const std::string& name, const std::string& index, DType dtype, DType wide) {
  const auto part = [&](const char* plane) {
    return converted(fmt::format("{}{}[{}]", name, plane, index), real_dtype(dtype), wide);
  };
  return {part(""), is_complex(dtype) ? part("_im") : ""};
}

Parts conjugate(const Parts& z) { return {z.re, z.im.empty() ? "" : "(-(" + z.im + "))"}; }

std::string add_product(const Parts& total, const Parts& a, const Parts& b, DType wide) {
  const char* const form = is_inexact(wide) ? "{0} = fma({1}, {2}, {0}); " : "{0} = {0} + (ulong){1} * (ulong){2}; ";
  const auto term = [&](const std::string& to, const std::string& x, const std::string& y) {
    return x.empty() || y.empty() ? "" : fmt::format(fmt::runtime(form), to, x, y);
  };
  return term(total.re, a.re, b.re) + term(total.re, conjugate(a).im, b.im) + term(total.im, a.re, b.im) +
         term(total.im, a.im, b.re);
}

std::string store_element(const std::string& name, const std::string& index, DType dtype, const Parts& total,
                          DType wide) {
  const auto part = [&](const char* plane, const std::string& value) {
    return fmt::format("{}{}[{}] = {}; ", name, plane, index, converted(value, wide, real_dtype(dtype)));
  };
  return part("", total.re) + (is_complex(dtype) ? part("_im", total.im) : "");
}

}  // namespace argand::gpu
