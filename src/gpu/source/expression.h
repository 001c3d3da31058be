#pragma once

// The dialect of the kernels: how types, conversions and primitives are written.

#include <span>
#include <string>

#include "argand/backend/region.h"
#include "argand/core/scalar.h"

namespace argand::gpu {

using backend::Fn;

/// The C type of a plane's elements. A half is its bits, and a bool a byte that is 0 or 1.
const char* type_name(DType dtype);

/// A number as an element of a real dtype, and the expression that turns those bits back into the element.
std::uint64_t bits_of(const Scalar& number, DType dtype);
std::string from_bits(const std::string& bits, DType dtype);
std::string literal(const Scalar& number, DType dtype);

/// As `detail::convert` does it.
std::string converted(const std::string& value, DType from, DType to);

/// A real primitive of one result, on variables of `dtype`.
std::string expression(Fn fn, DType dtype, std::span<const std::string> operands);
inline std::string expression(Fn fn, DType dtype, const std::string& a, const std::string& b) {
  const std::string both[] = {a, b};
  return expression(fn, dtype, both);
}

/// The expressions of a number's parts. A real one has no `im`.
struct Parts {
  std::string re;
  std::string im = {};
};

/// The element `name[index]` of a tensor of `dtype`, with its parts in the real dtype `wide`.
Parts element_of(const std::string& name, const std::string& index, DType dtype, DType wide);
Parts conjugate(const Parts& z);
/// Statements that add a times b to the variables `total`, all in `wide`. Integers wrap.
std::string add_product(const Parts& total, const Parts& a, const Parts& b, DType wide);
/// Statements that store those as the element `name[index]` of a tensor of `dtype`.
std::string store_element(const std::string& name, const std::string& index, DType dtype, const Parts& total,
                          DType wide);

}  // namespace argand::gpu
