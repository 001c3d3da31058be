#pragma once

// The kernel cache. An entry is a shared object, its whole key and a checksum of both. Failures throw.

#include <cstdint>
#include <filesystem>
#include <string>

namespace argand::jit {

/// The value of an environment variable; empty if it is not set.
std::string setting(const char* name);
/// At most `limit` bytes of a file.
std::string read_file(const std::filesystem::path& path, std::int64_t limit);
void write_file(const std::filesystem::path& path, const std::string& bytes);

class Cache {
 public:
  /// Makes the folder if need be, and refuses one that another user could put code in.
  Cache();

  const std::filesystem::path& folder() const { return folder_; }
  /// Writes the object that is stored for `key` to `object`. False if there is none, or it is damaged.
  bool fetch(const std::string& key, const std::filesystem::path& object) const;
  /// Stores an object of a `Workspace` in one step, and makes room for it. A failure only loses the entry.
  void publish(const std::string& key, const std::filesystem::path& object) const;

 private:
  std::filesystem::path entry_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;
};

/// A fresh folder in the cache, removed at the end of the scope.
class Workspace {
 public:
  explicit Workspace(const Cache& cache);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace argand::jit
