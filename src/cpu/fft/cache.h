#pragma once

#include <atomic>
#include <memory>

#include "cpu/fft/plan.h"

namespace argand::cpu {

/// A plan from the cache, made if need be, and kept from eviction until the end of the scope. The cache takes no
/// lock. For each precision it holds at most 64 plans and 128 MiB, or else only the newest plan and those in use.
template <class T>
class CachedPlan {
 public:
  CachedPlan(int64_t length, bool untangles);
  CachedPlan(const CachedPlan&) = delete;
  CachedPlan& operator=(const CachedPlan&) = delete;
  ~CachedPlan() {
    if (users_) --*users_;
  }

  const FftPlan<T>& operator*() const { return *plan_; }

 private:
  const FftPlan<T>* plan_ = nullptr;
  std::atomic<int64_t>* users_ = nullptr;
  std::unique_ptr<const FftPlan<T>> own_;  // Only if the cache had no slot to spare.
};

}  // namespace argand::cpu
