#include "cpu/threads/cores.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

// Null unless the program has OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* ids);
}

namespace argand::cpu {
namespace {

// When OpenMP binds its threads it pins the main one before main starts, and only its places recall the rest.
void add_openmp_places(cpu_set_t& cores) {
  if (!omp_get_num_places ||
      !(std::getenv("OMP_PROC_BIND") || std::getenv("OMP_PLACES") || std::getenv("GOMP_CPU_AFFINITY")))
    return;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    int ids[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) continue;
    omp_get_place_proc_ids(place, ids);
    for (int i = 0; i < count; ++i) CPU_SET(static_cast<std::size_t>(ids[i]), &cores);
  }
}

std::ifstream open_plain(const std::filesystem::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

// Version 2 has both numbers in one file, and "max" for no quota. Version 1 has a file for each, and -1.
std::int64_t quota_of(const std::filesystem::path& group, std::int64_t most) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(open_plain(group / "cpu.max") >> quota >> period)) {
    open_plain(group / "cpu.cfs_quota_us") >> quota;
    open_plain(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::min(most, (quota - 1) / period + 1) : most;
}

}  // namespace

cpu_set_t cores_of_process() {
  cpu_set_t cores{};
  for (const pid_t thread : {getpid(), 0}) {
    if (cpu_set_t own; sched_getaffinity(thread, sizeof own, &own) == 0) CPU_OR(&cores, &cores, &own);
  }
  add_openmp_places(cores);
  if (CPU_COUNT(&cores) > 0) return cores;
  for (std::size_t core = 0; core < std::max(std::thread::hardware_concurrency(), 1U); ++core) CPU_SET(core, &cores);
  return cores;
}

int quota_in_cores(int most, const std::filesystem::path& root) {
  std::int64_t least = most;
  std::ifstream groups = open_plain(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // A container may see its own group at the top, under a path that names the host's.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
      least = quota_of(group, least);
      group /= part;
    }
    least = quota_of(group, least);
  }
  return static_cast<int>(least);
}

}  // namespace argand::cpu
