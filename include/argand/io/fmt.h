#pragma once

// Formatters for tensors, and those of check.h for `Dims`, `DType` and `Scalar`.

#include <fmt/ranges.h>

#include "argand/core/check.h"
#include "argand/core/complex_tensor.h"
#include "argand/core/print.h"

/// Otherwise fmt's formatter of ranges would match too.
template <>
struct fmt::is_range<argand::Dims, char> : std::false_type {};

/// `{}` gives what `<<` prints, and `{:.6}` sets the most digits after the point.
template <>
struct fmt::formatter<argand::Tensor> {
  constexpr auto parse(format_parse_context& context) {
    auto at = context.begin();
    if (at == context.end() || *at != '.') return at;
    options.precision = 0;
    // fmt reports whatever is left, such as a third digit.
    for (int digits = 0; ++at != context.end() && *at >= '0' && *at <= '9' && digits < 2; ++digits)
      options.precision = 10 * options.precision + (*at - '0');
    return at;
  }
  auto format(const argand::Tensor& tensor, format_context& context) const {
    return fmt::format_to(context.out(), "{}", argand::to_string(tensor, options));
  }

  argand::PrintOptions options;
};

template <>
struct fmt::formatter<argand::ComplexTensor> : fmt::formatter<argand::Tensor> {};
template <>
struct fmt::formatter<argand::Selection> : fmt::formatter<argand::Tensor> {};
