#pragma once

// The transforms along one dimension of strided memory.

#include "argand/core/dims.h"
#include "cpu/engine/matrix.h"

namespace argand::cpu {

enum class FftKind {
  complex,   ///< A real input has zeros for im.
  to_half,   ///< Forward, from real lines to the first n / 2 + 1 entries of their transforms.
  from_half  ///< Inverse, the other way.
};

template <class T>
struct Strided {
  T* re;
  T* im;  ///< Null if it is real.
  const Dims& strides;
};

template <class T>
struct AxisTransform {
  FftKind kind;
  const Dims& shape;  ///< Not empty. Along `axis` it has the length of the transform, n.
  int64_t axis;
  Strided<const T> from;
  Strided<T> to;  ///< Either the same elements as `from`, or none of them.
  bool inverse;
  T scale;
};

/// For float and double. It uses threads where they pay; their number changes no bit.
template <class T>
void transform_axis(const AxisTransform<T>& transform);

/// Whether it would take lines side by side, which rounds differently. This touches no element.
template <class T>
bool takes_strips(const AxisTransform<T>& transform);

}  // namespace argand::cpu
