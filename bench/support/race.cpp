// argand_bench: Google Benchmark's flags, and --peer_times=FILE for lines of `group/workload <tab> peer <tab> seconds`.

#include "support/race.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <random>

namespace argand::bench {
namespace {

struct Time {
  std::string name;
  double seconds;
  bool is_peer;
};

struct Outcome {
  std::string group;
  std::string workload;
  std::vector<Time> times;  // Argand's first.
};

std::vector<Outcome> outcomes;
bool all_agree = true;

std::vector<void (*)()>& race_lists() {
  static std::vector<void (*)()> lists;
  return lists;
}

double seconds_each(const Contender& contender, int64_t repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < repeats; ++i) contender.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(repeats);
}

std::vector<Time> best_times(const std::vector<Contender>& contenders) {
  constexpr double round_seconds = 2e-3;
  constexpr double budget_seconds = 0.25;
  constexpr int fewest_rounds = 3;
  std::vector<Time> times;
  times.reserve(contenders.size());
  for (const Contender& contender : contenders)
    times.push_back({contender.name, seconds_each(contender, 1), contender.is_peer});
  std::vector<double> spent(contenders.size());
  for (int round = 0; round < fewest_rounds || *std::ranges::min_element(spent) < budget_seconds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (round >= fewest_rounds && spent[i] >= budget_seconds) continue;
      const auto repeats = static_cast<int64_t>(std::ceil(round_seconds / times[i].seconds));
      const double seconds = seconds_each(contenders[i], repeats);
      spent[i] += seconds * static_cast<double>(repeats);
      times[i].seconds = std::min(times[i].seconds, seconds);
    }
  }
  return times;
}

// The first contender whose result is not Argand's.
const Contender* dissenter(const std::vector<Contender>& contenders, double tolerance) {
  const Tensor want = clone(contenders[0].run());
  const auto bound = amax(abs(want)).item<double>() * tolerance;
  const auto found = std::find_if(contenders.begin() + 1, contenders.end(), [&](const Contender& other) {
    return !(amax(abs(reshape(other.run(), want.shape()) - want)).item<double>() <= bound);
  });
  return found == contenders.end() ? nullptr : &*found;
}

void merge_peer_times(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw IoError("cannot read " + path + "; bench/peers.py writes such a file");
  for (std::string name, peer, seconds;
       std::getline(file, name, '\t') && std::getline(file, peer, '\t') && std::getline(file, seconds);) {
    for (Outcome& outcome : outcomes) {
      if (outcome.group + "/" + outcome.workload == name) outcome.times.push_back({peer, std::stod(seconds), true});
    }
  }
}

std::string duration(double seconds) {
  return seconds < 1e-6   ? fmt::format("{:.0f} ns", seconds * 1e9)
         : seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6)
                          : fmt::format("{:.2f} ms", seconds * 1e3);
}

void print_table() {
  std::map<std::string, std::vector<double>> ratios;
  std::cout << "\n"
            << build_info()
            << "\n\n| workload | Argand | fastest peer | ratio | others |\n| --- | --- | --- | --- | --- |\n";
  for (Outcome& outcome : outcomes) {
    std::vector<Time>& times = outcome.times;
    std::sort(times.begin() + 1, times.end(), [](const Time& a, const Time& b) {
      return std::pair(!a.is_peer, a.seconds) < std::pair(!b.is_peer, b.seconds);
    });
    const bool has_peer = times.size() > 1 && times[1].is_peer;
    std::string others;
    for (std::size_t i = has_peer ? 2 : 1; i < times.size(); ++i)
      others += (others.empty() ? "" : ", ") + times[i].name + " " + duration(times[i].seconds);
    if (has_peer) ratios[outcome.group].push_back(times[1].seconds / times[0].seconds);
    std::cout << fmt::format("| {}/{} | {} | {} | {} | {} |\n", outcome.group, outcome.workload,
                             duration(times[0].seconds),
                             has_peer ? times[1].name + " " + duration(times[1].seconds) : "",
                             has_peer ? fmt::format("{:.2f}", ratios[outcome.group].back()) : "", others);
  }
  std::cout << "\n| group | geometric mean | worst |\n| --- | --- | --- |\n";
  for (const auto& [group, list] : ratios) {
    double logs = 0;
    for (const double ratio : list) logs += std::log(ratio);
    std::cout << fmt::format("| {} | {:.2f} | {:.2f} |\n", group, std::exp(logs / static_cast<double>(list.size())),
                             *std::ranges::min_element(list));
  }
}

}  // namespace

void race(const std::string& group, const std::string& workload, const std::function<std::vector<Contender>()>& prepare,
          double tolerance) {
  const auto body = [=](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      const std::vector<Contender> contenders = prepare();
      if (const Contender* const other = dissenter(contenders, tolerance)) {
        all_agree = false;
        return state.SkipWithError((other->name + " computes another result").c_str());
      }
      outcomes.push_back({group, workload, best_times(contenders)});
      state.SetIterationTime(outcomes.back().times[0].seconds);
    }
  };
  benchmark::RegisterBenchmark((group + "/" + workload).c_str(), body)->Iterations(1)->UseManualTime();
}

Tensor uniform(const Dims& shape, DType dtype, unsigned seed) {
  std::mt19937 bits(seed);
  std::vector<double> parts(static_cast<std::size_t>(2 * meta_tensor(shape).numel()));
  for (double& part : parts) part = static_cast<double>(bits()) * 0x1p-30 - 2;
  return copy_(empty(shape, dtype), from_blob(reinterpret_cast<std::complex<double>*>(parts.data()), shape));
}

Races::Races(void (*add)()) noexcept { race_lists().push_back(add); }

}  // namespace argand::bench

int main(int argc, char** argv) try {
  using namespace argand::bench;
  benchmark::Initialize(&argc, argv);
  constexpr std::string_view flag = "--peer_times=";
  const bool has_peer_times = argc == 2 && std::string_view(argv[1]).starts_with(flag);
  if (!has_peer_times && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (!std::getenv("ARGAND_NUM_THREADS")) argand::set_num_threads(1);  // Peers run on one core.
  for (const auto add : race_lists()) add();
  benchmark::RunSpecifiedBenchmarks();
  if (has_peer_times) merge_peer_times(argv[1] + flag.size());
  print_table();
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "argand_bench: " << error.what() << '\n';
  return 2;
}
