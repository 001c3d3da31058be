#pragma once

#include <vector>

#include "argand/core/dims.h"

namespace argand::dist {

/// The dimensions that a tensor is split along, as in `0` or `{0, 1}`. The ranks form a grid with an axis for each, in
/// row-major order.
class Split {
 public:
  /// The grid is chosen so that parts are short on every side. Their lengths differ by at most 1, the longer first.
  Split(const Dims& dims) : dims_(dims) {}
  Split(std::initializer_list<detail::AnyInteger> dims) : dims_(dims) {}
  template <std::integral I>
  Split(I dim) : dims_(dim) {}

  /// With so many parts along each.
  static Split on_grid(const Dims& dims, const Dims& grid) {
    Split split(dims);
    split.grid_ = grid;
    return split;
  }
  /// With the length of each part along each, which may be 0.
  static Split with_lengths(const Dims& dims, std::vector<Dims> lengths) {
    Split split(dims);
    for (const Dims& each : lengths) split.grid_.push_back(each.size());
    split.lengths_ = std::move(lengths);
    return split;
  }

  const Dims& dims() const { return dims_; }
  /// These two are empty where they were left to be chosen.
  const Dims& grid() const { return grid_; }
  const std::vector<Dims>& lengths() const { return lengths_; }

 private:
  Dims dims_;
  Dims grid_;
  std::vector<Dims> lengths_;
};

}  // namespace argand::dist
