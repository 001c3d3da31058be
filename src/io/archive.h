#pragma once

// SigMF's archives: tar, tar in gzip, or zip.

#include <map>
#include <memory>

#include "argand/io/files.h"
#include "io/tar.h"

namespace argand::io {

using ArchiveFiles = std::map<std::string, std::shared_ptr<const Bytes>>;

inline bool is_archive(const std::string& extension) {
  return extension == ".sigmf" || extension == ".sigmf.gz" || extension == ".sigmf.zip";
}

/// Its files, by their paths. The first bytes tell the kind of archive.
ArchiveFiles open_archive(const std::string& path, const LoadOptions& options);
/// The extension tells the kind.
void write_archive(const std::string& path, const std::vector<FileToPack>& files);

}  // namespace argand::io
