#include "cpu/engine/widened.h"

#include <algorithm>

#include "cpu/engine/nest.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {

Widened::Widened(const Tensor& tensor, DType plane, Use use) : tensor_(tensor), dtype_(plane) {
  const int count = detail::plane_count(tensor.dtype());
  if (real_dtype(tensor.dtype()) == plane && use != Use::copy) {
    for (int i = 0; i < count; ++i) planes_[i] = detail::plane_data(tensor, i);
    return;
  }
  std::optional<detail::Distinct> part;
  if (use == Use::input && detail::repeats(tensor.shape(), tensor.strides(), tuning::small_work))
    part.emplace(tensor.shape(), tensor.strides());
  const int64_t bytes = (part ? part->count : tensor.numel()) * element_size(plane);
  scratch_.emplace(count * bytes);
  strides_ = part ? part->spread_strides : detail::row_major_strides(tensor.shape());
  for (int i = 0; i < count; ++i) planes_[i] = scratch_->data() + i * bytes;
  if (!part && use != Use::result) transfer(Use::input, tensor.shape(), tensor.strides(), 0);
  if (!part) return;
  transfer(Use::input, part->shape, part->strides, part->shift);
  for (int i = 0; i < count; ++i) planes_[i] += part->spread_shift * element_size(plane);
}

void Widened::store() const {
  if (scratch_) transfer(Use::result, tensor_.shape(), tensor_.strides(), 0);
}

void Widened::transfer(Use use, const Dims& sizes, const Dims& steps, int64_t shift) const {
  if (tensor_.numel() == 0) return;
  const DType own = real_dtype(tensor_.dtype());
  const Dims row_major = detail::row_major_strides(sizes);
  Nest<2> nest;
  for (int64_t dim = 0; dim < sizes.size(); ++dim) nest.add(sizes[dim], {steps[dim], row_major[dim]});
  const int inner = nest.inner();
  nest.set_block(inner, tuning::max_tile);
  parallel_for(nest.count(), std::min(nest.size(inner), tuning::max_tile), [&](int64_t first, int64_t last) {
    for (auto at = nest.at(first); first < last; ++first, at.advance()) {
      for (int i = 0; i < detail::plane_count(tensor_.dtype()); ++i) {
        std::byte* const start = detail::plane_data(tensor_, i) + (shift + at.offset(0)) * element_size(own);
        const Rectangle run{start, own, 1, at.extent(inner), 0, nest.step(inner, 0)};
        std::byte* const tile = planes_[i] + at.offset(1) * element_size(dtype_);
        use == Use::input ? gather(run, tile, dtype_) : scatter(tile, dtype_, run);
      }
    }
  });
}

}  // namespace argand::cpu
