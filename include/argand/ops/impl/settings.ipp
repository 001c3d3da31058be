#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ostream>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/ops/settings.h"

namespace argand {
namespace {

constinit std::atomic<int> chosen_threads{0};

}  // namespace

int detail::asked_threads() {
  if (const int chosen = chosen_threads.load(std::memory_order_relaxed)) return chosen;
  return made_once([] {
    const char* const setting = std::getenv("ARGAND_NUM_THREADS");
    int count = 0;
    if (!setting || !*setting) return count;
    const char* const end = setting + std::strlen(setting);
    ARGAND_CHECK(std::from_chars(setting, end, count).ptr == end && count >= 1 && count <= max_threads, ValueError,
                 "ARGAND_NUM_THREADS is '{}', but must be a whole number from 1 to {}", setting, max_threads);
    return count;
  });
}

void detail::ask_for_threads(int count) {
  ARGAND_CHECK(count >= 1 && count <= max_threads, ValueError, "got {} threads, but needs 1 to {}", count, max_threads);
  chosen_threads = count;
}

std::ostream& operator<<(std::ostream& out, const BuildInfo& info) {
  return out << fmt::format("Argand {}, {}, {} thread{}, built by {}", info.version, info.isa, info.threads,
                            info.threads == 1 ? "" : "s", info.compiler);
}

}  // namespace argand
