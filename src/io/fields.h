#pragma once

// The binary fields of headers.

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "argand/core/check.h"

namespace argand::io {

/// Takes fields from the front of a record, which an error calls `what`.
struct Fields {
  void require(bool holds) const { ARGAND_CHECK(holds, IoError, "its {} is damaged", what); }

  std::string_view take(int64_t count) {
    require(count <= std::ssize(rest));
    const auto size = static_cast<std::size_t>(count);
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  /// An unsigned one.
  int64_t number(int bytes) {
    int64_t value = 0;
    const std::string_view field = take(bytes);
    auto* const out = reinterpret_cast<char*>(&value);
    big_endian ? std::reverse_copy(field.begin(), field.end(), out) : std::copy(field.begin(), field.end(), out);
    require(value >= 0);
    return value;
  }

  std::string_view rest;
  const char* what;
  bool big_endian = false;
};

inline std::string record(std::initializer_list<std::pair<int, int64_t>> sizes_and_values, bool big_endian = false) {
  std::string bytes;
  for (const auto& [size, value] : sizes_and_values) {
    bytes.append(reinterpret_cast<const char*>(&value), static_cast<std::size_t>(size));
    if (big_endian) std::reverse(bytes.end() - size, bytes.end());
  }
  return bytes;
}

/// Python cannot open a file with a name in it that is not UTF-8, and ends a name at a null character.
inline bool is_plain_utf8(std::string_view text) {
  constexpr unsigned smallest[] = {1, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 1 || length > 4) return false;
    unsigned code = lead & (0x7fU >> length);
    for (int i = 1; i < length; ++i) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | static_cast<unsigned>(text[at++] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return false;
  }
  return true;
}

inline void check_name(std::string_view name) {
  ARGAND_CHECK(name.size() <= 0xffff && is_plain_utf8(name), IoError,
               "a name must be UTF-8, without null characters and at most 65535 bytes long");
}

}  // namespace argand::io
