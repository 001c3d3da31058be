#pragma once

// Kernels from functions of vectors.

#include "argand/complex/formulas/table.h"
#include "cpu/kernel_table.h"
#include "cpu/simd/pairs.h"
#include "cpu/simd/real_math.h"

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
  int64_t at;
  int next = 0;

  template <class U = T>
  U* plane() {
    return reinterpret_cast<U*>(planes[next++]);
  }

  V read(std::type_identity<V> /*operand*/) { return V::load(plane() + at); }

  formula::Parts<V> read(std::type_identity<formula::Parts<V>> /*operand*/) {
    const bool pairs = (interleaved >> next & 1U) != 0;
    const T* const re = plane();
    const T* const im = plane();
    return pairs ? load_pairs(re + 2 * at) : formula::Parts<V>{V::load(re + at), V::load(im + at)};
  }

  Mask read(std::type_identity<Mask> /*operand*/) {
    const auto words = hn::PromoteTo(Words(), hn::LoadU(Bytes(), plane<std::uint8_t>() + at));
    if constexpr (V::is_single) {
      return !Mask{hn::RebindMask(Full<T>(), hn::Eq(words, hn::Zero(Words())))};
    } else {
      return !Mask{hn::RebindMask(Full<T>(), hn::Eq(hn::PromoteTo(Unsigned(), words), hn::Zero(Unsigned())))};
    }
  }

  void write(V x) { x.store(plane() + at); }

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

template <class T, class F>
[[gnu::flatten]] void run_kernel(const Tile& tile) {
  using Signature = formula::Signature<F>;
  constexpr int outputs =
      sizeof(Signature::call([]<class U>(std::type_identity<U>) { return U(); })) > sizeof(Vec<T>) ? 2 : 1;
  std::byte* planes[Signature::input_planes + outputs];  // A copy that the stores cannot alias.
  for (int i = 0; i < Signature::input_planes + outputs; ++i) planes[i] = tile.planes[i];
  const std::uint64_t interleaved = tile.interleaved;
  for (int64_t at = 0, count = tile.count; at < count; at += lanes<T>) {
    Cursor<T> cursor{planes, interleaved, at};
    cursor.write(Signature::call([&](auto operand) { return cursor.read(operand); }));
  }
}

/// `add(fn, lambda)` makes a lambda of vectors, without captures, the kernel of `fn` for `T`.
template <class T>
struct KernelAdder {
  static constexpr int dtype = static_cast<int>(Vec<T>::is_single ? DType::float32 : DType::float64);

  template <class F>
  void operator()(Fn fn, F /*function*/) const {
    table.elementwise[static_cast<int>(fn)][dtype].by_complex_operands[formula::Signature<F>::complex_operands] =
        run_kernel<T, F>;
  }

  KernelTable& table;
};

}  // namespace argand::cpu::ARGAND_TARGET
