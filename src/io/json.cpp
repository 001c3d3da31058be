#include "io/json.h"

#include <cmath>

namespace argand::io {

Json parse_json(std::string_view text) try {
  constexpr int deepest_nesting = 100;  // Printing a value recurses.
  std::string strict;
  int depth = 0;
  bool quoted = false;
  while (!text.empty()) {
    std::size_t length = text[0] == '\\' ? 2 : 1;
    quoted ^= text[0] == '"';
    if (!quoted) depth += int{text[0] == '[' || text[0] == '{'} - int{text[0] == ']' || text[0] == '}'};
    ARGAND_CHECK(depth <= deepest_nesting, IoError, "its JSON nests deeper than the limit of {}", deepest_nesting);
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"})
      length = !quoted && text.starts_with(word) ? word.size() : length;
    strict += length > 2 ? "null" : text.substr(0, length);
    text.remove_prefix(std::min(length, text.size()));
  }
  return Json::parse(strict);
} catch (const Json::exception& error) {
  detail::fail<IoError>("it is not valid JSON: {}", reason_of(error));
}

int64_t count_in(std::string_view key, const Json& value) {
  const double number = value.is_number() ? value.get<double>() : -1;
  require(number >= 0 && number < 0x1p63 && number == std::floor(number), key, value, "a whole number from 0");
  return value.get<int64_t>();
}

}  // namespace argand::io
