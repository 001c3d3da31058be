#pragma once

// Each Python peer leaves NAME.npy in a workload's folder, with every so-manyth element of its result, and NAME.seconds
// if it was timed.

#include <filesystem>
#include <fstream>

#include "argand/argand.h"

namespace argand::bench {

struct PeerResult {
  std::string name;
  Tensor values;
};

inline std::vector<PeerResult> peer_results_in(const std::filesystem::path& folder) {
  std::vector<PeerResult> results;
  if (!is_directory(folder)) return results;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() == ".npy") results.push_back({file.stem(), load(file)});
  }
  return results;
}

inline double seconds_of(const std::filesystem::path& folder, const PeerResult& peer) {
  const std::filesystem::path path = folder / (peer.name + ".seconds");
  double seconds = 0;
  if (!(std::ifstream(path) >> seconds)) throw IoError("cannot read " + path.string() + "; run the peers again");
  return seconds;
}

}  // namespace argand::bench
