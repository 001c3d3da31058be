#pragma once

// The complex rules of the ops that are not elementwise. An op that is not here or in a family's own table
// takes complex input through its decomposition.

#include <numbers>

#include "argand/complex/rules.h"
#include "argand/decomp/reduction.h"
#include "argand/prims/meta/indexing.h"
#include "argand/prims/meta/memory.h"
#include "argand/prims/random.h"

namespace argand::detail {

inline Tensor copy_planes(const Tensor& destination, const Tensor& given) {
  ARGAND_CHECK(destination.shape() == given.shape(), ShapeError, "a is {} and b is {}, but they must have one shape",
               destination.shape(), given.shape());
  check_writable(destination);
  if (!destination.is_complex())
    return prims::copy_to(destination, destination.dtype() == DType::bool_ ? given != 0 : real(given));
  // Writing re must not change what im is copied from.
  const Tensor source = may_overlap(destination, given) ? clone(given) : given;
  const Tensor im = source.is_complex()
                        ? imag(source)
                        : expand(prims::scalar_tensor(0, real_dtype(destination.dtype())), source.shape());
  const Tensor destination_im = imag(destination);
  prims::copy_to(real(destination), real(source));
  prims::copy_to(destination_im, im);
  return destination;
}

inline Tensor complex_scalar_tensor(const Scalar& s, std::optional<DType> given) {
  const DType dtype = given.value_or(s.dtype());
  if (is_complex(dtype))
    return ComplexTensor(prims::scalar_tensor(s.real(), real_dtype(dtype)),
                         prims::scalar_tensor(s.imag(), real_dtype(dtype)));
  return dtype == DType::bool_ ? prims::scalar_tensor(s.to<bool>(), dtype)
                               : prims::scalar_tensor(s.to<double>(), dtype);
}

inline Tensor uniform_parts(const Dims& shape, const Scalar& low, const Scalar& high, DType dtype,
                            const std::optional<Generator>& generator) {
  const prims::UniformOptions part{low.to<double>(), high.to<double>(), real_dtype(dtype), generator};
  const Tensor re = prims::uniform(shape, part);
  return is_complex(dtype) ? ComplexTensor(re, prims::uniform(shape, part)) : re;
}

inline Tensor circular_normal(const Dims& shape, const Scalar& mean, const Scalar& deviation, DType dtype,
                              const std::optional<Generator>& generator) {
  ARGAND_CHECK(is_complex(dtype), TypeError, "a complex mean or std needs a complex dtype, but got {}", dtype);
  const double spread = deviation.to<double>() / std::numbers::sqrt2;
  const Tensor re = prims::normal(shape, {mean.real(), spread, real_dtype(dtype), generator});
  return ComplexTensor(re, prims::normal(shape, {mean.imag(), spread, real_dtype(dtype), generator}));
}

/// Multiplies halves onto each other, which unlike a sum of logarithms takes zeros and keeps small integers exact.
inline Tensor product_by_halving(const Tensor& input, const OptionalDims& dims, std::optional<DType> given) {
  const Tensor result = reduction_meta(input, dims, total_dtype(input, given));
  if (input.numel() == 0) return ones(result.shape(), result.dtype());
  Tensor factors = input.to(compute_dtype(result.dtype()));
  for (const int64_t dim : reduced_dims(input, dims)) {
    while (factors.size(dim) > 1) {
      const int64_t half = factors.size(dim) / 2;
      const Tensor products = narrow(factors, dim, 0, half) * narrow(factors, dim, half, half);
      if (factors.size(dim) % 2 != 0) mul_(narrow(products, dim, 0, 1), narrow(factors, dim, -1, 1));
      factors = products;
    }
  }
  return copy_(empty(result.shape(), result.dtype()), reshape(factors, result.shape()));
}

inline Tensor scatter_planes(const Tensor& a, int64_t dim, const Tensor& index, const Tensor& src, bool accumulate) {
  scatter_meta(a, dim, index, src, accumulate);
  // Writing re must not change what im is taken from. A bad position throws before re is written.
  const auto apart = [&](const Tensor& input) { return may_overlap(a, input) ? clone(input) : input; };
  const Tensor positions = apart(index);
  const Tensor source = apart(src);
  prims::scatter_(real(a), dim, positions, real(source), accumulate);
  prims::scatter_(imag(a), dim, positions, imag(source), accumulate);
  return a;
}

/// In place: multiplies pairs, scans those, and fills in the entries between, which takes 2n products in all.
inline void accumulate_products(const Tensor& z, int64_t dim) {
  if (z.size(dim) < 2) return;
  const Tensor odd = slice(z, dim, 1, {}, 2);
  const Tensor pairs = slice(z, dim, 0, -1, 2) * odd;
  accumulate_products(pairs, dim);
  const Tensor even = slice(z, dim, 2, {}, 2);
  mul_(even, narrow(pairs, dim, 0, even.size(dim)));
  copy_(odd, pairs);
}

inline Tensor complex_scan(const Tensor& a, int64_t dim, const std::string& fold) {
  scan_meta(a, dim, fold);
  if (fold == "sum") return ComplexTensor(prims::scan(real(a), dim, fold), prims::scan(imag(a), dim, fold));
  const Tensor products = copy_(empty(a.shape(), DType::complex128), a);
  accumulate_products(products, dim);
  return products.to(a.dtype());
}

inline void add_complex_rules(Registry& registry) {
  register_complex(registry, prims::op::copy_to, copy_planes);
  register_complex(registry, prims::op::scalar_tensor, complex_scalar_tensor);
  register_complex(registry, prims::op::uniform, uniform_parts);
  register_complex(registry, prims::op::normal, circular_normal);
  register_error(registry, prims::op::iota, "it counts in integers; convert its result with to()");

  register_simple(registry, {"prims::sum", "aten::sum", "prims::gather"});

  register_complex(registry, prims::op::prod, product_by_halving);
  register_complex(registry, prims::op::scan, complex_scan);
  register_complex(registry, prims::op::scatter_, scatter_planes);
  register_error(registry, {"prims::wrap_index", "prims::nonzero"},
                 "it works on positions and masks; compare it with 0 for a mask");
  register_error(registry,
                 {"prims::amax",
                  "prims::amin",
                  "prims::argmax",
                  "prims::argmin",
                  "aten::amax",
                  "aten::amin",
                  "aten::max",
                  "aten::min",
                  "aten::argmax",
                  "aten::argmin",
                  "prims::sort",
                  "aten::sort",
                  "aten::argsort",
                  "aten::topk",
                  "aten::median",
                  "aten::searchsorted",
                  "aten::cummax",
                  "aten::cummin",
                  "aten::clamp",
                  "aten::clamp_min",
                  "aten::clamp_max",
                  "aten::relu",
                  "prims::maximum_value",
                  "prims::minimum_value"},
                 "complex numbers have no order; use abs(z) or real(z)");
  register_error(registry, {"aten::frac", "aten::floor_divide", "aten::round.decimals"},
                 "rounding needs an order, which complex numbers lack; apply it to real(z) and imag(z)");
  register_complex(registry, "aten::div.Tensor_mode",
                   [](const Tensor& self, const Tensor& other, const std::optional<std::string>& mode) {
                     ARGAND_CHECK(!mode, TypeError,
                                  "got complex input, but rounding needs an order; leave rounding_mode out");
                     return self / other;
                   });
  register_error(registry, {"aten::softmax", "aten::log_softmax", "aten::multinomial"},
                 "probabilities are real; use real(z) or abs(z)");
}

}  // namespace argand::detail
