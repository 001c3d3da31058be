#pragma once

// The JSON of a .sigmf-meta file.

#include "argand/io/recording.h"

namespace argand::io {

/// Where the samples are in a file.
struct SampleLayout {
  /// Bytes that are not samples, and the sample that they come before.
  struct Header {
    int64_t sample;
    int64_t bytes;
  };

  int64_t channels = 1;
  std::vector<Header> headers = {};  ///< In order.
  int64_t trailing_bytes = 0;
};

struct Sigmf {
  SigmfMetadata metadata;
  SampleLayout layout;
  std::string dataset;  ///< The data file's name, if it is not the usual one.
  bool is_metadata_only = false;
};

inline constexpr int64_t longest_metadata = int64_t{1} << 28;

Sigmf parse_sigmf(const std::string& text);
std::string format_sigmf(const SigmfMetadata& metadata, int64_t channels);

}  // namespace argand::io
