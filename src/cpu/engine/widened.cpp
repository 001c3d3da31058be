#include "cpu/engine/widened.h"

#include <algorithm>

#include "cpu/engine/nest.h"
#include "cpu/engine/parallel.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {

Widened::Widened(const Tensor& tensor, DType plane, Use use) : tensor_(tensor), dtype_(plane) {
  const int count = detail::plane_count(tensor.dtype());
  if (real_dtype(tensor.dtype()) == plane && use != Use::copy) {
    for (int i = 0; i < count; ++i) planes_[i] = detail::plane_data(tensor, i);
    return;
  }
  const int64_t bytes = tensor.numel() * element_size(plane);
  scratch_.emplace(count * bytes);
  strides_ = detail::row_major_strides(tensor.shape());
  for (int i = 0; i < count; ++i) planes_[i] = scratch_->data() + i * bytes;
  if (use != Use::result) transfer(Use::input);
}

void Widened::store() const {
  if (scratch_) transfer(Use::result);
}

void Widened::transfer(Use use) const {
  if (tensor_.numel() == 0) return;
  const DType own = real_dtype(tensor_.dtype());
  Nest<2> nest;
  for (int64_t dim = 0; dim < tensor_.dim(); ++dim) nest.add(shape()[dim], {tensor_.strides()[dim], strides_[dim]});
  const int inner = nest.inner();
  nest.set_block(inner, tuning::max_tile);
  parallel_for(nest.count(), std::min(nest.size(inner), tuning::max_tile), [&](int64_t first, int64_t last) {
    for (auto at = nest.at(first); first < last; ++first, at.advance()) {
      for (int i = 0; i < detail::plane_count(tensor_.dtype()); ++i) {
        std::byte* const start = detail::plane_data(tensor_, i) + at.offset(0) * element_size(own);
        const Rectangle run{start, own, 1, at.extent(inner), 0, nest.step(inner, 0)};
        std::byte* const tile = planes_[i] + at.offset(1) * element_size(dtype_);
        use == Use::input ? gather(run, tile, dtype_) : scatter(tile, dtype_, run);
      }
    }
  });
}

}  // namespace argand::cpu
