#pragma once

// The part of the zip format that .npz uses: stored and deflated members, with or without 64-bit sizes.

#include <functional>
#include <string>

#include "io/file.h"

namespace argand::io {

/// Calls `read(name, contents)` for each member that is `wanted`, and then checks its CRC. `read` takes all of it.
void read_zip(const InputFile& file, int64_t max_inflated_bytes, bool (*wanted)(std::string_view name),
              const std::function<void(const std::string&, Source&)>& read);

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
