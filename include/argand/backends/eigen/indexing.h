#pragma once

#include "argand/backends/eigen/reduction.h"
#include "argand/ops/copy.h"
#include "argand/prims/indexing.h"

namespace argand::backends::eigen {

/// Calls `f` with a reference to each element of `a` that `index` picks along `dim`, once all positions are known to be
/// good.
template <class F>
void for_each_picked(const Tensor& a, int64_t dim, const Tensor& index, F f) {
  Walk positions(index);
  for (int64_t left = index.numel(), size = a.size(dim); left > 0; left -= block_size) {
    for (const int64_t position : positions.block<int64_t>(left)) {
      if (position < 0 || position >= size) backend::refuse_position(position, 0, size);
    }
  }
  Dims strides = a.strides();
  const int64_t step = std::exchange(strides[backend::wrap_dim(dim, a.dim())], 0);
  Walk lines(a, index.shape(), strides);
  positions = Walk(index);
  backend::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
    const auto* const places = backend::plane_data<int64_t>(index);
    for (int64_t i = 0; i < index.numel(); ++i)
      f(backend::plane_data<T>(a)[lines.skip() + places[positions.skip()] * step]);
  });
}

inline void gather(const Tensor& out, const Tensor& a, int64_t dim, const Tensor& index) {
  int64_t next = 0;
  for_each_picked(a, dim, index, [&]<class T>(const T& element) { backend::plane_data<T>(out)[next++] = element; });
}

inline void scatter(const Tensor& /*result*/, const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src,
                    bool accumulate) {
  const auto apart = [&](const Tensor& input) { return backend::may_overlap(a, input) ? clone(input) : input; };
  const Tensor source = apart(src);
  Walk values(source);
  for_each_picked(a, dim, apart(index), [&]<class T>(T& element) {
    using Sum = std::conditional_t<std::integral<T>, int64_t, double>;
    const T value = backend::plane_data<T>(source)[values.skip()];
    element =
        accumulate
            ? backend::convert<T>(combine(Fold::sum, backend::convert<Sum>(element), backend::convert<Sum>(value)))
            : value;
  });
}

inline void add_indexing_kernels(const backend::Writers& writers) {
  writers.real(prims::op::gather, gather);
  writers.real(prims::op::scatter_, scatter);
}

}  // namespace argand::backends::eigen
