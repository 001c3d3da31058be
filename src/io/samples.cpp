#include "io/samples.h"

#include <algorithm>

#include "argand/decomp/helpers.h"

namespace argand::io {
namespace {

constexpr int64_t cached_parts = int64_t{1} << 16;  // What is converted at a time stays in the cache.

constexpr TypeCode parts[] = {{"f32", DType::float32}, {"f64", DType::float64},     {"i8", DType::int8},
                              {"i16", DType::int16},   {"i24", DType::int32},       {"i32", DType::int32},
                              {"u8", DType::uint8},    {"u16", DType::int16, true}, {"u32", DType::int32, true}};

}  // namespace

SampleType::SampleType(std::string_view datatype) : is_complex_(datatype.starts_with('c')) {
  const bool big_endian = datatype.ends_with("_be");
  const std::string_view stem = datatype.substr(0, datatype.size() - (big_endian || datatype.ends_with("_le") ? 3 : 0));
  const TypeCode* const part = is_complex_ || stem.starts_with('r')
                                   ? std::ranges::find(parts, stem.substr(1), &TypeCode::code)
                                   : std::end(parts);
  ARGAND_CHECK(
      part != std::end(parts), IoError,
      "datatype {} is not supported; it must be c or r, then f32, f64, i8, i16, i24, i32, u8, u16 or u32, then _le "
      "or _be, as in ci16_le",
      datatype.substr(0, 40));
  part_ = {part->dtype, big_endian, part->is_unsigned};
  width_ = part->code == "i24" ? 3 : element_size(part->dtype);
}

SampleType SampleType::pcm(int64_t width, bool big_endian) {
  SampleType type(width == 1 ? "ru8" : width == 2 ? "ri16" : "ri32");
  if (width > 4) type.part_.dtype = DType::int64;
  type.part_.big_endian = big_endian;
  type.width_ = width;
  return type;
}

// The names that rtl_sdr, HackRF, GNU Radio, UHD, Gqrx and inspectrum use.
std::string_view SampleType::of_name(const std::filesystem::path& path) {
  constexpr std::pair<std::string_view, std::string_view> known[] = {
      {".cu8", "cu8"},        {".cs8", "ci8"},      {".sc8", "ci8"},      {".cs16", "ci16_le"}, {".sc16", "ci16_le"},
      {".cs32", "ci32_le"},   {".sc32", "ci32_le"}, {".cf32", "cf32_le"}, {".fc32", "cf32_le"}, {".cfile", "cf32_le"},
      {"_fc.raw", "cf32_le"}, {".cf64", "cf64_le"}, {".fc64", "cf64_le"}};
  const std::string name = lower_case(path.filename());
  for (const auto& [suffix, datatype] : known) {
    if (name.ends_with(suffix)) return datatype;
  }
  return {};
}

std::string SampleType::of_dtype(DType dtype) {
  const bool is_wide = real_dtype(dtype) == DType::float64 || dtype == DType::int32 || dtype == DType::int64;
  return fmt::format("{}f{}_le", argand::is_complex(dtype) ? 'c' : 'r', is_wide ? 64 : 32);
}

std::string SampleType::name() const {
  return fmt::format("{}{}{}{}", is_complex_ ? 'c' : 'r',
                     !is_integer(part_.dtype) ? 'f'
                     : middle() > 0           ? 'u'
                                              : 'i',
                     8 * width_,
                     width_ == 1        ? ""
                     : part_.big_endian ? "_be"
                                        : "_le");
}

void SampleType::check_is_sigmf() const {
  ARGAND_CHECK(width_ != 3, IoError, "datatype {} is not one of SigMF's; use 16 or 32 bits", name());
}

Tensor SampleType::read_parts(Source& source, int64_t count) const {
  const int64_t size = element_size(part_.dtype);
  if (width_ == size) return read_array(source, {{count}, part_});
  const std::string narrow = source.text(count * width_);
  const Tensor shifted = fill_elements({count}, part_, [&](void* data, int64_t bytes) {
    auto* const wide = static_cast<char*>(data);
    std::fill_n(wide, bytes, 0);
    for (int64_t i = 0; i < count; ++i)
      std::copy_n(narrow.data() + i * width_, width_, wide + i * size + (part_.big_endian ? 0 : size - width_));
  });
  return shifted >> 8 * (size - width_);
}

Tensor SampleType::allocate(const Dims& shape) const {
  if (!is_complex_) return detail::make_tensor(shape, plane());
  return view_as_complex(detail::make_tensor(detail::concat(shape, 2), plane()));
}

void SampleType::read(Source& source, const Tensor& samples, int64_t first, int64_t count) const {
  const int64_t planes = is_complex_ ? 2 : 1;
  if (!is_integer(part_.dtype) && !part_.big_endian && !samples.is_meta())
    return source.read(detail::plane_data(samples) + first * bytes(), count * bytes());
  const Tensor flat = view(is_complex_ ? view_as_real(samples) : samples, {samples.numel() * planes});
  for (int64_t at = first * planes, end = (first + count) * planes; at < end; at += cached_parts) {
    const Tensor stored = read_parts(source, std::min(cached_parts, end - at));
    const Tensor target = narrow(flat, 0, at, stored.numel());
    const Tensor values = exact_dtype() == plane() ? copy_(target, stored) : stored.to(exact_dtype());
    if (is_integer(part_.dtype)) mul_(middle() > 0 ? sub_(values, middle()) : values, 1 / half_range());
    if (exact_dtype() != plane()) copy_(target, minimum(values, 1 - 0x1p-24));  // The top would round to 1.
  }
}

Tensor SampleType::quantize(const Tensor& values) const {
  ARGAND_CHECK(prims::prod(abs(values) <= 1, std::nullopt).item<bool>(), IoError,
               "{} holds parts from -1 to 1, but some are outside that or NaN; scale or clamp them, or save floats",
               name());
  // An unsigned value wraps to the signed one with its bits.
  return (minimum(round(values * half_range()), half_range() - 1) + middle()).to(part_.dtype);
}

void SampleType::write(Sink& sink, const Tensor& samples) const {
  detail::check_has_data(samples, "saving");
  ARGAND_CHECK(samples.dim() == 1 || (samples.dim() == 2 && samples.size(1) > 0), IoError,
               "the tensor has shape {}, but must be [samples] or [samples, channels]; .npy takes any",
               samples.shape());
  ARGAND_CHECK(is_complex_ || !samples.is_complex(), IoError,
               "the samples are complex, but datatype {} is real; use one that starts with c", name());
  const DType wide =
      real_dtype(samples.dtype()) == DType::float64 && is_integer(part_.dtype) ? DType::float64 : exact_dtype();
  const int64_t rows = samples.dim() == 1 ? cached_parts : detail::ceil_div(cached_parts, samples.size(1));
  for (int64_t row = 0; row < samples.size(0); row += rows) {
    const Tensor some = reshape(slice(samples, 0, row, row + rows).to(Device()), {-1});
    const Tensor values = is_complex_ ? view_as_real(some.to(complex_dtype(wide))) : some.to(wide);
    const Tensor stored = is_integer(part_.dtype) ? quantize(values) : values;
    if (width_ == element_size(part_.dtype)) {
      write_elements(sink, stored, part_.dtype, part_.big_endian);
    } else {
      const Tensor shifts = arange(width_, DType::int32) * 8;
      write_elements(sink, unsqueeze(stored, -1) >> (part_.big_endian ? 8 * (width_ - 1) - shifts : shifts),
                     DType::uint8);
    }
  }
}

}  // namespace argand::io
