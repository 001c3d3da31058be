#include "argand/core/error.h"

namespace argand {

void Error::blame(std::string_view op) { text_ = std::runtime_error(std::string(op) + ": " + reason()); }

}  // namespace argand
