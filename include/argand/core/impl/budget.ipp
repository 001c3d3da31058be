// What is kept, and what leaves first. A reader counts itself as a slot's user and then loads its item; an evictor
// takes the item and then looks for users. One of them always sees the other.

#include <algorithm>
#include <bit>
#include <span>

#include "argand/core/check.h"
#include "argand/core/driver.h"
#include "argand/core/kept.h"
#include "argand/core/override.h"
#include "argand/core/system.h"

namespace argand {

struct detail::KeptSlot {
  std::atomic<std::uint32_t> tag{0};  // A part of the key's hash, which spares most slots a visit.
  std::atomic<int> users{0};
  std::atomic<KeptItem*> item{};
  std::atomic<int64_t> last_use{0};
};

namespace {

using detail::KeptItem;
using detail::KeptKey;
using detail::KeptSlot;

struct KeptBlock {
  const detail::BlockSource* source = nullptr;
  const void* data = nullptr;
  int64_t size = 0;
  int64_t last_use = 0;
  bool is_spare = false;
};

// What has left the budget. It is freed after the lock, since that can take long.
struct Evicted {
  Evicted() = default;
  Evicted(const Evicted&) = delete;
  Evicted& operator=(const Evicted&) = delete;
  ~Evicted() {
    if (block.source) block.source->free_block(block.data, block.size);
  }

  KeptBlock block;
  std::unique_ptr<KeptItem> item;
};

constinit std::atomic<int64_t> kept_limit{int64_t{1} << 30};
constinit std::atomic<bool> is_limit_set{false};

// Trivially destructible, so tensors may outlive main. It changes only under its lock.
struct Budget {
  static constexpr int block_capacity = 512;
  static constexpr std::size_t ways = 8;
  static constexpr int set_bits = 9;

  static std::uint64_t hash_of(KeptKey key) {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    return (std::hash<const void*>()(key.kind) * odd + static_cast<std::uint64_t>(key.number)) * odd;
  }
  std::span<KeptSlot> set_of(std::uint64_t hash) { return {slots + (hash >> (64 - set_bits)) * ways, ways}; }

  static KeptSlot* oldest_idle(std::span<KeptSlot> among) {
    KeptSlot* oldest = nullptr;
    for (KeptSlot& slot : among) {
      if (slot.item && slot.users == 0 && (!oldest || slot.last_use < oldest->last_use)) oldest = &slot;
    }
    return oldest;
  }

  KeptBlock take_block(int index) {
    const KeptBlock block = blocks[index];
    std::copy(blocks + index + 1, blocks + block_count--, blocks + index);
    bytes -= block.size;
    spare_bytes -= block.is_spare ? block.size : 0;
    return block;
  }

  // Null if a user has come meanwhile.
  std::unique_ptr<KeptItem> take_item(KeptSlot& slot) {
    KeptItem* const item = slot.item.exchange(nullptr);
    if (slot.users != 0) return slot.item = item, nullptr;
    bytes -= item->bytes;
    return std::unique_ptr<KeptItem>(item);
  }

  // False if all that is left is in use.
  bool evict_oldest(Evicted& evicted) {
    KeptSlot* const slot = oldest_idle(slots);
    if (block_count > 0 && (!slot || blocks[0].last_use <= slot->last_use)) return evicted.block = take_block(0), true;
    if (slot) evicted.item = take_item(*slot);
    return slot != nullptr;
  }

  KeptBlock blocks[block_capacity];  // Oldest first.
  int block_count = 0;
  KeptSlot slots[ways << set_bits];
  std::atomic<int64_t> bytes{0};
  std::atomic<int64_t> spare_bytes{0};  // Of those, the ones that the default limit does not count.
  std::atomic<int64_t> clock{0};
};

constinit Budget budget;
using BudgetLock = detail::ForkSafeLock<Budget>;

constinit thread_local bool is_shrinking = false;  // An item that leaves may hand its blocks back.
constinit thread_local detail::Reserve* current_reserve = nullptr;

void shrink_budget(int64_t most_bytes) {
  const auto is_over = [&] {
    const int64_t bytes = budget.bytes.load(std::memory_order_relaxed);
    return bytes > most_bytes && (most_bytes == 0 || is_limit_set || bytes - budget.spare_bytes > most_bytes);
  };
  if (!is_over() || is_shrinking) return;
  const detail::Override<bool> shrinking(is_shrinking, true);
  while (is_over()) {
    Evicted evicted;
    const BudgetLock lock;
    if (!budget.evict_oldest(evicted)) return;
  }
}

// For dlclose. At the program's exit a device's driver may be gone already.
[[gnu::destructor(101)]] void leave_nothing_kept() {
  if (!detail::newest_driver) empty_cache();
}

}  // namespace

int64_t cached_bytes() { return budget.bytes; }

int64_t cache_limit() { return kept_limit.load(std::memory_order_relaxed); }

void set_cache_limit(int64_t bytes) {
  ARGAND_CHECK(bytes >= 0, ValueError, "the cache limit is {} bytes, but must be 0 or more", bytes);
  kept_limit = bytes;
  is_limit_set = true;
  shrink_budget(bytes);
}

void empty_cache() {
  shrink_budget(0);
  for (const backend::Driver* driver = detail::newest_driver.load(); driver; driver = driver->older_)
    driver->empty_cache();
}

namespace detail {

const void* reuse_block(const BlockSource& source, int64_t size) {
  const BudgetLock lock;
  for (int index = budget.block_count - 1; index >= 0; --index) {  // The newest is likeliest to be warm.
    if (budget.blocks[index].size == size && budget.blocks[index].source == &source)
      return budget.take_block(index).data;
  }
  return nullptr;
}

void keep_block(const BlockSource& source, const void* block, int64_t size, int64_t spare_room) noexcept {
  const bool is_spare = !is_limit_set && budget.spare_bytes + size <= spare_room;
  if (size > cache_limit() && !is_spare) return source.free_block(block, size);
  {
    Evicted evicted;
    const BudgetLock lock;
    if (budget.block_count == Budget::block_capacity) evicted.block = budget.take_block(0);
    budget.blocks[budget.block_count++] = {&source, block, size, ++budget.clock, is_spare};
    budget.bytes += size;
    budget.spare_bytes += is_spare ? size : 0;
  }
  shrink_budget(cache_limit());
}

KeptUse::KeptUse(KeptKey key) {
  if (current_reserve) {
    const auto found = current_reserve->items_.find(key);
    if (found != current_reserve->items_.end()) item_ = found->second.get();
    return;
  }
  const std::uint64_t hash = Budget::hash_of(key);
  for (KeptSlot& slot : budget.set_of(hash)) {
    if (slot.tag.load(std::memory_order_relaxed) != static_cast<std::uint32_t>(hash)) continue;
    ++slot.users;
    if (KeptItem* const item = slot.item; item && item->key == key) {
      item_ = item;
      slot_ = &slot;
      return;
    }
    --slot.users;
  }
}

KeptUse::~KeptUse() {
  if (!slot_) return;
  slot_->last_use.store(budget.clock.load(std::memory_order_relaxed), std::memory_order_relaxed);
  --slot_->users;
  shrink_budget(cache_limit());
}

void KeptUse::add(std::unique_ptr<KeptItem> item) {
  item_ = item.get();
  if (current_reserve) return void(current_reserve->items_.emplace(item_->key, std::move(item)));
  own_ = std::move(item);
  if (item_->bytes > cache_limit()) return;
  const std::uint64_t hash = Budget::hash_of(item_->key);
  const std::span<KeptSlot> set = budget.set_of(hash);
  Evicted evicted;
  const BudgetLock lock;
  const auto vacant = std::ranges::find_if(set, [](const KeptSlot& slot) { return !slot.item; });
  KeptSlot* const slot = vacant != set.end() ? &*vacant : Budget::oldest_idle(set);
  if (slot && slot->item) evicted.item = budget.take_item(*slot);
  if (!slot || slot->item) return;
  ++budget.clock;
  budget.bytes += item_->bytes;
  ++slot->users;
  slot->tag = static_cast<std::uint32_t>(hash);
  slot->item = own_.release();
  slot_ = slot;
}

void KeptUse::grow(int64_t bytes) {
  const BudgetLock lock;
  if (slot_) budget.bytes += bytes;
  item_->bytes += bytes;
}

ReserveScope::ReserveScope(Reserve* reserve)
    : reserve_(reserve && !reserve->is_in_use_.exchange(true, std::memory_order_acquire) ? reserve : nullptr),
      outer_(reserve_ ? std::exchange(current_reserve, reserve_) : nullptr) {}

ReserveScope::~ReserveScope() {
  if (!reserve_) return;
  current_reserve = outer_;
  reserve_->is_in_use_.store(false, std::memory_order_release);
}

bool ReserveScope::active() { return current_reserve != nullptr; }

}  // namespace detail
}  // namespace argand
