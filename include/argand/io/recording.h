#pragma once

// Files of samples: raw IQ and SigMF. A datatype is one of SigMF's, such as "cu8", "ci16_le" or "rf32_be".

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "argand/core/tensor.h"

namespace argand {

/// The contents of a .sigmf-meta file. An empty string is an absent field. `other` holds each further field of its
/// object as JSON text, under its full key, such as "core:author".
struct SigmfMetadata {
  struct Capture {
    int64_t sample_start = 0;
    std::optional<double> frequency = {};
    std::string datetime = {};
    std::map<std::string, std::string> other = {};
  };
  struct Annotation {
    int64_t sample_start = 0;
    std::optional<int64_t> sample_count = {};
    std::optional<double> freq_lower_edge = {};
    std::optional<double> freq_upper_edge = {};
    std::string label = {};
    std::string comment = {};
    std::map<std::string, std::string> other = {};
  };

  std::string datatype = {};  ///< When saving, empty means floats of the tensor's precision.
  std::optional<double> sample_rate = {};
  std::string description = {};
  std::vector<Capture> captures = {};
  std::vector<Annotation> annotations = {};
  std::map<std::string, std::string> other = {};
};

struct RawOptions {
  int64_t channels = 1;
  int64_t header_bytes = 0;  ///< Skipped at the start of the file.
};

/// An open recording of any size, which reads only the samples asked for. Threads may share it.
class Recording {
 public:
  /// SigMF or raw IQ, by the extension.
  explicit Recording(const std::string& path);
  /// Raw samples of a given datatype, whatever the extension.
  Recording(const std::string& path, const std::string& datatype, const RawOptions& options = {});
  Recording(const Recording& other);
  Recording& operator=(const Recording& other);
  ~Recording();

  /// The samples in each channel.
  int64_t size() const;
  int64_t channels() const;
  /// For raw files, only the datatype.
  const SigmfMetadata& metadata() const;

  /// `count` samples from `start`, or fewer at the end: `[samples]`, or `[samples, channels]` if there are several.
  /// Integers become float32 or complex64 in [-1, 1).
  Tensor read(int64_t start = 0, std::optional<int64_t> count = {}) const;

 private:
  struct State;

  detail::Ref<State> state_;
};

/// Writes `[samples]` or `[samples, channels]` with no header. An integer datatype needs parts in [-1, 1].
void save_raw(const std::string& path, const Tensor& samples, const std::string& datatype);
/// Writes a .sigmf-meta and a .sigmf-data file. `path` names either.
void save_sigmf(const std::string& path, const Tensor& samples, const SigmfMetadata& metadata = {});

}  // namespace argand
