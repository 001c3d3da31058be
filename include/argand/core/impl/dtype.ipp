#include "argand/core/check.h"
#include "argand/core/dtype.h"

namespace argand {

std::string to_string(DType dtype) {
  constexpr const char* names[] = {"bool",     "uint8",   "int8",    "int16",     "int32",     "int64",     "float16",
                                   "bfloat16", "float32", "float64", "complex32", "complex64", "complex128"};
  return names[static_cast<int>(dtype)];
}

DType dtype_from_string(std::string_view name) {
  std::string known;
  for (const DType dtype : all_dtypes) {
    if (to_string(dtype) == name) return dtype;
    known += (known.empty() ? "" : ", ") + to_string(dtype);
  }
  detail::fail<ValueError>("'{}' is not a dtype; those are {}", name, known);
}

}  // namespace argand
