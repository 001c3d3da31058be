#pragma once

// Kernels from plain functions of elements.

#include <utility>

#include "argand/core/element.h"
#include "cpu/engine/kernel_table.h"
#include "cpu/engine/vectorised.h"

namespace argand::cpu {

template <bool Vectorises, class F, class Out, class... Ins>
Kernel scalar_kernel(Out (F::* /*signature*/)(Ins...) const) {
  const auto loop = [](const Tile& tile) {
    [&]<std::size_t... I>(std::index_sequence<I...> /*inputs*/) {
      const void* const inputs[] = {tile.planes[I]...};
      auto* const out = reinterpret_cast<Out*>(tile.planes[sizeof...(Ins)]);
      const int64_t count = tile.count & -tile_quantum;  // Tells the vectoriser that there is no tail.
      // An output is either apart from an input or exactly it, so iterations are independent.
#ifdef __clang__
#pragma clang loop interleave(disable)
#else
#pragma GCC ivdep
#endif
      for (int64_t i = 0; i < count; ++i) out[i] = F()(static_cast<const Ins*>(inputs[I])[i]...);
    }
    (std::index_sequence_for<Ins...>());
  };
  if constexpr (Vectorises) return vectorised(loop);
  return loop;
}

/// Makes a lambda without captures the kernel of `fn` for `T`.
template <class T, bool Vectorises = false, class F>
void add_scalar_kernel(KernelTable& table, Fn fn, F /*function*/) {
  table.elementwise[static_cast<int>(fn)][static_cast<int>(dtype_of<T>)].by_complex_operands[0] =
      scalar_kernel<Vectorises>(&F::operator());
}

}  // namespace argand::cpu
