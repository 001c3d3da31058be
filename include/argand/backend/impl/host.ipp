#include "argand/backend/host.h"
#include "argand/math/fused.h"
#include "argand/math/quarter_turns.h"
#include "argand/math/special.h"
#include "argand/math/two_words.h"
#include "argand/prims/meta/linalg.h"
#include "argand/prims/meta/reduction.h"

namespace argand::backend {
namespace {

using Special = math::Special<long double>;

// The error of the plain way is a rounding of the amplitude, about 0.8 / sqrt(x). Nearer a zero, more digits are
// needed.
double bessel_j(int order, double x) {
  const long double value = Special::bessel_j(order, x);
  const bool is_near_zero = std::abs(x) > 2 && std::abs(x) < 1e4 && value * value * std::abs(x) < 0x1p-20;
  return is_near_zero ? math::near_zeros::bessel_j<math::TwoWords>(order, x) : static_cast<double>(value);
}

long double trigonometric(Fn fn, double x) {
  if (detail::c_library_is_exact() || !std::isfinite(x) || std::abs(x) < 0.5)
    return fn == Fn::sin ? std::sin(x) : fn == Fn::cos ? std::cos(x) : std::tan(x);
  const math::QuarterTurns angle(std::abs(x));
  if (fn == Fn::cos) return angle.sine(1);
  return angle.sine(x < 0 ? 2 : 0) / (fn == Fn::tan ? angle.sine(1) : 1);
}

long double special_in_long_double(Fn fn, double a, double b) {
  switch (fn) {
    case Fn::sin:
    case Fn::cos:
    case Fn::tan: return trigonometric(fn, a);
    case Fn::lgamma: return Special::log_gamma(a);
    case Fn::digamma: return math::digamma<double, long double, math::TwoWords>(a);
    case Fn::igamma: return Special::real_igamma(a, b);
    case Fn::igammac: return Special::real_igammac(a, b);
    case Fn::zeta: return Special::real_zeta(a, b);
    case Fn::erfcx: return Special::real_erfcx(a);
    case Fn::erfinv: return Special::real_erfinv(a);
    case Fn::ndtri: return Special::real_ndtri(a);
    case Fn::i0: return Special::real_i0(a);
    case Fn::i1: return Special::real_i1(a);
    case Fn::i0e: return Special::real_i0e(a);
    case Fn::i1e: return Special::real_i1e(a);
    case Fn::bessel_j0: return bessel_j(0, a);
    case Fn::bessel_j1: return bessel_j(1, a);
    default: detail::fail<ValueError>("{} is no special function; the C library has it", detail::row_of(fn).name);
  }
}

}  // namespace

Dims reduced_dims(const Tensor& input, const OptionalDims& dims) { return detail::reduced_dims(input, dims); }

double special_function(Fn fn, DType dtype, double a, double b) {
  if (fn != Fn::nextafter) return static_cast<double>(special_in_long_double(fn, a, b));
  return visit_plane_type(
      dtype, [&]<class T>(T /*type*/) { return convert<double>(math::next_after(convert<T>(a), convert<T>(b))); });
}

float fused_multiply_add(float a, float b, float c) {
  return detail::c_library_is_exact() ? std::fma(a, b, c) : math::fused(a, b, c);
}
double fused_multiply_add(double a, double b, double c) {
  return detail::c_library_is_exact() ? std::fma(a, b, c) : math::fused(a, b, c);
}

void refuse_position(int64_t position, int64_t lowest, int64_t size) {
  detail::fail<FromData<IndexError>>("index {} is out of range for size {}, which allows {} to {}", position, size,
                                     lowest, size - 1);
}

void refuse_zero_divisor() { throw FromData<ValueError>(detail::division_by_zero); }

void refuse_matrix(const Tensor& a, int64_t index, MatrixFault fault, int64_t pivot) {
  Dims position = a.shape().slice(0, a.dim() - 2);
  for (int64_t dim = position.size() - 1; dim >= 0; index /= a.shape()[dim--]) position[dim] = index % a.shape()[dim];
  const auto problem = [&]() -> std::string {
    switch (fault) {
      case MatrixFault::not_finite: return detail::not_finite;
      case MatrixFault::not_converged: return "did not converge";
      case MatrixFault::indefinite:
        return fmt::format(
            "is not positive definite: its leading minor of order {} is not positive; cholesky_ex gives a status for "
            "each matrix",
            pivot);
      default: return detail::singular_at(std::to_string(pivot), fault == MatrixFault::singular_triangle);
    }
  };
  throw FromData<LinAlgError>(detail::about_matrix(a, to_string(position), problem()));
}

}  // namespace argand::backend
