// argand_device_bench DEVICE POWER REGEX FOLDER times the workloads on 2^POWER elements, beside what device_peers.py
// has left in FOLDER.

#include <chrono>
#include <iostream>
#include <regex>

#include "device/workloads.h"
#include "support/peer_results.h"
#include "support/race.h"
#include "support/report.h"

namespace argand::bench {
namespace {

// A prime number of random elements, repeated: making them all would take longer than the races.
Tensor operand(const Device& device, const Dims& shape, unsigned seed) {
  constexpr int64_t period = 65'537;
  const int64_t count = detail::checked_numel(shape);
  const Tensor some = uniform({period}, DType::complex64, seed).to(device);
  return clone(view(narrow(tile(some, {count / period + 1}), 0, 0, count), shape));
}

// The best of rounds of 10 ms, each of which waits once.
double best_seconds(const Device& device, const std::function<void()>& run) {
  double best = 1e9;
  for (int64_t round = 0, repeats = 1; round < 8; ++round, repeats = static_cast<int64_t>(0.01 / best) + 1) {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < repeats; ++i) run();
    device.synchronize();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    best = std::min(best, spent.count() / static_cast<double>(repeats));
  }
  return best;
}

int race_all(const Device& device, int power, const std::regex& filter, const std::filesystem::path& folder) {
  if (power < 20 || power > 30)
    throw ValueError("the power is " + std::to_string(power) + ", but must be from 20 to 30");
  std::vector<Outcome> outcomes;
  double bytes_per_second = 0;
  bool all_agree = true;
  for (const DeviceWorkload& workload : device_workloads(power)) {
    const std::string name = workload.group + '/' + workload.name;
    if (workload.group != "copy" && !std::regex_search(name, filter)) continue;
    TensorList operands;
    for (const Dims& shape : workload.shapes)
      operands.push_back(operand(device, shape, static_cast<unsigned>(operands.size() + 1)));
    const auto function = workload.ready();
    const Tensor result = function(operands);
    auto bytes = static_cast<double>(result.numel() * element_size(result.dtype()));
    for (const Tensor& each : operands) bytes += 8.0 * static_cast<double>(each.numel());
    std::vector<Time> times{{"Argand", best_seconds(device, [&] { function(operands); }), false}};
    const Tensor sample = flatten(result)[Slice({}, {}, result.numel() / 1000 + 1)].to(Device());
    for (const PeerResult& peer : peer_results_in(folder / name)) {
      times.push_back({peer.name, seconds_of(folder / name, peer), true});
      if ((amax(abs(peer.values - sample)) <= 2e-3 * amax(abs(sample))).item<bool>()) continue;
      std::cout << name << ": " << peer.name << " COMPUTES ANOTHER RESULT\n";
      all_agree = false;
    }
    std::ranges::sort(times.begin() + 1, times.end(), {}, &Time::seconds);
    if (workload.group == "copy") bytes_per_second = bytes / std::ranges::min(times, {}, &Time::seconds).seconds;
    outcomes.push_back({workload.group, workload.name, times, bytes / bytes_per_second});
    std::cout << name << std::endl;
  }
  std::cout << '\n'
            << device << " copies " << std::llround(bytes_per_second / 1e9) << " GB/s, reads and writes together.\n\n"
            << tables(outcomes, {});
  return all_agree ? 0 : 1;
}

}  // namespace
}  // namespace argand::bench

int main(int argc, char** argv) try {
  if (argc != 5) throw argand::ValueError("usage: argand_device_bench DEVICE POWER REGEX FOLDER");
  return argand::bench::race_all(argand::Device(argv[1]), std::stoi(argv[2]), std::regex(argv[3]), argv[4]);
} catch (const std::exception& error) {
  std::cerr << "argand_device_bench: " << error.what() << '\n';
  return 2;
}
