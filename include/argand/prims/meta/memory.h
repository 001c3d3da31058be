#pragma once

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/dispatch/mode.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/memory.h"
#include "argand/prims/meta/define.h"

namespace argand::detail {

inline void add_memory_primitives(Registry& registry) {
  define_core(registry, prims::op::copy_to, [](const Tensor& a, const Tensor& b) {
    ARGAND_CHECK(a.shape() == b.shape(), ShapeError, "a is {} and b is {}, but they must have one shape", a.shape(),
                 b.shape());
    check_writable(a);
    return a;
  });
  // Storage comes from the host or a device's driver, so this needs no kernel.
  registry.register_decomposition(
      define_pure(registry, prims::op::empty_strided), [](const Dims& shape, const Dims& strides, DType dtype) {
        checked_numel(shape);
        extent_of(shape, strides);
        ARGAND_CHECK(std::ranges::all_of(strides, [](int64_t stride) { return stride >= 0; }), ValueError,
                     "strides {} must all be 0 or more", strides);
        return make_tensor(shape, strides, dtype, MetaScope::active(), DeviceScope::current());
      });
  define_core(registry, prims::op::scalar_tensor, [](const Scalar& s, std::optional<DType> given) {
    const DType dtype = given.value_or(s.dtype());
    ARGAND_CHECK(!is_integer(dtype) || fits_in(s, dtype), ValueError, "{} does not fit in {}; use a wider dtype", s,
                 dtype);
    return meta_tensor({}, dtype);
  });
  define_core(registry, prims::op::iota, [](int64_t length, int64_t start, int64_t step, DType dtype) {
    ARGAND_CHECK(is_integer(dtype), TypeError, "dtype is {}, but must be an integer type; arange takes any", dtype);
    Tensor result = meta_tensor({length}, dtype);
    const int64_t last = checked_add(start, checked_mul(std::max<int64_t>(length - 1, 0), step));
    ARGAND_CHECK(fits_in(start, dtype) && fits_in(last, dtype), ValueError,
                 "{} to {} does not fit in {}; use a wider dtype", start, last, dtype);
    return result;
  });
}

}  // namespace argand::detail
