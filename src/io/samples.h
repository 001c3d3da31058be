#pragma once

// Samples in one of SigMF's datatypes, which also describe raw files, or in integers of other widths.

#include "io/elements.h"

namespace argand::io {

class SampleType {
 public:
  explicit SampleType(std::string_view datatype);

  /// WAV's: unsigned in one byte, and otherwise signed.
  static SampleType pcm(int64_t width, bool big_endian);
  /// The datatype that a name such as "a.cs16" stands for, or nothing.
  static std::string_view of_name(const std::filesystem::path& path);
  /// The datatype that holds elements of `dtype` as floats.
  static std::string of_dtype(DType dtype);

  /// As the specification spells it.
  std::string name() const;
  int64_t bytes() const { return (is_complex_ ? 2 : 1) * width_; }
  int64_t width() const { return width_; }
  bool is_complex() const { return is_complex_; }
  const Encoding& part() const { return part_; }
  DType loaded() const { return is_complex_ ? complex_dtype(plane()) : plane(); }
  void check_is_sigmf() const;

  /// Room for samples, interleaved.
  Tensor allocate(const Dims& shape) const;
  /// Fills `count` samples of such a tensor, from the flat position `first`.
  void read(Source& source, const Tensor& samples, int64_t first, int64_t count) const;
  /// Writes `[samples]` or `[samples, channels]`.
  void write(Sink& sink, const Tensor& samples) const;

 private:
  DType plane() const { return part_.dtype == DType::float64 ? DType::float64 : DType::float32; }
  /// Holds every stored value exactly.
  DType exact_dtype() const { return is_integer(part_.dtype) && width_ > 3 ? DType::float64 : plane(); }
  double half_range() const { return static_cast<double>(uint64_t{1} << (8 * width_ - 1)); }
  double middle() const { return part_.is_unsigned || part_.dtype == DType::uint8 ? half_range() : 0; }
  Tensor quantize(const Tensor& parts) const;
  Tensor read_parts(Source& source, int64_t count) const;

  bool is_complex_ = false;
  Encoding part_;  // The narrowest that holds it.
  int64_t width_ = 0;
};

}  // namespace argand::io
