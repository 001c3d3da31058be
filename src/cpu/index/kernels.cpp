// Kernels that read and write by position.

#include "cpu/kernels.h"

#include <algorithm>
#include <cstring>

#include "argand/backend/host.h"
#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/indexing.h"
#include "cpu/elementwise/copy.h"
#include "cpu/engine/loop.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/vectorised.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::plane_data;
using std::uint64_t;

int64_t checked(int64_t position, int64_t lowest, int64_t size) {
  if (static_cast<uint64_t>(position) - static_cast<uint64_t>(lowest) >=
      static_cast<uint64_t>(size) - static_cast<uint64_t>(lowest))
    backend::refuse_position(position, lowest, size);
  return position;
}

// Entries `first` to `last` of a panel whose operands are out, index and a. Moving an element needs only its size.
template <int64_t bytes, int planes>
void gather_rows(const Tensor& out, const Tensor& index, const Tensor& a, int64_t size, const Panel& panel,
                 int64_t first, int64_t last) {
  const Panel::Operand to = panel.operands[0];
  const Panel::Operand at = panel.operands[1];
  const Panel::Operand from = panel.operands[2];
  const int64_t width = panel.width;
  const int64_t* const positions = plane_data<int64_t>(index) + at.start;
  std::byte* const targets[] = {plane_data(out) + to.start * bytes, plane_data(out, planes - 1) + to.start * bytes};
  const std::byte* const sources[] = {plane_data(a) + from.start * bytes,
                                      plane_data(a, planes - 1) + from.start * bytes};
  const auto move = [&](int64_t i, int64_t j, int64_t count) {
    const int64_t source = checked(positions[i * at.along + j * at.across], 0, size) * from.along + j * from.across;
    const int64_t target = i * to.along + j * to.across;
    const auto length = static_cast<std::size_t>(count * bytes);
    std::memcpy(targets[0] + target * bytes, sources[0] + source * bytes, length);
    if constexpr (planes == 2) std::memcpy(targets[1] + target * bytes, sources[1] + source * bytes, length);
  };
  if (width == 1) {
    for (int64_t i = first; i < last; ++i) move(i, 0, 1);
  } else if (at.across == 0 && to.across == 1 && from.across == 1) {
    for (int64_t i = first; i < last; ++i) move(i, 0, width);
  } else {
    for (int64_t i = first; i < last; ++i) {
      for (int64_t j = 0; j < width; ++j) move(i, j, 1);
    }
  }
}

template <int planes>
void gather_kernel(const Tensor& out, const Tensor& a, int64_t given_dim, const Tensor& index) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  const int64_t bytes = detail::plane_size(a.dtype());
  const auto rows = bytes == 8   ? gather_rows<8, planes>
                    : bytes == 4 ? gather_rows<4, planes>
                    : bytes == 2 ? gather_rows<2, planes>
                                 : gather_rows<1, 1>;
  for_each_panel(out.shape(), dim, {out.strides(), index.strides(), a.strides()}, 1, [&](const Panel& panel) {
    parallel_for(panel.length, panel.width,
                 [&](int64_t first, int64_t last) { rows(out, index, a, a.shape()[dim], panel, first, last); });
  });
}

// Calls `f(offset in index, offset in other)` for each element of `shape`.
template <class F>
void for_each_position(const Dims& shape, const Dims& index_strides, const Dims& other_strides, const F& f) {
  if (shape.empty()) return f(0, 0);
  for_each_panel(shape, shape.size() - 1, {index_strides, other_strides}, 1, [&](const Panel panel) {
    const Panel::Operand at = panel.operands[0];
    const Panel::Operand other = panel.operands[1];
    for (int64_t j = 0; j < panel.width; ++j) {
      for (int64_t i = 0; i < panel.length; ++i)
        f(at.start + i * at.along + j * at.across, other.start + i * other.along + j * other.across);
    }
  });
}

void wrap_kernel(const Tensor& out, const Tensor& index, int64_t size) {
  for_each_position(index.shape(), index.strides(), out.strides(),
                    [size, from = plane_data<int64_t>(index), to = plane_data<int64_t>(out)](int64_t i, int64_t j) {
                      to[j] = checked(from[i], -size, size) + (from[i] < 0 ? size : 0);
                    });
}

void check_positions(const Tensor& index, int64_t size) {
  static const Kernel check = vectorised([](const Tile& tile) {
    const auto* const positions = reinterpret_cast<const uint64_t*>(tile.planes[0]);
    const int64_t limit = *static_cast<const int64_t*>(tile.context);
    const int64_t count = tile.count;
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; ++i) signs |= positions[i] | (static_cast<uint64_t>(limit - 1) - positions[i]);
    for (int64_t i = 0; signs >> 63 != 0 && i < count; ++i) checked(static_cast<int64_t>(positions[i]), 0, limit);
  });
  inspect(index, DType::int64, check, &size);
}

template <class T, class Store>
void store_row(T* __restrict to, const T* __restrict from, int64_t count, Store store) {
  for (int64_t i = 0; i < count; ++i) store(to[i], from[i]);
}

// The operands of a panel are a, index and src.
template <class T, class Store>
void scatter_with(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, Store store) {
  const auto scatter_plane = [&](const Panel panel, int plane) {
    const Panel::Operand to = panel.operands[0];
    const Panel::Operand at = panel.operands[1];
    const Panel::Operand from = panel.operands[2];
    T* const target = plane_data<T>(a, plane) + to.start;
    const int64_t* const positions = plane_data<int64_t>(index) + at.start;
    const T* const source = plane_data<T>(src, plane) + from.start;
    if (panel.width == 1) {
      // Reading a few positions first keeps each from waiting on the address of the store before it.
      int64_t i = 0;
      for (; i + tuning::positions_ahead <= panel.length; i += tuning::positions_ahead) {
        int64_t places[tuning::positions_ahead];
#pragma GCC unroll 4
        for (int k = 0; k < tuning::positions_ahead; ++k) places[k] = positions[(i + k) * at.along] * to.along;
#pragma GCC unroll 4
        for (int k = 0; k < tuning::positions_ahead; ++k) store(target[places[k]], source[(i + k) * from.along]);
      }
      for (; i < panel.length; ++i) store(target[positions[i * at.along] * to.along], source[i * from.along]);
      return;
    }
    for (int64_t i = 0; i < panel.length; ++i) {
      if (at.across == 0 && to.across == 1 && from.across == 1) {
        store_row(target + positions[i * at.along] * to.along, source + i * from.along, panel.width, store);
        continue;
      }
      for (int64_t j = 0; j < panel.width; ++j)
        store(target[positions[i * at.along + j * at.across] * to.along + j * to.across],
              source[i * from.along + j * from.across]);
    }
  };
  for_each_panel(index.shape(), dim, {a.strides(), index.strides(), src.strides()}, 1, [&](const Panel& panel) {
    for (int plane = 0; plane < detail::plane_count(a.dtype()); ++plane) scatter_plane(panel, plane);
  });
}

void scatter_kernel(const Tensor& a, const Tensor& /*a*/, int64_t given_dim, const Tensor& index, const Tensor& src,
                    bool accumulate) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  check_positions(index, a.shape()[dim]);
  const auto apart = [&](const Tensor& input) { return detail::may_overlap(a, input) ? private_copy(input) : input; };
  const Tensor positions = apart(index);
  const Tensor source = apart(src);
  detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
    using Sum = std::conditional_t<std::integral<T>, uint64_t, std::conditional_t<detail::Half<T>, float, T>>;
    if (!accumulate) return scatter_with<T>(a, dim, positions, source, [](T& to, T value) { to = value; });
    scatter_with<T>(a, dim, positions, source, [](T& to, T value) { to = T(Sum(to) + Sum(value)); });
  });
}

Tensor nonzero_kernel(const Tensor& a) {
  const bool* const mask = plane_data<bool>(a);
  const int64_t step = a.strides()[0];
  int64_t count = 0;
  for (int64_t i = 0, length = step == 0 ? std::min<int64_t>(a.numel(), 1) : a.numel(); i < length; ++i)
    count += int64_t{mask[i * step]};
  if (step == 0) count *= a.numel();
  Tensor result = detail::make_tensor({count}, DType::int64);
  auto* const out = plane_data<int64_t>(result);
  // No branch to mispredict.
  for (int64_t i = 0, found = 0; found < count; found += int64_t{mask[i++ * step]}) out[found] = i;
  return result;
}

}  // namespace

void add_indexing_kernels(const Writers& writers) {
  writers.real(prims::op::gather, gather_kernel<1>);
  writers.complex(prims::op::gather, gather_kernel<2>);
  writers.real_and_complex(prims::op::scatter_, scatter_kernel);
  writers.real(prims::op::wrap_index, wrap_kernel);
  writers.registry().register_kernel(prims::op::nonzero, writers.backend(), nonzero_kernel);
}

}  // namespace argand::cpu
