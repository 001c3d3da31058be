#pragma once

#include <string>
#include <vector>

#include "argand/dispatch/op.h"

namespace argand::test {

/// Makes a call on meta tensors, to compare with what the eager call then does.
class MetaCheck {
 public:
  MetaCheck(const OpEntry& op, const std::vector<Value>& args);

  /// How the two disagree; empty if they do not.
  std::string compare(const Value& eager) const;
  std::string compare(const std::exception& eager) const;

 private:
  std::string outcome_;
  bool needs_data_ = false;
};

}  // namespace argand::test
