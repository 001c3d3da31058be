// With OMP_PROC_BIND set, OpenMP pins the main thread before main starts. Argand must still see every core.

#include <iostream>

#include "argand/argand.h"
#include "cpu/threads/cores.h"

extern "C" int omp_get_num_procs();

namespace ag = argand;

namespace {

struct OpenMpThreads final : ag::HostThreads {
  void lend([[maybe_unused]] int count, Task task) noexcept override {
    ++calls;
#pragma omp parallel num_threads(count + 1)
    task();
  }

  int calls = 0;
};

}  // namespace

int main() {
  std::cout << ag::num_threads() << " threads on " << omp_get_num_procs() << " cores\n";
  if (ag::num_threads() != ag::cpu::quota_in_cores(omp_get_num_procs())) return 1;
  OpenMpThreads team;
  ag::set_num_threads(2);
  ag::set_host_threads(&team);
  const int total = ag::sum(ag::exp(ag::zeros({1 << 20}))).item<int>();
  ag::set_host_threads(nullptr);
  return total == 1 << 20 && team.calls > 0 ? 0 : 1;
}
