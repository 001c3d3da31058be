#pragma once

// What the races found, and the ways of showing it.

#include <string>
#include <vector>

namespace argand::bench {

struct Time {
  std::string name;
  double seconds;
  bool is_peer;
};

struct Outcome {
  std::string group;
  std::string workload;
  std::vector<Time> times;        ///< Argand's first, then the peers' from the fastest, then the rest.
  double memory_seconds = 0;      ///< What streaming as many bytes takes; 0 if that is not known.
  double arithmetic_seconds = 0;  ///< What its arithmetic takes at the peak of multiply-adds.

  bool has_peer() const { return times.size() > 1 && times[1].is_peer; }
  double ratio() const { return times[1].seconds / times[0].seconds; }
};

struct Accuracy {
  std::string workload;
  std::string name;
  double worst_ulps;   ///< On ordinary inputs, in units of the result's magnitude.
  double share_wrong;  ///< Of the results on wide inputs, those that have lost half their digits.
};

/// Markdown tables of the workloads and the groups.
std::string tables(const std::vector<Outcome>& outcomes, const std::vector<Accuracy>& accuracies);
/// SVG: a row for each group, with a dot at each workload's ratio.
std::string ratio_chart(const std::vector<Outcome>& outcomes);
/// SVG: the speed of the `fft_length` group against length.
std::string fft_chart(const std::vector<Outcome>& outcomes);

double geometric_mean(const std::vector<double>& ratios);
/// Each group that has peers with its ratios, in the order that they ran.
std::vector<std::pair<std::string, std::vector<double>>> ratios_by_group(const std::vector<Outcome>& outcomes);

}  // namespace argand::bench
