#include "argand/io/picture.h"

#include <cmath>
#include <numbers>

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"
#include "argand/ops/indexing.h"
#include "argand/ops/literal.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "io/deflate.h"
#include "io/elements.h"
#include "io/fields.h"

namespace argand {
namespace io {
namespace {

constexpr int64_t band_pixels = int64_t{1} << 16;

// Every fifteenth of the 256 colours that Smith, van der Walt and Firing gave to the public domain. Lines between these
// stay within 5 of 255 of theirs.
constexpr std::pair<std::string_view, std::array<int, 18>> colormaps[] = {
    {"viridis",
     {0x440154, 0x481769, 0x472a7a, 0x433d84, 0x3d4e8a, 0x355e8d, 0x2e6d8e, 0x297b8e, 0x23898e, 0x1f978b, 0x21a585,
      0x2eb37c, 0x46c06f, 0x65cb5e, 0x89d548, 0xb0dd2f, 0xd8e219, 0xfde725}},
    {"inferno",
     {0x000004, 0x0a0722, 0x1e0c45, 0x380962, 0x510e6c, 0x69166e, 0x801f6c, 0x982766, 0xb0315b, 0xc63d4d, 0xd94d3d,
      0xe9612b, 0xf47918, 0xfa9407, 0xfcb014, 0xf8cd37, 0xf2ea69, 0xfcffa4}}};

// Rows of the image, as levels from 0 to 1 with a last dimension of 1 or 3.
class Painter {
 public:
  Painter(const Tensor& image, const PictureOptions& options)
      : is_colour_(image.dim() == 3),
        has_hue_(image.is_complex() && options.colormap.empty()),
        decibels_(options.scale == "db"         ? 20
                  : options.scale == "power_db" ? 10
                                                : 0) {
    ARGAND_CHECK(decibels_ > 0 || options.scale == "linear", IoError,
                 "scale is '{}', but must be 'linear', 'db' or 'power_db'", options.scale);
    const auto* const map = std::ranges::find(colormaps, options.colormap, [](const auto& each) { return each.first; });
    ARGAND_CHECK(map != std::end(colormaps) || options.colormap.empty() || options.colormap == "grey" ||
                     options.colormap == "gray",
                 IoError, "colormap is '{}', but must be 'grey', 'viridis' or 'inferno'", options.colormap);
    ARGAND_CHECK(!is_colour_ || (options.colormap.empty() && decibels_ == 0 && !image.is_complex()), IoError,
                 "shape {} holds colours, which must be real, and take no colormap or decibels", image.shape());
    if (map != std::end(colormaps)) stops_ = (unsqueeze(tensor(map->second), 1) >> tensor({16, 8, 0}) & 255) / 255.0;
    const bool is_bytes = image.dtype() == DType::uint8;
    double least = INFINITY;
    for_each_piece(image, [&](const Tensor& rows) {
      const Tensor values = sizes_of(rows);
      least = std::min(least, amin(where(isfinite(values), values, INFINITY)).item<double>());
      peak_ = std::max(peak_, amax(where(isfinite(values), values, -INFINITY)).item<double>());
    });
    low_ = options.low.value_or(decibels_ > 0 ? -80 : is_colour_ || is_bytes || image.is_complex() ? 0 : least);
    high_ = options.high.value_or(decibels_ > 0 ? 0 : is_bytes ? 255 : is_colour_ ? 1 : peak_);
    ARGAND_CHECK(std::isfinite(options.low.value_or(0) + options.high.value_or(0)) &&
                     (!options.low || !options.high || low_ != high_),
                 IoError, "low is {} and high {}, but they must be finite and differ", low_, high_);
  }

  bool is_grey() const { return !is_colour_ && !has_hue_ && !stops_.defined(); }

  Tensor levels(const Tensor& rows) const {
    Tensor values = sizes_of(rows);
    if (decibels_ > 0) values = log10(values / peak_) * decibels_;
    // In halves, since the difference of two doubles may not be one.
    Tensor level = nan_to_num(clamp((values / 2 - low_ / 2) / (high_ / 2 - low_ / 2), 0, 1), 0);
    if (is_colour_) return level;
    level = unsqueeze(level, -1);
    if (has_hue_) {
      const Tensor turn = unsqueeze(angle(rows), -1) - arange(3, DType::float64) * (2 * std::numbers::pi / 3);
      // The root undoes most of what the eye does to a dim magnitude.
      level = (decibels_ > 0 ? level : sqrt(level)) * clamp(0.5 + cos(turn), 0, 1);
    } else if (stops_.defined()) {
      const Tensor place = squeeze(level, -1) * (stops_.size(0) - 1);
      const Tensor below = minimum(floor(place), stops_.size(0) - 2);
      level = lerp(stops_[below.to(DType::int64)], stops_[below.to(DType::int64) + 1], unsqueeze(place - below, -1));
    }
    return where(unsqueeze(isnan(rows), -1), 0, level);
  }

  template <class F>
  static void for_each_piece(const Tensor& image, F f) {
    for (int64_t row = 0, count = detail::ceil_div(band_pixels, image.size(1)); row < image.size(0); row += count)
      f(slice(image, 0, row, row + count).to(Device()).to(image.is_complex() ? DType::complex128 : DType::float64));
  }

 private:
  Tensor sizes_of(const Tensor& rows) const { return rows.is_complex() || decibels_ > 0 ? abs(rows) : rows; }

  bool is_colour_;
  bool has_hue_;
  double decibels_;
  Tensor stops_;
  double peak_ = -INFINITY;
  double low_ = 0;
  double high_ = 0;
};

// Each write is a chunk of that type.
class Chunks final : public Sink {
 public:
  Chunks(Sink& file, std::string type) : file_(file), type_(std::move(type)) {}

  using Sink::write;
  void write(const void* data, int64_t bytes) override {
    if (bytes == 0 && type_ == "IDAT") return;
    file_.write(record({{4, bytes}}, true) + type_);
    file_.write(data, bytes);
    file_.write(record({{4, checksum(checksum(0, type_.data(), 4), data, bytes)}}, true));
  }

 private:
  Sink& file_;
  std::string type_;
};

}  // namespace
}  // namespace io

void detail::save_picture(const std::string& path, const Tensor& image, const PictureOptions& options) {
  io::about(path, [&] {
    check_has_data(image, "saving");
    ARGAND_CHECK((image.dim() == 2 || (image.dim() == 3 && image.size(2) == 3)) && image.numel() > 0 &&
                     std::max(image.size(0), image.size(1)) <= INT32_MAX,
                 IoError,
                 "the tensor has shape {}, but a picture must be [height, width] or [height, width, 3], and not empty",
                 image.shape());
    const DeviceScope host{Device()};
    const io::Painter painter(image, options);
    io::OutputFile file(path);
    file.write("\x89PNG\r\n\x1a\n");
    io::Chunks(file, "IHDR")
        .write(
            io::record({{4, image.size(1)}, {4, image.size(0)}, {1, 8}, {1, painter.is_grey() ? 0 : 2}, {3, 0}}, true));
    io::Chunks data(file, "IDAT");
    io::Deflater deflater(data, io::Wrapper::zlib);
    io::Painter::for_each_piece(image, [&](const Tensor& rows) {
      // Each row starts with a byte that says it is not filtered.
      io::write_elements(deflater,
                         constant_pad_nd(reshape(round(painter.levels(rows) * 255), {rows.size(0), -1}), {1, 0}),
                         DType::uint8);
    });
    deflater.finish();
    io::Chunks(file, "IEND").write("");
    file.commit();
  });
}

}  // namespace argand
