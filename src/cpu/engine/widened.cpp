#include "cpu/engine/widened.h"

#include <algorithm>

#include "cpu/engine/parallel.h"
#include "cpu/engine/transfer.h"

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
  const bool is_flat = tensor_.is_contiguous();
  const int64_t length = is_flat ? tensor_.numel() : shape().back();
  const int64_t step = is_flat ? 1 : tensor_.strides().back();
  const int64_t pieces = detail::ceil_div(length, max_tile);
  const DType own = real_dtype(tensor_.dtype());
  parallel_for(tensor_.numel() / length * pieces, std::min(length, max_tile), [&](int64_t first, int64_t last) {
    for (int64_t item = first; item < last; ++item) {
      const int64_t start = item % pieces * max_tile;
      int64_t offset = start * step;
      for (int64_t dim = tensor_.dim() - 2, rest = item / pieces; rest > 0; rest /= shape()[dim--])
        offset += rest % shape()[dim] * tensor_.strides()[dim];
      for (int i = 0; i < detail::plane_count(tensor_.dtype()); ++i) {
        const Rectangle run{detail::plane_data(tensor_, i) + offset * element_size(own),
                            own,
                            1,
                            std::min(max_tile, length - start),
                            0,
                            step};
        std::byte* const tile = planes_[i] + (item / pieces * length + start) * element_size(dtype_);
        use == Use::input ? gather(run, tile, dtype_) : scatter(tile, dtype_, run);
      }
    }
  });
}

}  // namespace argand::cpu
