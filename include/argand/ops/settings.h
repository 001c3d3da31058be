#pragma once

#include <iosfwd>
#include <string>

namespace argand {

/// The threads that one op may use: `ARGAND_NUM_THREADS`, or else the cores that this process may run on.
int num_threads();
void set_num_threads(int count);

struct BuildInfo {
  std::string version;
  std::string compiler;  ///< The one that built the library.
  std::string isa;  ///< "portable", "avx2" or "avx512": the best that the CPU has, or `ARGAND_ISA` if that is lower.
  int threads = 1;
};

/// What is in use.
BuildInfo build_info();

std::ostream& operator<<(std::ostream& out, const BuildInfo& info);

}  // namespace argand
