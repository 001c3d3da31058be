#include "cpu/elementwise/simd/real_math.h"
#include "cpu/random/simd.h"

namespace argand::cpu::ARGAND_TARGET {

using std::uint64_t;

// Each 32-bit word has a 64-bit lane, whose upper half is ignored.
void philox(uint64_t seed, uint64_t counter, uint64_t* words, int count) {
  const Full<uint64_t> wide;
  const auto times = [&](auto word, std::uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR  // Its one lane cannot be split in two.
    return hn::Set(wide, (hn::GetLane(word) & 0xffffffffU) * factor);
#else
    const hn::Repartition<std::uint32_t, Full<uint64_t>> narrow;
    return hn::MulEven(hn::BitCast(narrow, word), hn::Set(narrow, factor));
#endif
  };
  const auto join = [&](auto low, auto high) {
    return hn::Or(hn::And(low, hn::Set(wide, 0xffffffffU)), hn::ShiftLeft<32>(high));
  };
  const auto places = hn::Iota(wide, 0);
  for (int i = 0; i < count; i += lanes<uint64_t>) {
    auto a = hn::Add(places, hn::Set(wide, counter + static_cast<uint64_t>(i)));
    auto b = hn::ShiftRight<32>(a);
    auto c = hn::Zero(wide);
    auto d = c;
#pragma GCC unroll 10
    for (uint64_t round = 0; round < 10; ++round) {
      const auto from_a = times(a, 0xd2511f53U);
      const auto from_c = times(c, 0xcd9e8d57U);
      a = hn::Xor(hn::ShiftRight<32>(from_c), hn::Xor(b, hn::Set(wide, seed + round * 0x9e3779b9U)));
      c = hn::Xor(hn::ShiftRight<32>(from_a), hn::Xor(d, hn::Set(wide, (seed >> 32) + round * 0xbb67ae85U)));
      b = from_c;
      d = from_a;
    }
    hn::StoreInterleaved2(join(a, b), join(c, d), wide, words + 2 * i);
  }
}

template <class T>
void draw(const Distribution& distribution, uint64_t seed, uint64_t counter, T* out, int count) {
  using V = Vec<T>;
  constexpr int width = 8 * sizeof(T);
  constexpr int counters = random_block * width / 128;
  constexpr int half = random_block / 2;
  const V first = distribution.first;
  const V second = distribution.second;
  for (T* block = out; block < out + count; block += random_block, counter += counters) {
    uint64_t words[2 * counters];
    philox(seed, counter, words, counters);
    __builtin_memcpy(block, words, sizeof(words));
    // The leading `digits` bits of each element, as a fraction.
    const auto fraction = [&](int at, int digits) {
      const auto bits = hn::BitCast(hn::RebindToUnsigned<Full<T>>(), V::load(block + at).raw);
      const V whole =
          hn::ConvertTo(Full<T>(), hn::BitCast(typename V::Signed(), hn::ShiftRightSame(bits, width - digits)));
      return whole * (1 / static_cast<double>(uint64_t{1} << digits));
    };
    if (distribution.is_normal) {
      // Box and Muller's transform. The radius takes all the bits, so the tails reach 6.6 sigma in float32.
      for (int i = 0; i < half; i += lanes<T>) {
        const V radius = second * sqrt(-2 * log(fraction(i, width - 1) + (V::is_single ? 0x1p-32 : 0x1p-64)));
        const auto turn = sincos(fraction(half + i, V::fraction_bits + 1) * (2 * formula::pi));
        (first + radius * turn.cos).store(block + i);
        (first + radius * turn.sin).store(block + half + i);
      }
    } else {
      for (int i = 0; i < random_block; i += lanes<T>) {
        const V value = first + fraction(i, distribution.digits) * (second - first);
        where(value < second, value, first).store(block + i);  // Rounding may reach the open end.
      }
    }
  }
}

template void draw(const Distribution&, uint64_t, uint64_t, float*, int);
template void draw(const Distribution&, uint64_t, uint64_t, double*, int);

}  // namespace argand::cpu::ARGAND_TARGET
