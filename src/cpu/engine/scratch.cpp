#include "cpu/engine/scratch.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "argand/core/memory.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

struct Buffer {
  std::byte* data = nullptr;
  int64_t bytes = 0;
};

void release(Buffer buffer) {
  if (buffer.data) detail::release_block(buffer.data, buffer.bytes);
}

// Trivially destructible, so ops still work in the destructors of other thread-local objects.
constinit thread_local Buffer kept[tuning::kept_scratch_depth];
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
  Buffer buffer = depth < tuning::kept_scratch_depth ? std::exchange(kept[depth], {}) : Buffer();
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
  if (--depth < tuning::kept_scratch_depth && bytes_ <= tuning::largest_kept_scratch) {
    kept[depth] = {data_, bytes_};
  } else {
    release({data_, bytes_});
  }
}

}  // namespace argand::cpu
