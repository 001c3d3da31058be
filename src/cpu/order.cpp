// Kernels that compare the elements of a line. NaN counts as the extreme, and ties go to the first position.

#include <algorithm>

#include "argand/core/layout.h"
#include "argand/prims/reduction.h"
#include "cpu/kernels.h"
#include "cpu/panel.h"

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
    for (int64_t i = 1; i < panel.length; ++i) {
      if (beats(data[i * along], best)) [[unlikely]] {
        best = data[i * along];
        *out = i;
      }
    }
    return;
  }
  Number best[panel_width];
  int64_t found[panel_width];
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

}  // namespace

void add_order_kernels(const Writers& writers) {
  // These two have decompositions, which the reference backend takes.
  const auto add_shortcut = [&](const Op& op, const Function& writer) {
    writers.registry.fill(op, Registry::SlotKind::real_kernel, "cpu", {.function = writer, .writes_result = true});
  };
  add_shortcut(prims::op::argmax, extreme_kernel<true>);
  add_shortcut(prims::op::argmin, extreme_kernel<false>);
}

}  // namespace argand::cpu
