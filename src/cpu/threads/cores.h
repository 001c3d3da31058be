#pragma once

// How much of the machine this process may use.

#include <sched.h>

#include <filesystem>

namespace argand::cpu {

/// Those of the main thread, of this one and of OpenMP's places, so that a pinned thread does not speak for the
/// process.
cpu_set_t cores_of_process();

/// The least CPU quota of the process's control group and its parents, in cores and rounded up; `most` if none is less.
/// `root` is the folder that has proc and sys.
int quota_in_cores(int most, const std::filesystem::path& root = "/");

}  // namespace argand::cpu
