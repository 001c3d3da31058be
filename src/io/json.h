#pragma once

#include <nlohmann/json.hpp>

#include "argand/core/check.h"

namespace argand::io {

using Json = nlohmann::json;

/// The library's message, less its number and any long quotation.
inline std::string reason_of(const Json::exception& error) {
  const std::string_view text = error.what();
  return std::string(text.substr(text.find(' ') + 1, 200));
}

/// Python writes numbers that are not finite as NaN and Infinity, which are not JSON. They count as null.
Json parse_json(std::string_view text);

inline void require(bool holds, std::string_view key, const Json& value, std::string_view expected) {
  ARGAND_CHECK(holds, IoError, "{} is {}, but must be {}", key, value.dump(-1, ' ', true).substr(0, 60), expected);
}

/// MATLAB writes a million as 1e+06.
int64_t count_in(std::string_view key, const Json& value);

}  // namespace argand::io
