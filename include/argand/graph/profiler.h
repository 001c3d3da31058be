#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "argand/dispatch/mode.h"

namespace argand {

/// Measures every op that its thread calls while it lives, those inside rules and decompositions too.
class Profiler final : public Mode {
 public:
  struct Row {
    std::string op;
    int64_t calls = 0;
    double seconds = 0;      ///< With the ops that it called,
    double own_seconds = 0;  ///< and without them.
    int64_t bytes = 0;       ///< Of its tensor arguments and results; a view moves none.
    Device device = {};      ///< A device's kernels only queue their work, whose time shows in `argand::wait`.
  };

  /// The most own time first.
  std::vector<Row> rows() const;
  std::string table() const;

  Value handle(const Call& call) override;

 private:
  std::vector<Row> rows_;  // In order of name.
  double nested_seconds_ = 0;
};

std::ostream& operator<<(std::ostream& out, const Profiler& profiler);

}  // namespace argand
