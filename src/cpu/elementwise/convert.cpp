// Conversions between dtypes, and the kernel that only copies.

#include <bit>
#include <cstring>

#include "argand/core/element.h"
#include "cpu/engine/kernel_table.h"
#include "cpu/engine/vectorised.h"

namespace argand::cpu {
namespace {

// Of the integers, only int32 converts to and from floating point by vectors.
template <class From, class To>
constexpr bool may_go_through_int32 =
    std::floating_point<From> ? std::integral<To> && !std::same_as<To, bool>
                              : std::same_as<From, int64_t> && std::floating_point<To>;

// False if some value does not fit, which leaves its result wrong.
template <class From, class To>
bool convert_through_int32(const From* __restrict source, To* __restrict destination, int64_t count) {
  using Flag = std::conditional_t<sizeof(From) == 4, std::int32_t, int64_t>;
  constexpr auto limit = static_cast<From>(0x1p31);
  Flag misfits = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Flag fits = -(Flag{source[i] > -limit} & Flag{source[i] < limit});
    misfits |= ~fits;
    const auto safe = std::bit_cast<From>(std::bit_cast<Flag>(source[i]) & fits);
    destination[i] = static_cast<To>(static_cast<std::int32_t>(safe));
  }
  return misfits == 0;
}

template <class From, class To>
Converter converter() {
  const auto loop = [](const void* from, void* to, int64_t count) {
    // GCC does not vectorise a loop that reads bool.
    const auto* __restrict const source =
        static_cast<const std::conditional_t<std::same_as<From, bool>, std::uint8_t, From>*>(from);
    auto* __restrict const destination = static_cast<To*>(to);
    if constexpr (may_go_through_int32<From, To>) {
      if (convert_through_int32(source, destination, count)) return;
    }
    for (int64_t i = 0; i < count; ++i) destination[i] = detail::convert<To>(source[i]);
  };
  if constexpr (!detail::Half<From> && !detail::Half<To>) return vectorised(loop);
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
