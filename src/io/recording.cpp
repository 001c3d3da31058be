#include "argand/io/recording.h"

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/shape.h"
#include "io/samples.h"
#include "io/sigmf.h"

namespace argand {
namespace {

using std::filesystem::path;

constexpr int64_t longest_metadata = int64_t{1} << 28;
constexpr int64_t most_channels = int64_t{1} << 20;

bool is_sigmf(const std::string& name) {
  const std::string extension = io::extension_of(name);
  return extension == ".sigmf-meta" || extension == ".sigmf-data";
}

}  // namespace

struct Recording::State {
  /// Samples that lie together in the file, up to the next run.
  struct Run {
    int64_t first;
    int64_t position;
  };

  State(std::string given, const path& data, SigmfMetadata fields, const io::SampleLayout& layout)
      : name(std::move(given)),
        metadata(std::move(fields)),
        type(metadata.datatype),
        channels(layout.channels),
        file(data) {
    ARGAND_CHECK(channels >= 1 && channels <= most_channels, IoError, "it has {} channels, but needs 1 to {}", channels,
                 most_channels);
    const int64_t frame = channels * type.bytes();
    int64_t bytes = file.size();
    const auto set_aside = [&](int64_t count) {
      ARGAND_CHECK(count >= 0 && count <= bytes, IoError,
                   "its data has {} bytes, and no room for a header or trailer of {}", file.size(), count);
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
      runs.push_back(
          {header.sample, runs.back().position + (header.sample - runs.back().first) * frame + header.bytes});
    }
    runs.push_back({size, file.size()});
  }

  static State* raw(const std::string& name, std::string_view datatype, const RawOptions& options) {
    return new State(name, name, {.datatype = std::string(datatype)}, {options.channels, {{0, options.header_bytes}}});
  }

  static State* by_extension(const std::string& name) {
    if (!is_sigmf(name)) {
      const std::string_view datatype = io::SampleType::of_extension(io::extension_of(name));
      ARGAND_CHECK(!datatype.empty(), IoError,
                   "the extension must be .cu8, .cs8, .cs16, .cf32, .cfile, .cf64, .sigmf-meta or .sigmf-data; for any "
                   "other, give the datatype too, as in Recording(path, \"ci16_le\")");
      return raw(name, datatype, {});
    }
    const path meta = io::companion(name, ".sigmf-meta");
    if (meta != name) io::check_present(meta);
    io::Sigmf sigmf = io::parse_sigmf(io::InputFile(meta).text(longest_metadata));
    const path data = sigmf.dataset.empty() ? io::companion(name, ".sigmf-data") : meta.parent_path() / sigmf.dataset;
    io::check_present(data);
    return new State(name, data, std::move(sigmf.metadata), sigmf.layout);
  }

  static void release(State* state) noexcept {
    if (detail::drop_reference(state->references)) delete state;
  }

  std::atomic<int64_t> references{1};
  std::string name;
  SigmfMetadata metadata;
  io::SampleType type;
  int64_t channels;
  io::InputFile file;
  int64_t size = 0;
  std::vector<Run> runs = {{0, 0}};  // The last only marks the end.
};

Recording::Recording(const std::string& path) : state_(io::about(path, [&] { return State::by_extension(path); })) {}

Recording::Recording(const std::string& path, const std::string& datatype, const RawOptions& options)
    : state_(io::about(path, [&] { return State::raw(path, datatype, options); })) {}

Recording::Recording(const Recording& other) = default;
Recording& Recording::operator=(const Recording& other) = default;
Recording::~Recording() = default;

int64_t Recording::size() const { return state_->size; }
int64_t Recording::channels() const { return state_->channels; }
const SigmfMetadata& Recording::metadata() const { return state_->metadata; }

Tensor Recording::read(int64_t start, std::optional<int64_t> count) const {
  const State& state = *state_.get();
  ARGAND_CHECK(start >= 0 && start <= size(), IndexError, "{}: start is {}, but must be from 0 to {}", state.name,
               start, size());
  ARGAND_CHECK(count.value_or(0) >= 0, ValueError, "{}: count is {}, but must be 0 or more", state.name, *count);
  const int64_t end = start + std::min(count.value_or(size()), size() - start);
  return io::about(state.name, [&] {
    Tensor samples = state.type.allocate(channels() == 1 ? Dims{end - start} : Dims{end - start, channels()});
    auto run = std::ranges::upper_bound(state.runs, start, {}, &State::Run::first) - 1;
    for (int64_t at = start; at < end; at = (++run)->first) {
      io::FileSource source(state.file, run->position + (at - run->first) * channels() * state.type.bytes());
      state.type.read(source, samples, (at - start) * channels(), (std::min(end, run[1].first) - at) * channels());
    }
    return samples;
  });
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
    ARGAND_CHECK(is_sigmf(path), IoError, "the extension must be .sigmf-meta or .sigmf-data");
    const io::SampleType type(metadata.datatype.empty() ? io::SampleType::of_dtype(samples.dtype())
                                                        : metadata.datatype);
    SigmfMetadata complete = metadata;
    complete.datatype = type.name();
    if (complete.captures.empty()) complete.captures.emplace_back();
    io::OutputFile data(io::companion(path, ".sigmf-data"));
    io::OutputFile meta(io::companion(path, ".sigmf-meta"));
    meta.write(io::format_sigmf(complete, samples.dim() == 2 ? samples.size(1) : 1));
    type.write(data, samples);
    data.commit_with(meta);
  });
}

}  // namespace argand
