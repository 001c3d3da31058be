// Where the extremes of lines are: argmax and cummax, and their opposites.

#include <algorithm>

#include "argand/core/layout.h"
#include "argand/ops/order.h"
#include "argand/prims/reduction.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

template <bool largest, class T>
void find_extremes(const T* data, int64_t* out, const Panel& panel) {
  using Number = std::conditional_t<detail::Half<T>, float, T>;
  const auto [start, along, across] = panel.operands[0];
  const auto beats = [](Number value, Number best) {
    return !(largest ? value <= best : value >= best) && best == best;
  };
  data += start;
  out += panel.operands[1].start;
  if (panel.width == 1) {
    Number best = *data;
    *out = 0;
    // Few blocks have a new best, and asking that takes no branch.
    constexpr int64_t block = 32;
    for (int64_t first = 1; first < panel.length && best == best; first += block) {
      if (along == 1 && first + block <= panel.length) {
        int others = 0;
        for (int64_t i = 0; i < block; ++i)
          others += (largest ? Number{data[first + i]} <= best : Number{data[first + i]} >= best) ? 1 : 0;
        if (others == block) continue;
      }
      for (int64_t i = first; i < std::min(first + block, panel.length); ++i) {
        if (beats(data[i * along], best)) [[unlikely]] {
          best = data[i * along];
          *out = i;
        }
      }
    }
    return;
  }
  Number best[tuning::panel_width];
  int64_t found[tuning::panel_width];
  std::fill_n(found, panel.width, 0);
  for (int64_t j = 0; j < panel.width; ++j) best[j] = data[j * across];
  for (int64_t i = 1; i < panel.length; ++i) {
    for (int64_t j = 0; j < panel.width; ++j) {
      const Number value = data[i * along + j * across];
      if (beats(value, best[j])) [[unlikely]] {
        best[j] = value;
        found[j] = i;
      }
    }
  }
  for (int64_t j = 0; j < panel.width; ++j) out[j * panel.operands[1].across] = found[j];
}

template <bool largest>
void extreme_kernel(const Tensor& out, const Tensor& a, int64_t given_dim) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  Dims out_strides = out.strides();
  out_strides.insert(dim, 0);
  const std::byte* const data = plane_data(a);
  auto* const positions = plane_data<int64_t>(out);
  for_each_panel(a.shape(), dim, {a.strides(), out_strides}, 1, [&](const Panel& panel) {
    detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
      find_extremes<largest>(reinterpret_cast<const T*>(data), positions, panel);
    });
  });
}

// The operands of a panel are the input and the results. A tie goes to the later entry, and so does a NaN.
template <bool largest, class T>
void track_extremes(const T* input, T* values, int64_t* indices, const Panel panel) {
  using Number = std::conditional_t<detail::Half<T>, float, T>;
  const Panel::Operand from = panel.operands[0];
  const Panel::Operand to = panel.operands[1];
  const auto step = [&](int64_t i, int64_t j, T& best, int64_t& found) {
    const T value = input[from.start + i * from.along + j * from.across];
    if (!(largest ? Number{value} < best : Number{value} > best)) [[unlikely]] {
      if (Number{best} == best || Number{value} != value) {
        best = value;
        found = i;
      }
    }
    values[to.start + i * to.along + j * to.across] = best;
    indices[to.start + i * to.along + j * to.across] = found;
  };
  T best[tuning::panel_width];
  int64_t found[tuning::panel_width];
  for (int64_t j = 0; j < panel.width; ++j) {
    best[j] = input[from.start + j * from.across];
    found[j] = 0;
  }
  if (panel.width == 1) {
    T only = best[0];
    for (int64_t i = 0, place = 0; i < panel.length; ++i) step(i, 0, only, place);
    return;
  }
  for (int64_t i = 0; i < panel.length; ++i) {
    for (int64_t j = 0; j < panel.width; ++j) step(i, j, best[j], found[j]);
  }
}

template <bool largest>
void running_extreme_kernel(const TensorList& out, const Tensor& a, int64_t dim) {
  const auto or_one = [&](const Dims& dims) { return a.dim() > 0 ? dims : Dims{1}; };
  const Dims shape = or_one(a.shape());
  for_each_panel(shape, detail::wrap_dim(dim, shape.size()), {or_one(a.strides()), or_one(out[0].strides())}, 1,
                 [&](const Panel& panel) {
                   detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
                     track_extremes<largest>(plane_data<T>(a), plane_data<T>(out[0]), plane_data<int64_t>(out[1]),
                                             panel);
                   });
                 });
}

}  // namespace

void add_extreme_kernels(const Writers& writers) {
  writers.real(prims::op::argmax, extreme_kernel<true>);
  writers.real(prims::op::argmin, extreme_kernel<false>);
  writers.real(op::cummax, running_extreme_kernel<true>);
  writers.real(op::cummin, running_extreme_kernel<false>);
}

}  // namespace argand::cpu
