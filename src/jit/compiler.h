#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace argand::jit {

/// The C++ compiler that ARGAND_CXX names, or the first of g++, clang++ and c++ on PATH. Failures are `Error`s.
class Compiler {
 public:
  Compiler();

  /// Changes when the program does, and costs no run of it.
  const std::string& identity() const { return identity_; }
  /// Makes the shared object `output`, using its folder for other files. No shell is involved.
  void build(const std::string& source, const std::vector<std::string>& flags,
             const std::filesystem::path& output) const;

 private:
  std::filesystem::path program_;
  std::string identity_;
};

}  // namespace argand::jit
