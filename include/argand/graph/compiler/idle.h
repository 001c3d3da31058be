#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace argand::detail {

/// Objects that one thread at a time works with. Each is taken out of its slot for the while, so none needs a lock.
template <class T>
class Idle {
 public:
  struct PutBack {
    void operator()(T* object) const {
      for (std::atomic<T*>& slot : owner->slots_) {
        if (T* empty = nullptr;
            slot.compare_exchange_strong(empty, object, std::memory_order_release, std::memory_order_relaxed))
          return;
      }
      delete object;
    }

    Idle* owner;
  };

  Idle() = default;
  Idle(const Idle&) = delete;
  Idle& operator=(const Idle&) = delete;
  ~Idle() {
    for (std::atomic<T*>& slot : slots_) delete slot.load();
  }

  /// One that is idle, or else a new one of `args`.
  template <class... Ts>
  std::unique_ptr<T, PutBack> take(const Ts&... args) {
    for (std::atomic<T*>& slot : slots_) {
      if (!slot.load(std::memory_order_relaxed)) continue;
      if (T* const object = slot.exchange(nullptr, std::memory_order_acquire)) return {object, {this}};
    }
    return {new T(args...), {this}};
  }

 private:
  std::array<std::atomic<T*>, 128> slots_{};
};

}  // namespace argand::detail
