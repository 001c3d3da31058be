#pragma once

#include "argand/core/tensor.h"

namespace argand {

/// A `Tensor` that is known to be complex.
class ComplexTensor : public Tensor {
 public:
  ComplexTensor() = default;
  /// Throws TypeError unless `tensor` is complex.
  ComplexTensor(Tensor tensor);
  /// Shares two planes of one shape, one device and one dtype (float16, float32 or float64). If their strides
  /// differ it copies both, so that a write never lands in only one of them.
  ComplexTensor(const Tensor& re, const Tensor& im);
  ComplexTensor(const ComplexTensor&) = default;
  ComplexTensor(ComplexTensor&&) = default;
  ~ComplexTensor() = default;

  ComplexTensor& operator=(const ComplexTensor&) & = default;
  ComplexTensor& operator=(ComplexTensor&&) & = default;
  /// As for `Tensor`, assigning to a temporary writes the elements.
  template <class T>
  void operator=(const T& source) && {
    static_cast<Tensor&&>(*this) = source;
  }

  /// Writable views of the planes.
  Tensor re() const;
  Tensor im() const;
};

}  // namespace argand
