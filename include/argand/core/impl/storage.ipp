#include <cstdint>
#include <new>

#include "argand/core/driver.h"
#include "argand/core/error.h"
#include "argand/core/memory.h"
#include "argand/core/storage.h"

namespace argand::detail {
namespace {

Ref<Storage> new_storage(int64_t bytes, int64_t trailing_bytes = 0) {
  Ref<Storage> storage(new (::operator new(sizeof(Storage) + static_cast<std::size_t>(trailing_bytes))) Storage);
  storage->bytes = bytes;
  return storage;
}

constinit char copy_identity = 0;

}  // namespace

const void* this_copy() { return &copy_identity; }

void check_copy(const void* copy, const char* what) {
  if (copy == this_copy()) return;
  throw ValueError(std::string(what) +
                   " belongs to a second copy of Argand in this process; between copies pass only tensors with "
                   "elements in the host's memory, or link both sides to one shared library");
}

Ref<Storage> Storage::allocate(int64_t bytes, const backend::Driver* device) {
  if (device) [[unlikely]] {
    Ref<Storage> storage = new_storage(bytes);
    storage->start = {device, device->allocate(bytes)};
    storage->home = this_copy();
    storage->cached = true;
    return storage;
  }
  if (bytes >= smallest_cached_block) {
    Ref<Storage> storage = new_storage(bytes);
    storage->start = Location::on_host(acquire_block(bytes));
    storage->cached = true;
    return storage;
  }
  // Small data shares the allocation of its header.
  Ref<Storage> storage = new_storage(bytes, bytes + cache_line);
  auto* const after = reinterpret_cast<std::byte*>(storage.get() + 1);
  storage->start = Location::on_host(after + -reinterpret_cast<std::uintptr_t>(after) % cache_line);
  return storage;
}

Ref<Storage> Storage::meta(int64_t bytes, const backend::Driver* device) {
  Ref<Storage> storage = new_storage(bytes);
  storage->is_meta = true;
  storage->home = this_copy();
  storage->start = {device, storage.get()};
  return storage;
}

Ref<Storage> Storage::borrow(Location start, int64_t bytes, bool read_only, Owner owner) try {
  Ref<Storage> storage = new_storage(bytes);
  storage->start = start;
  storage->read_only = read_only;
  storage->owner = owner;
  return storage;
} catch (const std::bad_alloc&) {
  if (owner.destroy) owner.destroy(owner.object);
  throw;
}

void Storage::release(Storage* storage) noexcept {
  if (!drop_reference(storage->references)) return;
  if (const Location& start = storage->start; storage->cached)
    start.device ? start.device->release(start.handle, storage->bytes) : release_block(start.address(), storage->bytes);
  if (storage->owner.destroy) storage->owner.destroy(storage->owner.object);
  ::operator delete(storage);
}

}  // namespace argand::detail
