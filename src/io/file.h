#pragma once

// Bytes in and out. Failures are IoError; `about` adds the path.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "argand/core/error.h"

namespace argand::io {

using std::int64_t;

/// Bytes in order, whose number is known before any is read.
class Source {
 public:
  virtual ~Source() = default;
  virtual int64_t remaining() const = 0;
  /// Reads exactly `bytes`.
  virtual void read(void* destination, int64_t bytes) = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const void* data, int64_t bytes) = 0;
  void write(std::string_view text) { write(text.data(), static_cast<int64_t>(text.size())); }
};

/// Closes a file descriptor.
struct Descriptor {
  explicit Descriptor(int opened = -1) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number;
};

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  int64_t size() const { return size_; }
  /// Reads exactly `bytes`. Threads may do so at once.
  void read(int64_t position, void* destination, int64_t bytes) const;
  /// The same, checking first that the file has them.
  std::string read(int64_t position, int64_t bytes) const;
  /// The whole file, unless it has more than `limit` bytes.
  std::string text(int64_t limit) const;

 private:
  Descriptor file_;
  int64_t size_ = 0;
};

/// A file from a position to its end.
class FileSource final : public Source {
 public:
  explicit FileSource(const InputFile& file, int64_t position = 0) : file_(file), position_(position) {}

  int64_t remaining() const override { return file_.size() - position_; }
  void read(void* destination, int64_t bytes) override {
    file_.read(position_, destination, bytes);
    position_ += bytes;
  }

 private:
  const InputFile& file_;
  int64_t position_;
};

/// Writes a temporary file beside `path`, which takes its place only in `commit`.
class OutputFile final : public Sink {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile() override;

  using Sink::write;
  void write(const void* data, int64_t bytes) override;
  int64_t size() const { return size_; }
  void write_at(int64_t position, const void* data, int64_t bytes);
  void commit();
  /// Commits the two files of one recording, once both are safely on disk.
  void commit_with(OutputFile& other);

 private:
  void flush() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
  int64_t size_ = 0;
};

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);
/// The file beside `path` with another extension, in the letter case that exists, or else in that of `path`.
std::filesystem::path companion(const std::filesystem::path& path, std::string_view extension);
/// Refuses a file that another one needs, if it is not there.
void check_present(const std::filesystem::path& path);

/// Runs `action`, and makes any error an IoError that starts with `name`.
template <class F>
auto about(std::string_view name, F action) try {
  return action();
} catch (const Error& error) {
  throw IoError(std::string(name.substr(0, name.find('\0'))) + ": " + error.reason());
}

}  // namespace argand::io
