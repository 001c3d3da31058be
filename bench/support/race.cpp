// argand_bench takes Google Benchmark's flags, and two more:
//   --peer_results=DIR  adds what peers.py left there
//   --report=DIR        writes the tables and charts there

#include "support/race.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#ifdef ARGAND_BENCH_OPENBLAS
#include <cblas.h>
#endif

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "machine_peer.h"
#include "support/peer_results.h"
#include "support/report.h"

namespace argand::bench {
namespace {

namespace fs = std::filesystem;

std::vector<Outcome> outcomes;
std::vector<Accuracy> accuracies;
fs::path peer_results;
bool all_agree = true;

std::vector<void (*)()>& race_lists() {
  static std::vector<void (*)()> lists;
  return lists;
}

double seconds_each(const Contender& contender, int64_t repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < repeats; ++i) contender.timed ? contender.timed() : void(contender.run());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(repeats);
}

std::vector<Time> best_times(const std::vector<Contender>& contenders) {
  constexpr double round_seconds = 2e-3;
  constexpr double budget_seconds = 0.06;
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
      // The first turn after a rival's finds the cache full of the rival's data.
      for (int turn = 0; turn < (times[i].seconds < budget_seconds / 12 ? 3 : 1); ++turn) {
        const double seconds = seconds_each(contenders[i], repeats);
        spent[i] += seconds * static_cast<double>(repeats);
        times[i].seconds = std::min(times[i].seconds, seconds);
      }
    }
  }
  return times;
}

double peak_flops() {
  static const double peak = run_multiply_adds() / best_times({{"", {}, false, run_multiply_adds}})[0].seconds;
  return peak;
}

// Measured at the workload's own size, since that decides which cache holds it.
double seconds_to_read(double bytes) {
  static std::map<double, double> known{{0, 0}};
  if (!known.contains(bytes)) {
    const Tensor data = ones({static_cast<int64_t>(bytes) / 4});
    known[bytes] = best_times({{"", {}, false, [&] { read_through(data.data<float>(), data.numel()); }}})[0].seconds;
  }
  return known[bytes];
}

std::vector<PeerResult> python_results(const fs::path& workload) {
  return peer_results.empty() ? std::vector<PeerResult>() : peer_results_in(peer_results / workload);
}

// The name of a contender whose result is not Argand's; empty if there is none.
std::string dissenter(const std::vector<Contender>& contenders, const std::vector<PeerResult>& samples,
                      double tolerance) {
  if (!contenders[0].run) return "";
  const Tensor first = flatten(contenders[0].run());
  const Tensor want = to(first, promote_types(first.dtype(), DType::float32), false, true);
  const auto bound = amax(abs(want)).item<double>() * tolerance;
  const auto agrees = [&](const Tensor& got, int64_t step) {
    const Tensor part = want[Slice({}, {}, step)];
    return got.numel() == part.numel() && amax(abs(flatten(got) - part)).item<double>() <= bound;
  };
  for (const Contender& other : std::span(contenders).subspan(1)) {
    if (other.run && !agrees(other.run(), 1)) return other.name;
  }
  for (const PeerResult& other : samples) {
    if (!agrees(other.values, want.numel() / 1000 + 1)) return other.name;
  }
  return "";
}

Accuracy accuracy_of(const std::string& workload, const PeerResult& result,
                     const std::vector<std::complex<long double>>& exact) {
  const bool is_single = real_dtype(result.values.dtype()) == DType::float32;
  const long double epsilon = is_single ? 0x1p-23L : 0x1p-52L;
  const long double least = is_single ? 0x1p-126L : 0x1p-1022L;
  const auto values = result.values.to_vector<std::complex<double>>();
  Accuracy accuracy{workload, result.name, 0, 0};
  double counted = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const long double size = std::abs(exact[i]);
    if (!(size < 1 / least)) continue;
    const long double error = std::abs(std::complex<long double>(values.at(i)) - exact[i]) / std::max(size, least);
    if (2 * i < exact.size()) {
      accuracy.worst_ulps = std::max(accuracy.worst_ulps, static_cast<double>(error / epsilon));
    } else {
      ++counted;
      accuracy.share_wrong += error * error < epsilon ? 0 : 1;
    }
  }
  accuracy.share_wrong /= counted;
  return accuracy;
}

// A workload that has run before keeps each contender's better time.
void record(Outcome outcome) {
  auto place = std::ranges::find_if(outcomes, [&](const Outcome& known) {
    return known.group == outcome.group && known.workload == outcome.workload;
  });
  if (place == outcomes.end()) place = outcomes.insert(place, outcome);
  for (Time& time : outcome.times)
    time.seconds = std::min(time.seconds, std::ranges::find(place->times, time.name, &Time::name)->seconds);
  std::ranges::sort(outcome.times.begin() + 1, outcome.times.end(), {},
                    [](const Time& t) { return std::pair(!t.is_peer, t.seconds); });
  *place = outcome;
}

// `body` gives Argand's time, which Google Benchmark shows as progress.
void add_benchmark(const std::string& name, const std::function<double(benchmark::State&)>& body) {
  const auto once = [body](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(body(state));
  };
  benchmark::RegisterBenchmark(name.c_str(), once)->Iterations(1)->UseManualTime();
}

void write_report(const fs::path& folder) {
  const double large = 0x1p28;
  const std::string text =
      fmt::format("One core does {:.0f} float32 GFLOP/s, and reads {:.1f} GB/s from memory.\n\n{}", peak_flops() / 1e9,
                  large / seconds_to_read(large) / 1e9, tables(outcomes, accuracies));
#ifdef ARGAND_BENCH_OPENBLAS
  std::cout << '\n' << openblas_get_config();
#endif
  std::cout << '\n' << build_info() << ". " << text;
  if (folder.empty()) return;
  fs::create_directories(folder);
  for (const auto& [name, content] :
       {std::pair("results.md", text), {"ratios.svg", ratio_chart(outcomes)}, {"fft.svg", fft_chart(outcomes)}}) {
    if (!(std::ofstream(folder / name) << content << std::flush))
      throw IoError("cannot write " + (folder / name).string());
  }
  std::cout << "\nThe tables and charts are in " << folder.string() << '\n';
}

// Removes `--name=value` from the arguments, and gives the value.
std::string take_flag(int& argc, char** argv, std::string_view prefix) {
  char** const found =
      std::find_if(argv + 1, argv + argc, [&](std::string_view word) { return word.starts_with(prefix); });
  if (found == argv + argc) return "";
  std::rotate(found, found + 1, argv + argc);
  return argv[--argc] + prefix.size();
}

}  // namespace

void race(const std::string& group, const std::string& workload, const Prepare& prepare, double tolerance,
          const Demand& demand) {
  const std::string name = group + "/" + workload;
  add_benchmark(name, [=](benchmark::State& state) {
    const std::vector<Contender> contenders = prepare();
    const std::vector<PeerResult> samples = python_results(name);
    if (const std::string other = dissenter(contenders, samples, tolerance); !other.empty()) {
      all_agree = false;
      state.SetLabel(other + " COMPUTES ANOTHER RESULT");
      return 0.0;
    }
    std::vector<Time> times = best_times(contenders);
    for (const PeerResult& sample : samples)
      times.push_back({sample.name, seconds_of(peer_results / name, sample), true});
    record({group, workload, times, seconds_to_read(demand.bytes), demand.flops / peak_flops()});
    return times[0].seconds;
  });
}

void judge(const std::string& workload, const Prepare& prepare,
           const std::function<std::vector<std::complex<long double>>()>& exact) {
  add_benchmark("function/" + workload + "/accuracy", [=](benchmark::State& /*state*/) {
    std::vector<PeerResult> results = python_results("function/" + workload + "/accuracy");
    for (const Contender& contender : prepare()) results.push_back({contender.name, clone(contender.run())});
    const auto right = exact();
    for (const PeerResult& result : results) accuracies.push_back(accuracy_of(workload, result, right));
    return 0.0;
  });
}

Races::Races(void (*add)()) noexcept { race_lists().push_back(add); }

}  // namespace argand::bench

int main(int argc, char** argv) try {
  using namespace argand::bench;
  benchmark::Initialize(&argc, argv);
  peer_results = take_flag(argc, argv, "--peer_results=");
  const std::string report = take_flag(argc, argv, "--report=");
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (!std::getenv("ARGAND_NUM_THREADS")) argand::set_num_threads(1);  // Peers run on one core.
  // A busy neighbour on a shared machine can last longer than one workload does.
  for (int sweep = 0; sweep < 3; ++sweep) {
    for (const auto add : race_lists()) add();
  }
  if (benchmark::RunSpecifiedBenchmarks() == 0)
    throw argand::ValueError("the filter matches no workload; --benchmark_list_tests lists them");
  if (outcomes.empty() && accuracies.empty()) return all_agree ? 0 : 1;  // The last report stays.
  write_report(report);
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "argand_bench: " << error.what() << '\n';
  return 2;
}
