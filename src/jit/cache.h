#pragma once

// The kernel cache. An entry is a binary, its whole key and a checksum of both. Failures throw.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace argand::jit {

/// The bytes of all entries together.
inline constexpr std::int64_t cache_limit = std::int64_t{1} << 26;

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
  /// The binary that is stored for `key`, unless there is none or it is damaged.
  std::optional<std::string> fetch(const std::string& key) const;
  /// Stores a binary in one step, and makes room for it.
  void publish(const std::string& key, const std::string& binary) const;

 private:
  std::filesystem::path entry_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;
};

/// For code that is loaded already, so that a full disk or a racing process costs only a later compilation.
void publish_if_possible(const std::string& key, const std::string& binary);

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
