#pragma once

// Deflate, as zip, gzip, MATLAB and PNG wrap it.

#include <memory>

#include "io/file.h"

struct z_stream_s;

namespace argand::io {

enum class Wrapper : std::uint8_t { none, zlib, gzip };

inline constexpr int64_t best_deflate_ratio = 1032;

/// What the bytes of `file` from `position` to `end` inflate to. `remaining` counts down from `size`, which is a bound
/// if the size is not known.
class Inflater final : public Source {
 public:
  Inflater(const Bytes& file, int64_t position, int64_t end, Wrapper wrapper, int64_t size);
  ~Inflater() override;

  int64_t remaining() const override { return remaining_; }
  void read(void* destination, int64_t bytes) override;
  /// Gives fewer bytes only at the end, where it checks the wrapper's checksum.
  int64_t read_some(void* destination, int64_t bytes);

 private:
  const Bytes& file_;
  int64_t position_;
  int64_t end_;
  Wrapper wrapper_;
  int64_t remaining_;
  bool has_ended_ = false;
  std::string packed_;
  std::unique_ptr<z_stream_s> stream_;
};

class Deflater final : public Sink {
 public:
  Deflater(Sink& sink, Wrapper wrapper);
  ~Deflater() override;

  using Sink::write;
  void write(const void* data, int64_t bytes) override;
  void finish();

 private:
  void pack(int flush);

  Sink& sink_;
  std::string packed_;
  std::unique_ptr<z_stream_s> stream_;
};

/// The CRC-32 of some bytes and those before them, whose own is `so_far`.
int64_t checksum(int64_t so_far, const void* data, int64_t bytes);

}  // namespace argand::io
