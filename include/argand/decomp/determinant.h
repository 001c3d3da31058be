#pragma once

// Determinants, as a mantissa and a power of two until the end.

#include <numbers>

#include "argand/decomp/linalg_solve.h"
#include "argand/decomp/scaling.h"

namespace argand::detail {

inline constinit Op scaled_determinant{
    "argand::_scaled_determinant(Tensor a) -> (Tensor, Tensor)",
    "Mantissas, and their whole exponents as floats, for one dimension of matrices."};

/// Powers of two give each row, and then each column, the same largest exponent. That is well above 0, to leave the
/// small elements most of the range.
inline TensorList scaled_determinant_decomp(const Tensor& a) {
  const int headroom = real_dtype(a.dtype()) == DType::float32 ? 60 : 500;
  const Tensor exponents = exponents_of(a);
  const Tensor of_rows = finite_or_zero(amax(exponents, 2, true)) - headroom;
  const Tensor of_columns = finite_or_zero(amax(exponents - of_rows, 1, true) - headroom);
  const auto [lu, pivots, info] = prims::lu_factor(times_power_of_two(a, -(of_rows + of_columns)), false);
  const Tensor diagonal = linalg::diagonal(lu);
  const auto [mantissa, exponent] =
      scaled_products(where(pivots == arange(1, a.size(-1) + 1, DType::int32), diagonal, -diagonal));
  return {mantissa, (exponent + sum(of_rows + mT(of_columns), {1, 2}, false, DType::int64)).to(exponents.dtype())};
}

inline std::pair<Tensor, Tensor> mantissa_and_exponent(const Tensor& given) {
  check_square(given);
  const Tensor a = factorisable(given);
  const Dims batch = batch_shape(a);
  if (a.numel() == 0) return {ones(batch, a.dtype()), zeros(batch, real_dtype(a.dtype()))};
  const auto parts = dispatch<TensorList>(scaled_determinant, reshape(a, {-1, a.size(-1), a.size(-1)}));
  return {view(parts[0], batch), view(parts[1], batch)};
}

inline Tensor det_decomp(const Tensor& a) {
  const auto [mantissa, exponent] = mantissa_and_exponent(a);
  return times_power_of_two(mantissa, exponent).to(a.dtype());
}

inline TensorList slogdet_decomp(const Tensor& a) {
  const auto [mantissa, exponent] = mantissa_and_exponent(a);
  const Tensor size = abs(mantissa);
  const Tensor sign = mantissa / where(size == 0, 1, size);  // Unlike sgn, this keeps a NaN.
  return {sign.to(a.dtype()), rounded_to(add(log(size), exponent, {std::numbers::ln2}), a.dtype())};
}

inline Dims last_two_dims(const Call& /*call*/, int64_t rank) {
  return Dims::range(std::max<int64_t>(rank - 2, 0), rank);
}

inline void add_determinant_decompositions(const Decomposer& decompose) {
  decompose.private_core(
      scaled_determinant,
      [](const Tensor& a) {
        return TensorList{meta_tensor({a.size(0)}, a.dtype()), meta_tensor({a.size(0)}, real_dtype(a.dtype()))};
      },
      scaled_determinant_decomp);
  decompose(op::linalg_det, by_slabs(det_decomp, 1, last_two_dims));
  decompose(op::linalg_slogdet, by_slabs(slogdet_decomp, 1, last_two_dims));
}

}  // namespace argand::detail
