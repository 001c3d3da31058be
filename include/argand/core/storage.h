#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "argand/core/dtype.h"

namespace argand::backend {
class Driver;
}

namespace argand::detail {

/// An intrusive shared pointer. `T` has a `references` count and a static `release`.
template <class T>
class Ref {
 public:
  Ref() = default;
  /// Takes over one reference.
  explicit Ref(T* adopted) : object_(adopted) {}
  /// Adds one.
  static Ref share(T* object) {
    object->references.fetch_add(1, std::memory_order_relaxed);
    return Ref(object);
  }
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

/// The base of objects that a `Ref` shares where their own type is hidden.
struct Shared {
  std::atomic<int64_t> references{1};

  virtual ~Shared() = default;
  static void release(Shared* object) noexcept {
    if (drop_reference(object->references)) delete object;
  }
};

/// Tells this copy of the library from the others that a process with plugins may have.
const void* this_copy();
/// Throws ValueError unless `copy`, which has made `what`, is this one.
void check_copy(const void* copy, const char* what);

/// Something to keep alive while borrowed memory is in use.
struct Owner {
  void* object = nullptr;
  void (*destroy)(void*) = nullptr;
};

/// Where a byte is. A device's buffer may have no address, so overlap and aliasing compare these.
struct Location {
  /// The host's memory is one space, since two blobs may alias.
  static Location on_host(const void* address) { return {nullptr, nullptr, reinterpret_cast<std::intptr_t>(address)}; }

  /// Whether both lie in one buffer, so that their offsets can be compared.
  bool shares_space(const Location& other) const { return device == other.device && handle == other.handle; }
  Location operator+(int64_t bytes) const { return {device, handle, offset + bytes}; }
  Location operator-(int64_t bytes) const { return {device, handle, offset - bytes}; }
  bool operator==(const Location&) const = default;
  /// For the host's memory only.
  std::byte* address() const { return reinterpret_cast<std::byte*>(offset); }

  const backend::Driver* device = nullptr;  ///< Null for the host.
  const void* handle = nullptr;             ///< The device's buffer, or a meta storage itself.
  int64_t offset = 0;                       ///< In bytes.
};

/// A run of bytes that tensors are windows on.
struct Storage {
  std::atomic<int64_t> references{1};
  Location start;
  int64_t bytes = 0;
  bool is_meta = false;
  bool read_only = false;
  bool cached = false;  // The memory goes back among the kept blocks, or to its device.
  bool is_on_stack = false;
  Owner owner;
  const void* home = nullptr;  // The only copy of the library that can use it: that of its trace or its device.

  /// Uninitialised memory, aligned to a cache line.
  static Ref<Storage> allocate(int64_t bytes, const backend::Driver* device = nullptr);
  /// A size with no memory behind it.
  static Ref<Storage> meta(int64_t bytes, const backend::Driver* device);
  /// Other people's memory. `owner` is destroyed with the storage, or at once if this throws.
  static Ref<Storage> borrow(Location start, int64_t bytes, bool read_only, Owner owner);
  static void release(Storage* storage) noexcept;
};

}  // namespace argand::detail
