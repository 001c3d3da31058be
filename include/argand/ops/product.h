#pragma once

// Matrix products. Operands promote, and a real one costs half the arithmetic of a complex one.

#include "argand/core/error.h"
#include "argand/dispatch/op.h"
#include "argand/prims/product.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op mm{"aten::mm(Tensor self, Tensor mat2) -> Tensor", "The product of two matrices."};
inline constinit Op bmm{"aten::bmm(Tensor self, Tensor mat2) -> Tensor",
                        "The products of two equally long batches of matrices."};
inline constinit Op mv{"aten::mv(Tensor self, Tensor vec) -> Tensor", "A matrix times a vector."};
inline constinit Op dot{"aten::dot(Tensor self, Tensor tensor) -> Tensor",
                        "The sum of the products of two vectors' elements; neither is conjugated."};
inline constinit Op vdot{"aten::vdot(Tensor self, Tensor other) -> Tensor", "The dot product of conj(self) and other."};
inline constinit Op matmul{"aten::matmul(Tensor self, Tensor other) -> Tensor",
                           "The product of vectors, matrices or batches of matrices, which broadcast."};
inline constinit Op matmul_3m{
    "argand::matmul_3m(Tensor self, Tensor other) -> Tensor",
    "matmul by three real products, not four: faster, but a small imaginary part may lose its digits."};
inline constinit Op outer{"aten::outer(Tensor self, Tensor vec2) -> Tensor",
                          "The matrix of self[i] * vec2[j]; neither is conjugated."};
inline constinit Op inner{"aten::inner(Tensor self, Tensor other) -> Tensor",
                          "Dot products along the last dimensions, for every pair of the other indices."};
inline constinit Op kron{"aten::kron(Tensor self, Tensor other) -> Tensor",
                         "The Kronecker product: a block for each element of self, which is other times that element."};
inline constinit Op tensordot{"aten::tensordot(Tensor self, Tensor other, int[] dims_self, int[] dims_other) -> Tensor",
                              "Sums products over pairs of dimensions; self's other dimensions come first."};
inline constinit Op addmm{
    "aten::addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    "beta * self + alpha * mm(mat1, mat2)."};
inline constinit Op addmm_{
    "aten::addmm_(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    "addmm, in place."};
inline constinit Op addmv{
    "aten::addmv(Tensor self, Tensor mat, Tensor vec, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    "beta * self + alpha * mv(mat, vec)."};
inline constinit Op addr{
    "aten::addr(Tensor self, Tensor vec1, Tensor vec2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    "beta * self + alpha * outer(vec1, vec2)."};
inline constinit Op baddbmm{
    "aten::baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor",
    "beta * self + alpha * bmm(batch1, batch2)."};
}  // namespace op

/// The keyword arguments of `addmm` and its kin. A beta of 0 ignores self, even a NaN in it.
struct AddProductOptions {
  Scalar beta = 1;
  Scalar alpha = 1;
};

inline Tensor mm(const Tensor& self, const Tensor& mat2) { return dispatch(op::mm, self, mat2); }
inline Tensor bmm(const Tensor& self, const Tensor& mat2) { return dispatch(op::bmm, self, mat2); }
inline Tensor mv(const Tensor& self, const Tensor& vec) { return dispatch(op::mv, self, vec); }
inline Tensor dot(const Tensor& self, const Tensor& tensor) { return dispatch(op::dot, self, tensor); }
inline Tensor vdot(const Tensor& self, const Tensor& other) { return dispatch(op::vdot, self, other); }
inline Tensor matmul(const Tensor& self, const Tensor& other) { return dispatch(op::matmul, self, other); }
/// With k terms, the imaginary part is within (k + 4) u of (|Ar| + |Ai|)(|Br| + |Bi|) + |Ar||Br| + |Ai||Bi|, where
/// u is half an epsilon. `matmul` keeps it within 2 k u of |Ar||Bi| + |Ai||Br|, which can be far smaller.
inline Tensor matmul_3m(const Tensor& self, const Tensor& other) { return dispatch(op::matmul_3m, self, other); }
inline Tensor outer(const Tensor& self, const Tensor& vec2) { return dispatch(op::outer, self, vec2); }
inline Tensor inner(const Tensor& self, const Tensor& other) { return dispatch(op::inner, self, other); }
inline Tensor kron(const Tensor& self, const Tensor& other) { return dispatch(op::kron, self, other); }
inline Tensor tensordot(const Tensor& self, const Tensor& other, const Dims& dims_self, const Dims& dims_other) {
  return dispatch(op::tensordot, self, other, dims_self, dims_other);
}
/// Pairs the last `dims` dimensions of self with the first of other.
template <std::integral I = int>
Tensor tensordot(const Tensor& self, const Tensor& other, I dims = 2) {
  const auto count = static_cast<int64_t>(dims);
  if (count < 0 || count > self.dim()) {
    throw ValueError("tensordot: dims is " + std::to_string(count) + ", but must be from 0 to the rank of self");
  }
  return tensordot(self, other, Dims::range(-count, 0), Dims::range(0, count));
}
inline Tensor addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2, const AddProductOptions& options = {}) {
  return dispatch(op::addmm, self, mat1, mat2, options.beta, options.alpha);
}
inline Tensor addmm_(const Tensor& self, const Tensor& mat1, const Tensor& mat2,
                     const AddProductOptions& options = {}) {
  return dispatch(op::addmm_, self, mat1, mat2, options.beta, options.alpha);
}
inline Tensor addmv(const Tensor& self, const Tensor& mat, const Tensor& vec, const AddProductOptions& options = {}) {
  return dispatch(op::addmv, self, mat, vec, options.beta, options.alpha);
}
inline Tensor addr(const Tensor& self, const Tensor& vec1, const Tensor& vec2, const AddProductOptions& options = {}) {
  return dispatch(op::addr, self, vec1, vec2, options.beta, options.alpha);
}
inline Tensor baddbmm(const Tensor& self, const Tensor& batch1, const Tensor& batch2,
                      const AddProductOptions& options = {}) {
  return dispatch(op::baddbmm, self, batch1, batch2, options.beta, options.alpha);
}

}  // namespace argand
