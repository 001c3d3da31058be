#include <cstdio>

#include "argand/core/error.h"

namespace argand {

void detail::warn(const std::string& text) { std::fputs(("argand: warning: " + text + '\n').c_str(), stderr); }

void detail::blame(Error& error, std::string_view op) {
  error.text_ = std::runtime_error(std::string(op) + ": " + error.reason());
}

}  // namespace argand
