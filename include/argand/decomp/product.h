#pragma once

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
#include "argand/prims/meta/product.h"

namespace argand::detail {

/// The product that `Meta` describes, as one `prims::bmm`.
template <Tensor (*Meta)(const Tensor&, const Tensor&)>
Tensor matmul_decomp(const Tensor& self, const Tensor& other) {
  const Tensor result = Meta(self, other);
  const DType wide = compute_dtype(result.dtype());
  const Tensor a = in_precision(self.dim() > 1 ? self : unsqueeze(self, 0), wide);
  const Tensor b = in_precision(other.dim() > 1 ? other : unsqueeze(other, 1), wide);
  const Dims batch = broadcast_shapes(batch_shape(a), batch_shape(b));
  const auto stacked = [&](const Tensor& operand) {
    const Dims matrix = {operand.size(-2), operand.size(-1)};
    return reshape(expand(operand, concat(batch, matrix)), concat(checked_numel(batch), matrix));
  };
  const Tensor left = stacked(a);
  return reshape(prims::bmm(left, stacked(b)), result.shape()).to(result.dtype());
}

inline Tensor outer_decomp(const Tensor& self, const Tensor& vec2) {
  ARGAND_CHECK(self.dim() == 1 && vec2.dim() == 1, ShapeError, "got shapes {} and {}, but needs two vectors",
               self.shape(), vec2.shape());
  return unsqueeze(self, 1) * vec2;
}

inline Tensor inner_decomp(const Tensor& self, const Tensor& other) {
  if (self.dim() == 0 || other.dim() == 0) return self * other;
  ARGAND_CHECK(self.size(-1) == other.size(-1), ShapeError,
               "got shapes {} and {}, but their last dimensions must be equal", self.shape(), other.shape());
  if (is_inflated(self) || is_inflated(other)) return dispatch(op::tensordot, self, other, Dims(-1), Dims(-1));
  const Dims left = self.shape().slice(0, self.dim() - 1);
  const Dims right = other.shape().slice(0, other.dim() - 1);
  const Tensor rows = reshape(self, {checked_numel(left), self.size(-1)});
  return reshape(mm(rows, mT(reshape(other, {checked_numel(right), other.size(-1)}))), concat(left, right));
}

inline Tensor kron_decomp(const Tensor& self, const Tensor& other) {
  Dims left;
  Dims right;
  Dims shape;
  for (int64_t back = std::max(self.dim(), other.dim()); back > 0; --back) {
    const int64_t blocks = back <= self.dim() ? self.size(-back) : 1;
    const int64_t block = back <= other.dim() ? other.size(-back) : 1;
    shape.push_back(checked_mul(blocks, block));
    for (const bool is_left : {true, false}) {
      if ((is_left ? blocks : block) == 1) continue;  // Keeps the rank within its limit.
      left.push_back(is_left ? blocks : 1);
      right.push_back(is_left ? 1 : block);
    }
  }
  return reshape(reshape(self, left) * reshape(other, right), shape);
}

/// As in PyTorch, a dimension of size 1 pairs with any other, which is then summed alone.
inline Tensor tensordot_decomp(const Tensor& self, const Tensor& other, const Dims& dims_self, const Dims& dims_other) {
  ARGAND_CHECK(dims_self.size() == dims_other.size(), ValueError, "got dimensions {} and {}, but they must pair up",
               dims_self, dims_other);
  ARGAND_CHECK(dims_self.empty() || (self.dim() > 0 && other.dim() > 0), IndexError,
               "got shapes {} and {}, but a 0-d tensor has no dimension to sum over", self.shape(), other.shape());
  const Dims summed_a = wrap_dims(dims_self, self.dim());
  const Dims summed_b = wrap_dims(dims_other, other.dim());
  const DType dtype = promote_types(self.dtype(), other.dtype());
  Tensor a = in_precision(self, compute_dtype(dtype));
  Tensor b = in_precision(other, compute_dtype(dtype));
  for (int64_t i = 0; i < summed_a.size(); ++i) {
    if (a.size(summed_a[i]) == b.size(summed_b[i])) continue;
    ARGAND_CHECK(a.size(summed_a[i]) == 1 || b.size(summed_b[i]) == 1, ShapeError,
                 "dimension {} of {} pairs with dimension {} of {}, so their sizes must be equal", dims_self[i],
                 self.shape(), dims_other[i], other.shape());
    if (a.size(summed_a[i]) == 1) {
      b = sum(b, summed_b[i], true, b.dtype());
    } else {
      a = sum(a, summed_a[i], true, a.dtype());
    }
  }
  return grouped_product(permute(a, concat(other_dims(summed_a, a.dim()), summed_a)),
                         permute(b, concat(summed_b, other_dims(summed_b, b.dim()))), 0, summed_a.size())
      .to(dtype);
}

/// beta self + alpha Multiply(a, b). As in PyTorch, integer tensors truncate real factors.
template <Tensor (*Multiply)(const Tensor&, const Tensor&)>
Tensor addmm_decomp(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta, const Scalar& alpha) {
  DType dtype = result_type(self, a, b);
  if (beta.is_complex() || alpha.is_complex()) dtype = complex_dtype(dtype);
  const DType wide = compute_dtype(dtype);
  const auto times = [&](const Tensor& tensor, const Scalar& factor) {
    if (factor == 1) return tensor;
    if (is_inexact(dtype)) return tensor * factor;
    return tensor * (dtype == DType::bool_ ? Scalar(factor.to<bool>()) : Scalar(factor.to<int64_t>()));
  };
  const Tensor left = in_precision(a, wide);
  const Tensor product = times(Multiply(left, in_precision(b, wide)), alpha);
  ARGAND_CHECK(broadcast_shapes(self.shape(), product.shape()) == product.shape(), ShapeError,
               "self {} does not broadcast to the product's shape, {}", self.shape(), product.shape());
  return (beta == 0 ? product : product + times(in_precision(self, wide), beta)).to(dtype);
}

inline Tensor addr_decomp(const Tensor& self, const Tensor& vec1, const Tensor& vec2, const Scalar& beta,
                          const Scalar& alpha) {
  const bool is_one_pass = beta == 1 && alpha == 1 && !beta.is_complex() && !alpha.is_complex() && vec1.dim() == 1 &&
                           vec2.dim() == 1 && self.shape() == Dims({vec1.numel(), vec2.numel()}) &&
                           is_floating_point(result_type(self, vec1, vec2));
  return is_one_pass ? fma(unsqueeze(vec1, 1), vec2, self) : addmm_decomp<outer>(self, vec1, vec2, beta, alpha);
}

inline void add_product_decompositions(const Decomposer& decompose) {
  const auto add = [&](const OpNames& ops, const Function& meta, const Function& body) {
    decompose.core(ops, meta);
    decompose(ops, body);
  };
  add(op::mm, &product_meta<2, 2>, &matmul_decomp<product_meta<2, 2>>);
  add(op::bmm, &product_meta<3, 3>, &matmul_decomp<product_meta<3, 3>>);
  add(op::mv, &product_meta<2, 1>, &matmul_decomp<product_meta<2, 1>>);
  add(op::dot, &product_meta<1, 1>, &matmul_decomp<product_meta<1, 1>>);
  add(op::vdot, &product_meta<1, 1>,
      [](const Tensor& self, const Tensor& other) { return dot(self.is_complex() ? conj(self) : self, other); });
  add({op::matmul, op::matmul_3m}, matmul_meta, &matmul_decomp<matmul_meta>);
  decompose(op::outer, outer_decomp);
  decompose(op::inner, inner_decomp);
  decompose(op::kron, kron_decomp);
  decompose(op::tensordot, tensordot_decomp);
  decompose(op::addmm, &addmm_decomp<mm>);
  decompose(op::addmv, &addmm_decomp<mv>);
  decompose(op::addr, addr_decomp);
  decompose(op::baddbmm, &addmm_decomp<bmm>);
  decompose.in_place(op::addmm_);
}

}  // namespace argand::detail
