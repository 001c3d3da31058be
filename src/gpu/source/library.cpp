#include "gpu/source/library.h"

#include <map>
#include <set>
#include <sstream>

#include "argand/core/system.h"

namespace argand::gpu {

namespace {

constexpr const char* files[] = {
#include "kernel_functions.inc"
};

using Library = std::map<std::string, std::string, std::less<>>;

const Library& library() {
  return detail::made_once([] {
    Library all;
    for (const char* const file : files) {
      std::istringstream lines(file);
      std::string* current = nullptr;
      for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("static ")) {
          const std::string head = line.substr(0, line.find('('));
          current = &all[head.substr(head.rfind(' ') + 1)];
        }
        const std::string code = line.substr(0, line.find("//"));
        if (current && !code.empty()) *current += code + '\n';
      }
    }
    return all;
  });
}

void add_definitions(std::string_view text, std::set<std::string_view>& seen, std::string& definitions) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  for (std::size_t call = 0; (call = text.find('(', call + 1)) != std::string_view::npos;) {
    const std::size_t start = text.find_last_not_of(letters, call - 1) + 1;
    const auto function = library().find(text.substr(start, call - start));
    if (function == library().end() || !seen.insert(function->first).second) continue;
    add_definitions(function->second, seen, definitions);
    definitions += function->second;
  }
}

}  // namespace

bool has_function(std::string_view name) { return library().contains(name); }

std::string definitions_for(std::string_view text) {
  std::set<std::string_view> seen;
  std::string definitions;
  add_definitions(text, seen, definitions);
  return definitions;
}

}  // namespace argand::gpu
