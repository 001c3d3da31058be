#include "support/folder.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using namespace std::string_literals;

std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  return bytes;
}

// From Python's zipfile: a.npy, which is int8 [1, 2, 3], deflated, with 32-bit sizes and a comment.
const std::string python_zip = from_hex(
    "504b0304140000000800a044995d0efd6815400000003f00000005000000612e6e70799bec17ea1b10c9c860c450ad9e925a9c5ca46ea55e"
    "9369a8aea39e965f54529498179f5f94920a14754bcc294ed5512fce482c4855b7d230d6d1ac6564620600504b01021403140000000800a0"
    "44995d0efd6815400000003f000000050000000000000000000000800100000000612e6e7079504b05060000000001000100330000006300"
    "000002006869");

TEST(Npz, RoundTripsStoredAndCompressed) {
  const Folder folder;
  const std::map<std::string, Tensor> arrays = {{"größe/{}", random_tensor({300, 70}, DType::complex64)},
                                                {"a.npy", zeros({0, 2}, DType::bool_)},
                                                {"", zeros({100'000})}};
  for (const bool compressed : {false, true}) {
    save_npz(folder / "x.npz", arrays, {.compressed = compressed});
    EXPECT_EQ(folder.read("x.npz").size() < 200'000, compressed);
    const auto loaded = load_npz(folder / "x.npz");
    ASSERT_EQ(loaded.size(), arrays.size());
    for (const auto& [name, array] : arrays) EXPECT_SAME(loaded.at(name), array);
  }
  EXPECT_ERROR(IoError, "3 arrays, but load gives one", load(folder / "x.npz"));
  EXPECT_ERROR(IoError, "over the limit of 1000", load_npz(folder / "x.npz", {.max_inflated_bytes = 1000}));
  for (const std::string& name : {"a\0b"s, "\xe4"s, "\xc0\xaf"s, std::string(70'000, 'a')})
    EXPECT_ERROR(IoError, "a name must be UTF-8", save_npz(folder / "x.npz", {{name, ones({1})}}));
  EXPECT_EQ(load_npz(folder / "x.npz").size(), 3);
  save_npz(folder / "x.npz", {});
  EXPECT_TRUE(load_npz(folder / "x.npz").empty());
}

TEST(Npz, ReadsAnotherWriterAndNoticesDamage) {
  const Folder folder;
  const Tensor want = tensor({1, 2, 3}, DType::int8);
  EXPECT_SAME(load(folder.write("x.npz", python_zip)), want);
  const auto changed = [&](std::size_t at, const std::string& bytes) {
    return load(folder.write("x.npz", std::string(python_zip).replace(at, bytes.size(), bytes)));
  };
  const std::size_t entry = python_zip.find("PK\1\2");
  EXPECT_ERROR(IoError, "x.npz: a: it is encrypted", changed(entry + 8, "\1"));
  EXPECT_ERROR(IoError, "compression method 12", changed(entry + 10, "\14"));
  EXPECT_ERROR(IoError, "checksum", changed(entry + 16, "x"));
  EXPECT_ERROR(IoError, "which its 64 in the file cannot give", changed(entry + 27, "\x7f"));
  for (std::size_t at = 0; at < python_zip.size(); ++at) {
    try {
      EXPECT_SAME(changed(at, std::string(1, static_cast<char>(python_zip[at] ^ 0x55))), want) << at;
    } catch (const IoError& error) {
      EXPECT_NE(std::string(error.what()).find("x.npz: "), std::string::npos);
    }
  }
  EXPECT_ERROR(IoError, "cut short", load(folder.write("x.npz", python_zip.substr(0, 120))));
}

TEST(RawSamples, IntegersScaleIntoTheUnitRange) {
  const Folder folder;
  EXPECT_SAME(load(folder.write("x.CU8", "\0\xff\x80\xc0"s)), tensor({-1.0 + 0.9921875i, 0.5i}));
  EXPECT_SAME(load(folder.write("x.cs8", "\x80\x40")), tensor({-1.0 + 0.5i}));
  EXPECT_SAME(load(folder.write("x.cs16", "\0\xc0\1\0"s)), tensor({std::complex(-0.5, 0x1p-15)}));
  const std::string path = folder.write("x.bin", "head\xff\xff\xff\xff\x40\0\0\0"s);
  EXPECT_SAME(Recording(path, "ru32_be", {.header_bytes = 4}).read(), tensor({1 - 0x1p-24, -0.5}));
  EXPECT_SAME(Recording(path, "ri16_be", {.channels = 2}).read(1), tensor({{-0x1p-15, -0x1p-15}, {0.5, 0.0}}));
  EXPECT_ERROR(IoError, "12 bytes is not a whole number of 8-byte samples", Recording(path, "cf32_le"));
  EXPECT_ERROR(IoError, "datatype ci12_le is not supported", Recording(path, "ci12_le"));
  EXPECT_ERROR(IoError, "no room for a header", Recording(path, "cu8", {.header_bytes = 13}));
  EXPECT_ERROR(IoError, "give the datatype", Recording{path});

  save(folder / "x.cs8", tensor({1.0 - 1i, 0.25 + 0.006i}));
  EXPECT_EQ(folder.read("x.cs8"), "\x7f\x80\x20\1");
  for (const double outside : {1.01, nan})
    EXPECT_ERROR(IoError, "from -1 to 1", save(folder / "x.cs8", tensor({outside})));
  EXPECT_ERROR(IoError, "is real", save_raw(folder / "x.cs8", tensor({1i}), "ri8"));
  EXPECT_EQ(folder.read("x.cs8"), "\x7f\x80\x20\1");
}

TEST(RawSamples, EveryDatatypeRoundTrips) {
  const Folder folder;
  const Tensor steps = floor(random_tensor({2, 9, 3}, DType::float32, 1, -128, 128)) / 128;
  for (const std::string part : {"f32", "f64", "i8", "i16", "i32", "u8", "u16", "u32"}) {
    for (const std::string& type : {"c" + part + "_le", "c" + part + "_be", "r" + part + "_le", "r" + part + "_be"}) {
      const Tensor planes = steps.to(part == "f64" ? DType::float64 : DType::float32);
      const Tensor x = type[0] == 'c' ? Tensor(complex(planes[0], planes[1])) : planes[0];
      save_sigmf(folder / "x.sigmf-meta", x, {.datatype = type});
      EXPECT_SAME(load(folder / "x.sigmf-data"), x) << type;
    }
  }
  const Tensor many = (arange(70'000) % 251 - 125) * (0x1p-7 + 0x1p-8i);
  save(folder / "x.cs16", many);
  EXPECT_SAME(load(folder / "x.cs16"), many);
}

TEST(RawSamples, ARangeOfAHugeFileIsReadAlone) {
  const Folder folder;
  constexpr int64_t samples = int64_t{1} << 37;  // The file is sparse.
  std::filesystem::resize_file(folder.write("x.cs8", ""), 2 * samples);
  std::ofstream(folder / "x.cs8", std::ios::app) << "\x40\x20";
  const Recording recording(folder / "x.cs8");
  EXPECT_EQ(recording.size(), samples + 1);
  EXPECT_SAME(recording.read(samples - 1, 5), tensor({0i, 0.5 + 0.25i}));
  EXPECT_EQ(recording.read(samples + 1).numel(), 0);
  EXPECT_ERROR(IndexError, "must be from 0 to", recording.read(samples + 2));
}

TEST(Sigmf, KeepsMetadata) {
  const Folder folder;
  const std::string text = "\"},\n\\ ü";
  save_sigmf(folder / "x.sigmf-data", ones({4}),
             {.sample_rate = 2e6,
              .description = text,
              .captures = {{.sample_start = 2, .datetime = "2020-01-02T03:04:05Z"}, {.frequency = 1090e6}},
              .annotations = {{.sample_start = 1, .sample_count = 2, .label = "burst", .other = {{"x:y", "[1, 2]"}}}},
              .other = {{"core:author", "\"me\""}, {"core:sha512", "\"stale\""}}});
  const SigmfMetadata got = Recording(folder / "x.sigmf-meta").metadata();
  EXPECT_EQ(got.datatype, "rf32_le");
  EXPECT_EQ(got.sample_rate, 2e6);
  EXPECT_EQ(got.description, text);
  EXPECT_EQ(got.captures.at(0).frequency, 1090e6);
  EXPECT_EQ(got.captures.at(1).datetime, "2020-01-02T03:04:05Z");
  EXPECT_EQ(got.annotations.at(0).sample_count, 2);
  EXPECT_EQ(got.annotations.at(0).other.at("x:y"), "[1,2]");
  EXPECT_EQ(got.other, (decltype(got.other){{"core:author", "\"me\""}, {"core:version", "\"1.2.0\""}}));

  const auto save_with = [&](const SigmfMetadata& metadata) {
    save_sigmf(folder / "x.sigmf-meta", zeros({1}), metadata);
  };
  EXPECT_ERROR(IoError, "must be JSON text", save_with({.other = {{"core:author", "me"}}}));
  EXPECT_ERROR(IoError, "must be UTF-8", save_with({.description = "\xff"}));
  EXPECT_ERROR(IoError, "must be finite", save_with({.sample_rate = inf}));
  EXPECT_SAME(load(folder / "x.sigmf-meta"), ones({4}));
  EXPECT_EQ(folder.count(), 2);
}

TEST(Sigmf, SkipsHeadersAndStaysInItsFolder) {
  const Folder folder;
  folder.write("x.dat", "H\1\2HH\3\4\5TTT");
  const auto open = [&](const std::string& global, const std::string& captures = "") {
    return Recording(folder.write(
        "x.sigmf-meta", R"({"global": {"core:datatype": "ri8", )" + global + R"(}, "captures": [)" + captures + "]}"));
  };
  const Recording framed = open(R"("core:dataset": "x.dat", "core:trailing_bytes": 3e0, "core:offset": 10)",
                                R"({"core:sample_start": 10, "core:header_bytes": 1}, {"core:sample_start": 11},
                                   {"core:sample_start": 12, "core:header_bytes": 2})");
  for (int start = 0; start <= 5; ++start)
    EXPECT_SAME(framed.read(start, 2), slice(arange(1, 6), 0, start, start + 2) / 128);
  for (const std::string name : {"../x.dat", "/x.dat", "..", "a\\\\b", "x.dat\\u0000"})
    EXPECT_ERROR(IoError, "in the same folder", open(R"("core:dataset": ")" + name + '"'));
  EXPECT_ERROR(IoError, "x.sigmf-data is missing", open(R"("a": 1)"));
  EXPECT_ERROR(IoError, "core:num_channels is \"2\", but must be a whole number", open(R"("core:num_channels": "2")"));
  EXPECT_ERROR(IoError, "0 channels", open(R"("core:dataset": "x.dat", "core:num_channels": 0)"));
  EXPECT_ERROR(IoError, "deeper than the limit of 100", open(R"("a": )" + std::string(100'000, '[')));
  EXPECT_ERROR(IoError, "not valid JSON: parse error at line 1", open("'a'"));
}

TEST(Cfl, IsColumnMajor) {
  const Folder folder;
  const Tensor x = tensor({{1.0 + 1i, 2.0 + 0i, 3i}, {4.0 + 0i, 5i, 6i}});
  save(folder / "x.cfl", x);
  EXPECT_EQ(folder.read("x.hdr"), "# Dimensions\n2 3 1 1 1 1 1 1 1 1 1 1 1 1 1 1 \n");
  EXPECT_SAME(Recording(folder / "x.cfl", "cf32_le").read(), tensor({1.0 + 1i, 4.0 + 0i, 2.0 + 0i, 5i, 3i, 6i}));
  const auto with_header = [&](const std::string& text) { return load(folder.write("x.hdr", text)); };
  EXPECT_SAME(with_header("\xef\xbb\xbf# Command\r\nfft 1\r\n#Dimensions \r\n1\t2 3 1"), unsqueeze(x, 0));
  EXPECT_ERROR(IoError, "40 bytes expected, 48 found", with_header("# Dimensions\n5"));
  EXPECT_ERROR(IoError, "more data than the file holds", with_header("# Dimensions\n99999999999 99999999999"));
  EXPECT_ERROR(IoError, "the dimension \"2,3\"", with_header("# Dimensions\n2,3"));
  EXPECT_ERROR(IoError, "y.cfl: y.hdr is missing", load(folder.write("y.cfl", "")));
  save(folder / "Z.CFL", x);
  EXPECT_SAME(load(folder / "Z.HDR"), x);
}

}  // namespace
}  // namespace argand::test
