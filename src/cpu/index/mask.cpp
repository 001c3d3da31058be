// A store where a mask is true. It never rewrites another element, which may be another thread's.

#include "argand/decomp/mask.h"

#include "cpu/engine/nest.h"
#include "cpu/engine/vectorised.h"
#include "cpu/kernels.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::plane_data;
using std::uint8_t;

// `steps` are those of the target, the mask and the source. `T` is an unsigned integer of an element's size.
template <class T>
void copy_line(T* to, const uint8_t* mask, const T* from, std::array<int64_t, 3> steps, int64_t count) {
  const auto copy_array = [](T* __restrict targets, const uint8_t* __restrict picks, const T* __restrict sources,
                             int64_t step, int64_t length) {
    const T first = sources[0];
    for (int64_t i = 0; step == 0 && i < length; ++i) {
      if (picks[i] != 0) targets[i] = first;
    }
    for (int64_t i = 0; step == 1 && i < length; ++i) {
      if (picks[i] != 0) targets[i] = sources[i];
    }
  };
  constexpr Isa with_masked_stores = sizeof(T) >= 4 ? Isa::avx2 : Isa::avx512;
  if (count >= 64 && steps[0] == 1 && steps[1] == 1 && (steps[2] | 1) == 1 && active_isa() >= with_masked_stores)
    return vectorised<Isa::avx512>(copy_array)(to, mask, from, steps[2], count);
  T unused;  // Choosing an address leaves no branch to mispredict.
  for (int64_t i = 0; i < count; ++i) {
    T* const places[] = {&unused, to + i * steps[0]};
    *places[mask[i * steps[1]] & 1] = from[i * steps[2]];
  }
}

template <class T>
void copy_masked(const Tensor& self, const Tensor& mask, const Tensor& src) {
  const Tensor* const operands[] = {&self, &mask, &src};
  Nest<3> nest;
  nest.add_in_memory_order(self.shape(), -1, 0,
                           [&](int64_t dim, std::size_t i) { return operands[i]->strides()[dim]; });
  const int inner = nest.inner();
  nest.set_block(inner, tuning::direct_tile);
  parallel_for(nest.count(), std::min(nest.size(inner), tuning::direct_tile) / 4 + 1, [&](int64_t first, int64_t last) {
    for (auto at = nest.at(first); first < last; ++first, at.advance()) {
      for (int plane = 0; plane < detail::plane_count(self.dtype()); ++plane) {
        copy_line(plane_data<T>(self, plane) + at.offset(0), plane_data<uint8_t>(mask) + at.offset(1),
                  plane_data<T>(src, plane) + at.offset(2),
                  {nest.step(inner, 0), nest.step(inner, 1), nest.step(inner, 2)}, at.extent(inner));
      }
    }
  });
}

void masked_copy_kernel(const Tensor& self, const Tensor& /*self*/, const Tensor& mask, const Tensor& src) {
  if (self.numel() == 0) return;
  switch (detail::plane_size(self.dtype())) {
    case 1: return copy_masked<uint8_t>(self, mask, src);
    case 2: return copy_masked<std::uint16_t>(self, mask, src);
    case 4: return copy_masked<std::uint32_t>(self, mask, src);
    default: return copy_masked<std::uint64_t>(self, mask, src);
  }
}

}  // namespace

void add_mask_kernels(const Writers& writers) { writers.real_and_complex(detail::masked_copy_, masked_copy_kernel); }

}  // namespace argand::cpu
