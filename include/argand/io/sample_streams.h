#pragma once

// Samples a block at a time: from a file, a pipe or standard input, and to a file that grows.

#include "argand/io/recording.h"

namespace argand {

/// Reads a recording from its start to its end. Copies share their place.
class SampleReader {
 public:
  /// Any file that `Recording` opens. A pipe, or "-" for standard input, holds WAV unless its extension is a raw one.
  explicit SampleReader(const std::string& path);
  /// Raw samples of a given datatype.
  SampleReader(const std::string& path, const std::string& datatype, const RawOptions& options = {});

  int64_t channels() const;
  const SigmfMetadata& metadata() const;

  /// The next `count` samples, as `Recording::read` gives them. It waits for them all, so it gives fewer only at the
  /// end.
  Tensor read(int64_t count);
  /// The bytes of an unfinished sample that a pipe ended with.
  int64_t leftover_bytes() const;

 private:
  detail::Ref<detail::Shared> state_;
};

struct SampleWriterOptions {
  bool append = false;  ///< Goes on from the end of the file, if there is one, in the place of replacing it.
};

/// Writes a WAV, raw or SigMF file, which opens after each block, even if the process is then killed. The first block
/// sets the channels, and takes the place of an older file. Copies share the file.
class SampleWriter {
 public:
  /// The extension picks the format; with any other than WAV's and SigMF's, the file is raw. WAV needs a sample rate.
  explicit SampleWriter(const std::string& path, const SigmfMetadata& metadata = {},
                        const SampleWriterOptions& options = {});

  /// Adds `[samples]` or `[samples, channels]`. If it throws, the file is as it was.
  void append(const Tensor& block);
  /// The samples in each channel.
  int64_t size() const;
  /// Waits until all is on the disk, which only a power failure makes necessary.
  void flush() const;

 private:
  detail::Ref<detail::Shared> state_;
};

}  // namespace argand
