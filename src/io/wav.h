#pragma once

// The header of a WAV file, after which the samples are raw.

#include "io/samples.h"

namespace argand::io {

struct Wav {
  /// For saving samples of `dtype`. An empty datatype means floats.
  static Wav for_samples(DType dtype, int64_t channels, std::optional<double> sample_rate, const std::string& datatype);

  int64_t frame_bytes() const { return channels * type.bytes(); }
  /// It has one length for any number of frames, since it keeps room for RF64's sizes.
  std::string header(int64_t frames) const;

  SampleType type;
  int64_t channels = 1;
  int64_t sample_rate = 0;
  int64_t frames = 0;  ///< As many as are whole, if it is cut short or its sizes were never filled in.
};

/// Reads up to the first sample.
Wav read_wav_header(Source& source);
/// The samples with each complex channel as two real ones.
Tensor as_wav_frames(const Tensor& samples);

}  // namespace argand::io
