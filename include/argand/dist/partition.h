#pragma once

// Which rank has which indices. Every rank knows all of it.

#include <numeric>

#include "argand/core/check.h"
#include "argand/dist/box.h"
#include "argand/dist/split.h"

namespace argand::detail::mpi {

inline Dims even_lengths(int64_t size, int64_t parts) {
  Dims lengths = Dims::filled(parts, size / parts);
  for (int64_t part = 0; part < size % parts; ++part) ++lengths[part];
  return lengths;
}

/// How many times the average the longest of those is.
inline double imbalance(int64_t size, int64_t parts) {
  return size == 0 ? 1 : static_cast<double>(ceil_div(size, parts) * parts) / static_cast<double>(size);
}

/// Each prime factor of `ranks`, from the largest, goes to the dimension whose parts are longest.
inline Dims grid_for(const Dims& sizes, int ranks) {
  Dims factors;
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) factors.insert(0, factor);
  }
  Dims grid = Dims::filled(sizes.size(), 1);
  const auto length = [&](int64_t axis) { return static_cast<double>(sizes[axis]) / static_cast<double>(grid[axis]); };
  for (const int64_t factor : factors) grid[(std::ranges::max)(Dims::range(0, grid.size()), {}, length)] *= factor;
  return grid;
}

class Partition {
 public:
  Partition(const Dims& shape, const dist::Split& split, int ranks) : shape_(shape) {
    checked_numel(shape);
    ARGAND_CHECK(!shape.empty() && !split.dims().empty(), ShapeError,
                 "got shape {} and split {}, but each needs at least one dimension", shape, split.dims());
    dims_ = wrap_dims(split.dims(), shape.size());
    const Dims grid = split.grid().empty() ? grid_for(pick(shape, dims_), ranks) : split.grid();
    ARGAND_CHECK(
        grid.size() == dims_.size() && (std::ranges::min)(grid) > 0 && checked_numel(grid) == ranks, ValueError,
        "the grid is {}, but needs a count of parts for each of the dimensions {}, whose product is the {} ranks", grid,
        dims_, ranks);
    for (const int64_t size : shape) cuts_.push_back({0, size});
    for (int64_t axis = 0; axis < dims_.size(); ++axis) {
      const int64_t size = shape[dims_[axis]];
      const Dims given = split.lengths().empty() ? even_lengths(size, grid[axis]) : split.lengths().begin()[axis];
      ARGAND_CHECK((std::ranges::min)(given) >= 0 && cuts_of(given).back() == size, ShapeError,
                   "the parts along dimension {} have lengths {}, but must be 0 or more and add up to {}", dims_[axis],
                   given, size);
      cuts_.begin()[dims_[axis]] = cuts_of(given);
    }
  }

  const Dims& shape() const { return shape_; }
  const Dims& dims() const { return dims_; }
  int64_t parts(int64_t dim) const { return cuts(dim).size() - 1; }
  Dims lengths(int64_t dim) const {
    Dims each = cuts(dim);
    std::adjacent_difference(each.begin(), each.end(), each.begin());
    return each.slice(1, each.size());
  }
  bool is_whole(int64_t dim) const { return parts(dim) == 1; }
  int ranks() const {
    int64_t count = 1;
    for (const int64_t dim : dims_) count *= parts(dim);
    return static_cast<int>(count);
  }

  dist::Split split() const {
    std::vector<Dims> all;
    for (const int64_t dim : dims_) all.push_back(lengths(dim));
    return dist::Split::with_lengths(dims_, std::move(all));
  }

  Box box(int64_t rank) const {
    Box part = Box::whole(shape_);
    for (int64_t axis = dims_.size() - 1; axis >= 0; rank /= parts(dims_[axis--])) {
      const int64_t dim = dims_[axis];
      const int64_t* const cut = cuts(dim).begin() + rank % parts(dim);
      part.start[dim] = cut[0];
      part.shape[dim] = cut[1] - cut[0];
    }
    return part;
  }
  std::vector<Box> boxes() const {
    std::vector<Box> all;
    for (int rank = 0, count = ranks(); rank < count; ++rank) all.push_back(box(rank));
    return all;
  }

  /// With other lengths along `dim`, and as many of them. Its size follows.
  Partition with_lengths(int64_t dim, const Dims& given) const {
    Partition result = *this;
    result.cuts_.begin()[dim] = cuts_of(given);
    result.shape_[dim] = result.cuts(dim).back();
    return result;
  }
  Partition with_size(int64_t dim, int64_t size) const {
    return size == shape_[dim] ? *this : with_lengths(dim, even_lengths(size, parts(dim)));
  }
  /// With the ranks that share `from` sharing the whole dimension `to` instead. So only those trade elements.
  Partition moved(int64_t from, int64_t to) const {
    Partition result = with_lengths(to, even_lengths(shape_[to], parts(from))).with_lengths(from, shape_[from]);
    for (int64_t& dim : result.dims_) dim = dim == from ? to : dim == to ? from : dim;
    return result;
  }

  /// Equal texts mean equal partitions.
  std::string text() const {
    std::string result = fmt::format("{} split along {}", shape_, dims_);
    for (const int64_t dim : dims_) {
      const bool is_even = lengths(dim) == even_lengths(shape_[dim], parts(dim));
      result += dim == dims_[0] ? " in " : " by ";
      result += is_even ? std::to_string(parts(dim)) : to_string(lengths(dim));
    }
    return result;
  }

 private:
  static Dims cuts_of(const Dims& lengths) {
    Dims all{0};
    for (const int64_t length : lengths) all.push_back(checked_add(all.back(), length));
    return all;
  }
  const Dims& cuts(int64_t dim) const { return cuts_.begin()[dim]; }

  Dims shape_;
  Dims dims_;
  std::vector<Dims> cuts_;  // For every dimension, from 0 to its size.
};

}  // namespace argand::detail::mpi
