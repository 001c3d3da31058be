#pragma once

// A view in the coordinates of the tensor that it views, so that it means the same in any layout.

#include <optional>
#include <utility>
#include <vector>

#include "argand/core/tensor.h"

namespace argand::detail::transform {

struct Window {
  static constexpr int both_planes = -1;
  static constexpr int64_t no_axis = -1;

  /// All of a tensor of that shape, or one plane of it.
  static Window whole(const Dims& shape, int plane);

  Tensor on(const Tensor& base) const;
  /// The first and the last index that it reaches along an axis.
  std::pair<int64_t, int64_t> reach(int64_t axis) const;
  /// Whether the two may share an element.
  bool meets(const Window& other) const;
  /// A dimension along which it comes back to its elements, and after how many steps it no longer does.
  std::optional<std::pair<int64_t, int64_t>> overlap() const;
  bool operator==(const Window&) const = default;

  Dims shape;
  Dims origin;  ///< The index of its first element.
  Dims axes;    ///< For each dimension, the axis that it runs along,
  Dims steps;   ///< and in what steps.
  int plane = both_planes;
};

/// `view` as a window on the dense `frame`, whose memory it shares. None unless each dimension keeps to one axis.
std::optional<Window> window_of(const Tensor& view, const Tensor& frame);

/// Windows that do not meet. The test of one more is quick if they come in order.
class DisjointWindows {
 public:
  const std::vector<Window>& list() const { return list_; }
  void add(Window window);
  /// Whether it may meet one of them.
  bool meets(const Window& window) const;

 private:
  std::vector<Window> list_;
  Dims first_;  // The box around them all.
  Dims last_;
};

}  // namespace argand::detail::transform
