#pragma once

// The part of the zip format that .npz and SigMF use: stored and deflated members, with or without 64-bit sizes.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/deflate.h"

namespace argand::io {

struct ZipEntry {
  bool is_deflated() const { return method == 8; }

  std::string name;
  int64_t flags = 0;
  int64_t method = 0;
  int64_t crc = 0;
  int64_t packed_size = 0;
  int64_t size = 0;
  int64_t position = 0;  ///< Of its local header.
};

/// Without the files of attributes that macOS adds.
std::vector<ZipEntry> zip_entries(const Bytes& file);

/// The contents of an entry. At their end it checks the CRC, unless a part of a stored one was skipped.
class ZipSource final : public Source {
 public:
  ZipSource(const Bytes& file, const ZipEntry& entry);

  int64_t remaining() const override { return remaining_; }
  void read(void* destination, int64_t bytes) override;
  void skip(int64_t bytes) override;

 private:
  std::unique_ptr<Source> source_;
  bool is_deflated_;
  int64_t remaining_;
  std::optional<int64_t> wanted_crc_;
  int64_t crc_ = 0;
};

class ZipWriter {
 public:
  ZipWriter(OutputFile& file, bool compressed) : file_(file), compressed_(compressed) {}

  void add(const std::string& name, const std::function<void(Sink&)>& write);
  void finish();

 private:
  OutputFile& file_;
  bool compressed_;
  std::string directory_;
  int64_t count_ = 0;
};

}  // namespace argand::io
