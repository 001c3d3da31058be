#pragma once

// Kernels from functions of vectors.

#include "argand/complex/formulas/table.h"
#include "cpu/elementwise/simd/real_math.h"
#include "cpu/engine/kernel_table.h"
#include "cpu/simd/pairs.h"

namespace argand::cpu::ARGAND_TARGET {

/// Reads and writes one vector of each plane of a tile, in order.
template <class T>
struct Cursor {
  using V = Vec<T>;
  using Mask = typename V::Mask;
  using Bytes = hn::Rebind<std::uint8_t, Full<T>>;
  using Words = hn::Rebind<std::uint32_t, Full<T>>;
  using Unsigned = hn::RebindToUnsigned<Full<T>>;

  std::byte* const* planes;
  std::uint64_t interleaved;
  const int64_t* masks;  // If not null, 0 for an input that is repeated, and otherwise all ones.
  bool streams;          // Whether to write past the cache, which needs aligned outputs.
  int64_t at;
  int next = 0;

  template <class U = T>
  U* plane() {
    return reinterpret_cast<U*>(planes[next++]);
  }

  V read(std::type_identity<V> /*operand*/) {
    const int64_t index = masks ? at & masks[next] : at;
    return V::load(plane() + index);
  }

  formula::Parts<V> read(std::type_identity<formula::Parts<V>> /*operand*/) {
    if ((interleaved >> next & 1U) == 0) return {read(std::type_identity<V>()), read(std::type_identity<V>())};
    const T* const pairs = plane();
    ++next;
    return load_pairs(pairs + 2 * at);
  }

  Mask read(std::type_identity<Mask> /*operand*/) {
    const auto words = hn::PromoteTo(Words(), hn::LoadU(Bytes(), plane<std::uint8_t>() + at));
    if constexpr (V::is_single) {
      return !Mask{hn::RebindMask(Full<T>(), hn::Eq(words, hn::Zero(Words())))};
    } else {
      return !Mask{hn::RebindMask(Full<T>(), hn::Eq(hn::PromoteTo(Unsigned(), words), hn::Zero(Unsigned())))};
    }
  }

  void write(V x) { streams ? hn::Stream(x.raw, Full<T>(), plane() + at) : x.store(plane() + at); }

  void write(formula::Turn<V> turn) {
    write(turn.sin);
    write(turn.cos);
  }

  void write(formula::Parts<V> z) {
    if ((interleaved >> next & 1U) != 0) return store_pairs(z, plane() + 2 * at);
    write(z.re);
    write(z.im);
  }

  void write(Mask mask) {
    const auto ones = hn::IfThenElseZero(hn::RebindMask(Unsigned(), mask.raw), hn::Set(Unsigned(), 1));
    hn::StoreU(hn::TruncateTo(Bytes(), ones), Bytes(), plane<std::uint8_t>() + at);
  }
};

/// A short `F` also gets a loop with no test in it, and heeds `Tile::repeated`.
template <class T, class F, bool IsShort = false>
[[gnu::flatten]] void run_kernel(const Tile& tile) {
  using Signature = formula::Signature<F>;
  constexpr int inputs = Signature::input_planes;
  constexpr int outputs =
      sizeof(Signature::call([]<class U>(std::type_identity<U>) { return U(); })) > sizeof(Vec<T>) ? 2 : 1;
  std::byte* planes[inputs + outputs];  // A copy that the stores cannot alias.
#pragma GCC unroll 9
  for (int i = 0; i < inputs + outputs; ++i) planes[i] = tile.planes[i];
  const auto loop = [&, count = tile.count](std::uint64_t interleaved, const int64_t* masks, bool streams = false) {
    for (int64_t at = 0; at < count; at += lanes<T>) {
      Cursor<T> cursor{planes, interleaved, masks, streams, at};
      cursor.write(Signature::call([&](auto operand) { return cursor.read(operand); }));
    }
  };
  if constexpr (IsShort) {
    const auto address = [&](int plane) { return reinterpret_cast<std::uintptr_t>(planes[plane]); };
    const bool streams = tile.bypasses_cache && (address(inputs) | address(inputs + outputs - 1)) % sizeof(Vec<T>) == 0;
    if (tile.repeated != 0 || streams) {
      int64_t masks[inputs];
#pragma GCC unroll 9
      for (int i = 0; i < inputs; ++i) masks[i] = static_cast<int64_t>(tile.repeated >> i & 1U) - 1;
      if (!streams) return tile.interleaved == 0 ? loop(0, masks) : loop(tile.interleaved, masks);
      return loop(tile.interleaved, masks, true);
    }
    if (tile.interleaved == 0) return loop(0, nullptr);
  }
  loop(tile.interleaved, nullptr);
}

/// `add(fn, lambda)` makes a lambda of vectors, without captures, the kernel of `fn` for `T`.
template <class T, bool IsShort = false>
struct KernelAdder {
  static constexpr int dtype = static_cast<int>(Vec<T>::is_single ? DType::float32 : DType::float64);

  template <class F>
  void operator()(Fn fn, F /*function*/) const {
    constexpr unsigned variant = formula::Signature<F>::complex_operands;
    table.elementwise[static_cast<int>(fn)][dtype].by_complex_operands[variant] = run_kernel<T, F, IsShort>;
    table.takes_repeats[static_cast<int>(fn)][dtype][variant] =
        IsShort && !formula::Signature<F>::template takes<typename Vec<T>::Mask>;  // Masks do not repeat.
  }

  KernelTable& table;
};

}  // namespace argand::cpu::ARGAND_TARGET
