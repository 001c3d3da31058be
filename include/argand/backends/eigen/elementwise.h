#pragma once

// Eigen's arrays do the arithmetic. Its own functions are approximations, so the C library gives those. The primitives
// that are not here take their default decompositions.

#include <cmath>
#include <functional>

#include "argand/backends/eigen/walk.h"

namespace argand::backends::eigen {

using backend::Fn;

template <class T>
struct Operands {
  /// `f` of the elements of the first operand, or of the first two.
  template <class F>
  Block<T> map(F f) const {
    Block<T> result(a.size());
    for (Eigen::Index i = 0; i < a.size(); ++i) {
      if constexpr (std::is_invocable_v<F, T>) {
        result[i] = static_cast<T>(f(a[i]));
      } else {
        result[i] = static_cast<T>(f(a[i], b[i]));
      }
    }
    return result;
  }

  Fn fn;
  DType dtype;
  Block<T> a;
  Block<T> b;
  Block<T> c;
};

template <class T>
struct Operation {
  Fn fn;
  Block<T> (*apply)(const Operands<T>& x);
};

#define ARGAND_ROW(name, ...)                                              \
  {                                                                        \
    Fn::name, [](const Operands<T>& x) -> Block<T> { return __VA_ARGS__; } \
  }

template <class T>
inline constexpr Operation<T> shared_operations[] = {
    ARGAND_ROW(eq, (x.a == x.b).template cast<T>()),
    ARGAND_ROW(ne, (x.a != x.b).template cast<T>()),
    ARGAND_ROW(lt, (x.a < x.b).template cast<T>()),
    ARGAND_ROW(le, (x.a <= x.b).template cast<T>()),
    ARGAND_ROW(gt, (x.a > x.b).template cast<T>()),
    ARGAND_ROW(ge, (x.a >= x.b).template cast<T>()),
    ARGAND_ROW(where, (x.a != 0).select(x.b, x.c)),
    ARGAND_ROW(signbit, x.map([](T a) { return std::signbit(a); })),
    ARGAND_ROW(isfinite, x.map([](T a) { return std::isfinite(a); })),
};

template <class T>
T scaled_by_power(T a, T exponent) {
  const T whole = std::trunc(exponent);
  const T scaled = std::isnan(exponent) ? exponent : std::ldexp(a, static_cast<int>(std::clamp<T>(whole, -4096, 4096)));
  return exponent == whole ? scaled : scaled * std::exp2(exponent - whole);
}

// Some functions of a C library are more than 1 ULP off, so those are computed in the next wider type.
#define ARGAND_LIBRARY(name) ARGAND_ROW(name, x.map([](T a) { return std::name(a); }))
#define ARGAND_WIDER(name) \
  ARGAND_ROW(name, x.map([](std::conditional_t<sizeof(T) == 4, double, long double> a) { return std::name(a); }))

template <class T>
inline constexpr Operation<T> float_operations[] = {
    ARGAND_ROW(add, x.a + x.b),
    ARGAND_ROW(sub, x.a - x.b),
    ARGAND_ROW(mul, x.a* x.b),
    ARGAND_ROW(div, x.a / x.b),
    ARGAND_ROW(neg, x.map([](T a) { return -a; })),
    ARGAND_ROW(abs, x.a.abs()),
    ARGAND_ROW(fma,
               Block<T>::NullaryExpr(
                   x.a.size(), [&](Eigen::Index i) { return backend::fused_multiply_add(x.a[i], x.b[i], x.c[i]); })),
    ARGAND_ROW(ilogb, x.map([](T a) { return std::logb(a); })),
    ARGAND_ROW(ldexp, x.map(scaled_by_power<T>)),
    ARGAND_ROW(copysign, x.map([](T a, T b) { return std::copysign(a, b); })),
    ARGAND_ROW(fmod, x.map([](T a, T b) { return std::fmod(a, b); })),
    ARGAND_ROW(pow, x.map([](T a, T b) { return std::pow(a, b); })),
    ARGAND_ROW(atan2, x.map([](double a, double b) { return std::atan2(a, b); })),
    ARGAND_ROW(hypot, x.map([](T a, T b) { return std::hypot(a, b); })),
    ARGAND_LIBRARY(floor),
    ARGAND_LIBRARY(sqrt),
    ARGAND_LIBRARY(exp),
    ARGAND_LIBRARY(log),
    ARGAND_LIBRARY(log2),
    ARGAND_LIBRARY(asin),
    ARGAND_LIBRARY(acos),
    ARGAND_WIDER(expm1),
    ARGAND_WIDER(log1p),
    ARGAND_WIDER(log10),
    ARGAND_WIDER(sinh),
    ARGAND_WIDER(cosh),
    ARGAND_WIDER(tanh),
    ARGAND_WIDER(asinh),
    ARGAND_WIDER(acosh),
    ARGAND_WIDER(atanh),
    ARGAND_WIDER(cbrt),
    ARGAND_WIDER(erf),
    ARGAND_WIDER(erfc),
};

inline constexpr Fn special_functions[] = {
    Fn::sin,    Fn::cos,   Fn::tan, Fn::lgamma, Fn::digamma, Fn::igamma, Fn::igammac,   Fn::zeta,      Fn::erfcx,
    Fn::erfinv, Fn::ndtri, Fn::i0,  Fn::i1,     Fn::i0e,     Fn::i1e,    Fn::bessel_j0, Fn::bessel_j1, Fn::nextafter};

/// Arithmetic in it wraps.
using Bits = std::uint64_t;

inline Bits whole_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  Bits result = 1;
  for (Bits factor = Bits(base), bits = Bits(exponent); bits != 0; factor *= factor, bits /= 2)
    result *= bits % 2 != 0 ? factor : 1;
  return result;
}

inline int64_t divisor(int64_t b) {
  if (b == 0) backend::refuse_zero_divisor();
  return b;
}

template <class T>
inline constexpr Operation<T> integer_operations[] = {
    ARGAND_ROW(add, x.map(std::plus<Bits>())),
    ARGAND_ROW(sub, x.map(std::minus<Bits>())),
    ARGAND_ROW(mul, x.map(std::multiplies<Bits>())),
    ARGAND_ROW(neg, x.map(std::negate<Bits>())),
    ARGAND_ROW(abs, x.map([](T a) { return a < 0 ? 0 - Bits(a) : Bits(a); })),
    ARGAND_ROW(div, x.map([](T a, T b) { return b == -1 ? 0 - Bits(a) : Bits(a / divisor(b)); })),
    ARGAND_ROW(fmod, x.map([](T a, T b) { return b == -1 ? 0 : a % divisor(b); })),
    ARGAND_ROW(pow, x.map(whole_power)),
    ARGAND_ROW(floor, x.a),
    ARGAND_ROW(bitwise_and, x.map(std::bit_and<T>())),
    ARGAND_ROW(bitwise_or, x.map(std::bit_or<T>())),
    ARGAND_ROW(bitwise_xor, x.map(std::bit_xor<T>())),
    ARGAND_ROW(bitwise_left_shift, x.map([](Bits a, Bits b) { return b < 64 ? a << b : 0; })),
    ARGAND_ROW(bitwise_right_shift, x.map([](T a, Bits b) { return a >> std::min<Bits>(b, 63); })),
};

#undef ARGAND_ROW
#undef ARGAND_LIBRARY
#undef ARGAND_WIDER

template <class T>
Operation<T> operation_for(Fn fn) {
  using Table = std::span<const Operation<T>>;
  Table own;
  if constexpr (std::integral<T>) {
    own = integer_operations<T>;
  } else {
    own = float_operations<T>;
  }
  for (const Table table : {own, Table(shared_operations<T>)}) {
    if (const auto found = std::ranges::find(table, fn, &Operation<T>::fn); found != table.end()) return *found;
  }
  return {fn, [](const Operands<T>& x) {
            const Block<T>& b = x.b.size() > 0 ? x.b : x.a;
            return Block<T>(x.a.binaryExpr(b, [&](T p, T q) {
              return backend::convert<T>(backend::special_function(x.fn, x.dtype, double(p), double(q)));
            }));
          }};
}

inline void write_elementwise(const backend::ElementwisePlan& plan, std::span<const Tensor> results) {
  const backend::KeepingSubnormals subnormals;
  visit_compute_type(plan.compute, [&]<class T>(T /*type*/) {
    const auto walk = [&](int index) {
      return Walk(plan.operands[index < plan.count ? index : 0].template to<Tensor>());
    };
    Walk inputs[] = {walk(0), walk(1), walk(2)};
    Walk out(results[0]);
    const Operation<T> operation = operation_for<T>(plan.fn);
    for (int64_t left = results[0].numel(); left > 0; left -= block_size) {
      const auto next = [&](int index) { return inputs[index].template block<T>(index < plan.count ? left : 0); };
      const Block<T> values = operation.apply({plan.fn, plan.compute, next(0), next(1), next(2)});
      out.write(values.data(), values.size());
    }
  });
}

inline void add_elementwise_kernels(const backend::Writers& writers) {
  std::vector<Fn> functions(std::begin(special_functions), std::end(special_functions));
  const auto add = [&](const auto& table) {
    for (const auto& operation : table) functions.push_back(operation.fn);
  };
  add(shared_operations<float>);
  add(float_operations<float>);
  add(integer_operations<int64_t>);
  writers.elementwise(write_elementwise, backend::Coverage::primitives, functions);
}

}  // namespace argand::backends::eigen
