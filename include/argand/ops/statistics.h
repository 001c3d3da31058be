#pragma once

// How the values of a tensor are distributed. All but `nanmean` need an order, and so real input.

#include "argand/dispatch/op.h"
#include "argand/prims/indexing.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op nanmean{
    "aten::nanmean(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
    "The mean over dim of the elements that are not NaN."};
inline constinit Op kthvalue{
    "aten::kthvalue(Tensor self, int k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)",
    "The k-th smallest entry along dim, counted from 1, and its position."};
inline constinit Op quantile{
    "aten::quantile(Tensor self, Tensor q, int? dim=None, bool keepdim=False, *, str interpolation=\"linear\") -> "
    "Tensor",
    "The values that the fractions q lie below, with q's dimension first. interpolation may also be \"lower\", "
    "\"higher\", \"nearest\" or \"midpoint\"."};
inline constinit Op quantile_scalar{
    "aten::quantile.scalar(Tensor self, float q, int? dim=None, bool keepdim=False, *, str interpolation=\"linear\") "
    "-> Tensor",
    "quantile for one fraction."};
inline constinit Op histc{
    "aten::histc(Tensor self, int bins=100, Scalar min=0, Scalar max=0) -> Tensor",
    "How many elements fall in each of equal bins from min to max, or over the data's range if those are equal."};
inline constinit Op isin{
    "aten::isin.Tensor_Tensor(Tensor elements, Tensor test_elements, *, bool assume_unique=False, bool invert=False) "
    "-> Tensor",
    "Whether each of elements is among test_elements."};
inline constinit Op unique{"aten::unique(Tensor self) -> Tensor",
                           "The distinct elements, in order. The count depends on the data."};
}  // namespace op

struct QuantileOptions {
  std::string interpolation = "linear";
};

struct IsinOptions {
  bool assume_unique = false;
  bool invert = false;
};

template <DTypeOrOptions O = DTypeOptions>
Tensor nanmean(const Tensor& self, const OptionalDims& dim = {}, bool keepdim = false, const O& dtype = {}) {
  return dispatch(op::nanmean, self, dim, keepdim, detail::dtype_in(dtype));
}
inline ValuesAndIndices kthvalue(const Tensor& self, int64_t k, int64_t dim = -1, bool keepdim = false) {
  return dispatch<ValuesAndIndices>(op::kthvalue, self, k, dim, keepdim);
}
inline Tensor quantile(const Tensor& self, const Tensor& q, std::optional<int64_t> dim = {}, bool keepdim = false,
                       const QuantileOptions& options = {}) {
  return dispatch(op::quantile, self, q, dim, keepdim, options.interpolation);
}
inline Tensor quantile(const Tensor& self, double q, std::optional<int64_t> dim = {}, bool keepdim = false,
                       const QuantileOptions& options = {}) {
  return dispatch(op::quantile_scalar, self, q, dim, keepdim, options.interpolation);
}
inline Tensor histc(const Tensor& self, int64_t bins = 100, const Scalar& min = 0, const Scalar& max = 0) {
  return dispatch(op::histc, self, bins, min, max);
}
inline Tensor isin(const Tensor& elements, const Tensor& test_elements, const IsinOptions& options = {}) {
  return dispatch(op::isin, elements, test_elements, options.assume_unique, options.invert);
}
inline Tensor unique(const Tensor& self) { return dispatch(op::unique, self); }

}  // namespace argand
