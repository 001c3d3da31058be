// WAV, SigMF's archives, pipes and files that grow.

#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "io/fields.h"
#include "io/wav.h"
#include "support/allocations.h"
#include "support/folder.h"
#include "support/harness.h"
#include "support/process.h"

namespace argand::test {
namespace {

using io::record;

// Multiples of 1/128, which every datatype holds.
Tensor exact_samples(const Dims& shape, DType dtype = DType::float32) {
  const auto part = [&](unsigned seed) { return floor(random_tensor(shape, DType::float32, seed, -127, 127)) / 128; };
  return is_complex(dtype) ? Tensor(complex(part(1), part(2))) : part(1);
}

std::string wav_of(const std::string& format, int64_t size, const std::string& rest, int64_t whole = 0) {
  return "RIFF" + record({{4, whole}}) + "WAVELIST" + record({{4, 1}, {2, 0}}) + "fmt " +
         record({{4, std::ssize(format)}}) + format + "data" + record({{4, size}}) + rest;
}

const std::string stereo_16 = record({{2, 1}, {2, 2}, {4, 8000}, {4, 32000}, {2, 4}, {2, 16}});
const std::string two_frames = record({{2, 0x4000}, {2, 0x8000}, {2, 0}, {2, 0xe000}});

TEST(Wav, ReadsWhatRecordersLeave) {
  const Folder folder;
  const Tensor want = tensor({{0.5, -1.0}, {0.0, -0.25}});
  const auto read = [&](const std::string& bytes) { return load(folder.write("a.WAV", bytes)); };
  EXPECT_SAME(read(wav_of(stereo_16, 8, two_frames + "id3 tags")), want);
  for (const int64_t size : {int64_t{0}, int64_t{4000}, int64_t{0x7ffff000}, int64_t{0xffffffff}})
    EXPECT_SAME(read(wav_of(stereo_16, size, two_frames + "odd")), want);
  EXPECT_EQ(read(wav_of(stereo_16, 0, "id3 tags", 54)).shape(), Dims({0, 2}));
  const std::string extensible =
      record({{2, 0xfffe}, {2, 1}, {4, 8000}, {4, 24000}, {2, 3}, {2, 24}, {2, 22}, {2, 20}, {4, 4}, {8, 1}, {8, 0}});
  EXPECT_SAME(read(wav_of(extensible, 6, record({{3, 0xc00000}, {3, 0x10}}))), tensor({-0.5, 0x1p-19}));
  EXPECT_EQ(Recording(folder / "a.WAV").metadata().sample_rate, 8000);
  EXPECT_SAME(read("RIFX1234WAVEfmt " + record({{4, 16}, {2, 1}, {2, 1}, {4, 8000}, {4, 0}, {2, 3}, {2, 24}}, true) +
                   "data" + record({{4, 3}, {3, 0xc00000}}, true)),
              tensor({-0.5}));
  EXPECT_ERROR(IoError, "mu-law", read(wav_of(record({{2, 7}}) + stereo_16.substr(2), 8, two_frames)));
  EXPECT_ERROR(IoError, "0 channels", read(wav_of(record({{4, 1}}) + stereo_16.substr(4), 8, two_frames)));
  EXPECT_ERROR(IoError, "not a WAV file", read("ID3"));
}

TEST(Wav, SavesEachWidth) {
  const Folder folder;
  const std::string path = folder / "a.wav";
  save_wav(path, tensor({0.5 - 1i, -0.25i}), 8000, "ri16");
  EXPECT_TRUE(folder.read("a.wav").ends_with(stereo_16 + "data" + record({{4, 8}}) + two_frames));
  for (const char* const datatype : {"ru8", "ri16", "ri24", "ri32_le", "rf32", ""}) {
    save_wav(path, exact_samples({7, 3}), 44'100, datatype);
    EXPECT_SAME(load(path), exact_samples({7, 3}));
    EXPECT_EQ(std::filesystem::file_size(path) % 2, 0U);
  }
  EXPECT_ERROR(IoError, "whole number", save_wav(path, zeros({1}), 0.5));
  EXPECT_ERROR(IoError, "no datatype ri8", save_wav(path, zeros({1}), 8000, "ri8"));
  EXPECT_ERROR(IoError, "[frames, channels]", save(path, zeros({2, 48'000})));
}

TEST(Wav, TurnsIntoRf64At4GiB) {
  const Folder folder;
  const int64_t frames = (int64_t{1} << 30) - 100;
  const std::string header = io::Wav::for_samples(DType::float32, 1, 8000, "").header(frames);
  const std::string path = folder.write("a.wav", header);
  std::filesystem::resize_file(path, header.size() + 4 * frames);
  SampleWriter(path, {}, {.append = true}).append(ones({200}));
  std::string kind(4, ' ');
  std::ifstream(path).read(kind.data(), 4);
  EXPECT_TRUE(header.starts_with("RIFF") && kind == "RF64");
  EXPECT_SAME(Recording(path).read(frames - 1), cat({zeros({1}), ones({200})}));
}

TEST(SigmfArchive, IsARecordingInAnyOrder) {
  const Folder folder;
  const Tensor samples = exact_samples({50'000, 2}, DType::complex64);
  for (const char* const name : {"a.sigmf", "a.SigMF.gz", "a.sigmf.zip"}) {
    save_sigmf(folder / name, samples, {.datatype = "ci16", .sample_rate = 1e6});
    const Recording recording(folder / name);
    EXPECT_EQ(recording.metadata().sample_rate, 1e6);
    for (const int64_t start : {30'000, 40'000, 5, 49'999})
      EXPECT_SAME(recording.read(start, 9), slice(samples, 0, start, start + 9));
    EXPECT_SAME(load_array(folder / name, "a/a"), samples);
    std::string bytes = folder.read(name);
    EXPECT_ERROR(IoError, name, load(folder.write(name, bytes.substr(0, bytes.size() / 2))));
    bytes[bytes.size() / 2] ^= 1;
    if (std::string_view(name) != "a.sigmf") {
      EXPECT_ERROR(IoError, "damaged", load(folder.write(name, bytes)));
    }
    EXPECT_ERROR(IoError, "outside that", save_sigmf(folder / name, samples * 9, {.datatype = "ci8"}));
  }
}

TEST(Sigmf, SaysWhyItHasNoSamples) {
  const Folder folder;
  const auto with = [&](const std::string& fields) {
    return folder.write("a.sigmf-meta", R"({"global": {"core:datatype": "ri8", )" + fields + "}}");
  };
  EXPECT_ERROR(IoError, "core:metadata_only is true", load(with(R"("core:metadata_only": true)")));
  folder.write("a.sigmf-data", "@");
  const Recording lenient(with(
      R"("core:sample_rate": NaN, "a:b": [-Infinity, "NaN"], "core:extensions": [{"name": "antenna", "optional": false}])"));
  EXPECT_EQ(lenient.metadata().other.at("a:b"), R"([null,"NaN"])");
  EXPECT_FALSE(lenient.metadata().sample_rate);
  const std::string required = R"([{"name": "squeezed", "optional": false}])";
  EXPECT_ERROR(IoError, "the extension squeezed", load(with(R"("core:extensions": )" + required)));
  save_sigmf(folder / "a.sigmf-meta", ones({1}), {.other = {{"core:extensions", required}}});
  EXPECT_SAME(load(folder / "a.sigmf-meta"), ones({1}));
}

TEST(RawSamples, HaveTheNamesThatUhdAndGqrxGive) {
  const Folder folder;
  EXPECT_SAME(load(folder.write("a.sc16", two_frames)), tensor({0.5 - 1i, 0. - 0.25i}));
  const Recording gqrx(folder.write("gqrx_20250102_030405_1420000000_2400000_fc.raw", two_frames));
  EXPECT_TRUE(gqrx.size() == 1 && gqrx.metadata().sample_rate == 2.4e6 &&
              gqrx.metadata().captures.at(0).frequency == 1.42e9);
}

// All the blocks of a pipe, whose bytes come a few at a time.
TensorList blocks_through_pipe(const std::string& bytes, const std::function<SampleReader(const std::string&)>& open,
                               int64_t leftover) {
  const Folder folder;
  const std::string path = folder / "pipe";
  mkfifo(path.c_str(), 0600);
  const std::jthread feeder([&] {
    std::ofstream pipe(path, std::ios::binary);
    for (std::size_t at = 0; at < bytes.size(); at += 7) pipe << bytes.substr(at, 7) << std::flush, usleep(50);
  });
  SampleReader reader = open(path);
  TensorList blocks{reader.read(3), reader.read(0), reader.read(INT64_MAX), reader.read(3)};
  EXPECT_EQ(reader.leftover_bytes(), leftover);
  return blocks;
}

TEST(SampleReader, AndItsWriterSayThatTheyWereMovedFrom) {
  const Folder folder;
  save(folder / "a.cf32", ones({4}, DType::complex64));
  std::optional<SampleReader> reader(std::in_place, folder / "a.cf32");
  std::optional<SampleWriter> writer(std::in_place, folder / "b.cf32");
  const std::pair taken(std::move(*reader), std::move(*writer));
  EXPECT_ERROR(ValueError, "moved from", reader->read(1));
  EXPECT_ERROR(ValueError, "moved from", writer->flush());
}

TEST(SampleReader, WaitsForWholeBlocksFromAPipe) {
  const Folder folder;
  const Tensor samples = exact_samples({40, 2});
  save_raw(folder / "a.bin", samples, "ri16");
  const std::string data = folder.read("a.bin");
  const auto raw = [](const std::string& path) {
    return SampleReader(path, "ri16", {.channels = 2, .header_bytes = 2});
  };
  const auto wav = [](const std::string& path) { return SampleReader(path); };
  for (const TensorList& blocks : {blocks_through_pipe("hi" + data + "odd", raw, 3),
                                   blocks_through_pipe(wav_of(stereo_16, 0xffffffff, data + "1"), wav, 1),
                                   blocks_through_pipe(wav_of(stereo_16, 160, data + "tag"), wav, 0)}) {
    EXPECT_TRUE(blocks[0].size(0) == 3 && blocks[3].size(0) == 0);
    EXPECT_SAME(cat(blocks), samples);
  }
  EXPECT_TRUE(holds_in_child([&] {
    return std::freopen((folder / "a.bin").c_str(), "r", stdin) &&
           equal(SampleReader("-", "ci16").read(99), view_as_complex(samples));
  }));
  SampleReader file(folder / "a.bin", "ri16");
  EXPECT_SAME(cat({file.read(50), file.read(50), file.read(50)}), flatten(samples));
}

TEST(SampleWriter, LeavesAFileThatOpensAfterEachBlock) {
  const Folder folder;
  const Tensor samples = exact_samples({12, 3});
  for (const char* const name : {"a.wav", "a.sigmf-meta", "a.bin"}) {
    const std::string path = folder / name;
    const auto all = [&] { return path.ends_with("bin") ? Recording(path, "ru8", {3}).read() : load(path); };
    const SigmfMetadata format{.datatype = "ru8", .sample_rate = 8000};
    SampleWriter writer(path, format);
    for (const int64_t end : {0, 1, 4, 9}) {
      writer.append(slice(samples, 0, writer.size(), end));
      EXPECT_SAME(all(), slice(samples, 0, 0, end));
    }
    EXPECT_ERROR(IoError, "outside that", writer.append(cat({zeros({70'000, 3}), full({1, 3}, nan)})));
    EXPECT_ERROR(IoError, "has 2 channels", writer.append(zeros({1, 2})));
    EXPECT_ERROR(IoError, "outside that", SampleWriter(path, format).append(full({1}, 2)));
    SampleWriter(path, format, {.append = true}).append(slice(samples, 0, 9));
    EXPECT_SAME(all(), samples);
  }
  EXPECT_ERROR(IoError, "3 channels of ru8", SampleWriter(folder / "a.wav", {}, {.append = true}).append(zeros({1})));
  EXPECT_ERROR(IoError, "sample rate", SampleWriter(folder / "b.wav"));
  EXPECT_ERROR(IoError, "needs a datatype", SampleWriter(folder / "b.bin"));
  EXPECT_ERROR(IoError, "cannot create", SampleWriter(folder / "no/b.cu8"));
  EXPECT_EQ(folder.count(), 4);
}

TEST(SampleWriter, SurvivesTheKillOfAForkedChildInConstantMemory) {
  const Folder folder;
  const Tensor block = exact_samples({100'001, 3}, DType::complex64);
  for (const char* const name : {"a.wav", "a.sigmf-meta"}) {
    const std::string path = folder / name;
    SampleWriter writer(path, {.sample_rate = 8000});
    writer.append(block);
    const int64_t before = held_bytes() - cached_bytes();
    writer.append(block);
    EXPECT_LT(held_bytes() - cached_bytes() - before, 1 << 16);
    EXPECT_FALSE(holds_in_child([&] {
      std::signal(SIGALRM, [](int) { std::raise(SIGKILL); });
      ualarm(20'000, 0);
      while (writer.size() < 1000 * block.size(0)) writer.append(block);
      return true;
    }));
    EXPECT_GE(Recording(path).size(), 2 * block.size(0));
  }
}

}  // namespace
}  // namespace argand::test
