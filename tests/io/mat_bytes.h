#pragma once

// MAT files of version 5, put together as its specification describes them.

#include <cstdint>
#include <string>
#include <vector>

namespace argand::test::mat {

inline std::string words(const std::vector<std::uint32_t>& values) {
  return {reinterpret_cast<const char*>(values.data()), 4 * values.size()};
}

inline std::string element(std::uint32_t type, std::string data) {
  const auto size = static_cast<std::uint32_t>(data.size());
  const bool is_small = size > 0 && size <= 4;
  data.resize(is_small ? 4 : (size + 7) / 8 * 8);
  return (is_small ? words({size << 16 | type}) : words({type, size})) + data;
}

inline std::string matrix(std::uint32_t flags, const std::vector<std::uint32_t>& shape, const std::string& name,
                          const std::string& rest) {
  return element(14, element(6, words({flags, 0})) + element(5, words(shape)) + element(1, name) + rest);
}

inline std::string structure(const std::string& name, const std::vector<std::pair<std::string, std::string>>& fields) {
  std::string names;
  std::string values;
  for (const auto& [field, value] : fields) {
    names += field + std::string(32 - field.size(), '\0');
    values += value;
  }
  return matrix(2, {1, 1}, name, element(5, words({32})) + element(1, names) + values);
}

inline std::string file(const std::string& variables) {
  return std::string(124, ' ') + std::string{0, 1, 'I', 'M'} + variables;
}

}  // namespace argand::test::mat
