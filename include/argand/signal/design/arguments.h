#pragma once

#include <cmath>
#include <vector>

#include "argand/core/check.h"

namespace argand::detail::design {

inline void check_rate(double fs, const char* function) {
  ARGAND_CHECK(fs > 0 && std::isfinite(fs), ValueError, "{}: fs is {}, but must be finite and above 0", function, fs);
}

inline std::string listed(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : ", ") + to_string(Scalar(value));
  return '[' + text + ']';
}

}  // namespace argand::detail::design
