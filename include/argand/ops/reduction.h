#pragma once

// Reductions. With no `dim`, or an empty list, they reduce everything.

#include "argand/dispatch/op.h"
#include "argand/ops/elementwise.h"
#include "argand/prims/indexing.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op sum{"aten::sum(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                        "The sum of all elements; integers and bool give int64."};
inline constinit Op sum_dims{
    "aten::sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The sum over dim."};
inline constinit Op mean{"aten::mean(Tensor self, *, ScalarType? dtype=None) -> Tensor", "The mean of all elements."};
inline constinit Op mean_dims{
    "aten::mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The mean over dim."};
inline constinit Op amax{"aten::amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
                         "The largest element over dim."};
inline constinit Op amin{"aten::amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor",
                         "The smallest element over dim."};
inline constinit Op nansum{
    "aten::nansum(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The sum over dim, with NaN taken as 0."};
inline constinit Op prod{"aten::prod(Tensor self, *, ScalarType? dtype=None) -> Tensor",
                         "The product of all elements; integers and bool give int64."};
inline constinit Op prod_dim{
    "aten::prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The product along dim."};
inline constinit Op trace{"aten::trace(Tensor self) -> Tensor", "The sum of a matrix's diagonal."};
inline constinit Op max{"aten::max(Tensor self) -> Tensor", "The largest element."};
inline constinit Op max_dim{
    "aten::max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    "The largest element along dim, and its first position."};
inline constinit Op min{"aten::min(Tensor self) -> Tensor", "The smallest element."};
inline constinit Op min_dim{
    "aten::min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    "The smallest element along dim, and its first position."};
inline constinit Op argmax{
    "aten::argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor",
    "The first position of the largest element along dim, or in the flattened tensor. NaN wins."};
inline constinit Op argmin{
    "aten::argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor",
    "The first position of the smallest element along dim, or in the flattened tensor. NaN wins."};
inline constinit Op all{"aten::all(Tensor self) -> Tensor", "Whether every element is nonzero."};
inline constinit Op all_dim{"aten::all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor",
                            "Whether every element along dim is nonzero."};
inline constinit Op all_dims{"aten::all.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor",
                             "Whether every element over dim is nonzero; an empty list reduces nothing."};
inline constinit Op any{"aten::any(Tensor self) -> Tensor", "Whether some element is nonzero."};
inline constinit Op any_dim{"aten::any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor",
                            "Whether some element along dim is nonzero."};
inline constinit Op any_dims{"aten::any.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor",
                             "Whether some element over dim is nonzero; an empty list reduces nothing."};
inline constinit Op count_nonzero{"aten::count_nonzero(Tensor self, int? dim=None) -> Tensor",
                                  "How many elements along dim, or in all, are nonzero."};
inline constinit Op count_nonzero_dims{"aten::count_nonzero.dim_IntList(Tensor self, int[] dim) -> Tensor",
                                       "How many elements over dim are nonzero."};
inline constinit Op var{
    "aten::var.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor",
    "The variance over dim, which is real. The divisor is the count less correction, 1 by default."};
inline constinit Op std{
    "aten::std.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor",
    "The square root of var."};
inline constinit Op var_mean{
    "aten::var_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> "
    "(Tensor var, Tensor mean)",
    "var and mean together."};
inline constinit Op std_mean{
    "aten::std_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> "
    "(Tensor std, Tensor mean)",
    "std and mean together."};
inline constinit Op logsumexp{"aten::logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor",
                              "log(sum(exp(self))) over dim, without overflow."};
inline constinit Op softmax{"aten::softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor",
                            "exp(self), scaled to add up to 1 along dim."};
inline constinit Op log_softmax{"aten::log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor",
                                "The logarithm of softmax, without underflow."};
inline constinit Op linalg_vector_norm{
    "aten::linalg_vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, ScalarType? "
    "dtype=None) -> Tensor",
    "sum(abs(self)^ord)^(1/ord) over dim, without overflow on the way. ord may be 0 or infinite."};
}  // namespace op

struct VarOptions {
  std::optional<Scalar> correction = {};
  bool keepdim = false;
};

struct StdAndMean {
  Tensor std;
  Tensor mean;
};

struct VarAndMean {
  Tensor var;
  Tensor mean;
};

template <DTypeOrOptions O = DTypeOptions>
Tensor sum(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::sum, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor sum(const Tensor& self, const OptionalDims& dim, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::sum_dims, self, dim, keepdim, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor sum(const Tensor& self, const OptionalDims& dim, const O& dtype) {
  return sum(self, dim, false, dtype);
}
template <DTypeOrOptions O = DTypeOptions>
Tensor mean(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::mean, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor mean(const Tensor& self, const OptionalDims& dim, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::mean_dims, self, dim, keepdim, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor mean(const Tensor& self, const OptionalDims& dim, const O& dtype) {
  return mean(self, dim, false, dtype);
}
inline Tensor amax(const Tensor& self, const Dims& dim = {}, bool keepdim = false) {
  return dispatch(op::amax, self, dim, keepdim);
}
inline Tensor amin(const Tensor& self, const Dims& dim = {}, bool keepdim = false) {
  return dispatch(op::amin, self, dim, keepdim);
}
template <DTypeOrOptions O = DTypeOptions>
Tensor nansum(const Tensor& self, const OptionalDims& dim = {}, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::nansum, self, dim, keepdim, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor prod(const Tensor& self, const O& dtype = {}) {
  return dispatch(op::prod, self, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor prod(const Tensor& self, detail::StrictInteger dim, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::prod_dim, self, dim.value, keepdim, detail::dtype_in(dtype));
}
inline Tensor trace(const Tensor& self) { return dispatch(op::trace, self); }
// The parentheses keep the macros of <windows.h> away.
inline Tensor(max)(const Tensor& self) { return dispatch(op::max, self); }
inline Tensor(max)(const Tensor& self, const Tensor& other) { return maximum(self, other); }
inline ValuesAndIndices(max)(const Tensor& self, detail::StrictInteger dim, bool keepdim = false) {
  return dispatch<ValuesAndIndices>(op::max_dim, self, dim.value, keepdim);
}
inline Tensor argmax(const Tensor& self, std::optional<int64_t> dim = {}, bool keepdim = false) {
  return dispatch(op::argmax, self, dim, keepdim);
}
inline Tensor(min)(const Tensor& self) { return dispatch(op::min, self); }
inline Tensor(min)(const Tensor& self, const Tensor& other) { return minimum(self, other); }
inline ValuesAndIndices(min)(const Tensor& self, detail::StrictInteger dim, bool keepdim = false) {
  return dispatch<ValuesAndIndices>(op::min_dim, self, dim.value, keepdim);
}
inline Tensor argmin(const Tensor& self, std::optional<int64_t> dim = {}, bool keepdim = false) {
  return dispatch(op::argmin, self, dim, keepdim);
}
inline Tensor all(const Tensor& self) { return dispatch(op::all, self); }
inline Tensor all(const Tensor& self, const OptionalDims& dim, bool keepdim = false) {
  return dispatch(op::all_dims, self, dim, keepdim);
}
inline Tensor any(const Tensor& self) { return dispatch(op::any, self); }
inline Tensor any(const Tensor& self, const OptionalDims& dim, bool keepdim = false) {
  return dispatch(op::any_dims, self, dim, keepdim);
}
inline Tensor count_nonzero(const Tensor& self, const Dims& dim = {}) {
  return dispatch(op::count_nonzero_dims, self, dim);
}
inline Tensor var(const Tensor& self, const OptionalDims& dim = {}, const VarOptions& options = {}) {
  return dispatch(op::var, self, dim, options.correction, options.keepdim);
}
inline Tensor std(const Tensor& self, const OptionalDims& dim = {}, const VarOptions& options = {}) {
  return dispatch(op::std, self, dim, options.correction, options.keepdim);
}
inline VarAndMean var_mean(const Tensor& self, const OptionalDims& dim = {}, const VarOptions& options = {}) {
  return dispatch<VarAndMean>(op::var_mean, self, dim, options.correction, options.keepdim);
}
inline StdAndMean std_mean(const Tensor& self, const OptionalDims& dim = {}, const VarOptions& options = {}) {
  return dispatch<StdAndMean>(op::std_mean, self, dim, options.correction, options.keepdim);
}
inline Tensor logsumexp(const Tensor& self, const Dims& dim, bool keepdim = false) {
  return dispatch(op::logsumexp, self, dim, keepdim);
}
inline Tensor softmax(const Tensor& self, int64_t dim, std::optional<DType> dtype = {}) {
  return dispatch(op::softmax, self, dim, dtype);
}
inline Tensor log_softmax(const Tensor& self, int64_t dim, std::optional<DType> dtype = {}) {
  return dispatch(op::log_softmax, self, dim, dtype);
}

namespace linalg {
template <DTypeOrOptions O = DTypeOptions>
Tensor vector_norm(const Tensor& self, const Scalar& ord = 2, const OptionalDims& dim = {}, bool keepdim = false,
                   const O& dtype = {}) {
  return dispatch(argand::op::linalg_vector_norm, self, ord, dim, keepdim, detail::dtype_in(dtype));
}
}  // namespace linalg

}  // namespace argand
