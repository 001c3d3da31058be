#include "argand/io/sample_streams.h"
#include "io/sample_file.h"

namespace argand {
namespace {

struct Reading : detail::Shared {
  virtual Tensor read(int64_t count) = 0;

  std::string name;
  SigmfMetadata metadata;
  int64_t channels = 1;
  int64_t leftover_bytes = 0;
};

class FromFile final : public Reading {
 public:
  explicit FromFile(const Recording& recording) : recording_(recording) {
    metadata = recording.metadata();
    channels = recording.channels();
  }

  Tensor read(int64_t count) override {
    Tensor block = recording_.read(position_, count);
    position_ += block.size(0);
    return block;
  }

 private:
  Recording recording_;
  int64_t position_ = 0;
};

class FromPipe final : public Reading {
 public:
  // Without a datatype it holds WAV.
  FromPipe(const std::string& path, SigmfMetadata fields, const RawOptions& options)
      : type_(fields.datatype.empty() ? "ru8" : fields.datatype), pipe_(path) {
    metadata = std::move(fields);
    channels = options.channels;
    io::check_channels(channels);
    ARGAND_CHECK(options.header_bytes >= 0, IoError, "header_bytes is {}, but must be 0 or more", options.header_bytes);
    pipe_.skip(options.header_bytes);
    if (!metadata.datatype.empty()) return;
    const io::Wav wav = io::read_wav_header(pipe_);
    type_ = wav.type;
    metadata = io::metadata_of(wav);
    channels = wav.channels;
    left_ = wav.frames;
  }

  Tensor read(int64_t count) override {
    return io::about(name, [&] {
      const int64_t frame = channels * type_.bytes();
      std::string bytes = next_bytes(std::min({count, left_, INT64_MAX / frame}) * frame);
      const int64_t whole = std::ssize(bytes) / frame;
      left_ = whole < std::min(count, left_) ? 0 : left_ - whole;
      leftover_bytes += std::ssize(bytes) % frame;
      Tensor block = type_.allocate(io::shape_of_samples(whole, channels));
      const io::Text text(std::move(bytes));
      io::FileSource source(text);
      if (whole > 0) type_.read(source, block, 0, whole * channels);
      return block;
    });
  }

 private:
  // Its memory grows with what arrives, however much is wanted.
  std::string next_bytes(int64_t wanted) const {
    std::string bytes;
    for (int64_t size = 0; size < wanted;) {
      bytes.resize(static_cast<std::size_t>(std::min(wanted, std::max(2 * size, int64_t{1} << 20))));
      size += pipe_.read_some(bytes.data() + size, std::ssize(bytes) - size);
      if (size < std::ssize(bytes)) wanted = size;
      bytes.resize(static_cast<std::size_t>(size));
    }
    return bytes;
  }

  io::SampleType type_;
  io::Pipe pipe_;
  int64_t left_ = INT64_MAX;
};

Reading& reading(const detail::Ref<detail::Shared>& state) {
  ARGAND_CHECK(state.get(), ValueError, "this SampleReader has been moved from; assign another to it first");
  return static_cast<Reading&>(*state.get());
}

bool is_pipe(const std::string& path) {
  return io::about(path, [&] { return io::Pipe::is_at(path); });
}

Reading* from_pipe(const std::string& path, const SigmfMetadata& metadata, const RawOptions& options) {
  return io::about(path, [&] { return new FromPipe(path, metadata, options); });
}

}  // namespace

SampleReader::SampleReader(const std::string& path)
    : state_(is_pipe(path) ? from_pipe(path, io::metadata_in_name(path), {}) : new FromFile(Recording(path))) {
  reading(state_).name = path;
}

SampleReader::SampleReader(const std::string& path, const std::string& datatype, const RawOptions& options)
    : state_(is_pipe(path) ? from_pipe(path, {.datatype = datatype}, options)
                           : new FromFile(Recording(path, datatype, options))) {
  reading(state_).name = path;
}

int64_t SampleReader::channels() const { return reading(state_).channels; }
const SigmfMetadata& SampleReader::metadata() const { return reading(state_).metadata; }
int64_t SampleReader::leftover_bytes() const { return reading(state_).leftover_bytes; }

Tensor SampleReader::read(int64_t count) {
  ARGAND_CHECK(count >= 0, ValueError, "{}: count is {}, but must be 0 or more", reading(state_).name, count);
  return reading(state_).read(count);
}

}  // namespace argand
