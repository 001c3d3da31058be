// Products of narrow integers, for which the baseline has no instruction. They wrap alike, signed or not.

#include "cpu/kernel_table.h"
#include "cpu/simd/pack.h"

namespace argand::cpu::ARGAND_TARGET {
namespace {

template <class T>
void multiply(const Tile& tile) {
  const auto* const a = reinterpret_cast<const T*>(tile.planes[0]);
  const auto* const b = reinterpret_cast<const T*>(tile.planes[1]);
  auto* const out = reinterpret_cast<T*>(tile.planes[2]);
  const int64_t count = tile.count;
  int64_t at = 0;
  for (; at + width<T> <= count; at += width<T>) store(load<Pack<T>>(a + at) * load<Pack<T>>(b + at), out + at);
  using Block = Pack<T, block_bytes>;
  for (; at < count; at += block_width<T>) store(load<Block>(a + at) * load<Block>(b + at), out + at);
}

}  // namespace

void add_integer_products(KernelTable& table) {
  const auto add = [&](DType dtype, Kernel kernel) {
    table.elementwise[static_cast<int>(Fn::mul)][static_cast<int>(dtype)].by_complex_operands[0] = kernel;
  };
  add(DType::uint8, multiply<std::uint8_t>);
  add(DType::int8, multiply<std::uint8_t>);
  add(DType::int32, multiply<std::uint32_t>);
}

}  // namespace argand::cpu::ARGAND_TARGET
