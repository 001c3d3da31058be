#pragma once

// A region runs on a tile as a row of stages, which pass values on through slots that stay in the L1 cache.
// A stage is a built-in kernel, or a generated one for a run of instructions.

#include "argand/backend/dialect.h"
#include "cpu/engine/kernel_table.h"

namespace argand::cpu {

struct Stage {
  Kernel kernel = nullptr;
  Converter converter = nullptr;
  std::vector<int> slots = {};  ///< Its planes, in order. A generated kernel has none: it takes the whole table.
  std::string symbol = {};      ///< The name of a generated kernel.
  std::uint64_t repeated = 0;   ///< As in `Tile`.
  bool is_short = true;
};

/// The slots are the planes of the loads, those of the stores, the uniforms, and then the temporaries.
struct Stages {
  /// With a module, it adds a kernel there for each run of instructions that is worth one.
  Stages(const backend::Region& region, backend::Module* module);

  std::vector<Stage> list;
  std::vector<DType> stream_types;
  std::size_t input_streams = 0;
  std::vector<bool> fills_uniform;  ///< Whether some kernel needs a whole array of it.
  int temporaries = 0;
  int64_t widest = 1;  ///< The size of the largest element.
  int64_t cost = 0;    ///< As in `Loop`.
};

}  // namespace argand::cpu
