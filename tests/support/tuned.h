#pragma once

#include "argand/backend/fuser.h"

namespace argand::test {

/// Changes the CPU's tuning until the end of the scope.
class Tuned {
 public:
  explicit Tuned(const std::function<void(backend::Tuning&)>& change) {
    backend::Tuning changed = usual_;
    change(changed);
    backend::attach(Backend::host(), changed);
  }
  Tuned(const Tuned&) = delete;
  Tuned& operator=(const Tuned&) = delete;
  ~Tuned() { backend::attach(Backend::host(), usual_); }

 private:
  const backend::Tuning& usual_ = backend::tuning_of(Backend::host());
};

/// Even small tensors are cut into pieces.
inline Tuned small_pieces(int64_t elements = 1024) {
  return Tuned([=](backend::Tuning& tuning) { tuning.cached_elements = elements; });
}

/// Even small tensors are cut into slabs.
inline Tuned small_slabs(int64_t largest, int64_t least_run = 4) {
  return Tuned([=](backend::Tuning& tuning) {
    tuning.slab_bytes = largest / 8;
    tuning.largest_slab = largest;
    tuning.least_slab_run = least_run;
  });
}

}  // namespace argand::test
