#pragma once

// A recording in any of its formats, once its samples have been found.

#include "io/member.h"
#include "io/samples.h"
#include "io/sigmf.h"
#include "io/wav.h"

namespace argand::io {

inline bool is_sigmf_pair(const std::string& extension) {
  return extension == ".sigmf-meta" || extension == ".sigmf-data";
}
inline bool is_wav(const std::string& extension) {
  return extension == ".wav" || extension == ".wave" || extension == ".rf64";
}
/// Whether its name tells one of the formats.
bool is_recording(const std::string& path);

void check_channels(int64_t channels);
inline int64_t channels_of(const Tensor& samples) { return samples.dim() == 2 ? samples.size(1) : 1; }
inline Dims shape_of_samples(int64_t count, int64_t channels) {
  return channels == 1 ? Dims{count} : Dims{count, channels};
}
SigmfMetadata metadata_of(const Wav& wav);
/// The datatype that its name stands for, and the rate and frequency in one of Gqrx's.
SigmfMetadata metadata_in_name(const std::string& path);

class SampleFile {
 public:
  SampleFile(std::shared_ptr<const Bytes> data, const SampleType& sample_type, SigmfMetadata fields,
             const SampleLayout& layout);
  /// By the extension.
  static SampleFile open(const std::string& path, const LoadOptions& options = {});

  /// For a range that it has.
  Tensor read(int64_t start, int64_t count) const;

  SigmfMetadata metadata;
  SampleType type;
  int64_t channels;
  int64_t size = 0;

 private:
  // Samples that lie together in the file, up to the next run.
  struct Run {
    int64_t first;
    int64_t position;
  };

  std::shared_ptr<const Bytes> data_;
  std::vector<Run> runs_ = {{0, 0}};  // The last only marks the end.
};

Members recording_members(const std::string& path, const LoadOptions& options);

/// What a save of SigMF writes for samples like these.
struct SigmfToSave {
  SigmfToSave(const Tensor& samples, SigmfMetadata metadata);

  SampleType type;
  std::string text;
};

}  // namespace argand::io
