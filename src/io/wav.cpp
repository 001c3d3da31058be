#include "io/wav.h"

#include <cmath>

#include "argand/decomp/helpers.h"
#include "io/fields.h"

namespace argand::io {
namespace {

constexpr int64_t pcm_format = 1;
constexpr int64_t float_format = 3;
constexpr int64_t extensible_format = 0xfffe;
constexpr int64_t largest_size = 0xffffffff;
constexpr int64_t longest_format = 1 << 16;
constexpr int most_chunks = 1 << 16;

Wav parse_format(Fields format) {
  int64_t tag = format.number(2);
  const int64_t channels = format.number(2);
  const int64_t rate = format.number(4);
  format.take(4);
  const int64_t frame = format.number(2);
  const int64_t bits = format.number(2);
  if (tag == extensible_format) {
    format.take(8);
    tag = format.number(4);
  }
  ARGAND_CHECK(
      tag == pcm_format || tag == float_format, IoError,
      "its samples are compressed, in format {:#x}{}, but must be PCM or floating point; convert it with sox or ffmpeg",
      tag,
      tag == 6                  ? " (A-law)"
      : tag == 7                ? " (mu-law)"
      : tag == 2 || tag == 0x11 ? " (ADPCM)"
                                : "");
  // Bits that do not fill a sample are its highest.
  const int64_t width = channels > 0 && frame % channels == 0 ? frame / channels : 0;
  ARGAND_CHECK(bits > 0 && bits <= 8 * width && (tag == pcm_format ? width <= 8 : width == 4 || width == 8), IoError,
               "its format is damaged: {} channels of {} bits cannot make frames of {} bytes", channels, bits, frame);
  return {tag == pcm_format ? SampleType::pcm(width, format.big_endian)
                            : SampleType(fmt::format("rf{}_{}e", 8 * width, format.big_endian ? 'b' : 'l')),
          channels, rate};
}

// What sox, arecord and ffmpeg write for a length that they do not know yet.
bool is_placeholder(int64_t size, int64_t frame) {
  return (size > 0x7ffff000 - frame && size <= 0x80000000) || (size >= largest_size - 64 && size <= largest_size);
}

}  // namespace

Wav read_wav_header(Source& source) {
  const int64_t length = source.remaining();
  const std::string start = source.text(std::min<int64_t>(length, 12));
  const std::string kind = start.substr(0, 4);
  const bool has_long_sizes = kind == "RF64" || kind == "BW64";
  ARGAND_CHECK(
      (kind == "RIFF" || kind == "RIFX" || has_long_sizes) && start.size() == 12 && start.ends_with("WAVE"), IoError,
      "it is not a WAV file: those start with RIFF or RF64, and then WAVE; for raw samples, give their datatype");
  const auto fields_of = [&](std::string_view bytes) { return Fields{bytes, "WAV header", kind == "RIFX"}; };
  int64_t whole = fields_of(std::string_view(start).substr(4)).number(4);
  int64_t long_size = 0;
  std::optional<Wav> wav;
  for (int count = 0; count < most_chunks; ++count) {
    const std::string head = source.text(8);
    int64_t size = fields_of(std::string_view(head).substr(4)).number(4);
    if (head.starts_with("data")) {
      ARGAND_CHECK(wav, IoError, "its data comes before any fmt chunk");
      if (has_long_sizes && size == largest_size) size = long_size;
      const int64_t present = source.remaining();
      // An empty data chunk is taken at its word only if the file's own size is right. Past 4 GiB both wrap.
      const bool is_unfinished =
          size == 0 ? whole != length - 8
                    : !has_long_sizes && whole != length - 8 &&
                          (is_placeholder(size, wav->frame_bytes()) || (present > largest_size && present < INT64_MAX));
      wav->frames = (is_unfinished ? present : std::min(size, present)) / wav->frame_bytes();
      return *wav;
    }
    const bool is_wanted = (head.starts_with("fmt ") || head.starts_with("ds64")) && size <= longest_format;
    const std::string body = source.text(is_wanted ? size : 0);
    Fields fields = fields_of(body);
    if (head.starts_with("fmt ")) wav = parse_format(fields);
    if (head.starts_with("ds64")) {
      whole = fields.number(8);
      long_size = fields.number(8);
    }
    source.skip(size + size % 2 - std::ssize(body));
  }
  detail::fail<IoError>("it has no data within its first {} chunks", most_chunks);
}

Wav Wav::for_samples(DType dtype, int64_t channels, std::optional<double> sample_rate, const std::string& datatype) {
  const SampleType type(datatype.empty() ? SampleType::of_dtype(real_dtype(dtype)) : datatype);
  const bool is_pcm = is_integer(type.part().dtype);
  ARGAND_CHECK(!type.is_complex() && !type.part().big_endian &&
                   (!is_pcm || type.name() == SampleType::pcm(type.width(), false).name()),
               IoError, "WAV has no datatype {}; use ru8, ri16, ri24, ri32, rf32 or rf64", datatype);
  const double rate = sample_rate.value_or(0);
  ARGAND_CHECK(rate >= 1 && rate <= largest_size && rate == std::floor(rate), IoError,
               "the sample rate is {}, but WAV needs a whole number from 1 to {}; SigMF takes any", rate, largest_size);
  ARGAND_CHECK(channels * type.bytes() <= 0xffff, IoError,
               "it has {} channels, but a frame of WAV holds at most 65535 bytes; the shape must be [frames, channels]",
               channels);
  return {type, channels, static_cast<int64_t>(rate)};
}

std::string Wav::header(int64_t count) const {
  const auto chunk = [](const char* name, const std::string& body) {
    return name + record({{4, std::ssize(body)}}) + body;
  };
  const bool is_pcm = is_integer(type.part().dtype);
  std::string format = record({{2, is_pcm ? pcm_format : float_format},
                               {2, channels},
                               {4, sample_rate},
                               {4, std::min(sample_rate * frame_bytes(), largest_size)},
                               {2, frame_bytes()},
                               {2, 8 * type.width()}});
  format = is_pcm
               ? chunk("fmt ", format)
               : chunk("fmt ", format + record({{2, 0}})) + chunk("fact", record({{4, std::min(count, largest_size)}}));
  const int64_t size = count * frame_bytes();
  const int64_t whole = 4 + 36 + std::ssize(format) + 8 + size + size % 2;
  const bool is_long = whole >= largest_size;
  return (is_long ? "RF64" : "RIFF") + record({{4, is_long ? largest_size : whole}}) + "WAVE" +
         (is_long ? chunk("ds64", record({{8, whole}, {8, size}, {8, count}, {4, 0}}))
                  : chunk("JUNK", std::string(28, '\0'))) +
         format + "data" + record({{4, is_long ? largest_size : size}});
}

Tensor as_wav_frames(const Tensor& samples) {
  if (!samples.is_complex() || samples.dim() < 1 || samples.dim() > 2) return samples;
  return reshape(view_as_real(samples), {samples.size(0), samples.dim() == 2 ? 2 * samples.size(1) : 2});
}

}  // namespace argand::io
