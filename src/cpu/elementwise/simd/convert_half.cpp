// Vector forms of the conversions between float32 and half precision. Each gives the bits of `detail::convert`, a NaN's
// payload aside.

#include "cpu/engine/kernel_table.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {

#ifdef __AVX2__

namespace {

template <class From, class To, class Convert>
void convert_run(const void* from, void* to, int64_t count) {
  constexpr int64_t step = lanes<float>;
  const auto convert = [](const From* source, To* target) ARGAND_INLINE_LAMBDA {
    const hn::CappedTag<To, step> tag;
    hn::StoreU(Convert()(tag, hn::LoadU(hn::CappedTag<From, step>(), source)), tag, target);
  };
  if (count >= step)
    return cover_quickly<step>(
        count, [&](int64_t i) { convert(static_cast<const From*>(from) + i, static_cast<To*>(to) + i); });
  From source[step] = {};
  To target[step];
  __builtin_memcpy(source, from, static_cast<std::size_t>(count) * sizeof(From));
  convert(source, target);
  __builtin_memcpy(to, target, static_cast<std::size_t>(count) * sizeof(To));
}

template <class From, class To, class Convert>
void add(KernelTable& table, DType from, DType to, Convert /*convert*/) {
  table.converters[static_cast<int>(from)][static_cast<int>(to)] = convert_run<From, To, Convert>;
}

}  // namespace

void add_half_converters(KernelTable& table) {
  using Half = std::uint16_t;
  using Words = Full<std::uint32_t>;
  add<Half, float>(table, DType::float16, DType::float32, [](auto tag, auto bits) {
    return hn::PromoteTo(tag, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(tag)>(), bits));
  });
  add<float, Half>(table, DType::float32, DType::float16, [](auto tag, auto x) {
    return hn::BitCast(tag, hn::DemoteTo(hn::Rebind<hwy::float16_t, decltype(tag)>(), x));
  });
  add<Half, float>(table, DType::bfloat16, DType::float32, [](auto tag, auto bits) {
    return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(Words(), bits)));
  });
  add<float, Half>(table, DType::float32, DType::bfloat16, [](auto tag, auto x) {
    const auto bits = hn::BitCast(Words(), x);
    const auto rounded = bits + hn::Set(Words(), 0x7fff) + (hn::ShiftRight<16>(bits) & hn::Set(Words(), 1));
    const auto kept = hn::IfThenElse(hn::RebindMask(Words(), hn::IsNaN(x)), bits | hn::Set(Words(), 0x400000), rounded);
    return hn::DemoteTo(tag, hn::BitCast(hn::RebindToSigned<Words>(), hn::ShiftRight<16>(kept)));
  });
}

#else

// Here the plain loops are as fast.
void add_half_converters(KernelTable& /*table*/) {}

#endif

}  // namespace argand::cpu::ARGAND_TARGET
