#pragma once

// Files of samples: raw IQ, SigMF and WAV. A datatype is one of SigMF's, such as "cu8", "ci16_le" or "rf32_be", or
// outside of SigMF one with i24.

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
  /// SigMF, an archive of one such recording, WAV or raw IQ, by the extension.
  explicit Recording(const std::string& path);
  /// Raw samples of a given datatype, whatever the extension.
  Recording(const std::string& path, const std::string& datatype, const RawOptions& options = {});
  Recording(const Recording& other);
  Recording& operator=(const Recording& other);
  ~Recording();

  /// The samples in each channel.
  int64_t size() const;
  int64_t channels() const;
  /// For raw files, only the datatype and what Gqrx's names tell. For WAV, also the sample rate.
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
/// Writes a .sigmf-meta and a .sigmf-data file, if `path` names either, or an archive: .sigmf, .sigmf.gz or .sigmf.zip.
void save_sigmf(const std::string& path, const Tensor& samples, const SigmfMetadata& metadata = {});

namespace detail {
void save_wave(const std::string& path, const Tensor& samples, double sample_rate, const std::string& datatype);
}  // namespace detail

/// Writes `[frames]` or `[frames, channels]`; a complex channel becomes two, I and Q. The datatype is "ru8", "ri16",
/// "ri24", "ri32", "rf32" or "rf64", and by default floats of the tensor's precision.
template <class = void>
void save_wav(const std::string& path, const Tensor& samples, double sample_rate, const std::string& datatype = {}) {
  detail::save_wave(path, samples, sample_rate, datatype);
}

}  // namespace argand
