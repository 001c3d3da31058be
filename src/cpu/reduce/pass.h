#pragma once

// The geometry of a reduction's passes. Nothing here touches an element.

#include <algorithm>
#include <cstdlib>

#include "argand/core/shape.h"
#include "cpu/engine/kernel_table.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu::reduction {

using detail::ceil_div;

/// What is left to fold, outermost dimension first. A dimension with an `out_steps` of 0 is reduced.
struct Work {
  std::byte* data;
  DType dtype;
  Dims shape = {};
  Dims steps = {};
  Dims out_steps = {};

  bool is_reduced(int64_t dim) const { return out_steps[dim] == 0 && shape[dim] > 1; }

  Dims kept_shape() const {
    Dims kept = shape;
    for (int64_t dim = 0; dim < kept.size(); ++dim) kept[dim] = is_reduced(dim) ? 1 : kept[dim];
    return kept;
  }

  // Drops dimensions of size 1, sorts the rest by step, and joins those that run on from each other.
  void tidy() {
    // A short window goes outside the positions that it slides over.
    const auto distance = [&](int64_t dim) {
      return std::pair(std::abs(steps[dim]), is_reduced(dim) && shape[dim] < tuning::shortest_run);
    };
    Dims order;
    for (int64_t dim = 0; dim < shape.size(); ++dim) {
      int64_t at = order.size();
      while (at > 0 && distance(order[at - 1]) < distance(dim)) --at;
      if (shape[dim] != 1) order.insert(at, dim);
    }
    for (Dims* const list : {&shape, &steps, &out_steps}) *list = detail::pick(*list, order);
    for (int64_t dim = shape.size() - 1; dim > 0; --dim) {
      if (steps[dim - 1] != steps[dim] * shape[dim] || out_steps[dim - 1] != out_steps[dim] * shape[dim]) continue;
      shape[dim] *= shape[dim - 1];
      for (Dims* const list : {&shape, &steps, &out_steps}) list->erase(dim - 1);
    }
  }
};

struct Pass {
  int64_t dim;
  bool along;  // It folds runs of neighbouring elements, and not rows onto each other.
  bool has_pairs;

  int64_t factor() const { return along ? tuning::max_tile : fold_width; }
};

/// Long rows fold with their neighbours, which share pages; short ones with far-apart ones, to join into long runs.
inline bool folds_neighbours(int64_t step) { return std::abs(step) >= tuning::max_tile / 4; }

/// The first pass over dense input that is not in memory, cut into parts whose elements fit in a slab.
class SlabbedPass {
 public:
  SlabbedPass(const Work& work, const Pass& pass, int64_t slab_size)
      : pass_(pass),
        slab_size_(slab_size),
        row_size_(slab_size / fold_width),
        length_(work.shape[pass.dim]),
        inner_(work.steps[pass.dim]),
        outer_(detail::checked_numel(work.shape) / length_ / inner_),
        blocks_per_part_(slab_size / (length_ * inner_)) {}

  // `rows` runs of `count` elements, `distance` apart from `from` on. They are an [outer, length, inner] array,
  // whose folded form starts at `to`.
  struct Part {
    int64_t from, rows, distance, count, to;
    Dims shape;
  };

  int64_t part_count() const {
    return blocks_per_part_ > 0 ? ceil_div(outer_, blocks_per_part_) : outer_ * parts_per_block();
  }

  Part part(int64_t index) const {
    const int64_t block = blocks_per_part_ > 0 ? index * blocks_per_part_ : index / parts_per_block();
    Part part = blocks_per_part_ > 0 ? whole_blocks(std::min(blocks_per_part_, outer_ - block))
                                     : within_block(index % parts_per_block());
    part.from += block * length_ * inner_;
    part.to += block * ceil_div(length_, pass_.factor()) * inner_;
    return part;
  }

 private:
  int64_t groups() const { return length_ / fold_width; }
  // A band is `fold_width` rows that fold onto one. The last band has the rows that are left over.
  int64_t band_count() const { return folds_neighbours(inner_) ? groups() : 1; }
  int64_t band_width() const { return folds_neighbours(inner_) ? inner_ : groups() * inner_; }
  int64_t bands_per_part() const { return std::max<int64_t>(row_size_ / band_width(), 1); }
  int64_t whole_band_parts() const {
    return groups() > 0 ? ceil_div(band_count(), bands_per_part()) * ceil_div(band_width(), row_size_) : 0;
  }

  int64_t parts_per_block() const {
    if (pass_.along) return ceil_div(length_ * inner_, slab_size_);
    return whole_band_parts() + (length_ % fold_width != 0 ? ceil_div(inner_, row_size_) : 0);
  }

  Part whole_blocks(int64_t count) const { return {0, 1, 0, count * length_ * inner_, 0, {count, length_, inner_}}; }

  Part within_block(int64_t index) const {
    if (pass_.along) {
      const int64_t count = std::min(slab_size_, length_ * inner_ - index * slab_size_);
      return {index * slab_size_, 1, 0, count, index * slab_size_ / tuning::max_tile, {1, count / inner_, inner_}};
    }
    const bool is_rest = index >= whole_band_parts();
    const int64_t width = is_rest ? inner_ : band_width();
    if (!is_rest && width <= row_size_) {
      const int64_t band = index * bands_per_part();
      const int64_t bands = std::min(bands_per_part(), band_count() - band);
      return {band * width * fold_width, 1, 0, bands * width * fold_width, band * width, {bands, fold_width, width}};
    }
    const int64_t done = is_rest ? groups() * inner_ : index / ceil_div(width, row_size_) * width;
    const int64_t column = (is_rest ? index - whole_band_parts() : index % ceil_div(width, row_size_)) * row_size_;
    const int64_t rows = is_rest ? length_ % fold_width : fold_width;
    const int64_t count = std::min(row_size_, width - column);
    return {done * fold_width + column, rows, width, count, done + column, {1, rows, count}};
  }

  Pass pass_;
  int64_t slab_size_;
  int64_t row_size_;
  int64_t length_;
  int64_t inner_;
  int64_t outer_;
  int64_t blocks_per_part_;  // 0 if one [length, inner] block is larger than a slab.
};

}  // namespace argand::cpu::reduction
