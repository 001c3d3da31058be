#pragma once

// Between interleaved memory and a vector per plane.

#include "cpu/simd/vec.h"

namespace argand::cpu::ARGAND_TARGET {

// Highway's AVX2 forms shuffle across the halves of a register, which is slow. Moving halves through memory is not.
#if HWY_TARGET == HWY_AVX2

template <class T>
formula::Parts<Vec<T>> load_pairs(const T* pairs) {
  const hn::Half<Full<T>> half;
  const auto quarters = [&](int low) {
    return hn::Combine(Full<T>(), hn::LoadU(half, pairs + (low + 2) * lanes<T> / 2),
                       hn::LoadU(half, pairs + low * lanes<T> / 2));
  };
  const auto a = quarters(0);
  const auto b = quarters(1);
  using Raw = typename Vec<T>::Raw;
  if constexpr (Vec<T>::is_single) {
    return {Raw{_mm256_shuffle_ps(a.raw, b.raw, 0x88)}, Raw{_mm256_shuffle_ps(a.raw, b.raw, 0xdd)}};
  } else {
    return {hn::InterleaveLower(a, b), hn::InterleaveUpper(Full<T>(), a, b)};
  }
}

template <class T>
void store_pairs(formula::Parts<Vec<T>> z, T* pairs) {
  const hn::Half<Full<T>> half;
  const auto a = hn::InterleaveLower(z.re.raw, z.im.raw);
  const auto b = hn::InterleaveUpper(Full<T>(), z.re.raw, z.im.raw);
  hn::StoreU(hn::LowerHalf(a), half, pairs);
  hn::StoreU(hn::LowerHalf(b), half, pairs + lanes<T> / 2);
  hn::StoreU(hn::UpperHalf(half, a), half, pairs + lanes<T>);
  hn::StoreU(hn::UpperHalf(half, b), half, pairs + 3 * lanes<T> / 2);
}

#else

template <class T>
formula::Parts<Vec<T>> load_pairs(const T* pairs) {
  formula::Parts<Vec<T>> z;
  hn::LoadInterleaved2(Full<T>(), pairs, z.re.raw, z.im.raw);
  return z;
}

template <class T>
void store_pairs(formula::Parts<Vec<T>> z, T* pairs) {
  hn::StoreInterleaved2(z.re.raw, z.im.raw, Full<T>(), pairs);
}

#endif

}  // namespace argand::cpu::ARGAND_TARGET
