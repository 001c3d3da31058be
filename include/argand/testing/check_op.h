#pragma once

// Checks for the author of an op or of a backend.

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/registry.h"

namespace argand {

struct CheckOpOptions {
  /// How far an element may be off, as a share of the result's largest. By default the root of the dtype's epsilon.
  std::optional<double> tolerance = {};
};

/// What a check found. Each line starts with the call that it is about.
struct [[nodiscard]] Findings {
  bool ok() const { return faults.empty(); }

  std::vector<std::string> faults;
  std::vector<std::string> skipped;  ///< What could not be compared, and why.
};

/// The faults, and then what was skipped.
std::ostream& operator<<(std::ostream& out, const Findings& findings);

/// Makes a call in each way that there is, on the current backend, and tells which disagree: kernel, meta function,
/// decomposition, complex rule, other layouts, `compile`, the schema's marks and the CPU. It changes no argument.
Findings check_op(const Registry& registry, std::string_view name, const std::vector<Value>& args,
                  const std::vector<Keyword>& kwargs = {}, const CheckOpOptions& options = {});
inline Findings check_op(std::string_view name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs = {},
                         const CheckOpOptions& options = {}) {
  return check_op(default_registry(), name, args, kwargs, options);
}

/// `check_op` for every primitive that the backend has a kernel for, in each dtype. It may be that of a device.
Findings check_backend(std::string_view name, const CheckOpOptions& options = {});

}  // namespace argand
