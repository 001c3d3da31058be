#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "argand/core/dtype.h"

namespace argand::detail {

/// An intrusive shared pointer. `T` has a `references` count and a static `release`.
template <class T>
class Ref {
 public:
  Ref() = default;
  /// Takes over one reference.
  explicit Ref(T* adopted) : object_(adopted) {}
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_) object_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) T::release(object_);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  /// Gives up the reference without dropping it.
  T* leak() noexcept { return std::exchange(object_, nullptr); }

 private:
  T* object_ = nullptr;
};

/// Drops one reference and tells whether it was the last. A sole owner needs no atomic write.
inline bool drop_reference(std::atomic<int64_t>& references) noexcept {
  return references.load(std::memory_order_acquire) == 1 || references.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

/// Something to keep alive while borrowed memory is in use.
struct Owner {
  void* object = nullptr;
  void (*destroy)(void*) = nullptr;
};

/// A run of bytes that tensors are windows on.
struct Storage {
  std::atomic<int64_t> references{1};
  std::byte* data = nullptr;
  int64_t bytes = 0;
  bool is_meta = false;
  bool read_only = false;
  bool cached = false;  // `data` goes back to the block cache.
  Owner owner;

  /// Uninitialised memory, aligned to a cache line.
  static Ref<Storage> allocate(int64_t bytes);
  /// A size with no memory behind it.
  static Ref<Storage> meta(int64_t bytes);
  /// Other people's memory. `owner` is destroyed with the storage, or at once if this throws.
  static Ref<Storage> borrow(void* data, int64_t bytes, bool read_only, Owner owner);
  static void release(Storage* storage) noexcept;
};

}  // namespace argand::detail
