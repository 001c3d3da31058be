#pragma once

// The primitives that pick, place, order and accumulate elements along a dimension. Positions are int64, and none
// of these takes a 0-d tensor but `wrap_index`.

#include "argand/dispatch/op.h"

namespace argand {

/// Elements that were picked along a dimension, and where they were.
struct ValuesAndIndices {
  Tensor values;
  Tensor indices;
};

}  // namespace argand

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op gather{"prims::gather(Tensor a, int dim, Tensor index) -> Tensor",
                           "The elements at index along dim. The other sizes of a and index are equal."};
inline constinit Op scatter_{
    "prims::scatter_(Tensor a, int dim, Tensor index, Tensor src, bool accumulate) -> Tensor",
    "Stores or adds src where gather would read, in order along dim, as if index and src were read first."};
inline constinit Op wrap_index{
    "prims::wrap_index(Tensor index, int size) -> Tensor",
    "Positions among size entries, with negative ones counted from the end. It refuses any out of range."};
inline constinit Op nonzero{"prims::nonzero(Tensor a) -> Tensor", "The positions at which a bool vector is true."};
inline constinit Op scan{
    "prims::scan(Tensor a, int dim, str fold) -> Tensor",
    "The running \"sum\", \"prod\", \"max\" or \"min\" along dim, in int64, or single or double precision."};
inline constinit Op sort{
    "prims::sort(Tensor a, int dim, bool descending, int start, int count) -> (Tensor values, Tensor indices)",
    "count entries of a stable sort along dim, from start. NaN is the largest."};
}  // namespace op

inline Tensor gather(const Tensor& a, int64_t dim, const Tensor& index) { return dispatch(op::gather, a, dim, index); }
inline Tensor scatter_(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, bool accumulate) {
  return dispatch(op::scatter_, a, dim, index, src, accumulate);
}
inline Tensor wrap_index(const Tensor& index, int64_t size) { return dispatch(op::wrap_index, index, size); }
inline Tensor nonzero(const Tensor& a) { return dispatch(op::nonzero, a); }
inline Tensor scan(const Tensor& a, int64_t dim, const std::string& fold) { return dispatch(op::scan, a, dim, fold); }
inline ValuesAndIndices sort(const Tensor& a, int64_t dim, bool descending, int64_t start, int64_t count) {
  return dispatch<ValuesAndIndices>(op::sort, a, dim, descending, start, count);
}

}  // namespace argand::prims
