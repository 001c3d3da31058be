#pragma once

#include "argand/core/layout.h"
#include "cpu/engine/loop.h"

namespace argand::cpu {

/// The streams of one call, and the memory of its constants.
class Streams {
 public:
  void add(const Tensor& tensor, DType computed, bool as_complex) {
    const detail::TensorImpl& impl = tensor.impl();
    const DType stored = real_dtype(impl.dtype);
    streams_[count_++] = {detail::plane_data(tensor), &impl.shape, &impl.strides, stored, computed};
    if (!as_complex) return;
    if (!is_complex(impl.dtype)) return add(0, computed);
    streams_[count_ - 1].paired = !impl.is_contiguous && detail::has_paired_planes(tensor);
    streams_[count_++] = {detail::plane_data(tensor, 1), &impl.shape, &impl.strides, stored, computed};
  }

  void add_im(const Tensor& tensor, DType computed) { streams_[count_++] = stream_of(tensor, 1, computed); }

  void add(const Scalar& number, DType computed) {
    detail::write_element(constants_[count_], computed, number);
    streams_[count_] = {constants_[count_], nullptr, nullptr, computed, computed};
    ++count_;
  }

  std::span<const Stream> all() const { return {streams_, count_}; }

 private:
  static constexpr std::size_t capacity = 8;

  Stream streams_[capacity];
  alignas(double) std::byte constants_[capacity][sizeof(double)];
  std::size_t count_ = 0;
};

}  // namespace argand::cpu
