// Kernels that read and write by position.

#include "argand/prims/indexing.h"

#include <algorithm>
#include <cstring>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "cpu/elementwise.h"
#include "cpu/kernels.h"
#include "cpu/panel.h"
#include "cpu/parallel.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

int64_t checked(int64_t position, int64_t lowest, int64_t size) {
  ARGAND_CHECK(position >= lowest && position < size, FromData<IndexError>,
               "index {} is out of range for size {}, which allows {} to {}", position, size, lowest, size - 1);
  return position;
}

// Moving an element needs only its size.
template <class F>
void visit_bits(DType dtype, const F& f) {
  switch (element_size(dtype)) {
    case 1: return f(std::integral_constant<int64_t, 1>());
    case 2: return f(std::integral_constant<int64_t, 2>());
    case 4: return f(std::integral_constant<int64_t, 4>());
    default: return f(std::integral_constant<int64_t, 8>());
  }
}

// The operands of the panel are out, index and a.
template <int64_t bytes>
void gather_rows(std::byte* out, const int64_t* index, const std::byte* a, int64_t size, const Panel panel,
                 int64_t first, int64_t last) {
  const auto [to, at, from] = panel.operands;
  out += to.start * bytes;
  index += at.start;
  a += from.start * bytes;
  if (panel.width == 1) {
    for (int64_t i = first; i < last; ++i)
      std::memcpy(out + i * to.along * bytes, a + checked(index[i * at.along], 0, size) * from.along * bytes, bytes);
    return;
  }
  const bool whole_rows = at.across == 0 && to.across == 1 && from.across == 1;
  for (int64_t i = first; i < last; ++i) {
    std::byte* const row = out + i * to.along * bytes;
    if (whole_rows) {
      std::memcpy(row, a + checked(index[i * at.along], 0, size) * from.along * bytes,
                  static_cast<std::size_t>(panel.width * bytes));
      continue;
    }
    for (int64_t j = 0; j < panel.width; ++j) {
      const int64_t position = checked(index[i * at.along + j * at.across], 0, size);
      std::memcpy(row + j * to.across * bytes, a + (position * from.along + j * from.across) * bytes, bytes);
    }
  }
}

void gather_kernel(const Tensor& out, const Tensor& a, int64_t given_dim, const Tensor& index) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  visit_bits(a.dtype(), [&](auto bytes) {
    for_each_panel(out.shape(), dim, {out.strides(), index.strides(), a.strides()}, 1, [&](const Panel& panel) {
      parallel_for(panel.length, panel.width, [&](int64_t first, int64_t last) {
        gather_rows<decltype(bytes)::value>(plane_data(out), plane_data<int64_t>(index), plane_data(a), a.shape()[dim],
                                            panel, first, last);
      });
    });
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

// The operands of a panel are a, index and src.
template <class T, class Store>
void scatter_with(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, Store store) {
  for_each_panel(index.shape(), dim, {a.strides(), index.strides(), src.strides()}, 1, [&](const Panel panel) {
    const auto [to, at, from] = panel.operands;
    T* const target = plane_data<T>(a) + to.start;
    const int64_t* const positions = plane_data<int64_t>(index) + at.start;
    const T* const source = plane_data<T>(src) + from.start;
    for (int64_t i = 0; i < panel.length; ++i) {
      for (int64_t j = 0; j < panel.width; ++j)
        store(target[positions[i * at.along + j * at.across] * to.along + j * to.across],
              source[i * from.along + j * from.across]);
    }
  });
}

void scatter_kernel(const Tensor& a, const Tensor& /*a*/, int64_t given_dim, const Tensor& index, const Tensor& src,
                    bool accumulate) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  Dims distinct = index.shape();
  for (int64_t at = 0; at < index.dim(); ++at)
    distinct[at] = index.strides()[at] == 0 ? std::min<int64_t>(distinct[at], 1) : distinct[at];
  for_each_position(distinct, index.strides(), index.strides(),
                    [size = a.shape()[dim], positions = plane_data<int64_t>(index)](int64_t i, int64_t /*same*/) {
                      checked(positions[i], 0, size);
                    });

  const auto apart = [&](const Tensor& input) {
    if (!detail::may_overlap(a, input)) return input;
    Tensor copy = detail::make_tensor(input.shape(), input.dtype());
    copy_elements(copy, input);
    return copy;
  };
  const Tensor positions = apart(index);
  const Tensor source = apart(src);
  detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
    using Sum = std::conditional_t<std::integral<T>, std::uint64_t, std::conditional_t<detail::Half<T>, float, T>>;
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
  for (int64_t i = 0, found = 0; found < count; found += int64_t{mask[i++ * step]})
    out[found] = i;  // No branch to mispredict.
  return result;
}

}  // namespace

void add_indexing_kernels(const Writers& writers) {
  writers.real(prims::op::gather, gather_kernel);
  writers.real(prims::op::scatter_, scatter_kernel);
  writers.real(prims::op::wrap_index, wrap_kernel);
  for (const char* const backend : {"cpu", "reference"})
    writers.registry.register_kernel(prims::op::nonzero, backend, nonzero_kernel);
}

}  // namespace argand::cpu
