#pragma once

// A workload is a race. Contenders take turns in short rounds, and each keeps its best time, so that noise
// on the machine hits them alike.

#include <functional>
#include <string>
#include <vector>

#include "argand/argand.h"

namespace argand::bench {

struct Contender {
  std::string name;
  /// Does the work once, and gives the result. A peer gives a tensor on the memory that it wrote to.
  std::function<Tensor()> run;
  bool is_peer = true;  ///< False for another way of using Argand, which is shown but sets no ratio.
};

/// Registers the benchmark `group/workload`. `prepare` runs only if that is selected, and gives Argand first and
/// then the others, whose results must match Argand's to `tolerance` times its largest magnitude.
void race(const std::string& group, const std::string& workload, const std::function<std::vector<Contender>()>& prepare,
          double tolerance = 1e-4);

/// Parts uniform in [-2, 2], from a fixed seed. Complex results are planar.
Tensor uniform(const Dims& shape, DType dtype, unsigned seed = 1);

/// The races of one file: `const Races races([] { race(...); });`.
struct Races {
  explicit Races(void (*add)()) noexcept;
};

}  // namespace argand::bench
