#include "argand/core/error.h"

namespace argand {

void detail::blame(Error& error, std::string_view op) {
  error.text_ = std::runtime_error(std::string(op) + ": " + error.reason());
}

}  // namespace argand
