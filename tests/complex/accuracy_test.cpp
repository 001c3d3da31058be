// Errors in ULP against libm's long double. ARGAND_TEST_SAMPLES sets the points per function and prints the worst.

#include <cstdlib>
#include <iomanip>
#include <iostream>

#include "support/float_mode.h"
#include "support/harness.h"
#include "support/samples.h"

namespace argand::test {
namespace {

using Long = long double;
using In = const Number&;

enum class Per { part, norm };

struct Bound {
  std::string name;
  double ulps;
  std::function<Number(In, In)> exact;
  Per per = Per::part;
  int operands = 1;
  std::optional<double> number = {};  // A last argument.
};

const char* const requested_samples = std::getenv("ARGAND_TEST_SAMPLES");

// The error of one part, in units of the last place of `size`. Results at the edge of overflow may round either way.
Long error_of(Long got, Long want, Long size, bool single) {
  const int digits = single ? 24 : 53;
  const int top = single ? 128 : 1024;
  if (std::isnan(want) || std::isnan(got)) return std::isnan(want) && std::isnan(got) ? 0 : inf;
  if (std::abs(want) >= std::ldexp(1 - std::ldexp(64.0L, -digits), top))
    return std::abs(got) >= std::ldexp(0.99L, top) && (got > 0) == (want > 0) ? 0 : inf;
  return std::abs(got - want) / std::ldexp(1.0L, std::max(std::ilogb(size), 2 - top) + 1 - digits);
}

// A host's rounding direction changes no bit, and its flushing only those where a number is subnormal.
void check_float_modes(const std::string& name, const std::function<Tensor()>& result, const Tensor& a,
                       const Tensor& b) {
  const Tensor usual = result();
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO})
    EXPECT_SAME(in_mode(false, rounding, result), usual) << name;
  const double least = real_dtype(a.dtype()) == DType::float32 ? 0x1p-126 : 0x1p-1022;
  Tensor is_spared = zeros_like(a, DType::bool_);
  for (const Tensor& z : {a, b, usual}) {
    for (const Tensor& part : {real(z), z.is_complex() ? imag(z) : z})
      is_spared = is_spared | ((part != 0) & (abs(part) < least));
  }
  const Tensor flushed = where(is_spared, usual, in_mode(true, FE_TONEAREST, result));
  if (name == "mul" || name == "square" || name == "pow") {  // These add up products, which may be subnormal.
    EXPECT_CLOSE(flushed, usual, {4, least * (least > 1e-40 ? 0x1p23 : 0x1p52)});
  } else {
    EXPECT_SAME(flushed, usual) << name;
  }
}

void check_bound(const Bound& bound, DType dtype) {
  const int64_t count = requested_samples ? std::atol(requested_samples) : 4000;
  const bool single = real_dtype(dtype) == DType::float32;
  const Tensor a = hard_samples(count, dtype, 1, !is_complex(dtype));
  const Tensor b = hard_samples(count, dtype, 2, !is_complex(dtype));
  std::vector<Value> args{a.to(device()), bound.number ? Value(*bound.number) : b.to(device())};
  if (bound.operands == 1 && !bound.number) args.pop_back();
  const auto result = [&] { return call("aten::" + bound.name, args).to<Tensor>().to(Device()); };
  const Array got(result());
  if (device().is_host()) check_float_modes(bound.name, result, a, b);
  const Array x(a);
  const Array y(b);
  Long worst = 0;
  std::size_t where = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    const Number want = bound.exact(x.values[i], y.values[i]);
    const Long larger = std::max(std::abs(want.real()), std::abs(want.imag()));
    // Poles have tests of their own, and an overflow has no norm.
    if (is_complex(dtype) &&
        (!std::isfinite(std::abs(want)) || (bound.per == Per::norm && larger > (single ? 1e38 : 1e307))))
      continue;
    const auto error = [&](Long part, Long exact) {
      return error_of(part, exact, bound.per == Per::norm ? larger : std::abs(exact), single);
    };
    const Long both = std::max(error(got.values[i].real(), want.real()), error(got.values[i].imag(), want.imag()));
    if (both > worst) std::tie(worst, where) = std::pair(both, i);
  }
  if (requested_samples) std::cout << bound.name << ' ' << dtype << ' ' << worst << '\n';
  const bool is_devices_own = dtype == DType::float64 && !device().is_host() && bound.ulps > 0;
  EXPECT_LE(worst, is_devices_own ? 4 : bound.ulps)
      << bound.name << ' ' << dtype << std::setprecision(17) << " at " << x.values[where] << ' ' << y.values[where]
      << ": got " << got.values[where] << ", want " << bound.exact(x.values[where], y.values[where]);
}

TEST(Accuracy, RealFunctions) {
  const auto one = [](const char* name, Long (*f)(Long)) {
    return Bound{name, 1, [f](In a, In /*b*/) { return f(a.real()); }};
  };
  const auto two = [](const char* name, double ulps, Long (*f)(Long, Long)) {
    return Bound{name, ulps, [f](In a, In b) { return f(a.real(), b.real()); }, Per::part, 2};
  };
  const auto power = [](double n) {
    return Bound{"pow", 1, [n](In a, In /*b*/) { return powl(a.real(), n); }, Per::part, 1, n};
  };
  for (const Bound& bound : {one("acos", acosl),
                             one("acosh", acoshl),
                             one("asin", asinl),
                             one("asinh", asinhl),
                             one("atan", atanl),
                             one("atanh", atanhl),
                             one("cbrt", cbrtl),
                             one("cos", cosl),
                             one("cosh", coshl),
                             one("exp", expl),
                             one("exp2", exp2l),
                             one("expm1", expm1l),
                             one("log", logl),
                             one("log10", log10l),
                             one("log1p", log1pl),
                             one("log2", log2l),
                             one("sin", sinl),
                             one("sinh", sinhl),
                             one("sqrt", sqrtl),
                             one("tan", tanl),
                             one("tanh", tanhl),
                             one("ilogb", logbl),
                             one("round", nearbyintl),
                             one("floor", floorl),
                             one("ceil", ceill),
                             one("trunc", truncl),
                             one("rsqrt", [](Long x) { return 1 / sqrtl(x); }),
                             two("atan2", 1, atan2l),
                             two("hypot", 1, hypotl),
                             two("pow", 1, powl),
                             power(0),
                             power(1),
                             power(3),
                             power(-2),
                             two("fmod", 0, fmodl),
                             two("ldexp", 2, [](Long x, Long k) {
                               return !std::isnan(k) && (x == 0 || std::isinf(x)) ? x : x * exp2l(k);
                             })}) {
    for (const DType dtype : {DType::float32, DType::float64}) check_bound(bound, dtype);
  }
}

// The x >= 0 at which erf is `y` and erfc is `rest`, by bisecting first the exponent and then the digits.
Long exact_inverse(Long y, Long rest) {
  if (!(rest >= 0)) return nan;
  if (y == 0 || rest == 0) return y == 0 ? 0 : inf;
  Long low = y / 2;
  Long high = 30;
  for (int step = 0; step < 76; ++step) {
    const Long middle = std::sqrt(low * high);
    ((y < rest ? erfl(middle) < y : erfcl(middle) > rest) ? low : high) = middle;
  }
  return low;
}

TEST(Accuracy, ErrorFunctions) {
  const auto erfinv_of = [](In y, In /*b*/) {
    return std::copysign(exact_inverse(std::abs(y.real()), 1 - std::abs(y.real())), y.real());
  };
  const auto ndtri_of = [](In a, In /*b*/) {
    const Long p = a.real();
    return std::copysign(std::sqrt(2.0L) * exact_inverse(std::abs(2 * p - 1), 2 * std::min(p, 1 - p)), p - 0.5);
  };
  for (const DType dtype : {DType::float32, DType::float64}) {
    const bool single = dtype == DType::float32;
    check_bound({"erf", 2, [](In x, In /*b*/) { return erfl(x.real()); }}, dtype);
    check_bound({"erfc", single ? 1.0 : 2, [](In x, In /*b*/) { return erfcl(x.real()); }}, dtype);
    check_bound({"erfinv", single ? 1.0 : 3, erfinv_of}, dtype);
    check_bound({"special_ndtri", single ? 1.0 : 3, ndtri_of}, dtype);
  }
}

Number exact_expm1(In z) {
  const Long half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

// 2x + x^2 + y^2 cancels past long double's precision, so the squares are split exactly, largest terms first.
Number exact_log1p(In z) {
  const Long x = z.real();
  const Long y = z.imag();
  if (x < -0.5 || std::abs(z) > 1e9) return std::log(1.0L + z);
  const Long head = 2 * x + x * x;
  const Long sum = (head + y * y) + (x * x - (head - 2 * x)) + std::fma(x, x, -(x * x)) + std::fma(y, y, -(y * y));
  return {std::log1p(sum) / 2, std::atan2(y, 1 + x)};
}

// 1 + e^w = -expm1(w + i pi) near a pole, with the turn by pi done on the sine and cosine.
Number exact_sigmoid(In z) {
  const Long x = -std::abs(z.real());
  const Long half_cosine = std::cos(z.imag() / 2);
  const Number divisor(std::expm1(x) * std::cos(z.imag()) + 2 * half_cosine * half_cosine,
                       std::exp(x) * std::sin(z.imag()));
  return z.real() < 0 ? std::exp(z) / divisor : 1.0L / std::conj(divisor);
}

TEST(Accuracy, ComplexFunctions) {
  const auto one = [](const char* name, double ulps, Number (*f)(In), Per per = Per::part) {
    return Bound{name, ulps, [f](In a, In /*b*/) { return f(a); }, per};
  };
  const Number skipped = nan;
  for (const Bound& bound :
       {one("abs", 2, [](In z) { return Number(std::abs(z)); }),
        one("angle", 2, [](In z) { return Number(std::arg(z)); }),
        one("sgn", 4, [](In z) { return z / std::abs(z); }),
        one("sqrt", 4, std::sqrt),
        one("exp", 4, std::exp),
        one("log", 4, std::log),
        one("rsqrt", 6, [](In z) { return std::conj(std::sqrt(z)) / std::abs(z); }),
        one("reciprocal", 4, [](In z) { return std::conj(z) / std::norm(z); }),
        one("square", 4,
            [](In z) { return Number((z.real() - z.imag()) * (z.real() + z.imag()), 2 * z.real() * z.imag()); }),
        one("log2", 4, [](In z) { return std::log(z) / std::log(2.0L); }),
        one("log10", 4, [](In z) { return std::log(z) / std::log(10.0L); }),
        one("log1p", 4, exact_log1p),
        one("sin", 4, std::sin),
        one("cos", 4, std::cos),
        one("tan", 8, std::tan),
        one("sinh", 4, std::sinh),
        one("cosh", 4, std::cosh),
        one("tanh", 8, std::tanh),
        one("asin", 4, std::asin),
        one("acos", 4, std::acos),
        one("atan", 4, std::atan),
        one("asinh", 4, std::asinh),
        one("acosh", 4, std::acosh),
        one("atanh", 4, std::atanh),
        one("expm1", 4, exact_expm1, Per::norm),
        one("sigmoid", 6, exact_sigmoid, Per::norm),
        Bound{"exp2", 4,
              [&](In z, In /*b*/) {
                return std::abs(z.imag()) > 200 ? skipped : std::polar(std::exp2(z.real()), z.imag() * std::log(2.0L));
              },
              Per::norm},
        Bound{"pow", 4, [](In z, In /*b*/) { return z * z * z; }, Per::norm, 1, 3},
        Bound{"pow", 12, [](In z, In /*b*/) { return 1.0L / (z * z * z * z * z); }, Per::norm, 1, -5},
        Bound{"div", 4, [](In a, In b) { return a * std::conj(b) / std::norm(b); }, Per::norm, 2},
        Bound{"mul", 4, [](In a, In b) { return a * b; }, Per::norm, 2},
        Bound{
            "pow", 20,
            [&](In z, In w) { return std::abs(w) * std::abs(std::log(z)) <= 4 ? std::exp(w * std::log(z)) : skipped; },
            Per::norm, 2}}) {
    for (const DType dtype : {DType::complex64, DType::complex128}) check_bound(bound, dtype);
  }
}

// C's Annex G, as libm has it. Where a NaN is involved the standard leaves some signs open.
TEST(Accuracy, SpecialValuesAndBranchCuts) {
  using Complex = std::complex<double>;
  std::vector<Complex> grid;
  for (const double x : {0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, inf, -inf, nan}) {
    for (const double y : {0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, inf, -inf, nan}) grid.emplace_back(x, y);
  }
  const std::pair<std::string, Complex (*)(const Complex&)> functions[] = {
      {"sqrt", std::sqrt}, {"exp", std::exp},   {"log", std::log},     {"sin", std::sin},     {"cos", std::cos},
      {"tan", std::tan},   {"sinh", std::sinh}, {"cosh", std::cosh},   {"tanh", std::tanh},   {"asin", std::asin},
      {"acos", std::acos}, {"atan", std::atan}, {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh}};
  for (const auto& [name, exact] : functions) {
    const auto results = call("aten::" + name, {tensor(grid).to(device())}).to<Tensor>().to_vector<Complex>();
    for (std::size_t i = 0; i < grid.size(); ++i) {
      const Complex z = grid[i];
      const Complex want = exact(z);
      const bool has_nan =
          std::isnan(z.real()) || std::isnan(z.imag()) || std::isnan(want.real()) || std::isnan(want.imag());
      const bool open_sign =
          has_nan || (std::isinf(z.real()) && std::isinf(z.imag()) && (name == "exp" || name.starts_with("tan")));
      if (has_nan && (z.real() == 0 || z.imag() == 0) && (name.starts_with("tan") || name == "acosh"))
        continue;  // Editions of C differ.
      const auto agrees = [&](double a, double b) {
        return std::isnan(b) ? std::isnan(a)
                             : (open_sign || std::signbit(a) == std::signbit(b)) &&
                                   (std::abs(a) == std::abs(b) || std::abs(a / b - 1) < 1e-14);
      };
      EXPECT_TRUE(agrees(results[i].real(), want.real()) && agrees(results[i].imag(), want.imag()))
          << name << z << " is " << results[i] << ", want " << want;
    }
  }
}

}  // namespace
}  // namespace argand::test
