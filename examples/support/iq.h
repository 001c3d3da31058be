#pragma once

#include <argand/argand.h>

#include <string>

namespace example {

/// A recording, or for "-" the bytes that `rtl_sdr -` writes to a pipe.
inline argand::SampleReader open_iq(const std::string& path) {
  return path == "-" ? argand::SampleReader(path, "cu8") : argand::SampleReader(path);
}

/// The next complex samples. Two real channels, as in a WAV file, are I and Q.
inline argand::Tensor read_iq(argand::SampleReader& reader, std::int64_t count) {
  const argand::Tensor block = reader.read(count);
  if (reader.channels() == 2 && !block.is_complex()) return view_as_complex(block);
  if (reader.channels() != 1)
    throw argand::ShapeError("the recording has several channels, but must have one, or I and Q");
  return block;
}

}  // namespace example
