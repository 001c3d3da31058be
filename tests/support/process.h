#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

namespace argand::test {

/// Whether `check` holds in a forked child, which is killed if it hangs.
inline bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// The threads of the pool, which have its name.
inline int worker_count() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    count += name == "argand" ? 1 : 0;
  }
  return count;
}

/// Whether that falls to `most` within a few seconds. The system lists a thread for a moment after it has been joined.
inline bool has_workers_up_to(int most) {
  for (int tries = 0; tries < 5000 && worker_count() > most; ++tries) usleep(1000);
  return worker_count() <= most;
}

/// The bytes that are mapped, or those of them in memory.
inline long process_bytes(bool resident) {
  long pages[2] = {};
  std::ifstream("/proc/self/statm") >> pages[0] >> pages[1];
  return pages[resident ? 1 : 0] * sysconf(_SC_PAGESIZE);
}

}  // namespace argand::test

/// Runs a check that gives a bool in a new process, which has called no op yet.
#define EXPECT_IN_NEW_PROCESS(...)                \
  GTEST_FLAG_SET(death_test_style, "threadsafe"); \
  EXPECT_EXIT(std::_Exit((__VA_ARGS__)() ? 0 : 1), testing::ExitedWithCode(0), "")
