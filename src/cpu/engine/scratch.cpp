#include "cpu/engine/scratch.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "argand/core/memory.h"

namespace argand::cpu {
namespace {

// Deeper or larger buffers go back to the block cache after each use.
constexpr int kept_depth = 16;
constexpr int64_t largest_kept = int64_t{1} << 26;

struct Buffer {
  std::byte* data = nullptr;
  int64_t bytes = 0;
};

void release(Buffer buffer) {
  if (buffer.data) detail::release_block(buffer.data, buffer.bytes);
}

// Trivially destructible, so ops still work in the destructors of other thread-local objects.
constinit thread_local Buffer kept[kept_depth];
constinit thread_local int depth = 0;

void release_at_thread_exit() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* /*unused*/) {
      for (Buffer& buffer : kept) release(std::exchange(buffer, {}));
    });
    return made;
  }();
  pthread_setspecific(key, kept);
}

}  // namespace

Scratch::Scratch(int64_t bytes) {
  Buffer buffer = depth < kept_depth ? std::exchange(kept[depth], {}) : Buffer();
  if (!buffer.data || buffer.bytes < bytes) {
    release(buffer);
    release_at_thread_exit();
    buffer.bytes = std::max(bytes, detail::smallest_cached_block);
    buffer.data = detail::acquire_block(buffer.bytes);
  }
  data_ = buffer.data;
  bytes_ = buffer.bytes;
  ++depth;
}

Scratch::~Scratch() {
  if (--depth < kept_depth && bytes_ <= largest_kept) {
    kept[depth] = {data_, bytes_};
  } else {
    release({data_, bytes_});
  }
}

}  // namespace argand::cpu
