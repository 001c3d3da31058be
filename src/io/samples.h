#pragma once

// Samples in one of SigMF's datatypes, which also describe raw files.

#include "io/elements.h"

namespace argand::io {

class SampleType {
 public:
  explicit SampleType(std::string_view datatype);

  /// The datatype that an extension such as ".cs16" stands for, or nothing.
  static std::string_view of_extension(std::string_view extension);
  /// The datatype that holds elements of `dtype` as floats.
  static std::string of_dtype(DType dtype);

  /// As the specification spells it.
  std::string name() const;
  int64_t bytes() const { return (is_complex_ ? 2 : 1) * element_size(part_.dtype); }

  /// Room for samples, interleaved.
  Tensor allocate(const Dims& shape) const;
  /// Fills `count` samples of such a tensor, from the flat position `first`.
  void read(Source& source, const Tensor& samples, int64_t first, int64_t count) const;
  /// Writes `[samples]` or `[samples, channels]`.
  void write(Sink& sink, const Tensor& samples) const;

 private:
  DType plane() const { return part_.dtype == DType::float64 ? DType::float64 : DType::float32; }
  /// Holds every stored value exactly.
  DType exact_dtype() const { return part_.dtype == DType::int32 ? DType::float64 : plane(); }
  double half_range() const { return static_cast<double>(uint64_t{1} << (8 * element_size(part_.dtype) - 1)); }
  double middle() const { return part_.is_unsigned || part_.dtype == DType::uint8 ? half_range() : 0; }
  Tensor quantize(const Tensor& parts) const;

  bool is_complex_ = false;
  std::string_view code_;
  Encoding part_;
};

}  // namespace argand::io
