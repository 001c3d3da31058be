#pragma once

#include <map>
#include <mutex>

#include "gpu/runtime/context.h"

namespace argand::gpu {

/// Keeps freed buffers for the next request of their size. The one queue runs in order, so a buffer can be handed on
/// while work that uses it is still queued.
class Pool {
 public:
  Pool(Context& context, const Hardware& hardware) : context_(context), hardware_(hardware) {}

  /// Null if there is no room, even without the kept buffers.
  const void* take(int64_t bytes);
  void give_back(const void* buffer, int64_t bytes) noexcept;
  void clear();
  /// The bytes that have been taken and not given back.
  int64_t in_use();

 private:
  int64_t size_for(int64_t bytes) const;
  void release_kept();

  Context& context_;
  const Hardware& hardware_;
  std::mutex mutex_;
  std::multimap<int64_t, const void*> kept_;
  int64_t kept_bytes_ = 0;
  int64_t used_bytes_ = 0;
};

}  // namespace argand::gpu
