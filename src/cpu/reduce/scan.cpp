// Running sums, products and extremes.

#include "argand/core/layout.h"
#include "argand/prims/indexing.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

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
    Total totals[tuning::panel_width];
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

}  // namespace

void add_scan_kernels(const Writers& writers) { writers.real_and_complex(prims::op::scan, scan_kernel); }

}  // namespace argand::cpu
