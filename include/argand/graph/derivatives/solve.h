#pragma once

// Solvers, the triangular factorisations, determinants and the exponential.

#include <bit>

#include "argand/decomp/linalg_solve.h"
#include "argand/decomp/scaling.h"
#include "argand/graph/derivatives/rules.h"
#include "argand/graph/transform/blocks.h"
#include "argand/ops/linalg.h"

namespace argand::detail::transform {

inline Tensor hermitian_part(const Tensor& a) { return (a + mH(a)) * 0.5; }

/// b times the inverse of an upper triangle.
inline Tensor over_upper(const Tensor& b, const Tensor& upper) { return mT(substitute(mT(upper), mT(b), false)); }

/// dB - dA X, for A X = B.
inline Tensor residual_tangent(const Tensor& da, const Tensor& db, const Tensor& x) {
  return plus(db, da.defined() ? matmul(da, -x) : Tensor());
}

inline Value triangular_derivative(const DerivativeCall& call) {
  const bool upper = call.arg<bool>(2);
  const bool is_unit = call.arg<bool>(3);
  Tensor da = call.tangent(0);
  if (da.defined()) da = upper ? triu(da, int{is_unit}) : tril(da, -int{is_unit});
  return substitute(call.arg(0), residual_tangent(da, call.tangent(1), call.results[0]), upper, is_unit);
}

/// L^-1 dA L^-H is F + F^H, for the lower triangle F = L^-1 dL. As in PyTorch, only Hermitian changes of A count.
inline Value cholesky_derivative(const DerivativeCall& call) {
  const Tensor& l = call.results[0];
  const Tensor both = over_upper(substitute(l, hermitian_part(call.tangent(0)), false), mH(l));
  return matmul(l, tril(both) * (1 - 0.5 * eye(l.size(-1), real_dtype(l.dtype()))));
}

/// L^-1 P dA U^-1 is L^-1 dL below the diagonal and dU U^-1 above. The identity makes both factors square.
inline Value lu_derivative(const DerivativeCall& call) {
  const Tensor& lu = call.results[0];
  const int64_t rows = lu.size(-2);
  const int64_t columns = lu.size(-1);
  const Tensor l = constant_pad_nd(tril(lu, -1), {0, rows - columns}) + eye(rows, lu.dtype());
  const Tensor u =
      constant_pad_nd(triu(lu), {0, 0, 0, columns - rows}) + diag_embed((arange(columns) >= rows).to(lu.dtype()));
  const Tensor order = expand(unsqueeze(prims::lu_permutation(call.results[1], rows), -1), lu.shape());
  const Tensor both = over_upper(substitute(l, prims::gather(call.tangent(0), -2, order), false, true), u);
  return matmul(l, tril(both, -1)) + matmul(triu(both), u);
}

/// The trace of the product of two matrices.
inline Tensor trace_of_product(const Tensor& a, const Tensor& b) { return sum(mT(a) * b, {-2, -1}); }

/// The adjugate of an upper triangle, with no division: that of [[A, B], [0, D]] is [[det D adj A, -adj A B adj D], [0,
/// det A adj D]]. The blocks of one size are a batch.
inline Tensor triangular_adjugate(const Tensor& given) {
  const int64_t n = given.size(-1);
  const auto size = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
  const Tensor upper =
      constant_pad_nd(given, {0, size - n, 0, size - n}) + diag_embed((arange(size) >= n).to(given.dtype()));
  Tensor determinants = unsqueeze(unsqueeze(linalg::diagonal(upper), -1), -1);
  Tensor adjugates = ones_like(determinants);
  for (int64_t side = 1; side < size; side *= 2) {
    const auto half = [](const Tensor& blocks, int64_t which) { return slice(blocks, -3, which, {}, 2); };
    const Tensor pairs = diagonal(unflatten(unflatten(upper, -1, {-1, 2 * side}), -3, {-1, 2 * side}), 0, -4, -2);
    const Tensor corners = movedim(pairs, -1, -3)[{ellipsis, Slice(0, side), Slice(side, {})}];
    const Tensor first = half(adjugates, 0);
    const Tensor second = half(adjugates, 1);
    adjugates = cat({cat({first * half(determinants, 1), -matmul(matmul(first, corners), second)}, -1),
                     constant_pad_nd(second * half(determinants, 0), {side, 0})},
                    -2);
    determinants = half(determinants, 0) * half(determinants, 1);
  }
  return adjugates[{ellipsis, 0, Slice(0, n), Slice(0, n)}];
}

/// For P A = L D U, where D has the pivots that are not zero, adj A = det(P D) adj(U) D^-1 L^-1 P.
inline Value determinant_derivative(const DerivativeCall& call) {
  const Tensor a = factorisable(call.arg(0));
  const int64_t n = a.size(-1);
  const auto [lu, pivots, info] = prims::lu_factor(a, false);
  const Tensor scales = where(linalg::diagonal(lu) == 0, 1, linalg::diagonal(lu));
  const Tensor order = (unsqueeze(prims::lu_permutation(pivots, n), -1) == arange(n)).to(a.dtype());
  const Tensor adjugate = matmul(triangular_adjugate(triu(lu) / unsqueeze(scales, -1)),
                                 substitute(lu, order, false, true) / unsqueeze(scales, -1));
  return prod(where(pivots == arange(1, n + 1, DType::int32), scales, -scales), -1) *
         trace_of_product(adjugate, call.tangent(0));
}

inline Value slogdet_derivative(const DerivativeCall& call) {
  const Tensor a = factorisable(call.arg(0));
  const Tensor change = trace_of_product(prims::solve(a, identity_like(a), false).result, call.tangent(0));
  return {a.is_complex() ? imag(change) * (call.results[0] * imaginary_unit) : Tensor(), real(change)};
}

/// The corner of the exponential of [[A, E], [0, A]]. E is scaled so that it adds no squarings.
inline Tensor change_of_exponential(const Tensor& a, const Tensor& e) {
  const int64_t n = a.size(-1);
  const Tensor exponent = exponent_over(e, {e.dim() - 2, e.dim() - 1});
  const Tensor block = cat({cat({a, scaled_down(e, exponent)}, -1), constant_pad_nd(a, {n, 0})}, -2);
  return times_power_of_two(narrow(narrow(prims::matrix_exp(block), -2, 0, n), -1, n, n), exponent);
}

inline Value exponential_derivative(const DerivativeCall& call) {
  const Tensor& a = call.arg(0);
  return call_with_adjoint([&](const TensorList& e) { return TensorList{change_of_exponential(a, e[0])}; },
                           [&](const TensorList& e) { return TensorList{change_of_exponential(mH(a), e[0])}; },
                           {call.tangent(0)});
}

inline void add_solver_derivatives(const Rules& rules) {
  constexpr LinearForms in_second{0b10};
  rules.derivative(prims::op::solve, [](const DerivativeCall& call) -> Value {
    return prims::solve(call.arg(0), residual_tangent(call.tangent(0), call.tangent(1), call.results[0]), false).result;
  });
  rules.adjoint(prims::op::solve, in_second,
                [](const AdjointCall& call) { return prims::solve(mH(call.arg(0)), call.cotangent(), false).result; });
  rules.derivative(prims::op::solve_triangular, triangular_derivative);
  rules.adjoint(prims::op::solve_triangular, in_second, [](const AdjointCall& call) {
    return substitute(mH(call.arg(0)), call.cotangent(), !call.arg<bool>(2), call.arg<bool>(3));
  });
  rules.derivative(prims::op::cholesky, cholesky_derivative);
  rules.derivative(prims::op::lu_factor, lu_derivative);
  rules.derivative(op::linalg_det, determinant_derivative);
  rules.derivative(op::linalg_slogdet, slogdet_derivative);
  rules.derivative(prims::op::matrix_exp, exponential_derivative);
}

}  // namespace argand::detail::transform
