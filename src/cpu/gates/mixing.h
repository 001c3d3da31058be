#pragma once

// How the vectors of a state meet a matrix. The two planes are one more axis, on which a complex matrix acts as a real
// one of twice the order. So one kernel serves planar and interleaved states, and chosen axes inside a vector and
// across vectors.

#include <algorithm>
#include <bit>

#include "argand/core/layout.h"
#include "cpu/engine/tuning.h"
#include "cpu/gates/axes.h"
#include "cpu/gates/simd.h"
#include "cpu/signal/simd.h"

namespace argand::cpu::state_axes {

/// The dimension d `selects` if the bit d of `diagonal` is set.
inline Axes axes_of(const Tensor& state, const Dims& dims, std::uint64_t diagonal = 0) {
  int64_t weights[max_rank] = {};
  for (int64_t i = dims.size() - 1, weight = 1; i >= 0; --i) {
    const int64_t dim = detail::wrap_dim(dims[i], state.dim());
    weights[dim] = std::exchange(weight, weight * state.shape()[dim]);
  }
  Axes axes;
  for (int64_t dim = state.dim() - 1; dim >= 0; --dim)
    axes.add({state.shape()[dim], {state.strides()[dim], weights[dim]}, (diagonal >> dim & 1U) != 0});
  return axes;
}

class MixingPlan {
 public:
  MixingPlan(Axes axes, int64_t lanes) : lanes_(lanes) {
    Axes in_vector;
    for (int64_t filled = 1; filled < lanes; filled *= 2) {
      if (axes.front().step.offset != filled || axes.front().size % 2 != 0) return;
      chosen_lanes_ |= axes.front().step.index == 0 ? 0 : static_cast<int>(filled);
      lane_mask_ |= axes.front().selects ? 0 : chosen_lanes_ & static_cast<int>(filled);
      in_vector.add(axes.take(2));
    }
    const Axes chosen = axes.only(false);
    const Axes rows = chosen.selecting(false);
    blocks_ = chosen.selecting(true);
    row_count_ = rows.count();
    const int64_t inputs = row_count_ << std::popcount(static_cast<unsigned>(lane_mask_));
    if (inputs > most_mixed) return;
    weight_count_ = inputs * row_count_;
    rows.list(row_places_);
    in_vector.list(lane_places_);
    std::transform(row_places_, row_places_ + row_count_, row_offsets_, [](Place place) { return place.offset; });

    // The innermost free axes become a table of places, and the kernel also runs along the next.
    outer_ = axes.only(true);
    Axes inner;
    while (!outer_.empty()) {
      const int64_t size = outer_.front().size % 2 == 0 ? 2 : outer_.front().size;
      if (inner.count() * size > tuning::most_places) break;
      inner.add(outer_.take(size));
    }
    Place inner_places[tuning::most_places];
    inner.list(inner_places);
    place_count_ = inner.count();
    for (int64_t i = 0; i < place_count_ + mixed_together; ++i)
      places_[i] = inner_places[std::min(i, place_count_ - 1)].offset;
    along_ = outer_.take(outer_.front().size);
  }

  /// False if the layout gives no whole vectors, or the matrix is too large.
  bool is_possible() const { return weight_count_ > 0; }
  /// The numbers in `Mixing::weights`.
  int64_t weight_size() const { return weight_count_ * lanes_; }
  /// As in `Mixing`, for blocks of a matrix of that order.
  bool is_planar_gate(int64_t order) const {
    return (row_count_ == 4 || row_count_ == 8) && lane_mask_ == 0 && row_places_[row_count_ / 2].index == order;
  }
  /// The axes outside a vector that select. The plan is for the first block, and another's place shifts it.
  const Axes& blocks() const { return blocks_; }
  /// What the order of each sum follows from.
  Dims order_of_terms() const {
    Dims order{lane_mask_};
    for (int64_t row = 0; row < row_count_; ++row) order.push_back(row_places_[row].index);
    return order;
  }

  template <class T>
  Mixing<T> mixing(const T* weights, bool is_planar_gate) const {
    return {static_cast<int>(row_count_), lane_mask_, row_offsets_, weights, places_, place_count_, is_planar_gate};
  }

  /// Calls `f(row, column, count)` for each run of weights, in order, with the entry of the real matrix that they are.
  template <class F>
  void for_each_weight(F f) const {
    const int64_t run = chosen_lanes_ == 0 ? lanes_ : chosen_lanes_ & -chosen_lanes_;
    for (int flip = 0; flip <= lane_mask_; ++flip) {
      for (int64_t in = 0; (flip & ~lane_mask_) == 0 && in < row_count_; ++in) {
        for (int64_t out = 0; out < row_count_; ++out) {
          for (int64_t lane = 0; lane < lanes_; lane += run)
            f(row_places_[out].index + lane_places_[lane].index,
              row_places_[in].index + lane_places_[lane ^ flip].index, run);
        }
      }
    }
  }

  /// An item is one visit to all the places.
  int64_t item_count() const { return outer_.count() * along_.size; }
  int64_t item_cost() const { return place_count_ * (row_count_ + weight_count_ / 8); }
  /// Calls `f(offset, count, step)` for runs that cover these items.
  template <class F>
  void for_each_run(int64_t first, int64_t last, F f) const {
    for (int64_t count = 0; first < last; first += count) {
      count = std::min(along_.size - first % along_.size, last - first);
      f(outer_.at(first / along_.size).offset + first % along_.size * along_.step.offset, count, along_.step.offset);
    }
  }

 private:
  int64_t lanes_;
  int chosen_lanes_ = 0;  // The lane bits that are in the index of the matrix,
  int lane_mask_ = 0;     // and those of them that it mixes.
  int64_t row_count_ = 0;
  int64_t weight_count_ = 0;
  int64_t place_count_ = 0;
  Place row_places_[most_mixed];
  Place lane_places_[most_lanes];
  int64_t row_offsets_[most_mixed];
  int64_t places_[tuning::most_places + mixed_together];
  Axes blocks_;
  Axes outer_;
  Axis along_ = no_axis;
};

/// `axes` and that of the planes, whose index is `order` if the matrix is complex, and otherwise 0.
template <class T>
Axes with_planes(Axes axes, const Tensor& state, int64_t order) {
  if (!state.is_complex()) return axes;
  const detail::Location re = detail::location_of(state, 0);
  const detail::Location im = detail::location_of(state, 1);
  constexpr int64_t far = int64_t{1} << 48;  // Meta planes may lie in two buffers.
  axes.add({2, {re.shares_space(im) ? (im.offset - re.offset) / int64_t{sizeof(T)} : far, order}});
  return axes;
}

}  // namespace argand::cpu::state_axes
