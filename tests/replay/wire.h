#pragma once

// Values as the conformance protocol writes them.

#include <nlohmann/json.hpp>

#include "support/layouts.h"

namespace argand::test {

Value from_json(const nlohmann::json& json, Layout layout);
nlohmann::json to_json(const Value& value);

}  // namespace argand::test
