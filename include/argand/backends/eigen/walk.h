#pragma once

// Every kernel reads and writes through a `Walk`, so it sees neither strides nor more than three element types.

#include <Eigen/Core>
#include <algorithm>

#include "argand/backend/host.h"

namespace argand::backends::eigen {

inline constexpr int64_t block_size = 256;

/// It lives on the stack.
template <class T>
using Block = Eigen::Array<T, Eigen::Dynamic, 1, Eigen::ColMajor, block_size, 1>;

/// Calls `f(T{})` with the type that `dtype` is computed in. Integers and bool wrap when they are written.
template <class F>
void visit_compute_type(DType dtype, F f) {
  if (!is_inexact(dtype)) return f(int64_t{});
  real_dtype(dtype) == DType::float64 ? f(double{}) : f(float{});
}

/// The elements of one plane in row-major order, but with the dimensions `last` moved to the end.
class Walk {
 public:
  explicit Walk(const Tensor& tensor, const Dims& last = {}, int plane = 0)
      : Walk(tensor, tensor.shape(), tensor.strides(), last, plane) {}
  /// Another window that starts at the same element.
  Walk(const Tensor& tensor, const Dims& shape, const Dims& strides, const Dims& last = {}, int plane = 0)
      : data_(backend::plane_data(tensor, plane)), dtype_(tensor.dtype()) {
    const auto add = [&](int64_t dim) {
      if (shape[dim] == 1) return;
      if (sizes_.back() == 1 || steps_.back() == shape[dim] * strides[dim]) {  // It goes on where the one before ends.
        sizes_.back() *= shape[dim];
        steps_.back() = strides[dim];
      } else {
        sizes_.push_back(shape[dim]);
        steps_.push_back(strides[dim]);
        index_.push_back(0);
      }
    };
    for (int64_t dim = 0; dim < shape.size(); ++dim) {
      if (!last.contains(dim)) add(dim);
    }
    std::ranges::for_each(last, add);
  }

  /// Converts the next `count` elements, and stores them `step` apart.
  template <class T>
  void read(T* to, int64_t count, int64_t step = 1) {
    for_each_run(count, [&](const auto* from, int64_t stride, int64_t length) {
      for (int64_t i = 0; i < length; ++i, to += step) *to = backend::convert<T>(from[i * stride]);
    });
  }

  template <class T>
  void write(const T* from, int64_t count, int64_t step = 1) {
    for_each_run(count, [&]<class Stored>(Stored* to, int64_t stride, int64_t length) {
      for (int64_t i = 0; i < length; ++i, from += step) to[i * stride] = backend::convert<Stored>(*from);
    });
  }

  /// The next `left` elements, or as many as a block holds.
  template <class T>
  Block<T> block(int64_t left) {
    Block<T> values(std::clamp<int64_t>(left, 0, block_size));
    read(values.data(), values.size());
    return values;
  }

  template <class T>
  T next() {
    T value{};
    read(&value, 1);
    return value;
  }

  template <class T>
  void put(T value) {
    write(&value, 1);
  }

  /// Passes `count` elements that lie in one run, and gives the offset of the first.
  int64_t skip(int64_t count = 1) {
    const int64_t first = offset_;
    for (int64_t dim = sizes_.size() - 1; dim >= 0; --dim, count = 1) {
      offset_ += count * steps_[dim];
      if ((index_[dim] += count) < sizes_[dim]) break;
      offset_ -= std::exchange(index_[dim], 0) * steps_[dim];
    }
    return first;
  }

 private:
  template <class F>
  void for_each_run(int64_t count, F f) {
    backend::visit_plane_type(dtype_, [&]<class Stored>(Stored /*type*/) {
      for (int64_t length = 0; count > 0; count -= length) {
        length = std::min(count, sizes_.back() - index_.back());
        f(reinterpret_cast<Stored*>(data_) + skip(length), steps_.back(), length);
      }
    });
  }

  std::byte* data_;
  DType dtype_;
  Dims sizes_{1};
  Dims steps_{0};
  Dims index_{0};
  int64_t offset_ = 0;
};

}  // namespace argand::backends::eigen
