// erfc, the inverses of the error function, and lgamma. Each computes in float64, so float32 rounds once.

#include "cpu/elementwise/simd/kernel.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

using Doubles = Vec<double>;

// (x / y - sqrt(pi) / 2) / w at w - 3, for w up to 6: to 2^-31 of x for float32, and to 2^-55 for float64.
template <class Result>
Doubles inverse_series(Doubles at) {
  if constexpr (std::same_as<Result, float>) {
    return polynomial(at, {0.245771693622, -0.00138043052938, -0.00145256791277, 0.000205464330935, -3.46795890525e-06,
                           -3.08493723564e-06, 4.45699387094e-07, 2.28107511209e-09, -8.64039963852e-09,
                           8.85593118694e-10, 6.86065032794e-11, -1.54188011682e-11});
  }
  return polynomial(at,
                    {0.24577169367069063,     -0.0013804298348441338,  -0.001452568462053848,  0.00020546222838170472,
                     -3.4669679897495753e-06, -3.083151550240102e-06,  4.450498185733322e-07,  1.645203097399953e-09,
                     -8.444643762070642e-09,  9.924876483098634e-10,   3.9436921702631363e-11, -2.3620541362888242e-11,
                     2.0972282099791373e-12,  2.0049511097635768e-13,  -6.474623289875549e-14, 3.955100556466472e-15,
                     7.917318343215362e-16,   -1.7460857583737874e-16, 4.259585252275846e-18,  3.033749094507187e-18,
                     -3.4201674431444334e-19, -2.3828152724425423e-20, 4.7641416150307116e-21});
}

// The x for which erf(x) is `y` and erfc(abs(x)) is `rest`, times `scale`. The slope at 0 is `head + tail`.
template <class Result>
Doubles scaled_inverse(Doubles y, Doubles rest, double scale, double head, double tail) {
  const Doubles w = -log(fma(-rest, rest, rest + rest));  // -log(1 - y^2), in which x / y is smooth.
  const auto far = [scale](Doubles sign, Doubles small) {
    return copysign(
        scale * per_lane([](double lane) { return inverse_erfc(lane, std::same_as<Result, float>); }, small), sign);
  };
  const auto is_near = w <= 6;
  return unless_rare(is_near, copysign(fma(y, head, y * fma(w * scale, inverse_series<Result>(w - 3), tail)), y), far,
                     y, where(is_near, 0, rest));
}

template <class Result>
Doubles erfinv(Doubles y) {
  return scaled_inverse<Result>(y, 1 - abs(y), 1, 0x1.c5bf891b4ef6bp-1, -0x1.618f13eb7ca89p-55);
}

template <class Result>
Doubles ndtri(Doubles p) {
  return scaled_inverse<Result>(2 * p - 1, 2 * where(p < 0.5, p, 1 - p), 0x1.6a09e667f3bcdp0, 0x1.40d931ff62706p0,
                                -0x1.a6a0d6f814637p-54);
}

// To 2^-27, for the arguments of float32, whose result is 0 beyond 10.2.
Doubles short_erfc(Doubles x) {
  const Doubles size = where(abs(x) > 10.2, 10.2, abs(x));
  const Doubles t = 3 / (3 + size);
  const Doubles upper =
      exp(-size * size) * t *
      polynomial(
          t, {0.18803101035073908, 0.18877608120221462, 0.17069170376040851, 0.19552026972226227, -0.011597773611522972,
              0.4214249602501371, -0.4626268792704968, 0.5517725566336416, -0.2989646459753887, 0.05697271856210371});
  return where(x < 0, 2 - upper, upper);
}

// For the arguments of float32: Stirling's series at x + 8, to 2^-45. That leaves too few digits only near the zeros.
Doubles short_lgamma(Doubles x) {
  const Doubles z = x + 8;
  const Doubles t = 1 / z;
  const Doubles u = x * (x + 7);
  const Doubles rising = u * (u + 6) * ((u + 10) * (u + 12));  // x (x + 1) ... (x + 7)
  const Doubles series =
      t * polynomial(t * t, {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360});
  const Doubles value = (z - 0.5) * log(z) - z + 0.91893853320467274 + series - log(rising);
  const auto anywhere = [](Doubles given) { return per_lane([](double lane) { return log_gamma(lane); }, given); };
  return unless_rare(where(x > 0, abs(value), 0) > 0x1p-16, value, anywhere, x);
}

// Highway's own narrowing makes an infinity finite on the portable targets.
template <Doubles (*Function)(Doubles)>
[[gnu::flatten]] void run_widened(const Tile& tile) {
  using Narrow = Pack<float, sizeof(Doubles) / 2>;
  using Wide = Pack<double, sizeof(Doubles)>;
  const auto* const in = reinterpret_cast<const float*>(tile.planes[0]);
  auto* const out = reinterpret_cast<float*>(tile.planes[1]);
  for (int64_t at = 0, count = tile.count; at < count; at += lanes<double>) {
    const Doubles result = Function(__builtin_bit_cast(Doubles, __builtin_convertvector(load<Narrow>(in + at), Wide)));
    store(__builtin_convertvector(__builtin_bit_cast(Wide, result), Narrow), out + at);
  }
}

}  // namespace

void add_error_kernels(KernelTable& table) {
  const KernelAdder<double> add{table};
  add(Fn::erfinv, [](Doubles y) { return erfinv<double>(y); });
  add(Fn::ndtri, [](Doubles p) { return ndtri<double>(p); });
  add(Fn::erfc, [](Doubles x) { return sleef::erfc(x); });
  const auto add_single = [&](Fn fn, Kernel kernel) {
    table.elementwise[static_cast<int>(fn)][static_cast<int>(DType::float32)].by_complex_operands[0] = kernel;
  };
  add_single(Fn::erfinv, run_widened<erfinv<float>>);
  add_single(Fn::ndtri, run_widened<ndtri<float>>);
  add_single(Fn::lgamma, run_widened<short_lgamma>);
  add_single(Fn::erfc, run_widened<short_erfc>);
}

}  // namespace argand::cpu::ARGAND_TARGET
