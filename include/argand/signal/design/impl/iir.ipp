// From a prototype to a digital filter. The bilinear transform z = (1 + s) / (1 - s) puts the frequency f at the analog
// one tan(pi f / fs).

#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/core/float_mode.h"
#include "argand/ops/literal.h"
#include "argand/signal/design/arguments.h"
#include "argand/signal/design/roots.h"

namespace argand::detail {
namespace design {
namespace {

constexpr int64_t highest_order = 100;

std::vector<double> analog_edges(const signal::Frequencies& given, double fs, const char* function, const char* name) {
  check_rate(fs, function);
  std::vector<double> edges = given.values;
  ARGAND_CHECK(
      (edges.size() == 1 || (edges.size() == 2 && edges[0] < edges[1])) && edges[0] > 0 && edges.back() < fs / 2,
      ValueError, "{}: {} is {}, but must be one frequency or two rising ones, between 0 and fs / 2, which is {}",
      function, name, listed(edges), fs / 2);
  for (double& edge : edges) edge = std::tan(std::numbers::pi * edge / fs);
  return edges;
}

void check_levels(const IirFamily& family, bool has_ripple, bool has_attenuation, const char* function) {
  ARGAND_CHECK(!has_ripple || (family.ripple >= 1e-12 && family.ripple <= 400), ValueError,
               "{}: the ripple is {} dB, but must be from 1e-12 to 400", function, family.ripple);
  ARGAND_CHECK(!has_attenuation || (family.attenuation > family.ripple + 1e-12 && family.attenuation <= 400),
               ValueError, "{}: the attenuation is {} dB, but must be above {}, and at most 400", function,
               family.attenuation, family.ripple);
}

// The substitution that takes a prototype's frequency 1 to some analog edges: s / width, or for two edges
// (s^2 + centre^2) / (width s). A high-pass or band-stop filter has the reciprocal.
struct Band {
  Band(const std::vector<double>& edges, bool inverted)
      : is_inverted(inverted),
        centre_squared(edges.size() == 2 ? edges[0] * edges[1] : 0),
        width(edges.size() == 2 ? edges[1] - edges[0] : edges[0]) {}

  double prototype_frequency(double frequency) const {
    const double ratio = std::abs(frequency - centre_squared / frequency) / width;
    return is_inverted ? 1 / ratio : ratio;
  }

  // Where the prototype's variable is `root`.
  Roots solutions(Complex root) const {
    const Complex half = (is_inverted ? 1.0 / root : root) * (width / 2);
    if (centre_squared == 0) return {2.0 * half};
    Complex offset = std::sqrt(half * half - centre_squared);
    if ((std::conj(half) * offset).real() < 0) offset = -offset;
    const bool are_conjugate = half.imag() == 0 && offset.imag() != 0;
    return {half + offset, are_conjugate ? half - offset : centre_squared / (half + offset)};
  }

  bool is_inverted;
  double centre_squared;
  double width;
};

Complex bilinear(Complex s) { return (1.0 + s) / (1.0 - s); }

Filter digital(const Filter& prototype, const Band& band) {
  Filter filter{{}, {}, prototype.gain};
  const auto move = [&](const Roots& from, Roots& to) {
    for (const Complex& root : from) std::ranges::transform(band.solutions(root), std::back_inserter(to), bilinear);
  };
  move(prototype.zeros, filter.zeros);
  move(prototype.poles, filter.poles);
  const Complex centre = bilinear({0, std::sqrt(band.centre_squared)});
  while (filter.zeros.size() < filter.poles.size()) {  // The prototype's zeros at infinity.
    filter.zeros.push_back(band.is_inverted ? centre : -1);
    if (band.centre_squared != 0) filter.zeros.push_back(band.is_inverted ? std::conj(centre) : 1);
  }
  // The first coefficient is the response at an infinite z, where s is 1.
  const double ratio = (1 + band.centre_squared) / band.width;
  const double s = band.is_inverted ? 1 / ratio : ratio;
  for (std::size_t i = 0; i < prototype.poles.size(); ++i) {
    filter.gain *= (i < prototype.zeros.size() ? std::abs(1.0 - s / prototype.zeros[i]) : 1) /
                   std::abs(1.0 - s / prototype.poles[i]);
  }
  return filter;
}

}  // namespace

}  // namespace design

Tensor design_iir(const IirFamily& family, int64_t order, const signal::Frequencies& cutoff,
                  const signal::IirOptions& options) {
  using namespace design;
  const RoundingToNearest rounding;
  const char* const name = family.name.c_str();
  const std::string& btype = options.btype;
  ARGAND_CHECK(order >= 1 && order <= highest_order, ValueError, "{}: the order is {}, but must be from 1 to {}", name,
               order, highest_order);
  const bool is_band = btype == "bandpass" || btype == "bandstop";
  ARGAND_CHECK(is_band || btype == "lowpass" || btype == "highpass", ValueError,
               "{}: btype is '{}', but must be 'lowpass', 'highpass', 'bandpass' or 'bandstop'", name, btype);
  const std::vector<double> edges = analog_edges(cutoff, options.fs, name, "the cutoff");
  ARGAND_CHECK((edges.size() == 2) == is_band, ValueError,
               "{}: the cutoff is {} and btype is '{}', but 'bandpass' and 'bandstop' need two frequencies, and the "
               "others one",
               name, listed(cutoff.values), btype);
  check_levels(family, family.name == "cheby1" || family.name == "ellip",
               family.name == "cheby2" || family.name == "ellip", name);
  const Filter filter = digital(prototype(family, order), Band(edges, btype == "highpass" || btype == "bandstop"));
  // A section's coefficients move a pole by epsilon over its distance from the other.
  const auto is_safe = [](Complex pole) {
    return (1 - std::abs(pole)) * (pole.imag() == 0 ? 1 : std::min(std::abs(pole - 1.0), std::abs(pole + 1.0))) > 1e-14;
  };
  ARGAND_CHECK(filter.gain > 1e-250 && std::ranges::all_of(filter.poles, is_safe), ValueError,
               "{}: order {} at {} with fs = {} is too sharp for float64; lower the order, or resample first", name,
               order, listed(cutoff.values), options.fs);
  return sections_of(filter);
}

signal::OrderEstimate estimate_order(const IirFamily& family, const signal::Frequencies& pass,
                                     const signal::Frequencies& stop, double fs) {
  using namespace design;
  const RoundingToNearest rounding;
  const char* const name = family.name.c_str();
  ARGAND_CHECK(family.name == "butter" || family.name == "cheby1" || family.name == "cheby2" || family.name == "ellip",
               ValueError, "iirdesign: ftype is '{}', but must be 'butter', 'cheby1', 'cheby2' or 'ellip'", name);
  check_levels(family, true, true, name);
  std::vector<double> kept = analog_edges(pass, fs, name, "wp");
  const std::vector<double> removed = analog_edges(stop, fs, name, "ws");
  const bool is_band = kept.size() == 2;
  const bool is_inverted = is_band ? kept[0] < removed[0] : kept[0] > removed[0];
  ARGAND_CHECK(kept.size() == removed.size() && kept[0] != removed[0] &&
                   (!is_band || (is_inverted ? removed[1] < kept[1] : kept[1] < removed[1])),
               ValueError, "{}: wp is {} and ws is {}, but they must be two different edges, or a band inside a band",
               name, listed(pass.values), listed(stop.values));
  if (is_band && is_inverted) {  // The order is least when both bands have one centre, so one edge moves in.
    const double centre_squared = removed[0] * removed[1];
    kept = {std::max(kept[0], centre_squared / kept[1]), std::min(kept[1], centre_squared / kept[0])};
  }
  const Band band(kept, is_inverted);
  const double needed =
      order_needed(family, std::min(band.prototype_frequency(removed[0]), band.prototype_frequency(removed.back())));
  ARGAND_CHECK(needed <= highest_order, ValueError,
               "{}: that needs an order of {:.0f}, but the highest is {}; move wp and ws apart, or take ellip", name,
               std::ceil(needed), highest_order);
  const auto order = static_cast<int64_t>(std::max(std::ceil(needed), 1.0));
  std::vector<double> cutoff;
  for (const Complex& edge : band.solutions({0, cutoff_needed(family, order)}))
    cutoff.insert(cutoff.begin(), std::atan(std::abs(edge)) * fs / std::numbers::pi);
  return {order, cutoff, is_band ? (is_inverted ? "bandstop" : "bandpass") : (is_inverted ? "highpass" : "lowpass")};
}

Tensor design_resonator(bool is_notch, double frequency, double quality, double fs) {
  const RoundingToNearest rounding;
  const char* const name = is_notch ? "iirnotch" : "iirpeak";
  design::check_rate(fs, name);
  ARGAND_CHECK(frequency > 0 && frequency < fs / 2, ValueError,
               "{}: w0 is {}, but must be between 0 and fs / 2, which is {}", name, frequency, fs / 2);
  ARGAND_CHECK(quality > 0 && std::isfinite(quality) && frequency / quality < fs / 2, ValueError,
               "{}: the quality is {}, but must be finite and above {}, where the band is as wide as fs / 2", name,
               quality, 2 * frequency / fs);
  const double gain = 1 / (1 + std::tan(std::numbers::pi * frequency / quality / fs));
  const double middle = -2 * gain * std::cos(2 * std::numbers::pi * frequency / fs);
  if (is_notch) return tensor({{gain, middle, gain, 1.0, middle, 2 * gain - 1}}, DType::float64);
  return tensor({{1 - gain, 0.0, gain - 1, 1.0, middle, 2 * gain - 1}}, DType::float64);
}

}  // namespace argand::detail
