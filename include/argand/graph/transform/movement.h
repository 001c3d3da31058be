#pragma once

// The operations that only move elements: what views and writes become.

#include "argand/graph/transform/values.h"
#include "argand/graph/transform/window.h"

namespace argand::detail::transform {

/// A window on a value of that type.
OperationRef view_through(const Window& window, const Tensor& base);
/// From one dense view of some memory to another.
OperationRef regrouping(const Tensor& from, const Tensor& to);
/// A value of that type, with an input in each of the windows, which do not meet. The rest of it is from an input
/// before those if `has_base`, and otherwise zero.
OperationRef assembly(const Tensor& type, std::vector<Window> windows, bool has_base);
/// Whether windows that do not meet leave nothing of a value of that type.
bool covers(const std::vector<Window>& windows, const Tensor& type);
/// Broadcasts, and changes the dtype and the device. A real type keeps the real part.
OperationRef conversion(const Tensor& type);
/// Gives its input, with no derivative.
OperationRef detachment(const Tensor& type);
/// `value` itself if that is safe to write to, or else a copy.
Tensor writable(const Tensor& value, bool may_overwrite);
bool has_type(const Tensor& tensor, const Tensor& type);

// These are for use while a graph of values is traced.
Tensor converted(const Tensor& tensor, const Tensor& type);
Tensor zeros_of(const Tensor& type);
/// `list` with zeros of those types where it is undefined.
TensorList or_zeros(TensorList list, const TensorList& types);

/// The sum of what the uses of a value send back to it.
class Cotangent {
 public:
  explicit Cotangent(Tensor type) : type_(std::move(type)) {}

  /// Sums over the dimensions in which the value was broadcast.
  void add(const Tensor& term);
  void add(const Window& window, const Tensor& term);
  const Tensor& total() const { return total_; }

 private:
  Tensor type_;
  Tensor total_;
  bool has_gaps_ = true;  // So far, its terms are in windows that do not meet.
};

}  // namespace argand::detail::transform
