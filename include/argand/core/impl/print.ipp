#include <algorithm>
#include <cmath>
#include <ostream>
#include <vector>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"

namespace argand {
namespace {

constexpr std::string_view opening = "tensor(";

// Formats floats alike, as NumPy does: the fewest digits that serve them all, and exponents if their range is wide.
std::vector<std::string> format_floats(const std::vector<double>& values, int precision, bool always_sign) {
  double largest = 0;
  double smallest = INFINITY;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    largest = std::max(largest, std::abs(value));
    smallest = std::min(smallest, std::abs(value));
  }
  const bool scientific = largest >= 1e8 || smallest < 1e-4 || largest > 1e3 * smallest;
  const auto format = [&](double value, int digits) {
    const std::string text =
        scientific ? fmt::format("{:#.{}e}", value, digits) : fmt::format("{:#.{}f}", value, digits);
    if (std::isnan(value)) return std::string(always_sign ? "+nan" : "nan");
    return always_sign && !std::signbit(value) ? "+" + text : text;
  };
  int digits = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    const std::string text = format(value, precision);
    const std::string mantissa = text.substr(0, text.find('e'));
    digits = std::max(digits, static_cast<int>(mantissa.find_last_not_of('0') - mantissa.find('.')));
  }
  std::vector<std::string> cells;
  cells.reserve(values.size());
  for (const double value : values) cells.push_back(format(value, digits));
  return cells;
}

class Printer {
 public:
  Printer(const Tensor& tensor, const PrintOptions& options)
      : tensor_(tensor), options_(options), abbreviated_(tensor.numel() > options.threshold) {
    collect(0, 0);
    format_cells();
    print(0);
  }

  std::string text() const { return text_ + (abbreviated_ ? fmt::format(", shape={}", tensor_.shape()) : ""); }

 private:
  static constexpr int64_t gap = -1;

  // The positions to show along `dim`, with `gap` for those left out.
  Dims shown(int64_t dim) const {
    const int64_t size = tensor_.shape()[dim];
    const int64_t edge = options_.edge_items;
    if (!abbreviated_ || size - edge <= edge) return Dims::range(0, size);
    return detail::concat(detail::concat(Dims::range(0, edge), {gap}), Dims::range(size - edge, size));
  }

  void collect(int64_t dim, int64_t offset) {
    if (dim == tensor_.dim()) return values_.push_back(detail::read_element(tensor_, offset));
    for (const int64_t at : shown(dim)) {
      if (at != gap) collect(dim + 1, offset + at * tensor_.strides()[dim]);
    }
  }

  void format_cells() {
    std::vector<double> re;
    std::vector<double> im;
    for (const Scalar& value : values_) {
      cells_.push_back(to_string(value));
      re.push_back(value.real().to<double>());
      im.push_back(value.imag().to<double>());
    }
    if (is_inexact(tensor_.dtype())) cells_ = format_floats(re, options_.precision, false);
    if (tensor_.is_complex()) {
      const std::vector<std::string> tails = format_floats(im, options_.precision, true);
      for (std::size_t i = 0; i < tails.size(); ++i) cells_[i] += tails[i] + "j";
    }
    for (const std::string& cell : cells_) width_ = std::max(width_, cell.size());
  }

  void print(int64_t dim) {
    if (dim == tensor_.dim()) {
      text_ += fmt::format("{:>{}}", cells_[next_cell_++], width_);
      return;
    }
    const std::string indent(opening.size() + static_cast<std::size_t>(dim) + 1, ' ');
    const auto inner_dims = static_cast<std::size_t>(tensor_.dim() - dim - 1);
    text_ += '[';
    for (const int64_t at : shown(dim)) {
      if (text_.back() != '[') {
        const std::size_t column = text_.size() - (text_.rfind('\n') + 1);
        const bool fits = inner_dims == 0 && static_cast<int64_t>(column + width_) + 3 <= options_.line_width;
        text_ += fits ? ", " : "," + std::string(std::max<std::size_t>(inner_dims, 1), '\n') + indent;
      }
      if (at == gap) {
        text_ += "...";
      } else {
        print(dim + 1);
      }
    }
    text_ += ']';
  }

  const Tensor& tensor_;
  const PrintOptions& options_;
  bool abbreviated_;
  std::vector<Scalar> values_;
  std::vector<std::string> cells_;
  std::size_t width_ = 0;
  std::size_t next_cell_ = 0;
  std::string text_{opening};
};

}  // namespace

std::string to_string(const Tensor& tensor, const PrintOptions& options) {
  ARGAND_CHECK(options.precision >= 0 && options.precision <= 100 && options.edge_items >= 0, ValueError,
               "precision is {} and edge_items {}, but they must be 0 to 100, and 0 or more", options.precision,
               options.edge_items);
  if (!tensor.defined()) return "tensor(undefined)";
  const std::string device = tensor.device().is_host() ? "" : ", device=" + tensor.device().name();
  if (tensor.is_meta() || tensor.numel() == 0) {
    return fmt::format("{}{}, shape={}, dtype={}{})", opening, tensor.is_meta() ? "meta" : "[]", tensor.shape(),
                       tensor.dtype(), device);
  }
  return fmt::format("{}, dtype={}{})", Printer(tensor, options).text(), tensor.dtype(), device);
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) { return out << to_string(tensor); }
std::ostream& operator<<(std::ostream& out, const Scalar& value) { return out << to_string(value); }
std::ostream& operator<<(std::ostream& out, const Dims& dims) { return out << to_string(dims); }
std::ostream& operator<<(std::ostream& out, DType dtype) { return out << to_string(dtype); }

std::string detail::describe(const Tensor& tensor) {
  return tensor.defined() ? to_string(tensor.dtype()) + to_string(tensor.shape()) : "None";
}

}  // namespace argand
