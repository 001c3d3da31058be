// Where the extremes of lines are: argmax and cummax, and their opposites.

#include <algorithm>

#include "argand/core/layout.h"
#include "argand/ops/order.h"
#include "argand/prims/reduction.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/vectorised.h"
#include "cpu/kernels.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

template <bool largest, class Number>
bool beats(Number value, Number best) {
  return !(largest ? value <= best : value >= best) & (best == best);
}

// Lines side by side, with no branch. Those that do not lie so are transposed, a tile at a time.
template <bool largest, class T>
void search_across(const T* data, int64_t* out, const Panel& panel) {
  using Number = std::conditional_t<detail::Half<T>, float, T>;
  using Row = std::conditional_t<sizeof(Number) == 8, int64_t, std::int32_t>;
  const auto search = vectorised([](const Number* __restrict rows, int64_t step, Row count, int64_t width,
                                    Number* __restrict best, Row* __restrict found) {
    for (Row i = 0; i < count; ++i, rows += step) {
      for (int64_t j = 0; j < width; ++j) {
        const Number value = rows[j];
        const Number before = best[j];
        const Row place = found[j];
        const bool wins = beats<largest>(value, before);
        found[j] = wins ? i : place;
        best[j] = wins ? value : before;
      }
    }
  });
  const int64_t along = panel.operands[0].along;
  const int64_t across = panel.operands[0].across;
  const bool is_direct = across == 1 && std::same_as<T, Number>;
  const int64_t columns = is_direct ? panel.width : std::min<int64_t>(panel.width, 64);
  const int64_t rows = is_direct ? 1 << 30 : tuning::max_tile / columns;
  alignas(64) Number tile[tuning::max_tile];
  alignas(64) Number best[tuning::panel_width];
  alignas(64) Row found[tuning::panel_width];
  for (int64_t column = 0; column < panel.width; column += columns) {
    const int64_t width = std::min(columns, panel.width - column);
    for (int64_t first = 0; first < panel.length; first += rows) {
      const int64_t count = std::min(rows, panel.length - first);
      const T* const start = data + first * along + column * across;
      const Number* const values = is_direct ? reinterpret_cast<const Number*>(start) : tile;
      if (!is_direct) {
        gather({reinterpret_cast<std::byte*>(const_cast<T*>(start)), dtype_of<T>, count, width, along, across},
               reinterpret_cast<std::byte*>(tile), dtype_of<Number>);
      }
      if (first == 0) std::copy_n(values, width, best);
      std::fill_n(found, width, first == 0 ? 0 : -1);
      search(values, is_direct ? along : width, static_cast<Row>(count), width, best, found);
      for (int64_t j = 0; j < width; ++j) {
        int64_t& place = out[(column + j) * panel.operands[1].across];
        place = first == 0 || found[j] >= 0 ? first + found[j] : place;
      }
    }
  }
}

template <bool largest, class T>
void find_extremes(const T* data, int64_t* out, const Panel& panel) {
  using Number = std::conditional_t<detail::Half<T>, float, T>;
  const int64_t along = panel.operands[0].along;
  data += panel.operands[0].start;
  out += panel.operands[1].start;
  if (panel.width > 1) return search_across<largest>(data, out, panel);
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
      if (beats<largest, Number>(data[i * along], best)) [[unlikely]] {
        best = data[i * along];
        *out = i;
      }
    }
  }
}

template <bool largest>
void extreme_kernel(const Tensor& out, const Tensor& a, int64_t given_dim) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  Dims out_strides = out.strides();
  out_strides.insert(dim, 0);
  const std::byte* const data = plane_data(a);
  auto* const positions = plane_data<int64_t>(out);
  for_each_panel(
      a.shape(), dim, {a.strides(), out_strides}, 1,
      [&](const Panel& panel) {
        detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
          find_extremes<largest>(reinterpret_cast<const T*>(data), positions, panel);
        });
      },
      tuning::shortest_searched_line);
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
  writers.real(prims::op::argmax, extreme_kernel<true>, {.independence = independent_panels});
  writers.real(prims::op::argmin, extreme_kernel<false>, {.independence = independent_panels});
  writers.real(op::cummax, running_extreme_kernel<true>);
  writers.real(op::cummin, running_extreme_kernel<false>);
}

}  // namespace argand::cpu
