// Kernels that go through a line in order: extremes, running folds and sorting.

#include "cpu/kernels.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "argand/core/layout.h"
#include "argand/ops/order.h"
#include "argand/prims/indexing.h"
#include "argand/prims/reduction.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/scratch.h"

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
  T best[panel_width];
  int64_t found[panel_width];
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

// re and im share a register, which halves the conversions that bound a scan's speed.
struct Complex {
  using Parts = double __attribute__((vector_size(16)));

  friend Complex operator+(Complex a, Complex b) { return {a.parts + b.parts}; }
  friend Complex operator*(Complex a, Complex b) {
    return {a.parts[0] * b.parts + a.parts[1] * Parts{-b.parts[1], b.parts[0]}};
  }

  Parts parts;
};

// The planes of a tensor of `T`, read and written as `Total`.
template <class T, class Total>
struct Elements {
  static constexpr bool is_pair = std::same_as<Total, Complex>;
  typedef T Pair __attribute__((vector_size(2 * sizeof(T))));  // GCC ignores the attribute in a dependent alias.

  Elements(const Tensor& tensor, int64_t start)
      : re(plane_data<T>(tensor) + start), im(plane_data<T>(tensor, int{is_pair}) + start) {}

  Total load(int64_t at) const {
    if constexpr (is_pair) {
      return {__builtin_convertvector((Pair{re[at], im[at]}), Complex::Parts)};
    } else {
      return static_cast<Total>(re[at]);
    }
  }

  void store(int64_t at, Total value) const {
    if constexpr (is_pair) {
      const Pair pair = __builtin_convertvector(value.parts, Pair);
      re[at] = pair[0];
      im[at] = pair[1];
    } else {
      re[at] = static_cast<T>(value);
    }
  }

  T* re;
  T* im;
};

template <class T, class Total, class Combine>
void scan_with(const Tensor& out, const Tensor& a, int64_t dim, Combine combine) {
  for_each_panel(a.shape(), dim, {a.strides(), out.strides()}, 1, [&](const Panel panel) {
    const Panel::Operand from = panel.operands[0];
    const Panel::Operand to = panel.operands[1];
    const Elements<T, Total> input(a, from.start);
    const Elements<T, Total> output(out, to.start);
    Total totals[panel_width];
    for (int64_t j = 0; j < panel.width; ++j) output.store(j * to.across, totals[j] = input.load(j * from.across));
    if (panel.width == 1) {
      Total total = totals[0];
      for (int64_t i = 1; i < panel.length; ++i)
        output.store(i * to.along, total = combine(total, input.load(i * from.along)));
      return;
    }
    for (int64_t i = 1; i < panel.length; ++i) {
      for (int64_t j = 0; j < panel.width; ++j) {
        totals[j] = combine(totals[j], input.load(i * from.along + j * from.across));
        output.store(i * to.along + j * to.across, totals[j]);
      }
    }
  });
}

template <class T, class Total>
void scan_totals(const Tensor& out, const Tensor& a, int64_t dim, const std::string& fold) {
  if (fold == "sum") return scan_with<T, Total>(out, a, dim, [](Total x, Total y) { return x + y; });
  scan_with<T, Total>(out, a, dim, [](Total x, Total y) { return x * y; });
}

void scan_kernel(const Tensor& out, const Tensor& a, int64_t given_dim, const std::string& fold) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  const auto scan = [&]<class T>(T /*type*/) {
    if (fold == "max") return scan_with<T, T>(out, a, dim, [](T x, T y) { return y >= x || y != y ? y : x; });
    if (fold == "min") return scan_with<T, T>(out, a, dim, [](T x, T y) { return y <= x || y != y ? y : x; });
    if constexpr (std::integral<T>) {
      scan_totals<T, std::uint64_t>(out, a, dim, fold);  // Unsigned integers wrap.
    } else {
      (a.is_complex() ? scan_totals<T, Complex> : scan_totals<T, double>)(out, a, dim, fold);
    }
  };
  return a.dtype() == DType::int64 ? scan(int64_t{}) : detail::visit_float_type(a.dtype(), scan);
}

// An unsigned integer that orders as `value` does. Both zeros get one key, and NaN the largest.
template <class Key, class T>
Key key_of(T value) {
  constexpr Key top = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::integral<T>) {
    return static_cast<Key>(value) ^ top;
  } else {
    const auto number = static_cast<std::conditional_t<sizeof(Key) == 4, float, double>>(value) + 0;
    const auto bits = std::bit_cast<Key>(number);
    return number != number ? ~Key{0} : bits ^ (top | (Key{0} - Key{bits >= top}));
  }
}

// An entry has a key in its upper half and a position in its lower, so all differ and any sort is stable.
// Gives the `count` entries from rank `start`, in order, in one of the two buffers.
template <class Entry>
const Entry* sort_entries(Entry* entries, Entry* spare, int64_t length, int64_t start, int64_t count) {
  constexpr int digits = sizeof(Entry) / 2;
  if (count < length / 64) {
    if (start > 0) std::nth_element(entries, entries + start, entries + length);
    std::partial_sort(entries + start, entries + start + count, entries + length);
  } else if (length < 12 * digits) {
    std::sort(entries, entries + length);
  } else {  // A radix sort, from the key's lowest byte.
    const auto digit_of = [](Entry entry, int digit) {
      return static_cast<std::uint8_t>(entry >> 8 * (digits + digit));
    };
    int64_t counts[digits][256] = {};
    for (int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
      for (int digit = 0; digit < digits; ++digit) ++counts[digit][digit_of(entries[i], digit)];
    }
    for (int digit = 0; digit < digits; ++digit) {
      int64_t* const next = counts[digit];
      if (next[digit_of(entries[0], digit)] == length) continue;
      std::exclusive_scan(next, next + 256, next, int64_t{0});
      for (int64_t i = 0; i < length; ++i) spare[next[digit_of(entries[i], digit)]++] = entries[i];
      std::swap(entries, spare);
    }
  }
  return entries + start;
}

template <class Key, class Entry, class T>
void sort_panel(const T* input, T* values, int64_t* indices, const Panel panel, bool descending, int64_t start,
                int64_t count) {
  const Scratch buffer(detail::checked_mul(panel.length, 2 * sizeof(Entry)));
  auto* const entries = buffer.data<Entry>();
  const Panel::Operand from = panel.operands[0];
  const Panel::Operand to = panel.operands[1];
  const Key flip = descending ? ~Key{0} : 0;
  for (int64_t j = 0; j < panel.width; ++j) {
    const T* const line = input + from.start + j * from.across;
    for (int64_t i = 0; i < panel.length; ++i)
      entries[i] = Entry{key_of<Key>(line[i * from.along]) ^ flip} << 8 * sizeof(Key) | static_cast<Key>(i);
    const Entry* const sorted = sort_entries(entries, entries + panel.length, panel.length, start, count);
    for (int64_t i = 0, at = to.start + j * to.across; i < count; ++i, at += to.along) {
      indices[at] = static_cast<int64_t>(static_cast<Key>(sorted[i]));
      values[at] = line[indices[at] * from.along];
    }
  }
}

void sort_kernel(const TensorList& out, const Tensor& a, int64_t dim, bool descending, int64_t start, int64_t count) {
  if (count == 0) return;
  for_each_panel(
      a.shape(), detail::wrap_dim(dim, a.dim()), {a.strides(), out[0].strides()}, 8, [&](const Panel& panel) {
        detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
          auto* sort = sort_panel<std::uint64_t, __uint128_t, T>;
          if constexpr (sizeof(T) <= 4) {
            if (panel.length >> 32 == 0) sort = sort_panel<std::uint32_t, std::uint64_t, T>;
          }
          sort(plane_data<T>(a), plane_data<T>(out[0]), plane_data<int64_t>(out[1]), panel, descending, start, count);
        });
      });
}

}  // namespace

void add_order_kernels(const Writers& writers) {
  writers.real(prims::op::scan, scan_kernel);
  writers.complex(prims::op::scan, scan_kernel);
  writers.real(prims::op::sort, sort_kernel);
  // These have decompositions, which the reference backend takes.
  const auto add_shortcut = [&](const Op& op, const Function& writer) {
    writers.registry.fill(op, detail::SlotKind::real_kernel, "cpu", {.function = writer, .writes_result = true});
  };
  add_shortcut(prims::op::argmax, extreme_kernel<true>);
  add_shortcut(prims::op::argmin, extreme_kernel<false>);
  add_shortcut(op::cummax, running_extreme_kernel<true>);
  add_shortcut(op::cummin, running_extreme_kernel<false>);
}

}  // namespace argand::cpu
