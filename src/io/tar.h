#pragma once

// The tar format, through libarchive. That is loaded at its first use, so that no build or program needs it.

#include <functional>
#include <vector>

#include "io/file.h"

namespace argand::io {

struct TarEntry {
  std::string name;
  int64_t position = 0;  ///< Of its contents.
  int64_t size = 0;
};

/// Calls `visit` with each regular file, and a way to read its contents there and then. `read` gives fewer bytes only
/// at the end. `skip` may give 0, to have them read.
void scan_tar(const std::function<int64_t(void*, int64_t)>& read, const std::function<int64_t(int64_t)>& skip,
              const std::function<void(const TarEntry&, const std::function<std::string()>&)>& visit);

struct FileToPack {
  std::string name;
  int64_t size;
  std::function<void(Sink&)> write;
};

void write_tar(Sink& sink, const std::vector<FileToPack>& files);

}  // namespace argand::io
