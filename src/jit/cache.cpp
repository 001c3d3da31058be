#include "jit/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <vector>

#include "argand/core/check.h"

namespace argand::jit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_extension = ".argand-kernels";
constexpr std::string_view workspace_prefix = "argand-build-";
constexpr const char* advice = "set ARGAND_CACHE_DIR to a folder of your own";

// FNV-1a, in 16 digits. It guards against damage; the folder's permissions guard against people.
std::string hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

fs::path chosen_folder() {
  if (const std::string given = setting("ARGAND_CACHE_DIR"); !given.empty()) return fs::absolute(given);
  if (const std::string base = setting("XDG_CACHE_HOME"); base.starts_with('/')) return fs::path(base) / "argand";
  const std::string home = setting("HOME");
  ARGAND_CHECK(home.starts_with('/'), IoError, "HOME is '{}', so the kernel cache has no place; {}", home, advice);
  return fs::path(home) / ".cache" / "argand";
}

}  // namespace

std::string setting(const char* name) {
  // A set-user-ID program must not let its caller choose what code it runs.
  const char* const value = getuid() == geteuid() && getgid() == getegid() ? std::getenv(name) : nullptr;
  return value ? value : "";
}

std::string read_file(const fs::path& path, int64_t limit) {
  std::error_code missing;
  const auto size = static_cast<int64_t>(fs::file_size(path, missing));
  if (missing) return "";
  std::string bytes(static_cast<std::size_t>(std::min(size, limit)), '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

void write_file(const fs::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  ARGAND_CHECK(file << bytes << std::flush, IoError, "cannot write {}: {}; {}", path.string(), std::strerror(errno),
               advice);
}

Cache::Cache() : folder_(chosen_folder()) {
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  struct stat status {};
  ARGAND_CHECK((mkdir(folder_.c_str(), 0700) == 0 || errno == EEXIST) && stat(folder_.c_str(), &status) == 0, IoError,
               "cannot make the kernel cache {}: {}; {}", folder_.string(), std::strerror(errno), advice);
  ARGAND_CHECK(status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0, IoError,
               "other users can write to the kernel cache {}; {}, with mode 700", folder_.string(), advice);
}

fs::path Cache::entry_of(const std::string& key) const { return folder_ / hash_of(key).append(entry_extension); }

std::optional<std::string> Cache::fetch(const std::string& key) const {
  const std::string entry = read_file(entry_of(key), cache_limit);
  const std::string_view content =
      std::string_view(entry).substr(0, entry.size() - std::min(entry.size(), hash_of("").size()));
  if (!content.ends_with(key) || !entry.ends_with(hash_of(content))) return {};
  std::error_code ignored;
  fs::last_write_time(entry_of(key), fs::file_time_type::clock::now(), ignored);
  return entry.substr(0, content.size() - key.size());
}

void Cache::publish(const std::string& key, const std::string& binary) const {
  const std::string content = binary + key;
  const Workspace workspace(*this);
  const fs::path draft = workspace.path() / "entry";
  write_file(draft, content + hash_of(content));
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
  fs::rename(draft, entry_of(key));
  evict();
}

void publish_if_possible(const std::string& key, const std::string& binary) try {
  Cache().publish(key, binary);
} catch (const std::runtime_error&) {
  return;
}

// Removes the entries that were used longest ago, and the workspaces of processes that died.
void Cache::evict() const {
  std::vector<std::tuple<fs::file_time_type, int64_t, fs::path>> entries;
  for (const fs::directory_entry& item : fs::directory_iterator(folder_)) {
    std::error_code gone;
    const fs::file_time_type used = item.last_write_time(gone);
    if (gone) continue;
    if (item.path().extension() == entry_extension)
      entries.emplace_back(used, static_cast<int64_t>(item.file_size(gone)), item.path());
    if (item.path().filename().string().starts_with(workspace_prefix) &&
        fs::file_time_type::clock::now() - used > std::chrono::hours(24))
      fs::remove_all(item.path(), gone);
  }
  std::ranges::sort(entries, std::greater());
  int64_t total = 0;
  for (const auto& [used, size, path] : entries) {
    if ((total += size) > cache_limit) fs::remove(path);
  }
}

Workspace::Workspace(const Cache& cache) {
  // The loader knows objects by path, so no name may come twice in a process.
  static std::atomic<int64_t> count{0};
  std::string name = cache.folder() / fmt::format("{}{}-XXXXXX", workspace_prefix, ++count);
  ARGAND_CHECK(mkdtemp(name.data()), IoError, "cannot write to the kernel cache {}: {}; {}", cache.folder().string(),
               std::strerror(errno), advice);
  path_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace argand::jit
