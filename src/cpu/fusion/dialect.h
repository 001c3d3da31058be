#pragma once

#include "argand/backend/dialect.h"
#include "cpu/engine/isa.h"

namespace argand::cpu {

/// C++ with the vector types of GCC and Clang. It includes no header: immintrin.h alone would take most of the
/// compile time. A kernel is a `Kernel` of kernel_table.h whose planes are the table of slots.
class VectorDialect final : public backend::Dialect {
 public:
  explicit VectorDialect(Isa isa) : isa_(isa) {}

  /// What the compiler needs for this source.
  std::vector<std::string> flags() const;

  std::string prelude(DType real) const override;
  std::string kernel(const std::string& name, const std::string& set_up, const std::string& body,
                     int depth) const override;
  std::string load(const backend::Operand& operand, const std::vector<std::string>& names, bool is_mask) const override;
  std::string store(const backend::Operand& operand, const std::vector<std::string>& names,
                    bool is_mask) const override;

 private:
  Isa isa_;
};

}  // namespace argand::cpu
