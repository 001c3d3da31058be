#include "argand/io/recording.h"

#include "io/archive.h"
#include "io/sample_file.h"

namespace argand {

struct Recording::State {
  static void release(State* state) noexcept {
    if (detail::drop_reference(state->references)) delete state;
  }

  std::string name;
  io::SampleFile file;
  std::atomic<int64_t> references{1};
};

Recording::Recording(const std::string& path)
    : state_(io::about(path, [&] {
        return new State{path, io::SampleFile::open(path)};
      })) {}

Recording::Recording(const std::string& path, const std::string& datatype, const RawOptions& options)
    : state_(io::about(path, [&] {
        const io::SampleType type(datatype);
        return new State{path,
                         {std::make_shared<io::InputFile>(path),
                          type,
                          {.datatype = datatype},
                          {options.channels, {{0, options.header_bytes}}}}};
      })) {}

Recording::Recording(const Recording& other) = default;
Recording& Recording::operator=(const Recording& other) = default;
Recording::~Recording() = default;

int64_t Recording::size() const { return state_->file.size; }
int64_t Recording::channels() const { return state_->file.channels; }
const SigmfMetadata& Recording::metadata() const { return state_->file.metadata; }

Tensor Recording::read(int64_t start, std::optional<int64_t> count) const {
  const std::string& name = state_->name;
  ARGAND_CHECK(start >= 0 && start <= size(), IndexError, "{}: start is {}, but must be from 0 to {}", name, start,
               size());
  ARGAND_CHECK(count.value_or(0) >= 0, ValueError, "{}: count is {}, but must be 0 or more", name, *count);
  return io::about(name, [&] { return state_->file.read(start, std::min(count.value_or(size()), size() - start)); });
}

void save_raw(const std::string& path, const Tensor& samples, const std::string& datatype) {
  io::about(path, [&] {
    io::OutputFile file(path);
    io::SampleType(datatype).write(file, samples);
    file.commit();
  });
}

void save_sigmf(const std::string& path, const Tensor& samples, const SigmfMetadata& metadata) {
  io::about(path, [&] {
    const std::string extension = io::extension_of(path);
    ARGAND_CHECK(io::is_sigmf_pair(extension) || io::is_archive(extension), IoError,
                 "the extension must be .sigmf-meta or .sigmf-data, or for an archive .sigmf, .sigmf.gz or .sigmf.zip");
    const io::SigmfToSave sigmf(samples, metadata);
    if (io::is_archive(extension)) {
      std::string stem = std::filesystem::path(path).filename();
      stem.resize(stem.size() - extension.size());
      stem = stem.find_first_not_of('.') == std::string::npos ? "recording/recording" : stem + '/' + stem;
      return io::write_archive(
          path, {{stem + ".sigmf-meta", std::ssize(sigmf.text), [&](io::Sink& sink) { sink.write(sigmf.text); }},
                 {stem + ".sigmf-data", samples.numel() * sigmf.type.bytes(),
                  [&](io::Sink& sink) { sigmf.type.write(sink, samples); }}});
    }
    io::OutputFile data(io::companion(path, ".sigmf-data"));
    io::OutputFile meta(io::companion(path, ".sigmf-meta"));
    meta.write(sigmf.text);
    sigmf.type.write(data, samples);
    data.commit_with(meta);
  });
}

void detail::save_wave(const std::string& path, const Tensor& samples, double sample_rate,
                       const std::string& datatype) {
  io::about(path, [&] {
    const Tensor frames = io::as_wav_frames(samples);
    const io::Wav wav = io::Wav::for_samples(frames.dtype(), io::channels_of(frames), sample_rate, datatype);
    io::OutputFile file(path);
    file.write(wav.header(frames.dim() > 0 ? frames.size(0) : 0));
    wav.type.write(file, frames);
    if (file.size() % 2 != 0) file.write(std::string(1, '\0'));
    file.commit();
  });
}

}  // namespace argand
