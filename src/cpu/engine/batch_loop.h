#pragma once

#include <array>
#include <utility>

#include "argand/core/dims.h"

namespace argand::cpu {

/// The batch dimensions of `N` operands, merged where their strides allow. A kernel takes the innermost one whole.
template <int N>
class BatchLoop {
 public:
  using Offsets = std::array<int64_t, N>;

  /// Adds a dimension inside those so far.
  void add(int64_t size, const Offsets& steps) {
    if (size == 1) return;
    bool merges = true;
    for (int i = 0; i < N; ++i) merges &= inner_steps_[i] == size * steps[i];
    if (!merges && inner_size_ != 1) {
      outer_count_ *= inner_size_;
      sizes_.push_back(std::exchange(inner_size_, 1));
      for (int i = 0; i < N; ++i) steps_[i].push_back(inner_steps_[i]);
    }
    inner_size_ *= size;
    inner_steps_ = steps;
  }

  int64_t inner_size() const { return inner_size_; }
  const Offsets& inner_steps() const { return inner_steps_; }
  int64_t outer_count() const { return outer_count_; }

  /// Where run `index` of the innermost dimension starts in each operand.
  Offsets offsets(int64_t index) const {
    Offsets result = {};
    for (int64_t dim = sizes_.size() - 1; index > 0; index /= sizes_[dim--]) {
      for (int i = 0; i < N; ++i) result[i] += index % sizes_[dim] * steps_[i][dim];
    }
    return result;
  }

 private:
  Dims sizes_;
  std::array<Dims, N> steps_;
  int64_t outer_count_ = 1;
  int64_t inner_size_ = 1;
  Offsets inner_steps_ = {};
};

}  // namespace argand::cpu
