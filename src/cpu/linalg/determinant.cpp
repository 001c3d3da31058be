// Determinants by LU, unscaled. If an element leaves the range on the way, the op's decomposition takes over.

#include "argand/decomp/determinant.h"

#include "cpu/engine/range_watch.h"
#include "cpu/kernels.h"
#include "cpu/linalg/elimination.h"
#include "cpu/linalg/stack.h"

namespace argand::cpu {
namespace linalg {
namespace {

// A number with an exponent of its own once it is far from 1.
struct Wide {
  [[gnu::always_inline]] explicit Wide(std::complex<double> z) : value(z) {
    const double size = std::max(std::abs(z.real()), std::abs(z.imag()));
    if ((size > 0x1p-60 && size < 0x1p60) || size == 0 || !std::isfinite(size)) return;
    exponent = std::ilogb(size);
    value = {std::ldexp(z.real(), -exponent), std::ldexp(z.imag(), -exponent)};
  }

  std::complex<double> value;
  int exponent = 0;
};

// The product of a diagonal, in double precision. A few factors at a time seldom leave the range.
template <class T>
[[gnu::always_inline]] inline Wide diagonal_product(Matrix<T> a, int64_t n) {
  constexpr int64_t factors_at_once = 4;
  Wide product(1);
  for (int64_t first = 0; first < n; first += factors_at_once) {
    double re = product.value.real();
    double im = product.value.imag();
    for (int64_t k = first; k < std::min(first + factors_at_once, n); ++k) {
      const std::complex<double> z = get(a, k, k);
      re = a.im ? re * z.real() - std::exchange(im, re * z.imag() + im * z.real()) * z.imag() : re * z.real();
    }
    const Wide next({re, im});
    product.value = next.value;
    product.exponent += next.exponent;
  }
  return product;
}

template <class T>
void determinants(const TensorList& out, const Tensor& a) {
  const int64_t n = a.size(-1);
  const int64_t count = a.size(0);
  const bool is_small = n <= tuning::small_matrix;
  const int64_t group = is_small ? kernels<T>().lanes : 1;
  const Stack<T> matrices(a);
  const Matrix<T> mantissas = Stack<T>(out[0], 1)[0];
  T* const exponents = detail::plane_data<T>(out[1]);
  parallel_for(detail::ceil_div(count, group), cost_of(a, 4), [&](int64_t first, int64_t last) {
    const Workspace<T> factors(n, group * n, a.is_complex());
    const Buffer<T> work(is_small ? 2 * n * n * group : 0);
    const Buffer<int32_t> pivots((n + 1) * group);  // And the statuses.
    for (int64_t start = first * group; start < std::min(last * group, count); start += group) {
      const Problems<T> problems{.count = std::min(group, count - start),
                                 .rows = n,
                                 .columns = n,
                                 .a = {matrices[start], matrices.stride(0)},
                                 .b = {matrices[start], matrices.stride(0)},
                                 .result = {factors, n * factors.column_step},
                                 .pivots = {{pivots.data(), nullptr, 1, 0}, n},
                                 .info = {{&pivots[n * group], nullptr, 0, 0}, 1}};
      if (is_small) {
        kernels<T>().across_batch(problems, work.data());
      } else {
        copy<T>(matrices[start], factors, n, n);
        factor_lu<T>(factors, n, n, pivots.data());
      }
      for (int64_t i = 0; i < problems.count; ++i) {
        const Wide product = diagonal_product(problems.result[i], n);
        bool is_odd = false;
        for (int64_t k = 0; k < n; ++k) is_odd ^= pivots[i * n + k] != k + int{is_small};  // A lane counts from 1.
        set(mantissas, start + i, 0, std::complex<T>(is_odd ? -product.value : product.value));
        exponents[start + i] = static_cast<T>(product.exponent);
      }
    }
  });
}

Value determinant_kernel(const Call& call) {
  const auto& a = call.args[1].to<Tensor>();
  const RangeWatch watch;
  detail::visit_float_type(a.dtype(), [&]<class T>(T /*type*/) { determinants<T>(call.args[0].to<TensorList>(), a); });
  if (watch.saw(RangeWatch::either)) write_by_decomposition(call);
  return {};
}

}  // namespace
}  // namespace linalg

void add_determinant_kernels(const Writers& writers) {
  writers.real_and_complex(detail::scaled_determinant, linalg::determinant_kernel, {.may_decompose = true});
}

}  // namespace argand::cpu
