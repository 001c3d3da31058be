#pragma once

// Short transforms, one in each lane. Each reads entry k from `input` and hands result k to `put(k, value)`, and
// reads everything before its first result.

#include "cpu/fft/simd.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

/// Calls `f` with each index below `Count`, as a constant.
template <int Count, class F>
ARGAND_INLINE void unrolled(F f) {
  [&]<int... I>(std::integer_sequence<int, I...>) ARGAND_INLINE_LAMBDA { (f(std::integral_constant<int, I>()), ...); }
  (std::make_integer_sequence<int, Count>());
}

/// exp(-2 pi i k / n), by its series.
constexpr Split<long double> constant_root(int k, int n) {
  const long double angle = -6.283185307179586476925286766559L * (2 * (k % n) > n ? k % n - n : k % n) / n;
  Split<long double> sum = {1, 0};
  for (int term = 40; term > 0; --term) sum = {1 - sum.im * angle / term, sum.re * angle / term};
  return sum;
}

template <class T, int K, int N>
inline constexpr Split<T> root = {static_cast<T>(constant_root(K, N).re), static_cast<T>(constant_root(K, N).im)};

/// Puts a + w b and a - w b as results K and K + N / 2, where w is root K of N. Taking the larger part out of w leaves
/// six multiply-adds.
template <class T, int K, int N, class V, class Put>
ARGAND_INLINE void combine(Split<V> a, Split<V> b, Put put) {
  if constexpr (K == 0) {
    put(K, a + b);
    put(K + N / 2, a - b);
  } else if constexpr (4 * K == N) {
    put(K, Split<V>{a.re + b.im, a.im - b.re});
    put(K + N / 2, Split<V>{a.re - b.im, a.im + b.re});
  } else {
    constexpr Split<long double> w = constant_root(K, N);
    constexpr bool by_re = 8 * K <= N || 8 * K >= 3 * N;
    const V ratio = splat<V>(static_cast<T>(by_re ? w.im / w.re : w.re / w.im));
    const V factor = splat<V>(static_cast<T>(by_re ? w.re : w.im));
    const Split<V> t = by_re ? Split<V>{neg_mul_add(ratio, b.im, b.re), mul_add(ratio, b.re, b.im)}
                             : Split<V>{mul_add(ratio, b.re, -b.im), mul_add(ratio, b.im, b.re)};
    put(K, Split<V>{mul_add(factor, t.re, a.re), mul_add(factor, t.im, a.im)});
    put(K + N / 2, Split<V>{neg_mul_add(factor, t.re, a.re), neg_mul_add(factor, t.im, a.im)});
  }
}

template <class V>
struct SumAndDifference {
  Split<V> sum;
  Split<V> difference;
};

/// Entry j plus and minus entry k, which is not the first.
template <class T, class Input>
ARGAND_INLINE SumAndDifference<Pack<T>> sum_and_difference(const Input& input, int64_t j, int64_t k) {
  using V = Pack<T>;
  const Split<V> a = input(j);
  if constexpr (Input::has_twiddles && target != Isa::portable) {  // a - w b is 2 a - (a + w b).
    Split<V> sum = a;
    sum.add_product(input.plain(k), input.twiddle(k));
    const V two = splat<V>(T{2});
    return {sum, {mul_add(two, a.re, -sum.re), mul_add(two, a.im, -sum.im)}};
  } else {
    const Split<V> b = input(k);
    return {a + b, a - b};
  }
}

/// For an odd length n, results k and n - k are `even` plus and minus i `odd`.
template <class V>
struct MirroredSums {
  Split<V> even;
  Split<V> odd;

  template <bool IsFirst, class T>
  ARGAND_INLINE void add(const SumAndDifference<V>& term, T cosine, T sine) {
    const V c = splat<V>(cosine);
    const V s = splat<V>(sine);
    even = {mul_add(c, term.sum.re, even.re), mul_add(c, term.sum.im, even.im)};
    odd = IsFirst ? term.difference * s
                  : Split<V>{mul_add(s, term.difference.re, odd.re), mul_add(s, term.difference.im, odd.im)};
  }

  template <class Put>
  ARGAND_INLINE void finish(int64_t k, int64_t n, Put put) const {
    put(k, Split<V>{even.re - odd.im, even.im + odd.re});
    put(n - k, Split<V>{even.re + odd.im, even.im - odd.re});
  }
};

/// The transform of the N entries `First`, `First + Step`, ...
template <class T, int N, int First = 0, int Step = 1, class Input, class Put>
ARGAND_INLINE void butterfly(const Input& input, Put put) {
  using V = Pack<T>;
  if constexpr (N == 1) {
    put(0, input(First));
  } else if constexpr (N == 2) {
    const SumAndDifference<V> both = sum_and_difference<T>(input, First, First + Step);
    put(0, both.sum);
    put(1, both.difference);
  } else if constexpr (N % 4 == 0 && 2 * N > pack_registers) {
    // The same two steps as below, in an order that spills each value only once.
    Split<V> quarters[4][N / 4];
    unrolled<4>([&](auto q) ARGAND_INLINE_LAMBDA {
      butterfly<T, N / 4, First + decltype(q)::value * Step, 4 * Step>(
          input, [&](int64_t k, Split<V> x) ARGAND_INLINE_LAMBDA { quarters[q.value][k] = x; });
    });
    unrolled<N / 4>([&](auto k) ARGAND_INLINE_LAMBDA {
      Split<V> halves[2][2];
      unrolled<2>([&](auto h) ARGAND_INLINE_LAMBDA {
        combine<T, decltype(k)::value, N / 2>(quarters[h.value][k.value], quarters[h.value + 2][k.value],
                                              [&](int64_t j, Split<V> x)
                                                  ARGAND_INLINE_LAMBDA { halves[h.value][j / (N / 4)] = x; });
      });
      combine<T, k.value, N>(halves[0][0], halves[1][0], put);
      combine<T, k.value + N / 4, N>(halves[0][1], halves[1][1], put);
    });
  } else if constexpr (N % 2 == 0) {
    Split<V> even[N / 2];
    Split<V> odd[N / 2];
    butterfly<T, N / 2, First, 2 * Step>(input, [&](int64_t k, Split<V> x) ARGAND_INLINE_LAMBDA { even[k] = x; });
    butterfly<T, N / 2, First + Step, 2 * Step>(input, [&](int64_t k, Split<V> x) ARGAND_INLINE_LAMBDA { odd[k] = x; });
    unrolled<N / 2>([&](auto k) ARGAND_INLINE_LAMBDA { combine<T, k.value, N>(even[k.value], odd[k.value], put); });
  } else {
    const Split<V> first = input(First);
    Split<V> total = first;
    SumAndDifference<V> terms[N / 2];
    unrolled<N / 2>([&](auto j) ARGAND_INLINE_LAMBDA {
      terms[j.value] = sum_and_difference<T>(input, First + (j.value + 1) * Step, First + (N - 1 - j.value) * Step);
      total = total + terms[j.value].sum;
    });
    put(0, total);
    unrolled<N / 2>([&](auto k) ARGAND_INLINE_LAMBDA {
      MirroredSums<V> sums{first, first};
      unrolled<N / 2>([&](auto j) ARGAND_INLINE_LAMBDA {
        constexpr Split<T> w = root<T, (decltype(j)::value + 1) * (decltype(k)::value + 1) % N, N>;
        sums.template add<decltype(j)::value == 0>(terms[j.value], w.re, w.im);
      });
      sums.finish(k.value + 1, N, put);
    });
  }
}

/// The transform of an odd length that is known only at run time.
template <class T, class Input, class Put>
ARGAND_INLINE void odd_butterfly(int64_t n, const T* roots, const Input& input, Put put) {
  using V = Pack<T>;
  constexpr int at_once = pack_registers / 8;
  const Split<V> first = input(0);
  Split<V> total = first;
  SumAndDifference<V> terms[largest_radix / 2];
  for (int64_t j = 0; j < n / 2; ++j) {
    terms[j] = sum_and_difference<T>(input, j + 1, n - 1 - j);
    total = total + terms[j].sum;
  }
  put(0, total);
  cover<at_once>(n / 2, [&](int64_t k) ARGAND_INLINE_LAMBDA {
    MirroredSums<V> sums[at_once];
    int64_t powers[at_once] = {};
    unrolled<at_once>([&](auto i) ARGAND_INLINE_LAMBDA { sums[i.value] = MirroredSums<V>{first, Split<V>{}}; });
    for (int64_t j = 0; j < n / 2; ++j) {
      unrolled<at_once>([&](auto i) ARGAND_INLINE_LAMBDA {
        int64_t& power = powers[i.value];
        power += k + 1 + i.value;
        power = power >= n ? power - n : power;
        sums[i.value].template add<false>(terms[j], roots[2 * power], roots[2 * power + 1]);
      });
    }
    unrolled<at_once>([&](auto i) ARGAND_INLINE_LAMBDA { sums[i.value].finish(k + 1 + i.value, n, put); });
  });
}

}  // namespace argand::cpu::ARGAND_TARGET
