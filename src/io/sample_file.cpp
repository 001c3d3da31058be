#include "io/sample_file.h"

#include <algorithm>
#include <cstdio>

#include "argand/decomp/helpers.h"
#include "io/archive.h"

namespace argand::io {
namespace {

using std::filesystem::path;

// `find(name, may_lack)` gives the data file, which has the usual name if that is empty, or null if it may lack.
SampleFile sigmf_file(const Bytes& meta,
                      const std::function<std::shared_ptr<const Bytes>(const std::string&, bool)>& find) {
  Sigmf sigmf = parse_sigmf(meta.text(longest_metadata));
  const SampleType type(sigmf.metadata.datatype);
  type.check_is_sigmf();
  std::shared_ptr<const Bytes> data = find(sigmf.dataset, sigmf.is_metadata_only);
  ARGAND_CHECK(data, IoError, "core:metadata_only is true, so it has no samples; get its data file from its publisher");
  return {std::move(data), type, std::move(sigmf.metadata), sigmf.layout};
}

SampleFile sigmf_pair(const std::string& name) {
  const path meta = companion(name, ".sigmf-meta");
  if (meta != name) check_present(meta);
  return sigmf_file(InputFile(meta), [&](const std::string& dataset, bool may_lack) -> std::shared_ptr<const Bytes> {
    const path data = dataset.empty() ? companion(name, ".sigmf-data") : meta.parent_path() / dataset;
    if (may_lack && !is_there(data)) return nullptr;
    check_present(data);
    return std::make_shared<InputFile>(data);
  });
}

// By the paths of their metadata, less the extension.
std::map<std::string, std::function<SampleFile()>> archived_recordings(const std::string& name,
                                                                       const LoadOptions& options) {
  const auto files = std::make_shared<const ArchiveFiles>(open_archive(name, options));
  std::map<std::string, std::function<SampleFile()>> recordings;
  for (const auto& file : *files) {
    const path meta = file.first;
    if (extension_of(meta) != ".sigmf-meta" || meta.filename().native().starts_with("._")) continue;  // As macOS adds.
    const auto find = [=](const std::string& dataset, bool may_lack) {
      const path data = dataset.empty() ? path(meta).replace_extension(".sigmf-data") : meta.parent_path() / dataset;
      const auto found = files->find(data);
      ARGAND_CHECK(may_lack || found != files->end(), IoError, "the archive lacks {}", data.native());
      return found == files->end() ? nullptr : found->second;
    };
    recordings[meta.lexically_normal().replace_extension()] = [find, text = file.second] {
      return sigmf_file(*text, find);
    };
  }
  ARGAND_CHECK(!recordings.empty(), IoError, "the archive has no .sigmf-meta file");
  return recordings;
}

SampleFile wav_file(const std::string& name) {
  const auto file = std::make_shared<InputFile>(name);
  FileSource source(*file);
  const Wav wav = read_wav_header(source);
  return {
      file,
      wav.type,
      metadata_of(wav),
      {wav.channels, {{0, file->size() - source.remaining()}}, source.remaining() - wav.frames * wav.frame_bytes()}};
}

Member member_of(const std::string& name, const std::function<SampleFile()>& open) {
  const auto describe = [=] {
    const SampleFile file = open();
    return ArrayInfo{.shape = shape_of_samples(file.size, file.channels), .dtype = file.type.loaded()};
  };
  return {name, describe, [=](const Range& range) {
            const SampleFile file = open();
            if (range.dim == 0) return file.read(range.start, range.count.value_or(file.size));
            constexpr int64_t piece = int64_t{1} << 20;
            const Tensor some = file.type.allocate({file.size, *range.count});
            for (int64_t at = 0, rows = detail::ceil_div(piece, file.channels); at < file.size; at += rows)
              slice(some, 0, at, at + rows) =
                  narrow(file.read(at, std::min(rows, file.size - at)), 1, range.start, *range.count);
            return Tensor(some);
          }};
}

}  // namespace

bool is_recording(const std::string& name) {
  const std::string extension = extension_of(name);
  return is_sigmf_pair(extension) || is_archive(extension) || is_wav(extension) || !SampleType::of_name(name).empty();
}

void check_channels(int64_t channels) {
  constexpr int64_t most_channels = int64_t{1} << 20;
  ARGAND_CHECK(channels >= 1 && channels <= most_channels, IoError, "it has {} channels, but needs 1 to {}", channels,
               most_channels);
}

SigmfMetadata metadata_of(const Wav& wav) {
  SigmfMetadata metadata{.datatype = wav.type.name()};
  if (wav.sample_rate > 0) metadata.sample_rate = static_cast<double>(wav.sample_rate);
  return metadata;
}

SigmfMetadata metadata_in_name(const std::string& name) {
  SigmfMetadata metadata{.datatype = std::string(SampleType::of_name(name))};
  char frequency[16];
  char rate[16];
  char last = 0;
  if (std::sscanf(lower_case(path(name).filename()).c_str(), "gqrx_%*8[0-9]_%*6[0-9]_%15[0-9]_%15[0-9]_fc.ra%c",
                  frequency, rate, &last) == 3) {
    metadata.sample_rate = static_cast<double>(std::stoll(rate));
    metadata.captures.push_back({.frequency = static_cast<double>(std::stoll(frequency))});
  }
  return metadata;
}

SampleFile::SampleFile(std::shared_ptr<const Bytes> data, const SampleType& sample_type, SigmfMetadata fields,
                       const SampleLayout& layout)
    : metadata(std::move(fields)), type(sample_type), channels(layout.channels), data_(std::move(data)) {
  check_channels(channels);
  const int64_t frame = channels * type.bytes();
  int64_t bytes = data_->size();
  const auto set_aside = [&](int64_t count) {
    ARGAND_CHECK(count >= 0 && count <= bytes, IoError,
                 "its data has {} bytes, and no room for a header or trailer of {}", data_->size(), count);
    bytes -= count;
  };
  set_aside(layout.trailing_bytes);
  for (const auto& header : layout.headers) set_aside(header.bytes);
  ARGAND_CHECK(bytes % frame == 0, IoError,
               "{} bytes is not a whole number of {}-byte samples; it is cut short, or is not {} in {} channel{}",
               bytes, frame, metadata.datatype, channels, channels == 1 ? "" : "s");
  size = bytes / frame;
  for (const auto& header : layout.headers) {
    ARGAND_CHECK(header.sample <= size, IoError, "a capture starts at sample {}, but the data has only {}",
                 header.sample, size);
    runs_.push_back(
        {header.sample, runs_.back().position + (header.sample - runs_.back().first) * frame + header.bytes});
  }
  runs_.push_back({size, data_->size()});
}

SampleFile SampleFile::open(const std::string& name, const LoadOptions& options) {
  ARGAND_CHECK(is_recording(name), IoError,
               "the extension must be .wav, SigMF's, or that of raw IQ: .cu8, .cs8, .cs16, .cf32, .cfile, .cf64 and "
               "the like; for any "
               "other, give the datatype too, as in Recording(path, \"ci16_le\")");
  const std::string extension = extension_of(name);
  if (is_sigmf_pair(extension)) return sigmf_pair(name);
  if (is_wav(extension)) return wav_file(name);
  if (!is_archive(extension))
    return {std::make_shared<InputFile>(name), SampleType(SampleType::of_name(name)), metadata_in_name(name), {}};
  const auto recordings = archived_recordings(name, options);
  ARGAND_CHECK(recordings.size() == 1, IoError,
               "it holds {} recordings; list_arrays names them, and load_array reads any range of one",
               recordings.size());
  return recordings.begin()->second();
}

Tensor SampleFile::read(int64_t start, int64_t count) const {
  const int64_t end = start + count;
  Tensor samples = type.allocate(shape_of_samples(count, channels));
  auto run = std::ranges::upper_bound(runs_, start, {}, &Run::first) - 1;
  for (int64_t at = start; at < end; at = (++run)->first) {
    FileSource source(*data_, run->position + (at - run->first) * channels * type.bytes());
    type.read(source, samples, (at - start) * channels, (std::min(end, run[1].first) - at) * channels);
  }
  return samples;
}

Members recording_members(const std::string& name, const LoadOptions& options) {
  if (!is_archive(extension_of(name))) return {member_of("", [file = SampleFile::open(name)] { return file; })};
  Members members;
  for (const auto& [key, open] : archived_recordings(name, options)) members.push_back(member_of(key, open));
  return members;
}

SigmfToSave::SigmfToSave(const Tensor& samples, SigmfMetadata metadata)
    : type(metadata.datatype.empty() ? SampleType::of_dtype(samples.dtype()) : metadata.datatype) {
  type.check_is_sigmf();
  metadata.datatype = type.name();
  if (metadata.captures.empty()) metadata.captures.emplace_back();
  text = format_sigmf(metadata, channels_of(samples));
}

}  // namespace argand::io
