// Conversions between dtypes, and the kernel that only copies.

#include <cstring>

#include "argand/core/element.h"
#include "cpu/kernel_table.h"
#include "cpu/vectorised.h"

namespace argand::cpu {
namespace {

template <class From, class To>
Converter converter() {
  const auto loop = [](const void* from, void* to, int64_t count) {
    // GCC does not vectorise a loop that reads bool.
    const auto* __restrict const source =
        static_cast<const std::conditional_t<std::same_as<From, bool>, std::uint8_t, From>*>(from);
    auto* __restrict const destination = static_cast<To*>(to);
    if constexpr (std::same_as<From, int64_t> && std::floating_point<To>) {  // Only int32 converts by vectors.
      std::uint64_t spread = 0;
      for (int64_t i = 0; i < count; ++i) {
        spread |= static_cast<std::uint64_t>(source[i]) + (1U << 31);
        destination[i] = static_cast<To>(static_cast<std::int32_t>(source[i]));
      }
      if (spread >> 32 == 0) return;
    }
    for (int64_t i = 0; i < count; ++i) destination[i] = detail::convert<To>(source[i]);
  };
  if constexpr (!detail::Half<From> && !detail::Half<To>) return vectorised<const void*, void*, int64_t>(loop);
  return loop;
}

template <std::size_t Size>
void copy_plane(const Tile& tile) {
  std::memmove(tile.planes[1], tile.planes[0], static_cast<std::size_t>(tile.count) * Size);
}

}  // namespace

void add_converters(KernelTable& table) {
  for (int from = 0; from < real_dtype_count; ++from) {
    detail::visit_plane_type(static_cast<DType>(from), [&]<class From>(From /*type*/) {
      table.elementwise[static_cast<int>(Fn::copy)][from].by_complex_operands[0] = copy_plane<sizeof(From)>;
      for (int to = 0; to < real_dtype_count; ++to) {
        detail::visit_plane_type(static_cast<DType>(to),
                                 [&]<class To>(To /*type*/) { table.converters[from][to] = converter<From, To>(); });
      }
    });
  }
}

}  // namespace argand::cpu
