#pragma once

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/dispatch/mode.h"
#include "argand/prims/indexing.h"
#include "argand/prims/meta/define.h"

namespace argand::detail {

inline void check_positions(const Tensor& index) {
  ARGAND_CHECK(index.dtype() == DType::int64, TypeError, "index is {}, but must be int64", index.dtype());
}

inline Tensor gather_meta(const Tensor& a, int64_t dim, const Tensor& index) {
  check_positions(index);
  const int64_t size = a.size(dim);
  ARGAND_CHECK(index.dim() == a.dim() && with_entry(index.shape(), wrap_dim(dim, a.dim()), size) == a.shape(),
               ShapeError, "a is {} and index {}, but they may differ only in dimension {}", a.shape(), index.shape(),
               dim);
  return meta_tensor(index.shape(), a.dtype());
}

inline Tensor scatter_meta(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, bool /*accumulate*/) {
  gather_meta(a, dim, index);
  ARGAND_CHECK(src.shape() == index.shape(), ShapeError, "src is {} and index {}, but they must have one shape",
               src.shape(), index.shape());
  ARGAND_CHECK(src.dtype() == a.dtype(), TypeError, "a is {} and src {}, but they must have one dtype", a.dtype(),
               src.dtype());
  check_writable(a);
  return a;
}

inline Tensor scan_meta(const Tensor& a, int64_t dim, const std::string& fold) {
  a.size(dim);  // Refuses a 0-d tensor.
  ARGAND_CHECK(fold == "sum" || fold == "prod" || (!a.is_complex() && (fold == "max" || fold == "min")), ValueError,
               "fold is '{}', but must be 'sum' or 'prod', or for real input 'max' or 'min'", fold);
  ARGAND_CHECK(a.dtype() == DType::int64 || real_dtype(a.dtype()) >= DType::float32, TypeError,
               "got {}, but the primitive needs int64, or single or double precision; the aten:: ops convert",
               a.dtype());
  return meta_tensor(a.shape(), a.dtype());
}

inline void add_indexing_primitives(Registry& registry) {
  define_checking(registry, prims::op::gather, gather_meta);
  define_checking(registry, prims::op::scatter_, scatter_meta);
  define_checking(registry, prims::op::wrap_index, [](const Tensor& index, int64_t size) {
    check_positions(index);
    ARGAND_CHECK(size >= 0, ValueError, "size is {}, but must be 0 or more", size);
    return meta_tensor(index.shape(), DType::int64);
  });
  define_core(registry, prims::op::nonzero, [](const Tensor& a) {  // It can only check.
    ARGAND_CHECK(a.dtype() == DType::bool_ && a.dim() == 1, TypeError, "got {}, but needs a bool vector", describe(a));
    check_has_data(MetaScope::active() ? to_meta(a) : a, "the result's shape");
  });
  define_core(registry, prims::op::scan, scan_meta);
  define_core(
      registry, prims::op::sort, [](const Tensor& a, int64_t dim, bool /*descending*/, int64_t start, int64_t count) {
        ARGAND_CHECK(start >= 0 && count >= 0 && count <= a.size(dim) - start, IndexError,
                     "cannot take {} entries from {} in dimension {}, which has {}", count, start, dim, a.size(dim));
        const Dims shape = with_entry(a.shape(), wrap_dim(dim, a.dim()), count);
        return TensorList{meta_tensor(shape, a.dtype()), meta_tensor(shape, DType::int64)};
      });
}

}  // namespace argand::detail
