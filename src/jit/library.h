#pragma once

// From source text to loaded code, by way of the system's compiler and a cache on disk.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace argand::jit {

/// A loaded shared object.
class Library {
 public:
  explicit Library(const std::filesystem::path& path);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  void* find(const std::string& symbol) const;

 private:
  void* handle_ = nullptr;
};

struct Outcome {
  std::shared_ptr<const Library> library;
  bool from_cache = false;
  std::string failure;  ///< Why there is no library.
};

/// `source` defines `kernel0` and maybe more. `flags` name its instruction set. Callers share what is still loaded.
Outcome load_or_build(const std::string& source, const std::vector<std::string>& flags);

}  // namespace argand::jit
