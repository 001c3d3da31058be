// The sums, products and extremes of float32 and float64.

#include <utility>

#include "cpu/elementwise/simd/kernel.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

// At least 32 running results on every target, so that no lane folds more than 64 elements in a row.
template <class T>
constexpr int fold_lanes = lanes<T> == 16 ? 64 : 32;

// Lane i gets lane i ^ Distance. Constant indices let the compiler choose the quickest instruction.
template <int Distance, class T, int... Lane>
Vec<T> partners(Vec<T> x, std::integer_sequence<int, Lane...> /*lanes*/) {
  typedef T Lanes __attribute__((vector_size(sizeof(T) * lanes<T>)));  // GCC ignores it in a dependent alias.
  const auto all = __builtin_bit_cast(Lanes, x);
  return __builtin_bit_cast(Vec<T>, __builtin_shufflevector(all, all, (Lane ^ Distance)...));
}

// Halving keeps even and odd elements apart until the last step.
template <class Combine, int Distance, class T>
void fold_within(Vec<T> total, bool pairs, T* result) {
  const Vec<T> other = partners<Distance>(total, std::make_integer_sequence<int, lanes<T>>());
  if constexpr (Distance > 1) {
    fold_within<Combine, Distance / 2>(Combine()(total, other), pairs, result);
  } else {
    result[0] = hn::GetLane((pairs ? total : Combine()(total, other)).raw);
    if (pairs) result[1] = hn::GetLane(other.raw);
  }
}

// The elements from `first` up to `count`, which are fewer than a vector, with `identity` in the other lanes.
template <class T>
Vec<T> last_elements(const T* elements, int64_t first, int64_t count, T identity) {
  if (count >= lanes<T>) {
    const auto is_done = hn::FirstN(Full<T>(), static_cast<std::size_t>(first + lanes<T> - count));
    return where(typename Vec<T>::Mask{is_done}, identity, Vec<T>::load(elements + count - lanes<T>));
  }
  T padded[lanes<T>];
  Vec<T>(identity).store(padded);
  __builtin_memcpy(padded, elements, static_cast<std::size_t>(count) * sizeof(T));
  return Vec<T>::load(padded);
}

// Adds the elements from `first` on, fewer than `fold_lanes`, and folds the running results.
template <class T, class Combine>
void finish_run(Vec<T>* totals, const T* elements, int64_t first, int64_t count, bool pairs, T* result, T identity) {
  constexpr int vectors = fold_lanes<T> / lanes<T>;
#pragma GCC unroll 8
  for (int v = 0; v < vectors; ++v, first += lanes<T>) {
    if (first >= count) break;
    totals[v] = Combine()(totals[v], first + lanes<T> <= count ? Vec<T>::load(elements + first)
                                                               : last_elements(elements, first, count, identity));
  }
  constexpr int fewest = lanes<T> == 1 ? 2 : 1;
#pragma GCC unroll 8
  for (int half = vectors / 2; half >= fewest; half /= 2) {
#pragma GCC unroll 8
    for (int v = 0; v < half; ++v) totals[v] = Combine()(totals[v], totals[v + half]);
  }
  if constexpr (lanes < T >> 1) {
    fold_within<Combine, lanes<T> / 2>(totals[0], pairs, result);
  } else {
    result[0] = hn::GetLane((pairs ? totals[0] : Combine()(totals[0], totals[1])).raw);
    if (pairs) result[1] = hn::GetLane(totals[1].raw);
  }
}

// Folds runs that start `step` bytes apart, into results that lie `result_step` apart.
template <class T, Fold fold, class Combine, int Runs>
void fold_runs(const std::byte* start, int64_t step, int64_t count, bool pairs, T* results, int64_t result_step) {
  using V = Vec<T>;
  constexpr double identities[] = {-0.0, 1, -formula::infinity, formula::infinity};
  constexpr auto identity = static_cast<T>(identities[static_cast<int>(fold)]);
  constexpr int vectors = fold_lanes<T> / lanes<T>;
  const auto elements = [&](int run) { return reinterpret_cast<const T*>(start + run * step); };
  V totals[Runs * vectors];
#pragma GCC unroll 16
  for (V& total : totals) total = identity;
  int64_t at = 0;
  for (; at + fold_lanes<T> <= count; at += fold_lanes<T>) {
#pragma GCC unroll 16
    for (int v = 0; v < Runs * vectors; ++v)
      totals[v] = Combine()(totals[v], V::load(elements(v / vectors) + at + v % vectors * lanes<T>));
  }
#pragma GCC unroll 4
  for (int run = 0; run < Runs; ++run) {
    finish_run<T, Combine>(totals + run * vectors, elements(run), at, count, pairs, results + run * result_step,
                           identity);
  }
}

template <class T, Fold fold, class Combine>
[[gnu::flatten]] void fold_each(const std::byte* start, int64_t count, bool pairs, std::byte* results, int64_t runs,
                                int64_t step) {
  constexpr int streams = 4;  // Several draw more from memory than one.
  const int64_t width = pairs ? 2 : 1;
  T* const out = reinterpret_cast<T*>(results);
  int64_t run = 0;
  if constexpr (fold == Fold::sum && streams * fold_lanes<T> / lanes<T> <= 16) {
    const int64_t each = count >= 4 * fold_lanes<T> ? runs / streams : 0;
    for (; run < each; ++run)
      fold_runs<T, fold, Combine, streams>(start + run * step, each * step, count, pairs, out + run * width,
                                           each * width);
    run *= streams;
  }
  const auto one_by_one = [&](bool are_pairs) {
    for (; run < runs; ++run)
      fold_runs<T, fold, Combine, 1>(start + run * step, 0, count, are_pairs, out + run * width, 0);
  };
  // Knowing that runs are short, the compiler drops the idle totals.
  if (!pairs && count >= lanes<T> && count <= 2 * lanes<T>) return one_by_one(false);
  one_by_one(pairs);
}

template <class T, Fold fold, class Combine>
void add_fold(KernelTable& table, Combine /*combine*/) {
  using V = Vec<T>;
  static_assert(fold_width == 8);
  const auto rows = [](V a, V b, V c, V d, V e, V f, V g, V h) {
    const Combine with;
    return with(with(with(a, b), with(c, d)), with(with(e, f), with(g, h)));
  };
  FoldKernels& kernels = table.folds[static_cast<int>(fold)][KernelAdder<T>::dtype];
  kernels.run = fold_each<T, fold, Combine>;
  kernels.rows = run_kernel<T, std::remove_const_t<decltype(rows)>>;
}

template <class T, class N, class... Subtracted>
Kernel squared_difference_kernel() {
  auto square = [](N x, Subtracted... subtracted) {
    const N rest = (x - ... - subtracted);
    if constexpr (std::same_as<N, Vec<T>>) {
      return rest * rest;
    } else {
      return rest.re * rest.re + rest.im * rest.im;
    }
  };
  return run_kernel<T, decltype(square), true>;
}

template <class T>
TermKernels term_kernels() {
  using V = Vec<T>;
  using Z = formula::Parts<V>;
  auto exponential = [](V x, V peak) {
    const V shifted = x - peak;
    return where(shifted == 0, Z{0, 1}, Z{exp(shifted), 0});
  };
  auto number = [](V x) { return where(x == x, x, 0); };
  return {{squared_difference_kernel<T, V, V>(), squared_difference_kernel<T, Z, Z>()},
          {squared_difference_kernel<T, V, V, V>(), squared_difference_kernel<T, Z, Z, Z>()},
          run_kernel<T, decltype(exponential), true>,
          run_kernel<T, decltype(number), true>};
}

template <class T>
void add_all(KernelTable& table) {
  table.terms[KernelAdder<T>::dtype] = term_kernels<T>();
  using formula::maximum, formula::minimum;
  add_fold<T, Fold::sum>(table, [](Vec<T> a, Vec<T> b) { return a + b; });
  add_fold<T, Fold::prod>(table, [](Vec<T> a, Vec<T> b) { return a * b; });
  add_fold<T, Fold::max>(table, [](Vec<T> a, Vec<T> b) { return maximum(a, b); });
  add_fold<T, Fold::min>(table, [](Vec<T> a, Vec<T> b) { return minimum(a, b); });
}

}  // namespace

void add_fold_kernels(KernelTable& table) {
  add_all<float>(table);
  add_all<double>(table);
}

}  // namespace argand::cpu::ARGAND_TARGET
