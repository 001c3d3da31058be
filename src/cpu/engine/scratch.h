#pragma once

#include <cstddef>
#include <cstdint>

namespace argand::cpu {

/// Uninitialised working memory for a kernel, aligned to a cache line. Each thread keeps its buffers, so a repeated
/// call allocates nothing and takes no lock. Use it as a local variable: buffers are reused by nesting depth.
class Scratch {
 public:
  explicit Scratch(std::int64_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  std::byte* data_;
  std::int64_t bytes_;
};

}  // namespace argand::cpu
