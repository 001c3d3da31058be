// A reader counts itself as a user and then checks the slot's key; an evictor changes the key and then checks for
// users. One of them always sees the other.

#include "cpu/fft/cache.h"

#include <utility>

#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

constexpr int slot_count = 64;
constexpr int64_t vacant = 0;
constexpr int64_t claimed = -1;

// Trivially destructible, so transforms may outlive main.
template <class T>
struct Cache {
  struct Slot {
    std::atomic<int64_t> key{vacant};
    std::atomic<int64_t> users{0};
    std::atomic<int64_t> last_use{0};
    const FftPlan<T>* plan = nullptr;
  };

  Slot slots[slot_count];
  std::atomic<int64_t> bytes{0};
  std::atomic<int64_t> misses{0};  // The clock.

  Slot* use(int64_t key) {
    for (Slot& slot : slots) {
      if (slot.key.load(std::memory_order_relaxed) != key) continue;
      ++slot.users;
      if (slot.key == key) {
        slot.last_use.store(misses.load(std::memory_order_relaxed), std::memory_order_relaxed);
        return &slot;
      }
      --slot.users;
    }
    return nullptr;
  }

  Slot* claim_vacant() {
    for (Slot& slot : slots) {
      if (int64_t expected = vacant; slot.key.compare_exchange_strong(expected, claimed)) return &slot;
    }
    return nullptr;
  }

  // False if every plan is in use.
  bool evict_oldest() {
    Slot* oldest = nullptr;
    for (Slot& slot : slots) {
      if (slot.key > vacant && slot.users == 0 && (!oldest || slot.last_use < oldest->last_use)) oldest = &slot;
    }
    if (!oldest) return false;
    int64_t key = oldest->key;
    if (key <= vacant || !oldest->key.compare_exchange_strong(key, claimed)) return true;
    if (oldest->users == 0) {
      bytes -= oldest->plan->bytes();
      delete std::exchange(oldest->plan, nullptr);
      key = vacant;
    }
    oldest->key = key;
    return true;
  }
};

template <class T>
constinit Cache<T> cache_of;

}  // namespace

template <class T>
CachedPlan<T>::CachedPlan(int64_t length, bool untangles) {
  Cache<T>& cache = cache_of<T>;
  const int64_t key = 2 * length + int64_t{untangles};
  auto* slot = cache.use(key);
  if (!slot) {
    own_ = std::make_unique<const FftPlan<T>>(length, untangles);
    plan_ = own_.get();
    while (cache.bytes + plan_->bytes() > tuning::fft_plan_bytes || !(slot = cache.claim_vacant())) {
      if (!cache.evict_oldest()) break;
    }
    if (!slot && !(slot = cache.claim_vacant())) return;
    cache.bytes += plan_->bytes();
    slot->plan = own_.release();
    slot->last_use = ++cache.misses;
    ++slot->users;
    slot->key = key;
  }
  plan_ = slot->plan;
  users_ = &slot->users;
}

template class CachedPlan<float>;
template class CachedPlan<double>;

}  // namespace argand::cpu
