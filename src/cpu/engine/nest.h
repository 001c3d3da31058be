#pragma once

// The one way in which kernels walk strided memory.

#include <algorithm>
#include <array>
#include <cstdlib>

#include "argand/core/shape.h"

namespace argand::cpu {

/// Nested loops over up to `Capacity` operands, outermost first. It never allocates. Loop 0 is a spare of size 1, so
/// there is always an innermost one.
template <std::size_t Capacity>
class Nest {
 public:
  explicit Nest(std::size_t operands = Capacity) : operands_(operands) { add_spare(); }

  /// Adds a loop inside those so far, in which operand i moves by `step_of(i)`.
  template <class StepOf>
  void append(int64_t size, const StepOf& step_of) {
    sizes_[rank_] = size;
    blocks_[rank_] = 1;
    for (std::size_t i = 0; i < operands(); ++i) steps_[slot(rank_, i)] = step_of(i);
    ++rank_;
  }

  void add_spare() {
    append(1, [](std::size_t /*operand*/) { return 0; });
  }

  /// As `append`, but it drops a size of 1, and joins the loop to the last if that runs on from it in every operand.
  template <class StepOf>
  void add(int64_t size, const StepOf& step_of) {
    if (size == 1) return;
    bool joins = rank_ > 1;
    for (std::size_t i = 0; i < operands() && joins; ++i) joins = step(inner(), i) == step_of(i) * size;
    append(joins ? size * sizes_[--rank_] : size, step_of);
  }

  void add(int64_t size, const std::array<int64_t, Capacity>& steps) {
    add(size, [&](std::size_t i) { return steps[i]; });
  }

  /// Adds each dimension of `shape` but `skipped`, in the memory order of the operand `leader`. Operand i moves along
  /// one by `step_of(dim, i)`.
  template <class StepOf>
  void add_in_memory_order(const Dims& shape, int64_t skipped, std::size_t leader, const StepOf& step_of) {
    int64_t order[max_rank];
    int count = 0;
    for (int64_t dim = 0; dim < shape.size(); ++dim) {
      if (dim == skipped || shape[dim] == 1) continue;
      int at = count++;
      for (; at > 0 && std::abs(step_of(order[at - 1], leader)) < std::abs(step_of(dim, leader)); --at)
        order[at] = order[at - 1];
      order[at] = dim;
    }
    for (int at = 0; at < count; ++at) add(shape[order[at]], [&](std::size_t i) { return step_of(order[at], i); });
  }

  /// Makes a loop take `block` indices at a time.
  void set_block(int loop, int64_t block) { blocks_[loop] = block; }

  int inner() const { return rank_ - 1; }
  int64_t size(int loop) const { return sizes_[loop]; }
  int64_t step(int loop, std::size_t operand) const { return steps_[slot(loop, operand)]; }

  /// How many blocks there are in all.
  int64_t count() const {
    int64_t product = 1;
    for (int loop = 1; loop < rank_; ++loop) product *= blocks_in(loop);
    return product;
  }

  /// One of the blocks.
  class Cursor {
   public:
    Cursor(const Nest& nest, int64_t position) : nest_(nest) {
      std::fill_n(indices_, nest.rank_, 0);
      std::fill_n(offsets_, nest.operands(), 0);
      for (int loop = nest.inner(); position > 0; position /= nest.blocks_in(loop--))
        move(loop, position % nest.blocks_in(loop) * nest.blocks_[loop]);
    }

    /// Where the block starts in an operand.
    int64_t offset(std::size_t operand) const { return offsets_[operand]; }
    int64_t index(int loop) const { return indices_[loop]; }
    /// The indices of a loop that it spans: fewer than a whole block at the end.
    int64_t extent(int loop) const { return std::min(nest_.blocks_[loop], nest_.sizes_[loop] - indices_[loop]); }

    void move(int loop, int64_t by) {
      indices_[loop] += by;
      for (std::size_t i = 0; i < nest_.operands(); ++i) offsets_[i] += by * nest_.step(loop, i);
    }

    void advance() {
      for (int loop = nest_.inner(); loop > 0; --loop) {
        if (indices_[loop] + nest_.blocks_[loop] < nest_.sizes_[loop]) return move(loop, nest_.blocks_[loop]);
        move(loop, -indices_[loop]);
      }
    }

   private:
    const Nest& nest_;
    int64_t indices_[max_rank + 2];
    int64_t offsets_[Capacity];
  };

  Cursor at(int64_t position) const { return {*this, position}; }

 private:
  // A few operands are always all there, which lets the compiler unroll.
  std::size_t operands() const { return Capacity <= 8 ? Capacity : operands_; }
  std::size_t slot(int loop, std::size_t operand) const {
    return static_cast<std::size_t>(loop) * operands() + operand;
  }
  int64_t blocks_in(int loop) const {
    return blocks_[loop] == 1              ? sizes_[loop]
           : blocks_[loop] >= sizes_[loop] ? 1
                                           : detail::ceil_div(sizes_[loop], blocks_[loop]);
  }

  std::size_t operands_;
  int rank_ = 0;
  int64_t sizes_[max_rank + 2];
  int64_t blocks_[max_rank + 2];
  int64_t steps_[(max_rank + 2) * Capacity];
};

}  // namespace argand::cpu
