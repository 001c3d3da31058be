#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/report.h"

namespace argand::bench {
namespace {

std::string duration(double seconds) {
  return seconds < 1e-6   ? fmt::format("{:.0f} ns", seconds * 1e9)
         : seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6)
                          : fmt::format("{:.2f} ms", seconds * 1e3);
}

std::string ratio_text(double ratio) {
  return ratio < 0.1 ? fmt::format("1/{:.0f}", 1 / ratio) : fmt::format("{:.2f}", ratio);
}

std::string share_of_limit(const Outcome& outcome) {
  const double limit = std::max(outcome.memory_seconds, outcome.arithmetic_seconds);
  if (limit == 0) return "";
  return fmt::format("{:.0f}% of {}", 100 * limit / outcome.times[0].seconds,
                     limit == outcome.memory_seconds ? "bandwidth" : "FMA peak");
}

std::string entry(const Outcome& outcome, const Time& time, const std::vector<Accuracy>& accuracies) {
  const auto found = std::ranges::find_if(accuracies, [&](const Accuracy& accuracy) {
    return outcome.group == "function" && accuracy.workload == outcome.workload && accuracy.name == time.name;
  });
  if (found == accuracies.end()) return duration(time.seconds);
  return fmt::format("{} ({:.1f} ULP, {:.0f}% wrong)", duration(time.seconds), found->worst_ulps,
                     std::ceil(100 * found->share_wrong));
}

}  // namespace

double geometric_mean(const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return std::exp(logs / static_cast<double>(ratios.size()));
}

std::vector<std::pair<std::string, std::vector<double>>> ratios_by_group(const std::vector<Outcome>& outcomes) {
  std::vector<std::pair<std::string, std::vector<double>>> groups;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.has_peer()) continue;
    auto group = std::ranges::find(groups, outcome.group, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {outcome.group, {}});
    group->second.push_back(outcome.ratio());
  }
  return groups;
}

std::string tables(const std::vector<Outcome>& outcomes, const std::vector<Accuracy>& accuracies) {
  std::string text =
      "| workload | Argand | fastest peer | ratio | limit | others |\n| --- | --- | --- | --- | --- | --- |\n";
  for (const Outcome& outcome : outcomes) {
    const std::vector<Time>& times = outcome.times;
    const bool has_peer = outcome.has_peer();
    std::string others;
    for (std::size_t i = has_peer ? 2 : 1; i < times.size(); ++i)
      others += (others.empty() ? "" : ", ") + times[i].name + " " + duration(times[i].seconds);
    text += fmt::format("| {}/{} | {} | {} | {} | {} | {} |\n", outcome.group, outcome.workload,
                        entry(outcome, times[0], accuracies),
                        has_peer ? times[1].name + " " + entry(outcome, times[1], accuracies) : "",
                        has_peer ? ratio_text(outcome.ratio()) : "", share_of_limit(outcome), others);
  }
  text += "\n| group | geometric mean | worst |\n| --- | --- | --- |\n";
  for (const auto& [group, ratios] : ratios_by_group(outcomes))
    text += fmt::format("| {} | {} | {} |\n", group, ratio_text(geometric_mean(ratios)),
                        ratio_text(std::ranges::min(ratios)));
  return text;
}

}  // namespace argand::bench
