#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "gpu/runtime/context.h"
#include "gpu/runtime/cuda_api.h"

namespace argand::gpu {

const CudaApi& cuda_api();
/// Throws DeviceError unless `status` is success.
void check_cuda(int status, const char* action);

inline unsigned long long address_of(Location at) {
  return reinterpret_cast<std::uintptr_t>(at.handle) + static_cast<std::uintptr_t>(at.offset);
}

/// Keeps a device's work in one order, whichever streams it goes to: that is what lets a freed buffer be used again at
/// once. Its context must be current.
class CudaQueue {
 public:
  explicit CudaQueue(int ordinal) : ordinal_(ordinal) {}

  /// A run that `may_hold` can stay back until `flush`, or until anything else is queued.
  void launch(Run run, bool may_hold);
  void flush();
  /// Gives `use` this thread's stream, behind all work so far, and the copies of `buffer`, or of any if that is null.
  void* in_order(const void* buffer, const std::function<void(void* stream)>& use = {});
  /// Gives `copy` a stream of its own, behind all work so far. Later work waits for it only if it uses `buffer`.
  void aside(const void* buffer, const std::function<void(void* stream)>& copy);
  void leave(void* stream);

 private:
  using Owned = std::unique_ptr<void, int (*)(void*)>;

  /// Kernels that have been held back together more than once, as a CUDA graph.
  struct Replay {
    Owned graph{nullptr, nullptr};
    Owned executable{nullptr, nullptr};
    std::vector<void*> nodes;
    std::vector<Run> runs;  ///< As the graph has them.
  };

  void move_to(void* stream);
  void join_copies(const std::function<bool(const void*)>& is_used);
  void submit();
  bool replay(std::vector<Run>& runs);

  int ordinal_;
  std::mutex mutex_;
  void* stream_ = nullptr;  // That of the latest work.
  void* copy_stream_ = nullptr;
  std::vector<std::pair<const void*, Owned>> copies_;  // The buffer and the end of each that `stream_` has not joined.
  std::vector<Run> held_;
  std::thread::id holder_;
  std::map<std::vector<void*>, Replay> replays_;
};

}  // namespace argand::gpu
