// plugin_host PLUGIN: loads it, calls it from a thread, unloads it, and only then lets that thread end. Workers and
// kept memory must go with the plugin.

#include <dlfcn.h>
#include <malloc.h>

#include <iostream>
#include <latch>
#include <thread>

#include "support/process.h"

int main(int /*argc*/, char** argv) {
  using namespace argand::test;
  mallopt(M_MMAP_THRESHOLD, 1 << 17);  // So that what is freed leaves the process.
  long first_bytes = 0;
  for (int round = 0; round < 6; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) return std::cerr << dlerror() << '\n', 1;
    int result = 0;
    std::latch has_called(1);
    std::latch may_end(1);
    std::jthread audio([&] {
      result = reinterpret_cast<int (*)()>(dlsym(plugin, "process"))();
      has_called.count_down();
      may_end.wait();
    });
    has_called.wait();
    const int workers = worker_count();
    dlclose(plugin);
    const bool is_gone = !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) && has_workers_up_to(0);
    may_end.count_down();
    audio.join();
    if (round == 1) first_bytes = process_bytes(true);
    std::cout << "result " << result << ", workers " << workers << ", gone " << is_gone << ", bytes "
              << process_bytes(true) << '\n';
    if (result != 2 * 64 * 64 + 1 || workers != 2 || !is_gone) return 1;
  }
  return process_bytes(true) - first_bytes < 32 << 20 ? 0 : 1;
}
