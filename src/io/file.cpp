#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "argand/core/check.h"

namespace argand::io {
namespace {

void check_system(bool succeeded, const char* action) {
  ARGAND_CHECK(succeeded, IoError, "cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status {};
  check_system(file_.number >= 0 && fstat(file_.number, &status) == 0, "open it");
  ARGAND_CHECK(S_ISREG(status.st_mode), IoError, "it is a folder, a pipe or a device, but must be a regular file");
  size_ = status.st_size;
}

void InputFile::read(void* destination, int64_t bytes) {
  for (auto* next = static_cast<char*>(destination); bytes > 0;) {
    const ssize_t count = pread(file_.number, next, static_cast<std::size_t>(bytes), position_);
    if (count < 0 && errno == EINTR) continue;
    check_system(count >= 0, "read it");
    ARGAND_CHECK(count > 0, IoError, "it ends {} bytes early", bytes);
    next += count;
    position_ += count;
    bytes -= count;
  }
}

OutputFile::OutputFile(const std::filesystem::path& path) {
  static std::atomic<unsigned> serial;
  std::error_code unresolved;
  target_ = std::filesystem::canonical(path, unresolved);  // A link stays a link, and its target changes.
  if (unresolved) target_ = path;
  struct stat old {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  ARGAND_CHECK(!replaces || S_ISREG(old.st_mode), IoError,
               "it is a folder, a pipe or a device, but must be a regular file");
  check_system(!replaces || access(target_.c_str(), W_OK) == 0, "write it");
  do {
    temporary_ = target_.parent_path() / fmt::format(".argand-{}-{}.tmp", getpid(), serial++);
    file_.number = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  } while (file_.number < 0 && errno == EEXIST);
  check_system(file_.number >= 0, "create it");
  if (replaces) fchmod(file_.number, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(const void* data, int64_t bytes) {
  for (const auto* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t count = ::write(file_.number, next, static_cast<std::size_t>(bytes));
    if (count < 0 && errno == EINTR) continue;
    check_system(count > 0, "write it");
    next += count;
    bytes -= count;
  }
}

void OutputFile::commit() {
  check_system(fsync(file_.number) == 0 || errno == EINVAL, "write it");
  check_system(rename(temporary_.c_str(), target_.c_str()) == 0, "replace it");
  temporary_.clear();
}

}  // namespace argand::io
