#pragma once

#include <optional>
#include <string>

#include "argand/core/tensor.h"

namespace argand {

struct PictureOptions {
  /// "grey", "viridis" or "inferno". By default real values are grey, and complex ones have their phase as hue, with
  /// red at 0. With a colour map, complex values show their magnitude.
  std::string colormap = {};
  /// "linear", or decibels below the largest magnitude: "db" for amplitudes and "power_db" for powers.
  std::string scale = "linear";
  /// The values at the ends of the scale. By default -80 and 0 in decibels, and otherwise the least and the largest
  /// that are finite; magnitudes and uint8 start at 0, and uint8 ends at 255.
  std::optional<double> low = {};
  std::optional<double> high = {};
};

namespace detail {
void save_picture(const std::string& path, const Tensor& image, const PictureOptions& options);
}  // namespace detail

/// Writes `[height, width]` values, or `[height, width, 3]` colours from 0 to 1 (to 255 in uint8). NaN is black.
template <class = void>
void save_png(const std::string& path, const Tensor& image, const PictureOptions& options = {}) {
  detail::save_picture(path, image, options);
}

}  // namespace argand
