#pragma once

#include "argand/decomp/helpers.h"
#include "argand/prims/meta/indexing.h"

namespace argand::detail {

inline Tensor scatter_rule(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, bool accumulate) {
  scatter_meta(a, dim, index, src, accumulate);
  // Writing re must not change what im is taken from. A bad position throws before re is written.
  const auto apart = [&](const Tensor& input) { return may_overlap(a, input) ? clone(input) : input; };
  const Tensor positions = apart(index);
  const Tensor source = apart(src);
  prims::scatter_(real(a), dim, positions, real(source), accumulate);
  prims::scatter_(imag(a), dim, positions, imag(source), accumulate);
  return a;
}

}  // namespace argand::detail
