#pragma once

// Tensors as planes of the type that a kernel computes in.

#include <optional>

#include "argand/core/layout.h"
#include "argand/core/scratch.h"

namespace argand::cpu {

/// A tensor's own planes if they have the real dtype `plane`, and otherwise copies in scratch memory. Those
/// are row-major, but for an input that repeats its elements, which are copied once.
class Widened {
 public:
  enum class Use {
    input,
    copy,  ///< An input that must not be the tensor's own memory.
    result
  };

  /// An input is converted at once. A result waits for `store`.
  Widened(const Tensor& tensor, DType plane, Use use = Use::input);

  /// Plane 0 or 1; null for the im of a real tensor.
  template <class T>
  T* plane(int index) const {
    return reinterpret_cast<T*>(planes_[index]);
  }
  const Dims& shape() const { return tensor_.shape(); }
  const Dims& strides() const { return scratch_ ? strides_ : tensor_.strides(); }

  /// Rounds a result into its tensor.
  void store() const;

 private:
  void transfer(Use use, const Dims& sizes, const Dims& steps, int64_t shift) const;

  const Tensor& tensor_;
  DType dtype_;
  std::optional<detail::Scratch> scratch_;
  Dims strides_;
  std::byte* planes_[2] = {};
};

}  // namespace argand::cpu
