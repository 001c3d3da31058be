#pragma once

// The vector type of matrix products and the FFT. Unlike `Vec` it moves data between lanes, has 16 bytes even on the
// portable target, and fuses a multiply-add only where that is fast.

#include <cstdint>
#include <utility>

#include "cpu/simd/target.h"

// With a sanitizer's checks in them, the unrolled kernels would take minutes to compile.
#ifdef ARGAND_SANITIZED
#define ARGAND_INLINE inline
#define ARGAND_INLINE_LAMBDA
#define ARGAND_UNROLL
#else
#define ARGAND_INLINE [[gnu::always_inline]] inline
#define ARGAND_INLINE_LAMBDA __attribute__((always_inline))
#define ARGAND_UNROLL _Pragma("GCC unroll 32")
#endif

namespace argand::cpu::ARGAND_TARGET {

using std::int64_t;

/// Shuffles stay inside blocks, where they are cheap, and loads and stores move whole blocks. This is the smallest.
inline constexpr int block_bytes = 16;
inline constexpr int pack_bytes = target == Isa::portable ? block_bytes : lanes<std::uint8_t>;
/// The largest block that one instruction can shuffle in any way, and the one that transposes in the fewest.
inline constexpr int free_block = target == Isa::avx512 ? pack_bytes : block_bytes;
inline constexpr int wide_block = target == Isa::avx512 ? pack_bytes / 2 : block_bytes;
inline constexpr int pack_registers = pack_bytes == 64 ? 32 : 16;

template <class T, int Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};

template <class T, int Bytes = pack_bytes>
using Pack = typename VectorOf<T, Bytes>::Type;

template <class T>
inline constexpr int width = pack_bytes / sizeof(T);
template <class T>
inline constexpr int block_width = block_bytes / sizeof(T);

ARGAND_INLINE int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// `V` is a pack or a single number, so that one template serves a loop's body and its tail.

template <class V, class T>
ARGAND_INLINE V load(const T* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V, class T>
ARGAND_INLINE void store(V value, T* to) {
  using Unaligned [[gnu::aligned(alignof(T))]] = V;  // Unlike memcpy, this cannot alias pointers and counters.
  *reinterpret_cast<Unaligned*>(to) = value;
}

template <class V, class T>
ARGAND_INLINE V splat(T value) {
  return value - V{};
}

template <class V>
inline constexpr bool is_fused = target != Isa::portable && sizeof(V) >= block_bytes;

template <class V>
ARGAND_INLINE auto native(V value) {
  using T = std::remove_reference_t<decltype(value[0])>;
  return hn::Vec<hn::CappedTag<T, sizeof(V) / sizeof(T)>>{value};
}

/// a b + c.
template <class V>
ARGAND_INLINE V mul_add(V a, V b, V c) {
  if constexpr (is_fused<V>) return hn::MulAdd(native(a), native(b), native(c)).raw;
  return a * b + c;
}

/// c - a b. Given a minus sign, GCC would negate a number before broadcasting it, which takes two more instructions.
template <class V>
ARGAND_INLINE V neg_mul_add(V a, V b, V c) {
  if constexpr (is_fused<V>) return hn::NegMulAdd(native(a), native(b), native(c)).raw;
  return c - a * b;
}

/// Keeps a pack that is used twice from being loaded twice.
template <class V>
ARGAND_INLINE V in_register(V value) {
#ifdef __AVX2__
  asm("" : "+v"(value));
#endif
  return value;
}

template <auto Pick, int Block, class V, int... Lane>
ARGAND_INLINE V shuffle_lanes(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int count = sizeof...(Lane);
  constexpr int n = Block / sizeof(a[0]);
  return __builtin_shufflevector(a, b, (Lane / n * n + Pick(Lane % n, n) % n + Pick(Lane % n, n) / n * count)...);
}

/// In each block of n lanes, lane i becomes entry `Pick(i, n)` of a's block followed by b's.
template <auto Pick, int Block = block_bytes, class V>
ARGAND_INLINE V shuffle(V a, V b) {
  return shuffle_lanes<Pick, Block>(a, b, std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>());
}

constexpr int zip_low(int i, int n) { return i / 2 + i % 2 * n; }
constexpr int zip_high(int i, int n) { return zip_low(i, n) + n / 2; }
constexpr int evens(int i, int /*n*/) { return 2 * i; }
constexpr int odds(int i, int /*n*/) { return 2 * i + 1; }
constexpr int neighbour(int i, int /*n*/) { return i ^ 1; }
constexpr int backwards(int i, int n) { return n - 1 - i; }

template <int First, class V, int... Lane>
ARGAND_INLINE auto take_lanes(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + Lane)...);
}

/// The lower (0) or upper (1) half of a vector.
template <int Which, class V>
ARGAND_INLINE auto half(V value) {
  constexpr int count = sizeof(V) / sizeof(value[0]) / 2;
  return take_lanes<Which * count>(value, value, std::make_integer_sequence<int, count>());
}

/// A pack whose blocks lie `step` elements apart.
template <int Block, class T, int Bytes = pack_bytes>
ARGAND_INLINE Pack<T, Bytes> load_blocks(const T* from, int64_t step) {
  if constexpr (Bytes == Block) {
    return load<Pack<T, Bytes>>(from);
  } else {
    using Tag = hn::CappedTag<T, Bytes / sizeof(T)>;
    using Half = hn::Vec<hn::Half<Tag>>;
    const Half upper{load_blocks<Block, T, Bytes / 2>(from + Bytes / 2 / Block * step, step)};
    // Found by its arguments: not every target has it.
    return Combine(Tag(), upper, Half{load_blocks<Block, T, Bytes / 2>(from, step)}).raw;
  }
}

template <int Block, class V, class T>
ARGAND_INLINE void store_blocks(V value, T* to, int64_t step) {
  if constexpr (sizeof(V) == Block) {
    store(value, to);
  } else {
    store_blocks<Block>(half<0>(value), to, step);
    store_blocks<Block>(half<1>(value), to + int{sizeof(V) / 2 / Block} * step, step);
  }
}

/// Transposes, block by block, the squares that a block's width of packs form.
template <int Block, class T>
ARGAND_INLINE void transpose_blocks(Pack<T>* packs) {
  constexpr int n = Block / sizeof(T);
  ARGAND_UNROLL for (int round = 1; round < n; round *= 2) {
    Pack<T> zipped[n];
    ARGAND_UNROLL for (int i = 0; i < n / 2; ++i) {
      zipped[2 * i] = shuffle<zip_low, Block>(packs[i], packs[i + n / 2]);
      zipped[2 * i + 1] = shuffle<zip_high, Block>(packs[i], packs[i + n / 2]);
    }
    ARGAND_UNROLL for (int i = 0; i < n; ++i) packs[i] = zipped[i];
  }
}

/// Reads one block from each of `width<T>` rows, `step` elements apart. Pack i gets entry i of every row.
template <int Block, class T>
ARGAND_INLINE void load_transposed(const T* from, int64_t step, Pack<T>* packs) {
  constexpr int n = Block / sizeof(T);
  ARGAND_UNROLL for (int i = 0; i < n; ++i) packs[i] = load_blocks<Block>(from + i * step, n * step);
  transpose_blocks<Block, T>(packs);
}

/// The pack that starts at `from`, last lane first.
template <class T>
ARGAND_INLINE Pack<T> load_reversed(const T* from) {
  constexpr int n = free_block / sizeof(T);
  const Pack<T> blocks = load_blocks<free_block>(from + width<T> - n, -n);
  return shuffle<backwards, free_block>(blocks, blocks);
}

template <class T>
ARGAND_INLINE void store_reversed(Pack<T> value, T* to) {
  constexpr int n = free_block / sizeof(T);
  store_blocks<free_block>(shuffle<backwards, free_block>(value, value), to + width<T> - n, -n);
}

template <class V>
ARGAND_INLINE auto sum_of_lanes(V value) {
  if constexpr (sizeof(V) == 2 * sizeof(value[0])) {
    return value[0] + value[1];
  } else {
    return sum_of_lanes(half<0>(value) + half<1>(value));
  }
}

/// Complex numbers, one in each lane of `V`.
template <class V>
struct Split {
  V re;
  V im;

  ARGAND_INLINE friend Split operator+(Split a, Split b) { return {a.re + b.re, a.im + b.im}; }
  ARGAND_INLINE friend Split operator-(Split a, Split b) { return {a.re - b.re, a.im - b.im}; }
  ARGAND_INLINE friend Split operator*(Split a, V b) { return {a.re * b, a.im * b}; }
  ARGAND_INLINE friend Split operator*(Split a, Split b) {
    return {neg_mul_add(a.im, b.im, a.re * b.re), mul_add(a.re, b.im, a.im * b.re)};
  }
  /// Adds a b.
  ARGAND_INLINE void add_product(Split a, Split b) {
    re = neg_mul_add(a.im, b.im, mul_add(a.re, b.re, re));
    im = mul_add(a.im, b.re, mul_add(a.re, b.im, im));
  }
};

template <class V, class T>
ARGAND_INLINE Split<V> load(const T* re, const T* im) {
  return {load<V>(re), load<V>(im)};
}

template <class V, class T>
ARGAND_INLINE void store(Split<V> value, T* re, T* im) {
  store(value.re, re);
  store(value.im, im);
}

template <class V, class T>
ARGAND_INLINE Split<V> splat(T re, T im) {
  return {splat<V>(re), splat<V>(im)};
}

/// From an array of (re, im) pairs.
template <class T>
ARGAND_INLINE Split<Pack<T>> load_pairs(const T* from) {
  constexpr int n = free_block / sizeof(T);
  const Pack<T> first = load_blocks<free_block>(from, 2 * n);
  const Pack<T> second = load_blocks<free_block>(from + n, 2 * n);
  return {shuffle<evens, free_block>(first, second), shuffle<odds, free_block>(first, second)};
}

template <class T>
ARGAND_INLINE void store_pairs(Split<Pack<T>> value, T* to) {
  constexpr int n = free_block / sizeof(T);
  store_blocks<free_block>(shuffle<zip_low, free_block>(value.re, value.im), to, 2 * n);
  store_blocks<free_block>(shuffle<zip_high, free_block>(value.re, value.im), to + n, 2 * n);
}

/// Calls `f(first)` for runs of `Size` that cover [0, count). The last may overlap the one before: `count >= Size`.
template <int Size, class F>
ARGAND_INLINE void cover(int64_t count, F f) {
  for (int64_t first = 0; first < count; first += Size) f(smaller(first, count - Size));
}

/// The same for an `f` so short that the loop's own instructions would count.
template <int Size, class F>
ARGAND_INLINE void cover_quickly(int64_t count, F f) {
  _Pragma("GCC unroll 4") for (int64_t first = 0; first < count - Size; first += Size) f(first);
  f(count - Size);
}

}  // namespace argand::cpu::ARGAND_TARGET
