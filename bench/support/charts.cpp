#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include "support/report.h"

namespace argand::bench {
namespace {

constexpr double left = 100;
constexpr double plot_width = 620;
constexpr double top = 44;
constexpr const char* ours = "#1f6fb2";
constexpr const char* theirs = "#d9782d";

class Svg {
 public:
  Svg(double height, std::string_view title)
      : text_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" )"
                          R"(font-size="13">{}<rect width="100%" height="100%" fill="white"/>)",
                          left + plot_width + 60, height, '\n')) {
    label(left, 22, title, "start");
  }

  void label(double x, double y, std::string_view words, const char* anchor = "middle", const char* colour = "#222") {
    text_ += fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}" fill="{}">{}</text>{})", x, y, anchor, colour,
                         words, '\n');
  }
  void line(double x1, double y1, double x2, double y2, const char* colour = "#ddd", int width = 1) {
    text_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"/>{})", x1, y1, x2, y2,
                         colour, width, '\n');
  }
  void dot(double x, double y, const char* colour, bool is_filled = true) {
    text_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" stroke="{}" fill="{}" opacity="0.7"/>{})", x, y,
                         colour, is_filled ? colour : "white", '\n');
  }
  std::string finish() const { return text_ + "</svg>\n"; }

 private:
  std::string text_;
};

bool is_prime(int number) {
  for (int factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

}  // namespace

std::string ratio_chart(const std::vector<Outcome>& outcomes) {
  constexpr double row_height = 28;
  // Whole jobs first, and then ops.
  constexpr const char* shown[] = {"gradient", "signal", "nufft",  "pipeline", "fused",       "function", "fft",
                                   "batched",  "matmul", "stream", "large",    "two_threads", "survey"};
  const auto all = ratios_by_group(outcomes);
  std::vector<std::pair<std::string, std::vector<double>>> groups;
  for (const char* const name : shown)
    std::ranges::copy_if(all, std::back_inserter(groups), [&](const auto& group) { return group.first == name; });
  const double bottom = top + row_height * static_cast<double>(groups.size());
  const auto x_of = [](double ratio) { return left + (std::clamp(std::log2(ratio), -2.0, 5.0) + 2) / 7 * plot_width; };
  Svg svg(bottom + 30, "Argand's speed over the fastest peer's: a dot for each workload, and the geometric mean");
  for (int power = -2; power <= 5; ++power) {
    const double ratio = std::exp2(power);
    svg.line(x_of(ratio), top, x_of(ratio), bottom, power == 0 ? "#555" : "#ddd");
    svg.label(x_of(ratio), bottom + 18, fmt::format("{:g}", ratio));
  }
  double y = top + row_height / 2;
  for (const auto& [group, ratios] : groups) {
    const double mean = geometric_mean(ratios);
    svg.label(left - 10, y + 4, group, "end");
    for (const double ratio : ratios) svg.dot(x_of(ratio), y, ratio < 1 ? theirs : ours);
    svg.line(x_of(mean), y - 10, x_of(mean), y + 10, "#111", 3);
    svg.label(left + plot_width + 50, y + 4, fmt::format("{:.2f}", mean), "end");
    y += row_height;
  }
  return svg.finish();
}

std::string fft_chart(const std::vector<Outcome>& outcomes) {
  constexpr double bottom = top + 300;
  struct Point {
    int length;
    double speed;
    bool is_ours;
  };
  std::vector<Point> points;
  double fastest = 1;
  for (const Outcome& outcome : outcomes) {
    int batch = 0;
    int length = 0;
    if (outcome.group != "fft_length" || std::sscanf(outcome.workload.c_str(), "%dx%d", &batch, &length) != 2) continue;
    for (const Time& time : outcome.times) {
      if (time.name != "Argand" && !time.name.starts_with("fftw")) continue;
      points.push_back({length, 5e-9 * batch * length * std::log2(length) / time.seconds, time.name == "Argand"});
      fastest = std::max(fastest, points.back().speed);
    }
  }
  const int step = 10 * static_cast<int>(std::ceil(fastest / 80));
  const auto x_of = [](double length) { return left + (std::log2(length) - 2.5) / 20 * plot_width; };
  const auto y_of = [&](double speed) { return bottom - speed / (8 * step) * (bottom - top); };
  Svg svg(bottom + 50, "complex64 FFT in GFLOP/s, counted as 5 n log2(n); open dots are primes");
  for (int speed = 0; speed <= 8 * step; speed += step) {
    svg.line(left, y_of(speed), left + plot_width, y_of(speed));
    svg.label(left - 10, y_of(speed) + 4, std::to_string(speed), "end");
  }
  for (int power = 4; power <= 22; power += 2)
    svg.label(x_of(std::exp2(power)), bottom + 18, fmt::format("2^{}", power));
  svg.label(left + plot_width / 2, bottom + 40, "length, with short ones in batches of 2^16 points");
  svg.label(left + plot_width, top + 18, "Argand", "end", ours);
  svg.label(left + plot_width, top + 34, "FFTW", "end", theirs);
  const Point* previous[2] = {};
  for (const Point& point : points) {
    const char* const colour = point.is_ours ? ours : theirs;
    svg.dot(x_of(point.length), y_of(point.speed), colour, !is_prime(point.length));
    if ((point.length & (point.length - 1)) != 0) continue;
    if (const Point* const from = std::exchange(previous[point.is_ours ? 1 : 0], &point))
      svg.line(x_of(from->length), y_of(from->speed), x_of(point.length), y_of(point.speed), colour, 2);
  }
  return svg.finish();
}

}  // namespace argand::bench
