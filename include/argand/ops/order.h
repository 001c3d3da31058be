#pragma once

// Sorting, searching and running totals along a dimension. Every sort is stable, and takes NaN as the largest.

#include "argand/dispatch/op.h"
#include "argand/prims/indexing.h"
#include "argand/prims/options.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op sort{
    "aten::sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)",
    "The entries along dim in order, and where each was."};
inline constinit Op sort_stable{
    "aten::sort.stable(Tensor self, *, bool? stable, int dim=-1, bool descending=False) -> (Tensor values, Tensor "
    "indices)",
    "sort, which is stable anyway."};
inline constinit Op argsort{"aten::argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor",
                            "The positions that sort dim."};
inline constinit Op argsort_stable{
    "aten::argsort.stable(Tensor self, *, bool stable, int dim=-1, bool descending=False) -> Tensor",
    "argsort, which is stable anyway."};
inline constinit Op topk{
    "aten::topk(Tensor self, int k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor "
    "indices)",
    "The k largest or smallest entries along dim, always in order."};
inline constinit Op median{"aten::median(Tensor self) -> Tensor",
                           "The middle element, the lower of two; NaN if there is one."};
inline constinit Op median_dim{
    "aten::median.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)",
    "The median along dim, and its position."};
inline constinit Op searchsorted{
    "aten::searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, str? "
    "side=None, Tensor? sorter=None) -> Tensor",
    "Where each element would go in the last dimension of sorted_sequence: before its equals, or after them if right."};
inline constinit Op searchsorted_scalar{
    "aten::searchsorted.Scalar(Tensor sorted_sequence, Scalar self, *, bool out_int32=False, bool right=False, str? "
    "side=None, Tensor? sorter=None) -> Tensor",
    "searchsorted for one number."};
inline constinit Op cumsum{"aten::cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor",
                           "The running sum along dim, accumulated in double precision; integers and bool give int64."};
inline constinit Op cumprod{
    "aten::cumprod(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor",
    "The running product along dim, accumulated in double precision; integers and bool give int64."};
inline constinit Op cummax{"aten::cummax(Tensor self, int dim) -> (Tensor values, Tensor indices)",
                           "The largest element so far along dim, and its last position."};
inline constinit Op cummin{"aten::cummin(Tensor self, int dim) -> (Tensor values, Tensor indices)",
                           "The smallest element so far along dim, and its last position."};
}  // namespace op

struct SortOptions {
  bool stable = true;  ///< Every sort is.
  int64_t dim = -1;
  bool descending = false;
};

struct SearchOptions {
  bool out_int32 = false;
  bool right = false;
  std::optional<std::string> side = {};  ///< "left" or "right", in place of `right`.
  std::optional<Tensor> sorter = {};     ///< The positions that sort the sequence, if it is not sorted.
};

inline ValuesAndIndices sort(const Tensor& self, detail::StrictInteger dim = -1, bool descending = false) {
  return dispatch<ValuesAndIndices>(op::sort, self, dim.value, descending);
}
inline Tensor argsort(const Tensor& self, detail::StrictInteger dim = -1, bool descending = false) {
  return dispatch(op::argsort, self, dim.value, descending);
}
inline ValuesAndIndices sort(const Tensor& self, const SortOptions& options) {
  return sort(self, options.dim, options.descending);
}
inline Tensor argsort(const Tensor& self, const SortOptions& options) {
  return argsort(self, options.dim, options.descending);
}
inline ValuesAndIndices topk(const Tensor& self, int64_t k, int64_t dim = -1, bool largest = true, bool sorted = true) {
  return dispatch<ValuesAndIndices>(op::topk, self, k, dim, largest, sorted);
}
inline Tensor median(const Tensor& self) { return dispatch(op::median, self); }
inline ValuesAndIndices median(const Tensor& self, detail::StrictInteger dim, bool keepdim = false) {
  return dispatch<ValuesAndIndices>(op::median_dim, self, dim.value, keepdim);
}
inline Tensor searchsorted(const Tensor& sorted_sequence, const Tensor& self, const SearchOptions& options = {}) {
  return dispatch(op::searchsorted, sorted_sequence, self, options.out_int32, options.right, options.side,
                  options.sorter);
}
inline Tensor searchsorted(const Tensor& sorted_sequence, const Scalar& self, const SearchOptions& options = {}) {
  return dispatch(op::searchsorted_scalar, sorted_sequence, self, options.out_int32, options.right, options.side,
                  options.sorter);
}
template <DTypeOrOptions O = DTypeOptions>
Tensor cumsum(const Tensor& self, int64_t dim, const O& dtype = {}) {
  return dispatch(op::cumsum, self, dim, detail::dtype_in(dtype));
}
template <DTypeOrOptions O = DTypeOptions>
Tensor cumprod(const Tensor& self, int64_t dim, const O& dtype = {}) {
  return dispatch(op::cumprod, self, dim, detail::dtype_in(dtype));
}
inline ValuesAndIndices cummax(const Tensor& self, int64_t dim) {
  return dispatch<ValuesAndIndices>(op::cummax, self, dim);
}
inline ValuesAndIndices cummin(const Tensor& self, int64_t dim) {
  return dispatch<ValuesAndIndices>(op::cummin, self, dim);
}

}  // namespace argand
