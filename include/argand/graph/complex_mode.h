#pragma once

#include "argand/dispatch/mode.h"
#include "argand/graph/compile.h"

namespace argand {

struct ComplexTensorModeOptions {
  bool compile = false;  ///< Fuse the real calls of each rule. A call that reads elements still runs eagerly.
};

/// While it lives, complex calls on this thread take their rule even where there is a complex kernel, and new
/// complex results come back interleaved.
class ComplexTensorMode final : public Mode {
 public:
  explicit ComplexTensorMode(const ComplexTensorModeOptions& options = {}) : options_(options) {}

  Value handle(const Call& call) override;

 private:
  Value run_compiled(const Call& call);
  Value run_rule(const Call& call);

  ComplexTensorModeOptions options_;
  bool inside_call_ = false;
  std::vector<std::pair<const OpEntry*, detail::BoxedCompiled>> compiled_;
};

}  // namespace argand
