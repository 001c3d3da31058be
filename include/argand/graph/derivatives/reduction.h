#pragma once

#include "argand/decomp/softmax.h"
#include "argand/decomp/totals.h"
#include "argand/graph/derivatives/rules.h"
#include "argand/ops/order.h"

namespace argand::detail::transform {

/// The sum over just these dimensions, in the shape of the call's result.
inline Tensor summed(const DerivativeCall& call, const Tensor& terms, const Dims& dims) {
  return reshape(prims::sum(terms, dims), call.results[0].shape());
}

inline Tensor kept_result(const DerivativeCall& call, const Dims& dims) {
  return in_compute_dtype(reshape(call.results[0], kept_shape(call.arg(0), dims)));
}

inline Tensor spread_back(const AdjointCall& call, const Dims& dims) {
  return reshape(call.cotangent(), kept_shape(call.arg(0), dims));
}

/// Equal shares for the elements that `is_extreme` marks.
inline Tensor shares_among(const Tensor& is_extreme, const Dims& dims, DType dtype) {
  const Tensor marks = is_extreme.to(real_dtype(compute_dtype(dtype)));
  return marks / restore_dims(prims::sum(marks, dims), dims, true);
}

inline Value extreme_derivative(const DerivativeCall& call) {
  const Tensor& x = call.arg(0);
  const Dims dims = reduced_dims(x, call.arg<OptionalDims>(1));
  const Tensor is_extreme = (x.to(call.results[0].dtype()) == kept_result(call, dims)) | isnan(x);
  return summed(call, where(is_extreme, call.tangent(0) * shares_among(is_extreme, dims, x.dtype()), 0), dims);
}

inline Value product_derivative(const DerivativeCall& call) {
  const Dims dims = reduced_dims(call.arg(0), call.arg<OptionalDims>(1));
  const Tensor product = unsqueeze(in_compute_dtype(call.results[0]), -1);
  const auto as_lines = [&](const Tensor& x) {
    return reshape(permute(x.to(product.dtype()), concat(other_dims(dims, x.dim()), dims)),
                   concat(call.results[0].shape(), count_over(x, dims)));
  };
  const auto before = [](const Tensor& lines) { return constant_pad_nd(cumprod(lines, -1), {1, -1}, 1); };
  const Tensor x = as_lines(call.arg(0));
  // The quotient is in range where partial products may not be. Those are right where a factor is zero.
  const Tensor divides = isfinite(product) & (product != 0);
  const Tensor rest = where(divides, 1, x);
  const Tensor others = where(divides, product / where(divides, x, 1), before(rest) * flip(before(flip(rest, -1)), -1));
  return sum(as_lines(call.tangent(0)) * others, -1);
}

inline Value squares_derivative(const DerivativeCall& call) {
  const Dims& dims = call.arg<Dims>(1);
  const auto divisor = call.arg<double>(3);
  Tensor x = in_compute_dtype(call.arg(0));
  if (call.arg<bool>(2)) x = x - (dims.empty() ? x : mean(x, dims, true));
  if (!call.arg<bool>(4)) return summed(call, real_product(x, call.tangent(0)), dims) * (2 / divisor);
  return summed(call, real_product(quotient_or(x, call.results[0], 0), call.tangent(0)), dims) / divisor;
}

inline Value norm_derivative(const DerivativeCall& call) {
  const auto ord = call.arg<double>(1);
  if (ord == 0) return {};
  const Dims dims = dims_or_all(call.arg(0), call.arg<OptionalDims>(2));
  const Tensor norm = kept_result(call, dims);
  const Tensor x = call.arg(0).to(promote_types(call.arg(0).dtype(), norm.dtype()));
  Tensor slope = ord == 2 ? quotient_or(x, norm, 0) : sgn(x);
  if (std::isinf(ord)) {
    const Tensor extreme = restore_dims((ord > 0 ? prims::amax : prims::amin)(abs(x), dims, {}), dims, true);
    slope = slope * shares_among((abs(x) == extreme) | isnan(x), dims, x.dtype());
  } else if (ord != 1 && ord != 2) {
    const Tensor is_flat = (x == 0) | (norm == 0);
    slope = where(is_flat, 0, slope * pow(where(is_flat, 1, quotient_or(abs(x), norm, 1)), ord - 1));
  }
  return summed(call, real_product(slope, call.tangent(0)), dims);
}

/// dy / y is the running sum of dx / x, over the factors that are not zero. The term of a zero is the product without
/// it. That of the second zero is zero, but its derivative is not.
inline Tensor running_product_tangent(const Tensor& x, const Tensor& y, const Tensor& dx, int64_t dim) {
  const Tensor is_zero = x == 0;
  Tensor dy = y * cumsum(where(is_zero, 0, dx) / where(is_zero, 1, x), dim);
  for (const int turn : {1, 2}) {
    const Tensor is_that_zero = is_zero & (cumsum(is_zero, dim) == turn);
    dy = dy + cumprod(where(is_that_zero, 1, x), dim) * cumsum(where(is_that_zero, dx, 0), dim);
  }
  return dy;
}

inline Value scan_derivative(const DerivativeCall& call) {
  const auto dim = call.arg<int64_t>(1);
  const std::string& fold = call.arg<std::string>(2);
  const Tensor& x = call.arg(0);
  if (fold == "sum") return prims::scan(call.tangent(0), dim, fold);
  if (fold != "prod")
    return prims::gather(call.tangent(0), dim, (fold == "max" ? cummax(x, dim) : cummin(x, dim)).indices);
  return running_product_tangent(x, call.results[0], call.tangent(0), dim);
}

inline void add_reduction_derivatives(const Rules& rules) {
  using Adjoint = const AdjointCall&;
  rules.adjoint(op::sum, in_first, [](Adjoint call) { return call.cotangent(); });
  rules.adjoint(op::sum_dims, in_first,
                [](Adjoint call) { return spread_back(call, dims_or_all(call.arg(0), call.arg<OptionalDims>(1))); });
  rules.adjoint(prims::op::sum, in_first,
                [](Adjoint call) { return spread_back(call, reduced_dims(call.arg(0), call.arg<OptionalDims>(1))); });
  rules.adjoint(divided_sum, in_first, [](Adjoint call) {
    return spread_back(call, dims_or_all(call.arg(0), call.arg<Dims>(1))) / call.arg<double>(4);
  });
  rules.derivative({prims::op::amax, prims::op::amin}, extreme_derivative);
  rules.derivative({prims::op::prod, product_in_range}, product_derivative);
  rules.derivative(sum_of_squares, squares_derivative);
  rules.derivative(op::linalg_vector_norm, norm_derivative);
  rules.derivative(exponential_excess, [](const DerivativeCall& call) -> Value {
    const Tensor change = plus(call.tangent(0), call.tangent(1).defined() ? -call.tangent(1) : Tensor());
    return summed(call, change * exp(call.arg(0) - call.arg(1)), call.arg<Dims>(2));
  });
  // Through its decomposition it would take two more passes.
  rules.derivative(op::softmax, [](const DerivativeCall& call) -> Value {
    const Tensor weights = in_compute_dtype(call.results[0]);
    return weights * (call.tangent(0) - sum(weights * call.tangent(0), call.arg<int64_t>(1), true));
  });
  rules.derivative(prims::op::scan, scan_derivative);
  rules.adjoint(prims::op::scan, in_first, [](Adjoint call) {
    if (call.arg<std::string>(2) != "sum") refuse_nonlinear(call.op.name(), Linearity::nonlinear);
    const auto dim = call.arg<int64_t>(1);
    return flip(prims::scan(flip(call.cotangent(), dim), dim, "sum"), dim);
  });
}

}  // namespace argand::detail::transform
