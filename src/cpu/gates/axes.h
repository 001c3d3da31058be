#pragma once

// The axes of a state: those that a matrix acts on, and the free ones.

#include <cstdlib>

#include "argand/core/dims.h"

namespace argand::cpu::state_axes {

/// A position in memory, in real elements, and in the matrix's index.
struct Place {
  int64_t offset;
  int64_t index;
};

struct Axis {
  int64_t size;
  Place step;            // The index does not move along a free axis.
  bool selects = false;  // The matrix is diagonal along it, so it only picks one of its blocks.
};

inline constexpr Axis no_axis{1, {}};

/// Axes, innermost first. Unlike `Dims` it never allocates.
class Axes {
 public:
  void add(Axis axis) {
    if (axis.size == 1) return;
    int at = last_++;
    for (; at > first_ && std::abs(list_[at - 1].step.offset) > std::abs(axis.step.offset); --at)
      list_[at] = list_[at - 1];
    list_[at] = axis;
  }

  /// The free axes or the others, merged where they can be.
  Axes only(bool free) const {
    Axes kept;
    for (const Axis& axis : *this) {
      if ((axis.step.index == 0) != free) continue;
      Axis* const inner = kept.last_ > 0 ? &kept.list_[kept.last_ - 1] : nullptr;
      if (free && inner && inner->size * inner->step.offset == axis.step.offset) {
        inner->size *= axis.size;
      } else {
        kept.add(axis);
      }
    }
    return kept;
  }

  Axes selecting(bool selects) const {
    Axes kept;
    for (const Axis& axis : *this) {
      if (axis.selects == selects) kept.add(axis);
    }
    return kept;
  }

  Axis front() const { return empty() ? no_axis : list_[first_]; }
  /// Takes `size` steps, a divisor of its size, off the innermost axis.
  Axis take(int64_t size) {
    if (empty()) return no_axis;
    Axis& axis = list_[first_];
    const Axis taken{size, axis.step, axis.selects};
    axis = {axis.size / size, {axis.step.offset * size, axis.step.index * size}, axis.selects};
    first_ += int{axis.size == 1};
    return taken;
  }

  int64_t count() const {
    int64_t product = 1;
    for (const Axis& axis : *this) product *= axis.size;
    return product;
  }
  Place at(int64_t position) const {
    Place place{};
    for (const Axis* axis = begin(); position > 0; position /= axis++->size) {
      place.offset += position % axis->size * axis->step.offset;
      place.index += position % axis->size * axis->step.index;
    }
    return place;
  }

  /// Stores `at` of each position.
  void list(Place* places) const {
    places[0] = {};
    int64_t known = 1;
    for (const Axis& axis : *this) {
      for (int64_t i = 0; i < known * (axis.size - 1); ++i)
        places[known + i] = {places[i].offset + axis.step.offset, places[i].index + axis.step.index};
      known *= axis.size;
    }
  }

  bool empty() const { return first_ == last_; }
  const Axis* begin() const { return list_ + first_; }
  const Axis* end() const { return list_ + last_; }

 private:
  Axis list_[max_rank];  // Each has a size of 2 or more.
  int first_ = 0;
  int last_ = 0;
};

}  // namespace argand::cpu::state_axes
