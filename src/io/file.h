#pragma once

// Bytes in and out. Failures are IoError; `load` and `save` add the path.

#include <cstdint>
#include <filesystem>
#include <string_view>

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

class InputFile final : public Source {
 public:
  explicit InputFile(const std::filesystem::path& path);

  int64_t remaining() const override { return size_ - position_; }
  void read(void* destination, int64_t bytes) override;

 private:
  Descriptor file_;
  int64_t size_ = 0;
  int64_t position_ = 0;
};

/// Writes a temporary file beside `path`, which takes its place only in `commit`.
class OutputFile final : public Sink {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile() override;

  using Sink::write;
  void write(const void* data, int64_t bytes) override;
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
};

}  // namespace argand::io
