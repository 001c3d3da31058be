// Running sums, products and extremes.

#include "argand/core/layout.h"
#include "argand/core/scratch.h"
#include "argand/prims/indexing.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

// re and im share a register, which halves the conversions that bound a scan's speed.
struct Complex {
  using Parts = double __attribute__((vector_size(16)));

  friend Complex operator-(Complex a) { return {-a.parts}; }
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

bool is_one_long_line(const Tensor& a, int64_t dim) {
  return a.numel() > 8 * tuning::scan_block && a.numel() == a.size(dim);
}

// The running sums of one line, as those within a block plus the total of the blocks before. Threads find those totals
// first, and one alone finds them on its way.
template <class T, class Total>
void sum_by_blocks(const Elements<T, Total> output, int64_t to_step, const Elements<T, Total> input, int64_t from_step,
                   int64_t length) {
  constexpr int64_t block = tuning::scan_block;
  const int64_t blocks = detail::ceil_div(length, block);
  const auto run = [=](int64_t first, int64_t last, Total before) {
    for (int64_t at = first * block; at < std::min(last * block, length);) {
      Total total = -Total{};
      for (const int64_t end = std::min(at + block, length); at < end; ++at)
        output.store(at * to_step, before + (total = total + input.load(at * from_step)));
      before = before + total;
    }
  };
  if (usable_threads() == 1 || length < 4 * tuning::thread_work) return run(0, blocks, -Total{});
  constexpr int together = 4;  // One sum would mostly wait.
  const detail::Scratch memory((blocks + together) * int64_t{sizeof(Total)});
  Total* const starts = memory.data<Total>();
  parallel_for(detail::ceil_div(blocks - 1, together), together * block / 2, [=](int64_t first, int64_t last) {
    for (int64_t group = first * together; group < last * together; group += together) {
      Total totals[together];
      std::fill_n(totals, together, -Total{});
      for (int64_t i = 0; i < block; ++i) {
#pragma GCC unroll 4
        for (int k = 0; k < together; ++k)
          totals[k] = totals[k] + input.load((std::min(group + k, blocks - 2) * block + i) * from_step);
      }
      std::copy_n(totals, together, starts + group + 1);
    }
  });
  starts[0] = -Total{};
  for (int64_t i = 1; i < blocks; ++i) starts[i] = starts[i - 1] + starts[i];
  parallel_for(blocks, block, [&](int64_t first, int64_t last) { run(first, last, starts[first]); });
}

template <class T, class Total>
void scan_totals(const Tensor& out, const Tensor& a, int64_t dim, const std::string& fold) {
  // A block of float64 could overflow where the running sum does not.
  if (fold == "sum" && !std::same_as<T, double> && is_one_long_line(a, dim))
    return sum_by_blocks<T, Total>({out, 0}, out.stride(dim), {a, 0}, a.stride(dim), a.numel());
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

backend::Independence independent_scans(const Call& call, const Tensor& out) {
  backend::Independence parts = independent_panels(call, out);
  parts.method = int64_t{is_one_long_line(call.args[0].to<Tensor>(), call.args[1].to<int64_t>())};
  return parts;
}

}  // namespace

void add_scan_kernels(const Writers& writers) {
  writers.real_and_complex(prims::op::scan, scan_kernel, {.independence = independent_scans});
}

}  // namespace argand::cpu
