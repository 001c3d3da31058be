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
  /// It is empty where the contenders do different work, so that no results are compared.
  std::function<Tensor()> run;
  bool is_peer = true;               ///< False for another way of using Argand, which is shown but sets no ratio.
  std::function<void()> timed = {};  ///< What is timed instead of `run`, where wrapping the result would cost time.
};

/// The least that any contender has to do, for comparing with the machine's limits.
struct Demand {
  double bytes = 0;  ///< Of the inputs and the result.
  double flops = 0;  ///< In float32, so one in float64 counts twice.
};

using Prepare = std::function<std::vector<Contender>()>;

/// Registers the benchmark `group/workload`. `prepare` runs only if that is selected, and gives Argand first and
/// then the others, whose results must match Argand's to `tolerance` times its largest magnitude.
void race(const std::string& group, const std::string& workload, const Prepare& prepare, double tolerance = 1e-4,
          const Demand& demand = {});

/// Registers `function/workload/accuracy`, which times nothing. `prepare` gives contenders on `ordinary_then_wide`
/// inputs, and `exact` the right results.
void judge(const std::string& workload, const Prepare& prepare,
           const std::function<std::vector<std::complex<long double>>()>& exact);

/// Gives libtorch as many threads as Argand has now.
void set_peer_threads();
/// Adds libtorch's op of that name, if the benchmarks were built with libtorch.
void add_libtorch(std::vector<Contender>& contenders, const std::string& op, const std::vector<Value>& args);

/// Parts uniform in [-2, 2], from a fixed seed. Complex results are planar.
Tensor uniform(const Dims& shape, DType dtype, unsigned seed = 1);
/// A complex vector whose first half is `uniform`, and whose second has parts from all over the exponent range.
Tensor ordinary_then_wide(DType dtype, unsigned seed);

/// The races of one file: `const Races races([] { race(...); });`.
struct Races {
  explicit Races(void (*add)()) noexcept;
};

}  // namespace argand::bench
