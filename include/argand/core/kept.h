#pragma once

// Things that can be made again, and are kept by a key for as long as the memory budget allows.

#include <atomic>
#include <map>
#include <memory>
#include <new>

#include "argand/core/float_mode.h"
#include "argand/core/memory.h"

namespace argand::detail {

/// `allocate()`, which gets a second try with nothing kept if `may_repeat()`.
template <class F, class MayRepeat = std::true_type>
auto giving_way(F allocate, MayRepeat may_repeat = {}) {
  for (bool is_retry = false;; is_retry = true) {
    try {
      return allocate();
    } catch (const std::bad_alloc&) {
      if (is_retry || !may_repeat() || cached_bytes() == 0) throw;
    }
    empty_cache();
  }
}

struct KeptKey {
  const void* kind;  ///< An address that stands for one type.
  int64_t number;

  bool operator==(const KeptKey&) const = default;
  bool operator<(const KeptKey& other) const {
    return kind == other.kind ? number < other.number : std::less()(kind, other.kind);
  }
};

struct KeptItem {
  virtual ~KeptItem() = default;

  KeptKey key{};
  int64_t bytes = 0;
};

struct KeptSlot;

/// The item of a key, which stays until the end of the scope. Finding one takes no lock.
class KeptUse {
 public:
  explicit KeptUse(KeptKey key);
  KeptUse(const KeptUse&) = delete;
  KeptUse& operator=(const KeptUse&) = delete;
  ~KeptUse();

  /// Tells the budget that the item has grown by `bytes`, which may be negative.
  void grow(int64_t bytes);
  bool is_reserved() const { return item_ && !slot_ && !own_; }

 protected:
  void add(std::unique_ptr<KeptItem> item);

  KeptItem* item_ = nullptr;

 private:
  KeptSlot* slot_ = nullptr;
  std::unique_ptr<KeptItem> own_;  // If the budget had no room for it.
};

/// A `T`, which has `bytes()`.
template <class T>
class Kept : public KeptUse {
 public:
  /// Threads share what `make` gives, so it runs in the usual floating-point modes.
  template <class Make>
  Kept(KeptKey key, const Make& make) : KeptUse(key) {
    if (item_) [[likely]]
      return;
    const WithoutFloatModes usual(WithoutFloatModes::all);
    add(giving_way([&] { return std::make_unique<Item>(key, make); }));
  }

  T& operator*() const { return static_cast<Item*>(item_)->value; }

 private:
  struct Item final : KeptItem {
    template <class Make>
    Item(KeptKey name, const Make& make) : value(make()) {
      key = name;
      bytes = int64_t{sizeof(Item)} + value.bytes();
    }

    T value;
  };
};

/// The items of calls that may not wait. They are outside the budget, so nothing takes them away.
class Reserve {
 private:
  friend class KeptUse;
  friend class ReserveScope;

  std::atomic<bool> is_in_use_{false};
  std::map<KeptKey, std::unique_ptr<KeptItem>> items_;
};

/// Until the end of the scope, this thread's items are those of a reserve, and its ops use no other thread.
class ReserveScope {
 public:
  /// It does nothing if `reserve` is null, or another thread has it.
  explicit ReserveScope(Reserve* reserve);
  ReserveScope(const ReserveScope&) = delete;
  ReserveScope& operator=(const ReserveScope&) = delete;
  ~ReserveScope();

  bool has_reserve() const { return reserve_ != nullptr; }
  static bool active();

 private:
  Reserve* reserve_;
  Reserve* outer_;
};

}  // namespace argand::detail
