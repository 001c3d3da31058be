#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "argand/core/kept.h"

namespace argand::detail {

struct ScratchStack;

/// Until the end of the scope, the budget leaves this thread's `Scratch` buffers alone.
class ScratchHold {
 public:
  ScratchHold();
  /// Nested buffers of these sizes are then ready.
  explicit ScratchHold(std::span<const int64_t> sizes);
  ScratchHold(const ScratchHold&) = delete;
  ScratchHold& operator=(const ScratchHold&) = delete;
  ~ScratchHold();

 private:
  std::optional<Kept<ScratchStack>> stack_;  // Only the outermost has it.
};

/// Uninitialised working memory, aligned to a cache line. The budget keeps each thread's buffers, so a repeated call
/// allocates nothing and takes no lock. Use it as a local variable: buffers are reused by nesting depth.
class Scratch {
 public:
  explicit Scratch(int64_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  ScratchHold hold_;
  std::byte* data_ = nullptr;
  int64_t unkept_bytes_ = 0;
};

}  // namespace argand::detail
