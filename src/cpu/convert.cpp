// Conversions between dtypes, and the kernel that only copies.

#include <cstring>

#include "argand/core/element.h"
#include "cpu/kernel_table.h"

namespace argand::cpu {
namespace {

template <class From, class To>
void convert_run(const void* from, void* to, int64_t count) {
  const auto* __restrict const source = static_cast<const From*>(from);
  auto* __restrict const destination = static_cast<To*>(to);
  for (int64_t i = 0; i < count; ++i) destination[i] = detail::convert<To>(source[i]);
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
                                 [&]<class To>(To /*type*/) { table.converters[from][to] = convert_run<From, To>; });
      }
    });
  }
}

}  // namespace argand::cpu
