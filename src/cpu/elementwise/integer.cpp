// Kernels for integers and bool. Arithmetic wraps, and no input is undefined behaviour.

#include <algorithm>
#include <numeric>

#include "cpu/elementwise/scalar_kernel.h"

namespace argand::cpu {
namespace {

// The unsigned type that arithmetic on T wraps in, wide enough to escape promotion to int.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
Wrapping<T> wrap(T value) {
  return static_cast<Wrapping<T>>(value);
}

template <class T>
bool is_negative(T value) {
  return static_cast<int64_t>(value) < 0;
}

template <class T>
Wrapping<T> magnitude(T value) {
  return is_negative(value) ? -wrap(value) : wrap(value);
}

// Division by zero is refused before any kernel runs; dividing the lowest number by -1 would trap too.
template <class T>
bool divides_safely(T divisor) {
  return divisor != 0 && static_cast<int64_t>(divisor) != -1;
}

template <class T>
T power(T base, T exponent) {
  if (is_negative(exponent) && magnitude(base) != 1) return 0;
  Wrapping<T> result = 1;
  for (Wrapping<T> factor = wrap(base), bits = magnitude(exponent); bits != 0; factor *= factor, bits /= 2) {
    if (bits % 2 != 0) result *= factor;
  }
  return static_cast<T>(result);
}

template <class F, class T>
T fold_run(const T* first, int64_t count) {
  constexpr int64_t ways = 128 / sizeof(T);  // Separate totals do not wait on each other.
  if (count < 2 * ways) return std::accumulate(first + 1, first + count, *first, F());
  T totals[ways];
  std::copy_n(first, ways, totals);
  int64_t at = ways;
  for (; at + ways <= count; at += ways) std::transform(totals, totals + ways, first + at, totals, F());
  return std::accumulate(totals + 1, totals + ways, std::accumulate(first + at, first + count, totals[0], F()), F());
}

template <class T, class F>
FoldKernels fold_kernels(F /*combine*/) {
  const auto run = [](const std::byte* start, int64_t count, bool /*pairs*/, std::byte* results, int64_t runs,
                      int64_t step) {
    for (int64_t i = 0; i < runs; ++i)
      reinterpret_cast<T*>(results)[i] = fold_run<F>(reinterpret_cast<const T*>(start + i * step), count);
  };
  const auto rows = [](const Tile& tile) {
    const auto row = [&](int index) { return reinterpret_cast<T*>(tile.planes[index]); };
    for (int next = 1; next < fold_width; ++next) {
      const T* const so_far = row(next == 1 ? 0 : fold_width);
      std::transform(so_far, so_far + tile.count, row(next), row(fold_width), F());
    }
  };
  return {vectorised(run), vectorised(rows)};
}

// The elements are `Stored`, but the loops take them as `T`: GCC does not vectorise those on bool.
template <class Stored>
void add_shared(KernelTable& table) {
  constexpr bool is_bool = std::same_as<Stored, bool>;
  using T = std::conditional_t<is_bool, std::uint8_t, Stored>;
  const auto add = [&](Fn fn, auto function) { add_scalar_kernel<Stored, true>(table, fn, function); };
  const auto sum = [](T a, T b) { return static_cast<T>(is_bool ? a | b : wrap(a) + wrap(b)); };
  const auto product = [](T a, T b) { return static_cast<T>(wrap(a) * wrap(b)); };
  const auto larger = [](T a, T b) { return a < b ? b : a; };
  const auto smaller = [](T a, T b) { return b < a ? b : a; };
  add(Fn::add, sum);
  add(Fn::mul, product);
  add(Fn::add_scaled,
      [](T a, T b, T alpha) { return static_cast<T>(is_bool ? a | (b & alpha) : wrap(a) + wrap(b) * wrap(alpha)); });
  for (const Fn fn : {Fn::maximum, Fn::fmax}) add(fn, larger);
  for (const Fn fn : {Fn::minimum, Fn::fmin}) add(fn, smaller);
  for (const Fn fn : {Fn::conj, Fn::ceil, Fn::floor, Fn::round, Fn::trunc}) add(fn, [](T a) { return a; });
  for (const Fn fn : {Fn::sign, Fn::sgn})
    add(fn, [](T a) { return static_cast<T>(is_negative(a) ? -1 : int{a != 0}); });
  for (const Fn fn : {Fn::isinf, Fn::isnan}) add(fn, [](T /*a*/) { return false; });
  add(Fn::isfinite, [](T /*a*/) { return true; });
  add(Fn::signbit, [](T a) { return is_negative(a); });
  add(Fn::eq, [](T a, T b) { return a == b; });
  add(Fn::ne, [](T a, T b) { return a != b; });
  add(Fn::lt, [](T a, T b) { return a < b; });
  add(Fn::le, [](T a, T b) { return a <= b; });
  add(Fn::gt, [](T a, T b) { return a > b; });
  add(Fn::ge, [](T a, T b) { return a >= b; });
  add(Fn::logical_not, [](T a) { return a == 0; });
  add(Fn::logical_and, [](T a, T b) { return static_cast<T>(T{a != 0} & T{b != 0}) != 0; });
  add(Fn::logical_or, [](T a, T b) { return (a | b) != 0; });
  add(Fn::logical_xor, [](T a, T b) { return (a != 0) != (b != 0); });
  add(Fn::bitwise_and, [](T a, T b) { return static_cast<T>(a & b); });
  add(Fn::bitwise_or, [](T a, T b) { return static_cast<T>(a | b); });
  add(Fn::bitwise_xor, [](T a, T b) { return static_cast<T>(a ^ b); });
  add(Fn::bitwise_not, [](T a) { return static_cast<T>(wrap(a) ^ wrap(static_cast<Stored>(-1))); });
  add(Fn::where, [](std::uint8_t condition, T a, T b) { return condition != 0 ? a : b; });
  const auto fold = [&](Fold which, auto combine) {
    table.folds[static_cast<int>(which)][static_cast<int>(dtype_of<Stored>)] = fold_kernels<T>(combine);
  };
  fold(Fold::sum, sum);
  fold(Fold::prod, product);
  fold(Fold::max, larger);
  fold(Fold::min, smaller);
}

template <class T>
void add_numeric(KernelTable& table) {
  add_shared<T>(table);
  const auto add = [&](Fn fn, auto function) { add_scalar_kernel<T, true>(table, fn, function); };
  constexpr Wrapping<T> bits = 8 * sizeof(T);
  add(Fn::sub, [](T a, T b) { return static_cast<T>(wrap(a) - wrap(b)); });
  add(Fn::sub_scaled, [](T a, T b, T alpha) { return static_cast<T>(wrap(a) - wrap(b) * wrap(alpha)); });
  add(Fn::neg, [](T a) { return static_cast<T>(-wrap(a)); });
  add(Fn::abs, [](T a) { return static_cast<T>(magnitude(a)); });
  for (const Fn fn : {Fn::abs2, Fn::square}) add(fn, [](T a) { return static_cast<T>(wrap(a) * wrap(a)); });
  add_scalar_kernel<T>(table, Fn::div,
                       [](T a, T b) { return divides_safely(b) ? static_cast<T>(a / b) : static_cast<T>(-wrap(a)); });
  add_scalar_kernel<T>(table, Fn::fmod, [](T a, T b) { return static_cast<T>(divides_safely(b) ? a % b : 0); });
  add_scalar_kernel<T>(table, Fn::remainder, [](T a, T b) {
    const auto rest = static_cast<T>(divides_safely(b) ? a % b : 0);
    return rest != 0 && is_negative(rest) != is_negative(b) ? static_cast<T>(rest + b) : rest;
  });
  add_scalar_kernel<T>(table, Fn::pow, [](T a, T b) { return power(a, b); });
  add_scalar_kernel<T>(table, Fn::gcd, [](T a, T b) { return static_cast<T>(std::gcd(magnitude(a), magnitude(b))); });
  add(Fn::bitwise_left_shift, [](T a, T b) { return static_cast<T>(wrap(b) < bits ? wrap(a) << wrap(b) : 0); });
  add(Fn::bitwise_right_shift,
      [](T a, T b) { return static_cast<T>(wrap(b) < bits ? a >> wrap(b) : -int{is_negative(a)}); });
  add(Fn::bitwise_right_shift_logical,
      [](T a, T b) { return static_cast<T>(wrap(b) < bits ? static_cast<std::make_unsigned_t<T>>(a) >> wrap(b) : 0); });
}

}  // namespace

void add_integer_kernels(KernelTable& table) {
  add_shared<bool>(table);
  add_numeric<std::uint8_t>(table);
  add_numeric<std::int8_t>(table);
  add_numeric<std::int16_t>(table);
  add_numeric<std::int32_t>(table);
  add_numeric<std::int64_t>(table);
}

}  // namespace argand::cpu
