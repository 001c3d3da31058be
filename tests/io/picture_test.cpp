#include "io/deflate.h"
#include "io/fields.h"
#include "support/folder.h"
#include "support/harness.h"

namespace argand::test {
namespace {

// The bytes of a picture of one row.
std::vector<int> pixels_of(const Tensor& row, const PictureOptions& options = {}) {
  const Folder folder;
  save_png(folder / "a.png", unsqueeze(row, 0), options);
  const std::string png = folder.read("a.png").substr(8);
  std::string packed;
  for (io::Fields chunks{png, "PNG", true}; !chunks.rest.empty(); chunks.take(4)) {
    const std::string_view chunk = chunks.take(chunks.number(4) + 4);
    if (chunk.starts_with("IDAT")) packed += chunk.substr(4);
  }
  const io::Text data(packed);
  std::vector<std::uint8_t> bytes(100);
  const int64_t count = io::Inflater(data, 0, data.size(), io::Wrapper::zlib, 100).read_some(bytes.data(), 100);
  return {bytes.begin() + 1, bytes.begin() + count};
}

using Pixels = std::vector<int>;

TEST(Picture, ScalesToItsEnds) {
  EXPECT_EQ(pixels_of(tensor({-1, 0, 4, nan, inf})), (Pixels{0, 51, 255, 0, 255}));
  EXPECT_EQ(pixels_of(tensor({-1, 1, 4}), {.low = 0, .high = 5}), (Pixels{0, 51, 204}));
  EXPECT_EQ(pixels_of(tensor({7, 9}, DType::uint8)), (Pixels{7, 9}));
  EXPECT_EQ(pixels_of(tensor({-1e308, 1e308}, DType::float64)), (Pixels{0, 255}));
  EXPECT_EQ(pixels_of(zeros({2}), {.scale = "db"}), (Pixels{0, 0}));
  EXPECT_EQ(pixels_of(tensor({-1000, 100, 0}), {.scale = "db", .low = -100}), (Pixels{255, 204, 0}));
  EXPECT_EQ(pixels_of(tensor({1000, 10}), {.scale = "power_db", .low = -50}), (Pixels{255, 153}));
}

TEST(Picture, HasColours) {
  EXPECT_EQ(pixels_of(tensor({0, 1, nan}), {"viridis"}), (Pixels{68, 1, 84, 253, 231, 37, 0, 0, 0}));
  EXPECT_EQ(pixels_of(tensor({25, std::polar(1., 2.0943951), -25})), (Pixels{255, 0, 0, 0, 51, 0, 0, 255, 255}));
  EXPECT_EQ(pixels_of(tensor({5i, -1}), {"grey"}), (Pixels{255, 51}));
  EXPECT_EQ(pixels_of(tensor({{0.2, 0.0, 2.0}})), (Pixels{51, 0, 255}));
  EXPECT_ERROR(IoError, "'viridis' or 'inferno'", pixels_of(ones({1}), {"jet"}));
  EXPECT_ERROR(IoError, "[height, width]", pixels_of(ones({2, 2})));
}

}  // namespace
}  // namespace argand::test
