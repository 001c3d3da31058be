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
  virtual void skip(int64_t bytes);
  /// The next bytes of a header.
  std::string text(int64_t bytes);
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

/// Bytes in any order. Threads may read at once.
class Bytes {
 public:
  virtual ~Bytes() = default;
  virtual int64_t size() const = 0;
  /// Reads exactly `bytes`.
  virtual void read(int64_t position, void* destination, int64_t bytes) const = 0;
  /// The same, checking first that it has them.
  std::string read(int64_t position, int64_t bytes) const;
  /// All of it, as UTF-8 text, unless it has more than `limit` bytes.
  std::string text(int64_t limit) const;
};

class InputFile final : public Bytes {
 public:
  explicit InputFile(const std::filesystem::path& path);

  using Bytes::read;
  int64_t size() const override { return size_; }
  void read(int64_t position, void* destination, int64_t bytes) const override;

 private:
  Descriptor file_;
  int64_t size_ = 0;
};

/// A file from a position to its end.
class FileSource final : public Source {
 public:
  explicit FileSource(const Bytes& file, int64_t position = 0) : file_(file), position_(position) {}

  int64_t remaining() const override { return file_.size() - position_; }
  void read(void* destination, int64_t bytes) override {
    file_.read(position_, destination, bytes);
    position_ += bytes;
  }
  void skip(int64_t bytes) override { position_ += bytes; }

 private:
  const Bytes& file_;
  int64_t position_;
};

/// Bytes that are in memory already.
class Text final : public Bytes {
 public:
  explicit Text(std::string contents) : contents_(std::move(contents)) {}

  int64_t size() const override { return std::ssize(contents_); }
  void read(int64_t position, void* destination, int64_t bytes) const override {
    contents_.copy(static_cast<char*>(destination), static_cast<std::size_t>(bytes),
                   static_cast<std::size_t>(position));
  }

 private:
  std::string contents_;
};

/// A pipe or a device, or standard input for "-". Its length is not known.
class Pipe final : public Source {
 public:
  explicit Pipe(const std::string& path);
  static bool is_at(const std::string& path);

  int64_t remaining() const override { return INT64_MAX; }
  void read(void* destination, int64_t bytes) override;
  /// Waits for them all, so it gives fewer only at the end.
  int64_t read_some(void* destination, int64_t bytes) const;

 private:
  Descriptor file_;
};

/// Writes a temporary file beside `path`, which takes its place only in `commit`.
class OutputFile final : public Sink {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  /// Writes to the file itself, from `position` on.
  OutputFile(const std::filesystem::path& path, int64_t position);
  ~OutputFile() override;

  using Sink::write;
  void write(const void* data, int64_t bytes) override;
  int64_t size() const { return size_; }
  void write_at(int64_t position, std::string_view bytes) const;
  /// Sets the file's length. The next write goes to `position`.
  void resize(int64_t length, int64_t position);
  /// Makes it at least so long, with room on the disk.
  void reserve(int64_t length);
  /// For a library that writes it.
  const std::filesystem::path& temporary() const { return temporary_; }
  void flush() const;
  /// Later writes go to the file itself.
  void commit();
  /// Commits the two files of one recording, once both are safely on disk.
  void commit_with(OutputFile& other);

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
  int64_t size_ = 0;
  int64_t reserved_ = 0;
};

std::string lower_case(std::string text);
/// In lower case, with its dot. That of a SigMF archive may have two parts, as in ".sigmf.gz".
std::string extension_of(const std::filesystem::path& path);
/// The file beside `path` with another extension, in the letter case that exists, or else in that of `path`.
std::filesystem::path companion(const std::filesystem::path& path, std::string_view extension);
bool is_there(const std::filesystem::path& path);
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
