#include "cpu/signal/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

// Time runs along an array of vectors.
struct Vectors {
  using V = Pack<double>;

  ARGAND_INLINE static V read(const double* samples, int64_t /*pitch*/, int64_t i) {
    return load<V>(samples + i * width<double>);
  }
  ARGAND_INLINE static void write(V value, double* samples, int64_t /*pitch*/, int64_t i) {
    store(value, samples + i * width<double>);
  }
};

// It runs along two rows, whose moves hide behind the arithmetic.
struct TwoRows {
  using V = Pack<double, 16>;

  ARGAND_INLINE static V read(const double* samples, int64_t pitch, int64_t i) {
    return V{samples[i], samples[pitch + i]};
  }
  ARGAND_INLINE static void write(V value, double* samples, int64_t pitch, int64_t i) {
    samples[i] = value[0];
    samples[pitch + i] = value[1];
  }
};

template <class V>
constexpr int64_t lanes_of = sizeof(V) / sizeof(double);

// The transposed direct form, with y written out in the next state. A sample then waits for one and a half
// multiply-adds in the place of two.
template <class V>
struct Biquad {
  ARGAND_INLINE V operator()(V x) {
    const V y = mul_add(b0, x, s1);
    const V next = neg_mul_add(a1, s1, mul_add(c1, x, s2));
    s2 = neg_mul_add(a2, s1, c2 * x);
    s1 = next;
    return y;
  }

  V b0, c1, c2, a1, a2, s1, s2;
};

template <int Sections>
[[gnu::noinline]] void biquads(const Cascade& cascade, Matrix<double> samples, int64_t count) {
  using V = Pack<double>;
  double* const state = cascade.state.re;
  Biquad<V> sections[Sections];
  ARGAND_UNROLL for (int i = 0; i < Sections; ++i) {
    const double* const c = cascade.coefficients.re + 6 * i;
    sections[i] = {splat<V>(c[0]),
                   splat<V>(c[1]),
                   splat<V>(c[2]),
                   splat<V>(c[4]),
                   splat<V>(c[5]),
                   Vectors::read(state, 0, 2 * i),
                   Vectors::read(state, 0, 2 * i + 1)};
  }
  for (int64_t n = 0; n < count; ++n) {
    V x = Vectors::read(samples.re, 0, n);
    ARGAND_UNROLL for (int i = 0; i < Sections; ++i) x = sections[i](x);
    Vectors::write(x, samples.re, 0, n);
  }
  ARGAND_UNROLL for (int i = 0; i < Sections; ++i) {
    Vectors::write(sections[i].s1, state, 0, 2 * i);
    Vectors::write(sections[i].s2, state, 0, 2 * i + 1);
  }
}

// Each section has two lanes, and runs two samples behind the one above it, which hides the move between them. The last
// has the lowest lanes. Missing ones come first, and pass their input on.
template <class T>
[[gnu::noinline]] void pipeline(const Cascade& cascade, Matrix<const T> from, Matrix<T> to, int64_t count) {
  using V = Pack<double>;
  constexpr int size = width<double>;
  constexpr int all_lanes = 2 * sections_together;
  constexpr int packs = all_lanes / size;
  constexpr int64_t lag = all_lanes - 2;
  const auto state_of = [&](int64_t lane, int64_t k) -> double& {
    return cascade.state.re[(cascade.sections - 1 - lane / 2) * 4 + 2 * k + lane % 2];
  };
  double table[8][all_lanes] = {};  // The members of a Biquad, and how far behind it is.
  for (int64_t lane = 0; lane < all_lanes; ++lane) {
    const int64_t section = cascade.sections - 1 - lane / 2;
    table[0][lane] = 1;
    table[7][lane] = static_cast<double>(lag - (lane & ~1));
    if (section < 0) continue;
    ARGAND_UNROLL for (int i = 0; i < 5; ++i) table[i][lane] = cascade.coefficients.re[6 * section + i + i / 3];
    ARGAND_UNROLL for (int k = 0; k < 2; ++k) table[5 + k][lane] = state_of(lane, k);
  }
  Biquad<V> sections[packs];
  ARGAND_UNROLL for (int p = 0; p < packs; ++p) {
    const auto row = [&](int i) { return load<V>(table[i] + p * size); };
    sections[p] = {row(0), row(1), row(2), row(3), row(4), row(5), row(6)};
  }
  // `y` has the outputs of two steps ago, and gets those of this one.
  const auto step = [&]<bool IsEdge>(int64_t n, V* y) ARGAND_INLINE_LAMBDA {
    const T* const in = from.re + (IsEdge ? smaller(n, count - 1) : n) * from.column_step;
    ARGAND_UNROLL for (int p = 0; p < packs; ++p) {
      Biquad<V> next = sections[p];
      y[p] = next(take_lanes<2>(y[p], p + 1 < packs ? y[p + 1] : V{in[0], in[from.row_step]},
                                std::make_integer_sequence<int, size>()));
      if constexpr (IsEdge) {
        const V sample = static_cast<double>(n) - load<V>(table[7] + p * size);
        const auto is_there = sample >= 0 && sample < static_cast<double>(count);
        next.s1 = is_there ? next.s1 : sections[p].s1;
        next.s2 = is_there ? next.s2 : sections[p].s2;
      }
      sections[p] = next;
    }
    if (IsEdge && (n < lag || n >= count + lag)) return;
    const auto pair = __builtin_convertvector(__builtin_shufflevector(y[0], y[0], 0, 1), Pack<T, 2 * sizeof(T)>);
    T* const out = to.re + (n - lag) * to.column_step;
    out[to.row_step] = pair[1];
    out[0] = pair[0];
  };
  V even[packs] = {};
  V odd[packs] = {};
  for (int64_t n = 0; n < count + lag; n += 2) {
    for (; n >= lag && n + 1 < count; n += 2) {
      step.template operator()<false>(n, even);
      step.template operator()<false>(n + 1, odd);
    }
    step.template operator()<true>(n, even);
    step.template operator()<true>(n + 1, odd);
  }
  ARGAND_UNROLL for (int p = 0; p < packs; ++p) {
    store(sections[p].s1, table[5] + p * size);
    store(sections[p].s2, table[6] + p * size);
  }
  for (int64_t lane = 0; lane < 2 * cascade.sections; ++lane) {
    ARGAND_UNROLL for (int k = 0; k < 2; ++k) state_of(lane, k) = table[5 + k][lane];
  }
}

// One section of any order, real or complex, with its state in memory.
template <class Layout, bool IsComplex>
[[gnu::noinline]] void section(Matrix<const double> b, int64_t order, Matrix<double> state, Matrix<double> samples,
                               int64_t count) {
  using V = typename Layout::V;
  const Matrix<const double> a = b.shifted(order + 1);
  // The sum plus, or minus, a coefficient times x.
  const auto step = [](Matrix<const double> row, int64_t k, Split<V> x, Split<V> sum, bool subtracts)
                        ARGAND_INLINE_LAMBDA {
                          const V re = splat<V>(row.re[k]);
                          if constexpr (IsComplex) {
                            sum.add_product({re, splat<V>(row.im[k])}, subtracts ? Split<V>{-x.re, -x.im} : x);
                          } else {
                            sum.re = subtracts ? neg_mul_add(re, x.re, sum.re) : mul_add(re, x.re, sum.re);
                          }
                          return sum;
                        };
  const auto held = [&](int64_t k) ARGAND_INLINE_LAMBDA {
    return Split<V>{load<V>(state.re + k * lanes_of<V>), IsComplex ? load<V>(state.im + k * lanes_of<V>) : V{}};
  };
  const auto hold = [&](int64_t k, Split<V> value) ARGAND_INLINE_LAMBDA {
    store(value.re, state.re + k * lanes_of<V>);
    if (IsComplex) store(value.im, state.im + k * lanes_of<V>);
  };
  Split<V> first = held(0);
  for (int64_t n = 0; n < count; ++n) {
    const Split<V> x{Layout::read(samples.re, samples.row_step, n),
                     IsComplex ? Layout::read(samples.im, samples.row_step, n) : V{}};
    const Split<V> y = step(b, 0, x, first, false);
    const Split<V> fed = first;
    first = step(a, 1, fed, step(b, 1, x, held(1), false), true);
    for (int64_t k = 2; k < order; ++k) hold(k - 1, step(a, k, fed, step(b, k, x, held(k), false), true));
    hold(order - 1, step(a, order, fed, step(b, order, x, Split<V>{V{}, V{}}, false), true));
    Layout::write(y.re, samples.re, samples.row_step, n);
    if (IsComplex) Layout::write(y.im, samples.im, samples.row_step, n);
  }
  hold(0, first);
}

template <class Layout>
void run(const Cascade& cascade, Matrix<double> samples, int64_t count) {
  const bool are_biquads = cascade.order == 2 && !cascade.coefficients.im;
  for (int64_t first = 0; first < cascade.sections; first += are_biquads ? sections_together : 1) {
    const Cascade part{cascade.coefficients.shifted(first * 2 * (cascade.order + 1)),
                       cascade.state.shifted(first * cascade.order * lanes_of<typename Layout::V>),
                       smaller(cascade.sections - first, sections_together), cascade.order};
    if (!are_biquads) {
      (part.coefficients.im ? section<Layout, true> : section<Layout, false>)(part.coefficients, part.order, part.state,
                                                                              samples, count);
    } else if constexpr (std::is_same_v<Layout, TwoRows>) {
      pipeline<double>(part, samples, samples, count);
    } else {
      constexpr decltype(&biquads<1>) groups[sections_together] = {biquads<1>, biquads<2>, biquads<3>, biquads<4>};
      groups[part.sections - 1](part, samples, count);
    }
  }
}

}  // namespace

RecursionKernels recursion_kernels() { return {run<Vectors>, run<TwoRows>, pipeline<float>}; }

}  // namespace argand::cpu::ARGAND_TARGET
