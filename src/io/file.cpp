#include "io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "argand/core/check.h"

namespace argand::io {
namespace {

void check_system(bool succeeded, const char* action) {
  ARGAND_CHECK(succeeded, IoError, "cannot {}: {}", action, std::generic_category().message(errno));
}

const char* system_name(const std::filesystem::path& path) {
  ARGAND_CHECK(path.native().find('\0') == std::string::npos, IoError, "a path cannot hold a null character");
  return path.c_str();
}

// Unlike std::tolower, this ignores the locale.
std::string with_case(std::string text, bool upper) {
  const char from = upper ? 'a' : 'A';
  for (char& letter : text) letter = letter >= from && letter < from + 26 ? static_cast<char>(letter ^ 0x20) : letter;
  return text;
}

}  // namespace

void Source::skip(int64_t bytes) {
  std::string passed(static_cast<std::size_t>(std::min(bytes, int64_t{1} << 16)), '\0');
  for (; bytes > 0; bytes -= std::ssize(passed)) read(passed.data(), std::min(bytes, std::ssize(passed)));
}

std::string Source::text(int64_t bytes) {
  ARGAND_CHECK(bytes <= remaining(), IoError, "it is cut short in its header: {} bytes expected, {} found", bytes,
               std::max<int64_t>(remaining(), 0));
  std::string result(static_cast<std::size_t>(bytes), '\0');
  read(result.data(), bytes);
  return result;
}

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path)
    : file_(open(system_name(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status {};
  check_system(file_.number >= 0 && fstat(file_.number, &status) == 0, "open it");
  ARGAND_CHECK(
      S_ISREG(status.st_mode), IoError,
      "it is a folder, a pipe or a device, but must be a regular file; SampleReader reads samples from a pipe");
  size_ = status.st_size;
}

void InputFile::read(int64_t position, void* destination, int64_t bytes) const {
  for (auto* next = static_cast<char*>(destination); bytes > 0;) {
    const ssize_t count = pread(file_.number, next, static_cast<std::size_t>(bytes), position);
    if (count < 0 && errno == EINTR) continue;
    check_system(count >= 0, "read it");
    ARGAND_CHECK(count > 0, IoError, "it ends {} bytes early", bytes);
    next += count;
    position += count;
    bytes -= count;
  }
}

std::string Bytes::read(int64_t position, int64_t bytes) const {
  ARGAND_CHECK(position >= 0 && bytes >= 0 && bytes <= size() - position, IoError,
               "it is cut short or damaged: {} bytes expected at {}, but it ends at {}", bytes, position, size());
  std::string result(static_cast<std::size_t>(bytes), '\0');
  read(position, result.data(), bytes);
  return result;
}

std::string Bytes::text(int64_t limit) const {
  ARGAND_CHECK(size() <= limit, IoError, "it has {} bytes, over the limit of {}", size(), limit);
  std::string result = read(0, size());
  ARGAND_CHECK(!result.starts_with("\xff\xfe") && !result.starts_with("\xfe\xff"), IoError,
               "it is in UTF-16 or UTF-32; save it as UTF-8");
  return result.erase(0, result.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

Pipe::Pipe(const std::string& path)
    : file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(system_name(path), O_RDONLY | O_CLOEXEC)) {
  check_system(file_.number >= 0, "open it");
}

bool Pipe::is_at(const std::string& path) {
  struct stat status {};
  return path == "-" ||
         (stat(system_name(path), &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

void Pipe::read(void* destination, int64_t bytes) {
  const int64_t count = read_some(destination, bytes);
  ARGAND_CHECK(count == bytes, IoError, "it ends {} bytes early", bytes - count);
}

int64_t Pipe::read_some(void* destination, int64_t bytes) const {
  int64_t done = 0;
  while (done < bytes) {
    const ssize_t count =
        ::read(file_.number, static_cast<char*>(destination) + done, static_cast<std::size_t>(bytes - done));
    if (count == 0) break;
    check_system(count > 0 || errno == EINTR || errno == EAGAIN, "read it");
    // The parent may have made standard input one that does not block.
    if (pollfd wanted{file_.number, POLLIN, 0}; count < 0) poll(&wanted, 1, -1);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

OutputFile::OutputFile(const std::filesystem::path& path, int64_t position)
    : file_(open(system_name(path), O_WRONLY | O_CLOEXEC)), size_(position) {
  check_system(file_.number >= 0, "write it");
}

OutputFile::OutputFile(const std::filesystem::path& path) {
  static std::atomic<unsigned> serial;
  std::error_code unresolved;
  target_ = std::filesystem::canonical(system_name(path), unresolved);  // A link stays a link, and its target changes.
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
  write_at(size_, {static_cast<const char*>(data), static_cast<std::size_t>(bytes)});
  size_ += bytes;
}

void OutputFile::write_at(int64_t position, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file_.number, bytes.data(), bytes.size(), position);
    if (count < 0 && errno == EINTR) continue;
    check_system(count > 0, "write it");
    bytes.remove_prefix(static_cast<std::size_t>(count));
    position += count;
  }
}

void OutputFile::resize(int64_t length, int64_t position) {
  size_ = position;
  reserved_ = 0;
  check_system(ftruncate(file_.number, length) == 0, "write it");
}

void OutputFile::reserve(int64_t length) {
  if (length <= reserved_) return;
  while ((errno = posix_fallocate(file_.number, reserved_, length - reserved_)) == EINTR) continue;
  check_system(errno == 0, "write it");
  reserved_ = length;
}

void OutputFile::flush() const { check_system(fsync(file_.number) == 0 || errno == EINVAL, "write it"); }

void OutputFile::commit() {
  flush();
  check_system(rename(temporary_.c_str(), target_.c_str()) == 0, "replace it");
  temporary_.clear();
}

void OutputFile::commit_with(OutputFile& other) {
  other.flush();
  commit();
  other.commit();
}

std::string lower_case(std::string text) { return with_case(std::move(text), false); }

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = lower_case(path.extension());
  return (last == ".gz" || last == ".zip") && lower_case(path.stem().extension()) == ".sigmf" ? ".sigmf" + last : last;
}

bool is_there(const std::filesystem::path& path) { return access(system_name(path), F_OK) == 0 || errno != ENOENT; }

std::filesystem::path companion(const std::filesystem::path& path, std::string_view extension) {
  if (extension_of(path) == extension) return path;
  const bool upper = path.extension() == with_case(path.extension(), true);
  const auto in_case = [&](bool wanted) {
    return std::filesystem::path(path).replace_extension(with_case(std::string(extension), wanted));
  };
  return in_case(!is_there(in_case(upper)) && is_there(in_case(!upper)) ? !upper : upper);
}

void check_present(const std::filesystem::path& path) {
  ARGAND_CHECK(is_there(path), IoError, "{} is missing; the two files belong in one folder", path.filename().native());
}

}  // namespace argand::io
