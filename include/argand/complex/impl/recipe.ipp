#include <array>

#include "argand/complex/formulas/recipe.h"
#include "argand/complex/formulas/table.h"
#include "argand/complex/variants.h"
#include "argand/core/override.h"
#include "argand/prims/elementwise_row.h"

namespace argand::detail::formula {

namespace {

constinit thread_local Recipe* recording = nullptr;

[[gnu::noinline]] Term append(Fn primitive, std::initializer_list<Term> operands) {
  const int result = recording->value_count;
  recording->value_count += row_of(primitive).has(Trait::gives_two) ? 2 : 1;
  recording->steps.push_back({primitive, operands, result});
  return {result};
}

}  // namespace

// The real type that turns a formula into a recipe.
template <class T>
struct Symbol : Term {
  using Number = T;
  using R = const Symbol&;

  struct Mask : Term {
    using M = const Mask&;

    friend Mask operator&(M a, M b) { return {append(Fn::bitwise_and, {a, b})}; }
    friend Mask operator|(M a, M b) { return {append(Fn::bitwise_or, {a, b})}; }
    friend Mask operator^(M a, M b) { return {append(Fn::bitwise_xor, {a, b})}; }
    friend Mask operator!(M a) { return {append(Fn::bitwise_not, {a})}; }
    friend Symbol where(M mask, R a, R b) { return append(Fn::where, {mask, a, b}); }
    friend constexpr bool all_lanes(M /*mask*/) { return false; }
  };

  Symbol(Term term) : Term(term) {}
  Symbol(double number) : Term{-1, static_cast<T>(number)} {}

  friend Symbol operator+(R a, R b) { return append(Fn::add, {a, b}); }
  friend Symbol operator-(R a, R b) { return append(Fn::sub, {a, b}); }
  friend Symbol operator*(R a, R b) { return append(Fn::mul, {a, b}); }
  friend Symbol operator/(R a, R b) { return append(Fn::div, {a, b}); }
  friend Symbol operator-(R a) { return append(Fn::neg, {a}); }
  friend Mask operator==(R a, R b) { return {append(Fn::eq, {a, b})}; }
  friend Mask operator!=(R a, R b) { return {append(Fn::ne, {a, b})}; }
  friend Mask operator<(R a, R b) { return {append(Fn::lt, {a, b})}; }
  friend Mask operator<=(R a, R b) { return {append(Fn::le, {a, b})}; }
  friend Mask operator>(R a, R b) { return {append(Fn::gt, {a, b})}; }
  friend Mask operator>=(R a, R b) { return {append(Fn::ge, {a, b})}; }
  friend Mask signbit(R a) { return {append(Fn::signbit, {a})}; }
  friend Mask isfinite(R a) { return {append(Fn::isfinite, {a})}; }

  friend Symbol abs(R a) { return append(Fn::abs, {a}); }
  friend Symbol sign(R a) { return append(Fn::sign, {a}); }
  friend Symbol sqrt(R a) { return append(Fn::sqrt, {a}); }
  friend Symbol floor(R a) { return append(Fn::floor, {a}); }
  friend Symbol exp(R a) { return append(Fn::exp, {a}); }
  friend Symbol exp2(R a) { return append(Fn::exp2, {a}); }
  friend Symbol expm1(R a) { return append(Fn::expm1, {a}); }
  friend Symbol log(R a) { return append(Fn::log, {a}); }
  friend Symbol log1p(R a) { return append(Fn::log1p, {a}); }
  friend Symbol ilogb(R a) { return append(Fn::ilogb, {a}); }
  friend Symbol ldexp(R a, R b) { return append(Fn::ldexp, {a, b}); }
  friend Symbol copysign(R a, R b) { return append(Fn::copysign, {a, b}); }
  friend Symbol atan2(R a, R b) { return append(Fn::atan2, {a, b}); }
  friend Symbol hypot(R a, R b) { return append(Fn::hypot, {a, b}); }
  friend Symbol fma(R a, R b, R c) { return append(Fn::fma, {a, b, c}); }
  friend Turn<Symbol> sincos(R a) {
    const Term sine = append(Fn::sincos, {a});
    return {sine, Term{sine.value + 1}};
  }
};

namespace {

template <class R, class F>
Recipe record() {
  Recipe recipe;
  const Override<Recipe*> into(recording, &recipe);
  const auto result = Signature<F>::call([&]<class T>(std::type_identity<T> /*operand*/) {
    if constexpr (std::same_as<T, Parts<R>>) {
      return T{Term{recipe.value_count++}, Term{recipe.value_count++}};
    } else {
      return T{Term{recipe.value_count++}};
    }
  });
  if constexpr (requires { result.im; }) {
    recipe.results = {result.re, result.im};
  } else {
    recipe.results = {result};
  }
  return recipe;
}

struct Recorders {
  using Table = std::array<Variants<Recipe (*)()>, fn_count>;

  template <class R>
  static Recorders of() {
    const auto adder = [](Table& table) {
      return [&]<class F>(Fn fn, F /*formula*/) {
        table[static_cast<int>(fn)].by_complex_operands[Signature<F>::complex_operands] = record<R, F>;
      };
    };
    Recorders made;
    for_each_formula<R>(adder(made.formulas));
    for_each_short_primitive<R>(adder(made.primitives));
    return made;
  }

  Table formulas{};
  Table primitives{};
};

const Recorders& recorders_for(DType dtype) {
  static const Recorders both[] = {Recorders::of<Symbol<float>>(), Recorders::of<Symbol<double>>()};
  return both[int{dtype == DType::float64}];
}

const auto& formulas_of(Fn fn) { return recorders_for(DType::float32).formulas[static_cast<int>(fn)]; }

}  // namespace

bool takes_complex(Fn fn) { return formulas_of(fn).takes_complex(); }

unsigned complex_operands_for(Fn fn, unsigned given) { return formulas_of(fn).find(given).complex_operands; }

DType recipe_dtype(Fn fn, DType compute) {
  const bool is_test = row_of(fn).traits.gives == Traits::Gives::truth && formulas_of(fn).by_complex_operands[0];
  return is_test ? inexact_dtype(compute) : compute;
}

Recipe recipe_of(Fn fn, DType dtype, unsigned complex_operands, bool opens_primitives) {
  const Recorders& recorders = recorders_for(dtype);
  const auto at = static_cast<std::size_t>(fn);
  if (const auto formula = recorders.formulas[at].by_complex_operands[complex_operands]) return formula();
  if (const auto primitive = recorders.primitives[at].by_complex_operands[0]; primitive && opens_primitives)
    return primitive();
  const int operands = row_of(fn).operands;
  Recipe call{operands, {{fn, {}, operands}}};
  for (int i = 0; i < operands; ++i) call.steps[0].operands.push_back({i});
  for (int i = 0; i <= int{row_of(fn).has(Trait::gives_two)}; ++i) call.results.push_back({call.value_count++});
  return call;
}

}  // namespace argand::detail::formula
