#pragma once

#include <atomic>
#include <cstdint>

#include "argand/core/storage.h"

namespace argand {

/// A shared handle to a counter-based random stream. A value depends only on the seed and on its position in
/// the stream, so not on the thread count. Copies advance together.
class Generator {
 public:
  explicit Generator(std::uint64_t seed = 0) : state_(new State) { manual_seed(seed); }

  /// Whether both handles name one stream.
  bool is_same(const Generator& other) const { return state_.get() == other.state_.get(); }
  /// Starts the stream of `seed` from its beginning.
  void manual_seed(std::uint64_t seed) const {
    state_->seed = seed;
    set_offset(0);
  }
  std::uint64_t seed() const { return state_->seed; }
  /// How many counters have been used. With the seed, it is the whole state.
  std::uint64_t offset() const { return state_->offset; }
  void set_offset(std::uint64_t offset) const { state_->offset = offset; }
  /// For kernels: reserves `count` counters and gives the first.
  std::uint64_t advance(std::uint64_t count) const { return state_->offset.fetch_add(count); }

 private:
  struct State {
    std::atomic<int64_t> references{1};
    std::atomic<std::uint64_t> seed;
    std::atomic<std::uint64_t> offset;

    static void release(State* state) noexcept {
      if (detail::drop_reference(state->references)) delete state;
    }
  };

  detail::Ref<State> state_;
};

/// The generator of random ops that are given none. It starts at seed 0.
const Generator& default_generator();

inline void manual_seed(std::uint64_t seed) { default_generator().manual_seed(seed); }

}  // namespace argand
