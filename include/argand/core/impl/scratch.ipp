// A thread's buffers are kept under the address of a thread-local variable. Nothing runs when a thread ends, since the
// library may be unloaded by then: the next thread at that address takes them over, or the budget lets them go.

#include <algorithm>
#include <utility>

#include "argand/core/scratch.h"
#include "argand/core/shape.h"

namespace argand::detail {

struct ScratchStack {
  // Deeper or larger buffers go back among the kept blocks after each use, where they serve tensors too.
  static constexpr int kept_depth = 32;
  static constexpr int64_t largest_kept = int64_t{1} << 26;

  struct Buffer {
    std::byte* data = nullptr;
    int64_t size = 0;
  };

  ScratchStack() = default;
  ScratchStack(const ScratchStack&) = delete;
  ScratchStack& operator=(const ScratchStack&) = delete;
  ~ScratchStack() {
    for (const Buffer& buffer : buffers) {
      if (buffer.data) release_block(buffer.data, buffer.size);
    }
  }

  static int64_t bytes() { return 0; }

  Buffer buffers[kept_depth];
  int depth = 0;
};

namespace {

constinit thread_local Kept<ScratchStack>* open_stack = nullptr;

[[gnu::noinline]] void enlarge(Kept<ScratchStack>& stack, ScratchStack::Buffer& buffer, int64_t size) {
  if (const ScratchStack::Buffer old = std::exchange(buffer, {}); old.data) {
    stack.grow(-old.size);
    release_block(old.data, old.size);
  }
  buffer = {acquire_block(size), size};
  stack.grow(size);
}

void make_ready(std::span<const int64_t> sizes) {
  if (sizes.empty()) return;
  const Scratch outer(sizes[0]);
  make_ready(sizes.subspan(1));
}

}  // namespace

ScratchHold::ScratchHold() {
  if (open_stack) return;
  const KeptKey key{ReserveScope::active() ? nullptr : &open_stack, -1};
  open_stack = &stack_.emplace(key, [] { return ScratchStack(); });
}

ScratchHold::ScratchHold(std::span<const int64_t> sizes) : ScratchHold() { make_ready(sizes); }

ScratchHold::~ScratchHold() {
  if (stack_) open_stack = nullptr;
}

Scratch::Scratch(int64_t bytes) {
  Kept<ScratchStack>& kept = *open_stack;
  ScratchStack& stack = *kept;
  bytes = std::max(bytes, smallest_cached_block);
  if (stack.depth < ScratchStack::kept_depth && (bytes <= ScratchStack::largest_kept || kept.is_reserved())) {
    ScratchStack::Buffer& buffer = stack.buffers[stack.depth];
    // A reserve is sized on zeros, and other elements may take a path that needs two planes for one.
    if (buffer.size < bytes) enlarge(kept, buffer, block_size(kept.is_reserved() ? checked_mul(bytes, 2) : bytes));
    data_ = buffer.data;
  } else {
    data_ = acquire_block(bytes);
    unkept_bytes_ = bytes;
  }
  ++stack.depth;
}

Scratch::~Scratch() {
  --(**open_stack).depth;
  if (unkept_bytes_ > 0) release_block(data_, unkept_bytes_);
}

}  // namespace argand::detail
