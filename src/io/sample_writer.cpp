#include "argand/core/layout.h"
#include "argand/io/sample_streams.h"
#include "io/archive.h"
#include "io/sample_file.h"

namespace argand {
namespace {

// The file opens at every moment. A WAV header counts samples only once they are there. A file without a header gets
// its length first, unless a write that a kill cuts short, at the end of a page, would still end with a whole sample.
class Writing final : public detail::Shared {
 public:
  Writing(std::string given, SigmfMetadata metadata, bool continues)
      : path(std::move(given)), extension_(io::extension_of(path)), metadata_(std::move(metadata)) {
    ARGAND_CHECK(!io::is_archive(extension_), IoError,
                 "an archive cannot grow; write a .sigmf-meta file, or use save_sigmf");
    ARGAND_CHECK(!io::Pipe::is_at(path), IoError, "it is a pipe or a device, but must be a regular file");
    if (metadata_.datatype.empty()) metadata_.datatype = io::SampleType::of_name(path);
    ARGAND_CHECK(has_header() || is_sigmf() || !metadata_.datatype.empty(), IoError,
                 "its extension tells no format, so it needs a datatype, as in {{.datatype = \"ci16_le\"}}");
    continues_ = continues && io::is_there(data_path());
    if (continues_ && (has_header() || is_sigmf())) {
      const SigmfMetadata old = io::SampleFile::open(path).metadata;
      if (metadata_.datatype.empty()) metadata_.datatype = old.datatype;
      if (!metadata_.sample_rate) metadata_.sample_rate = old.sample_rate;
    }
    // What does not depend on the samples is refused before any are lost.
    if (has_header()) io::Wav::for_samples(DType::float32, 1, metadata_.sample_rate, metadata_.datatype);
    if (!has_header()) io::SigmfToSave(meta_tensor({0}), is_sigmf() ? metadata_ : SigmfMetadata());
    if (!metadata_.datatype.empty()) static_cast<void>(io::SampleType(metadata_.datatype));
    if (!continues_) static_cast<void>(io::OutputFile(data_path()));
  }

  void append(const Tensor& given) {
    const Tensor block = has_header() ? io::as_wav_frames(given) : given;
    if (file_) return add(block);
    try {
      continues_ ? go_on_with(block) : start_with(block);
    } catch (...) {
      file_.reset();
      size = 0;
      throw;
    }
  }

  void flush() const {
    if (file_) file_->flush();
  }

  const std::string path;
  int64_t size = 0;

 private:
  bool has_header() const { return io::is_wav(extension_); }
  bool is_sigmf() const { return io::is_sigmf_pair(extension_); }
  std::filesystem::path data_path() const {
    return is_sigmf() ? io::companion(path, ".sigmf-data") : std::filesystem::path(path);
  }
  int64_t frame_bytes() const { return channels_ * type_->bytes(); }

  void set_format(const Tensor& block) {
    channels_ = io::channels_of(block);
    io::check_channels(channels_);
    if (has_header()) wav_ = io::Wav::for_samples(block.dtype(), channels_, metadata_.sample_rate, metadata_.datatype);
    type_ = wav_ ? wav_->type
                 : io::SampleType(metadata_.datatype.empty() ? io::SampleType::of_dtype(block.dtype())
                                                             : metadata_.datatype);
  }

  void start_with(const Tensor& block) {
    set_format(block);
    file_.emplace(data_path());
    if (wav_) file_->write(wav_->header(0));
    add(block);
    if (!is_sigmf()) return file_->commit();
    io::OutputFile meta(io::companion(path, ".sigmf-meta"));
    meta.write(io::SigmfToSave(block, metadata_).text);
    file_->commit_with(meta);
  }

  void go_on_with(const Tensor& block) {
    set_format(block);
    const auto data = std::make_shared<io::InputFile>(data_path());
    const io::SampleFile old =
        has_header() || is_sigmf() ? io::SampleFile::open(path) : io::SampleFile(data, *type_, metadata_, {channels_});
    ARGAND_CHECK(old.type.name() == type_->name() && old.channels == channels_ &&
                     old.metadata.sample_rate == metadata_.sample_rate,
                 IoError, "it has {} channels of {} at {} Hz, but the block would add {} of {} at {} Hz", old.channels,
                 old.type.name(), old.metadata.sample_rate.value_or(0), channels_, type_->name(),
                 metadata_.sample_rate.value_or(0));
    const std::string header = wav_ ? wav_->header(old.size) : "";
    const int64_t end = std::ssize(header) + old.size * frame_bytes();
    const bool is_plain = wav_ ? data->read(0, std::min(data->size(), std::ssize(header))) == header
                               : data->size() == end && !old.metadata.other.contains("core:sha512");
    ARGAND_CHECK(is_plain, IoError,
                 "it has headers or a checksum that more samples would make wrong; load it and save it anew first");
    file_.emplace(data_path(), end);
    size = old.size;
    add(block);
  }

  void add(const Tensor& block) {
    constexpr int64_t page = 4096;
    ARGAND_CHECK(block.dim() < 1 || block.dim() > 2 || io::channels_of(block) == channels_, IoError,
                 "the block has {} channels, but the file has {}", io::channels_of(block), channels_);
    const int64_t start = file_->size();
    const auto length_at = [&](int64_t end) { return wav_ ? end + end % 2 : end; };
    try {
      if (wav_ || page % frame_bytes() != 0) file_->resize(length_at(start + block.numel() * type_->bytes()), start);
      type_->write(*file_, block);
      if (wav_) file_->write_at(0, wav_->header(size + block.size(0)));
    } catch (...) {
      file_->resize(length_at(start), start);
      throw;
    }
    size += block.size(0);
  }

  std::string extension_;
  SigmfMetadata metadata_;
  bool continues_ = false;
  std::optional<io::OutputFile> file_;
  std::optional<io::SampleType> type_;
  std::optional<io::Wav> wav_;
  int64_t channels_ = 0;
};

Writing& writing(const detail::Ref<detail::Shared>& state) {
  ARGAND_CHECK(state.get(), ValueError, "this SampleWriter has been moved from; assign another to it first");
  return static_cast<Writing&>(*state.get());
}

}  // namespace

SampleWriter::SampleWriter(const std::string& path, const SigmfMetadata& metadata, const SampleWriterOptions& options)
    : state_(io::about(path, [&] { return new Writing(path, metadata, options.append); })) {}

void SampleWriter::append(const Tensor& block) {
  io::about(writing(state_).path, [&] { writing(state_).append(block); });
}

int64_t SampleWriter::size() const { return writing(state_).size; }

void SampleWriter::flush() const {
  io::about(writing(state_).path, [&] { writing(state_).flush(); });
}

}  // namespace argand
