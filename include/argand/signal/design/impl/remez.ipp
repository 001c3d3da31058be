// The exchange of Parks and McClellan. The amplitude of symmetric or odd taps is a fixed factor times a polynomial in
// cos(2 pi f), and the best polynomial is the one whose weighted error alternates at its largest size.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/core/float_mode.h"
#include "argand/ops/literal.h"
#include "argand/signal/design/arguments.h"
#include "argand/signal/design/fir.h"

namespace argand::detail {
namespace design {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

struct GridPoint {
  double x;  // cos(2 pi f)
  double desired;
  double weight;
  std::size_t band = 0;
};

struct TapSymmetry {
  int64_t terms() const { return taps / 2 + int64_t{taps % 2 == 1 && !is_odd}; }
  double factor(double f) const {
    if (is_odd) return std::sin(full_turn * (taps % 2 == 1 ? f : f / 2));
    return taps % 2 == 1 ? 1 : std::cos(full_turn * f / 2);
  }

  int64_t taps;
  bool is_odd;
};

// The grid of the original program, which SciPy keeps too. It avoids the zeros of the factor.
std::vector<GridPoint> grid_of(const TapSymmetry& symmetry, const std::vector<double>& bands,
                               const std::vector<double>& desired, const signal::RemezOptions& options) {
  const double step = 0.5 / static_cast<double>(options.grid_density * symmetry.terms());
  const bool vanishes_at_nyquist = symmetry.is_odd == (symmetry.taps % 2 == 1);
  std::vector<GridPoint> grid;
  for (std::size_t band = 0; band < desired.size(); ++band) {
    const double end = bands[2 * band + 1] / options.fs;
    bool is_last = false;
    for (double f = std::max(bands[2 * band] / options.fs, symmetry.is_odd ? step : 0); !is_last; f += step) {
      is_last = f + step > end;
      if (is_last) f = end;
      if ((vanishes_at_nyquist && is_last && f > 0.5 - step) || (symmetry.is_odd && f == 0)) continue;
      const bool is_slope = options.type == "differentiator";
      const double weight =
          (options.weight.empty() ? 1 : options.weight[band]) / (is_slope && desired[band] >= 1e-4 ? f : 1);
      const double factor = symmetry.factor(f);
      grid.push_back({std::cos(full_turn * f), desired[band] * (is_slope ? f : 1) / factor, weight * factor, band});
    }
  }
  return grid;
}

// The polynomial whose weighted errors at some points are `level`, `-level`, ..., in barycentric form.
class Alternant {
 public:
  Alternant(const std::vector<GridPoint>& grid, const std::vector<std::size_t>& chosen) {
    std::vector<int> exponents;  // The products would leave the range of a double.
    for (const std::size_t k : chosen) {
      double product = 1;
      exponents.push_back(0);
      for (const std::size_t j : chosen) {
        int exponent = 0;
        if (j != k) product = std::frexp(product * (grid[k].x - grid[j].x), &exponent);
        exponents.back() -= exponent;
      }
      nodes_.push_back({grid[k].x, grid[k].desired, 1 / product});
    }
    const int largest = std::ranges::max(exponents);
    const auto error_per_level = [&](std::size_t i) { return (i % 2 == 0 ? 1 : -1) / grid[chosen[i]].weight; };
    double divisor = 0;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      nodes_[i].weight = std::ldexp(nodes_[i].weight, exponents[i] - largest);
      level += nodes_[i].weight * nodes_[i].desired;
      divisor += nodes_[i].weight * error_per_level(i);
    }
    level /= divisor;
    for (std::size_t i = 0; i < nodes_.size(); ++i) nodes_[i].desired -= level * error_per_level(i);
  }

  double operator()(double x) const {
    double total = 0;
    double divisor = 0;
    for (const GridPoint& node : nodes_) {
      if (x == node.x) return node.desired;
      total += node.weight / (x - node.x) * node.desired;
      divisor += node.weight / (x - node.x);
    }
    return total / divisor;
  }

  double level = 0;

 private:
  std::vector<GridPoint> nodes_;
};

// The peak of each run of one sign, less the smallest of them, so that at most `count` are left and they alternate.
std::vector<std::size_t> alternating_peaks(const std::vector<double>& errors, std::size_t count) {
  const auto size = [&](std::size_t i) { return std::abs(errors[i]); };
  std::vector<std::size_t> peaks;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (peaks.empty() || (errors[i] < 0) != (errors[peaks.back()] < 0)) peaks.push_back(i);
    if (size(i) > size(peaks.back())) peaks.back() = i;
  }
  while (peaks.size() > count) {
    auto least = std::ranges::min_element(peaks, {}, size);
    if (peaks.size() == count + 1) least = size(peaks.front()) < size(peaks.back()) ? peaks.begin() : peaks.end() - 1;
    least = peaks.erase(least);
    if (least != peaks.begin() && least != peaks.end()) peaks.erase(size(least[-1]) < size(*least) ? least - 1 : least);
  }
  return peaks;
}

std::vector<double> errors_of(const auto& polynomial, const std::vector<GridPoint>& grid) {
  std::vector<double> errors;
  errors.reserve(grid.size());
  for (const GridPoint& point : grid) errors.push_back(point.weight * (point.desired - polynomial(point.x)));
  return errors;
}

// Without a point in a narrow band the level may be 0, so each band that has none takes the nearest spare one.
void reach_every_band(const std::vector<GridPoint>& grid, std::vector<std::size_t>& chosen) {
  const auto points_in = [&](std::size_t band) {
    return std::ranges::count(chosen, band, [&](std::size_t i) { return grid[i].band; });
  };
  for (std::size_t first = 0, last = 0; first < grid.size(); first = last) {
    while (last < grid.size() && grid[last].band == grid[first].band) ++last;
    if (points_in(grid[first].band) > 0) continue;
    const std::size_t middle = (first + last) / 2;
    *std::ranges::min_element(chosen, {}, [&](std::size_t i) {
      return std::pair(points_in(grid[i].band) == 1, std::max(i, middle) - std::min(i, middle));
    }) = middle;
  }
  std::ranges::sort(chosen);
}

// From evenly spread points, a high degree starts with a level that is lost in rounding. So it spreads those of half
// the degree instead, as Filip does.
std::vector<std::size_t> best_points(const std::vector<GridPoint>& grid, std::size_t count) {
  const std::vector<std::size_t> fewer =
      count > 16 ? best_points(grid, count / 2) : std::vector<std::size_t>{0, grid.size() - 1};
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < count; ++i) {
    const double at = static_cast<double>(i * (fewer.size() - 1)) / static_cast<double>(count - 1);
    const auto below = std::min(static_cast<std::size_t>(at), fewer.size() - 2);
    const auto place =
        static_cast<std::size_t>(std::lerp(fewer[below], fewer[below + 1], at - static_cast<double>(below)));
    chosen.push_back(std::min(std::max(place, i == 0 ? 0 : chosen.back() + 1), grid.size() - (count - i)));
  }
  reach_every_band(grid, chosen);
  for (int round = 0; round < 100; ++round) {
    const std::vector<std::size_t> next = alternating_peaks(errors_of(Alternant(grid, chosen), grid), count);
    if (next.size() < count || next == chosen) break;
    chosen = next;
  }
  return chosen;
}

// By the inverse transform of the amplitude at `taps` frequencies.
std::vector<double> taps_of(const auto& polynomial, const TapSymmetry& symmetry) {
  const int64_t n = symmetry.taps;
  std::vector<double> taps(static_cast<std::size_t>(n));
  for (int64_t k = 0; 2 * k <= n; ++k) {
    const double f = static_cast<double>(k) / static_cast<double>(n);
    const double amplitude = (k == 0 || 2 * k == n ? 1 : 2) * symmetry.factor(f) * polynomial(std::cos(full_turn * f)) /
                             static_cast<double>(n);
    for (int64_t i = 0; 2 * i < n; ++i) {
      const double angle = full_turn * static_cast<double>(k * (n - 1 - 2 * i) % (2 * n)) / static_cast<double>(2 * n);
      double& tap = taps[static_cast<std::size_t>(i)];
      tap += amplitude * (symmetry.is_odd ? std::sin(angle) : std::cos(angle));
      taps[static_cast<std::size_t>(n - 1 - i)] = symmetry.is_odd ? 0 - tap : tap;
    }
  }
  return taps;
}

// The polynomial that some taps stand for, by Clenshaw's recurrence for the four kinds of Chebyshev polynomials.
double polynomial_of(const std::vector<double>& taps, const TapSymmetry& symmetry, double x) {
  double last = 0;
  double before = 0;
  for (std::size_t i = 0; i < static_cast<std::size_t>(symmetry.terms()); ++i)
    before = std::exchange(last, (2 * i + 1 == taps.size() ? 1 : 2) * taps[i] + 2 * x * last - before);
  if (symmetry.taps % 2 == 0) return symmetry.is_odd ? last + before : last - before;
  return symmetry.is_odd ? last : last - x * before;
}

void check_remez(int64_t numtaps, const std::vector<double>& bands, const std::vector<double>& desired,
                 const signal::RemezOptions& options) {
  check_rate(options.fs, "remez");
  ARGAND_CHECK(numtaps >= 2 && numtaps <= 8192, ValueError,
               "remez: numtaps is {}, but must be from 2 to 8192; firwin has no limit", numtaps);
  ARGAND_CHECK(options.grid_density >= 2 && options.grid_density <= 256, ValueError,
               "remez: grid_density is {}, but must be from 2 to 256", options.grid_density);
  ARGAND_CHECK(options.type == "bandpass" || options.type == "hilbert" || options.type == "differentiator", ValueError,
               "remez: type is '{}', but must be 'bandpass', 'hilbert' or 'differentiator'", options.type);
  ARGAND_CHECK(!desired.empty() && bands.size() == 2 * desired.size() &&
                   std::ranges::all_of(desired, [](double gain) { return std::isfinite(gain); }),
               ValueError, "remez: bands is {} and desired is {}, but each band needs two edges and one finite gain",
               listed(bands), listed(desired));
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const bool rises = i == 0 ? bands[0] >= 0 : i % 2 == 1 ? bands[i] >= bands[i - 1] : bands[i] > bands[i - 1];
    ARGAND_CHECK(rises && bands[i] <= options.fs / 2, ValueError,
                 "remez: bands is {}, but must rise, with gaps between bands, from 0 to at most fs / 2, which is {}",
                 listed(bands), options.fs / 2);
  }
  ARGAND_CHECK(
      (options.weight.empty() || options.weight.size() == desired.size()) &&
          std::ranges::all_of(options.weight, [](double weight) { return weight > 0 && std::isfinite(weight); }),
      ValueError, "remez: weight is {}, but needs a positive number for each of the {} bands", listed(options.weight),
      desired.size());
  const bool is_odd = options.type != "bandpass";
  ARGAND_CHECK(is_odd != (numtaps % 2 == 1) || bands.back() < options.fs / 2 || desired.back() == 0, ValueError,
               "remez: {} taps of type '{}' have no gain at fs / 2, but desired has {} there; take one tap more",
               numtaps, options.type, desired.back());
}

}  // namespace
}  // namespace design

Tensor equiripple_taps(int64_t numtaps, const std::vector<double>& bands, const std::vector<double>& desired,
                       const signal::RemezOptions& options) {
  using namespace design;
  const RoundingToNearest rounding;
  check_remez(numtaps, bands, desired, options);
  const TapSymmetry symmetry{numtaps, options.type != "bandpass"};
  const std::vector<GridPoint> grid = grid_of(symmetry, bands, desired, options);
  ARGAND_CHECK(std::ssize(grid) > symmetry.terms(), ValueError,
               "remez: the bands {} are too narrow to fix {} taps; widen them, or raise grid_density", listed(bands),
               numtaps);
  const Alternant best(grid, best_points(grid, static_cast<std::size_t>(symmetry.terms() + 1)));
  const std::vector<double> taps = taps_of(best, symmetry);
  // No taps have errors below the level, so those that come near it are near the best.
  const double limit = 1.1 * std::abs(best.level) + 1e-12;
  const std::vector<double> errors = errors_of([&](double x) { return polynomial_of(taps, symmetry, x); }, grid);
  ARGAND_CHECK(
      std::ranges::all_of(errors, [&](double error) { return std::abs(error) <= limit; }), ValueError,
      "remez: no {} taps were found for the bands {}, since their errors would be lost in rounding; take fewer "
      "taps, or make the gaps between bands narrower and more alike",
      numtaps, listed(bands));
  return tensor(taps);
}

}  // namespace argand::detail
