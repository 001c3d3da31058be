#include "jit/compiler.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <sstream>
#include <thread>

#include "argand/core/check.h"
#include "jit/cache.h"

namespace argand::jit {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

// Empty if there is none. A relative folder on PATH would run whatever the working directory holds.
fs::path find_program(const std::string& name) {
  const auto runs = [](const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return runs(name) ? fs::absolute(name) : fs::path();
  std::istringstream folders(setting("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && runs(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return {};
}

Seconds time_limit() {
  const std::string text = setting("ARGAND_CXX_TIMEOUT");
  double seconds = 20;
  std::istringstream number(text);
  number.imbue(std::locale::classic());
  ARGAND_CHECK(text.empty() || (number >> seconds && number.eof() && seconds > 0), ValueError,
               "ARGAND_CXX_TIMEOUT is '{}', but must be a positive number of seconds", text);
  return Seconds(seconds);
}

// In a process group of its own, so that its children can be stopped with it.
pid_t start(std::vector<std::string> words, const fs::path& log) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  ARGAND_CHECK(error == 0, IoError, "cannot start {}: {}; set ARGAND_CXX to g++ or clang++", words[0],
               std::strerror(error));
  return child;
}

// The wait status, or none if the child had to be killed. It reads as success where the program ignores SIGCHLD.
std::optional<int> finish(pid_t child, Seconds limit) {
  const auto begun = std::chrono::steady_clock::now();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() - begun > limit) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return {};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

// The hash of the identity of the last compiler that hung, so that it costs its wait only once.
constinit std::atomic<std::size_t> hung{0};

}  // namespace

Compiler::Compiler() {
  const std::string chosen = setting("ARGAND_CXX");
  ARGAND_CHECK(chosen != "off", ValueError, "ARGAND_CXX is off");
  for (const std::string& name :
       chosen.empty() ? std::vector<std::string>{"g++", "clang++", "c++"} : std::vector{chosen}) {
    if (program_.empty()) program_ = find_program(name);
  }
  ARGAND_CHECK(!program_.empty() || chosen.empty(), IoError,
               "ARGAND_CXX is '{}', which is no program; name g++ or clang++, or say off", chosen);
  ARGAND_CHECK(!program_.empty(), IoError, "there is no g++, clang++ or c++ on PATH; install one, or set ARGAND_CXX");
  utsname system{};
  uname(&system);
  identity_ = fmt::format("{} {} {} {} {}", system.machine, program_.string(), fs::canonical(program_).string(),
                          fs::file_size(program_),
                          static_cast<int64_t>(fs::last_write_time(program_).time_since_epoch().count()));
}

void Compiler::build(const std::string& source, const std::vector<std::string>& flags, const fs::path& output) const {
  const fs::path input = output.parent_path() / "kernels.cpp";
  const fs::path log = output.parent_path() / "log";
  write_file(input, source);
  std::vector<std::string> words{program_.string()};
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"-pipe", "-shared", "-fPIC", "-nostdlib", "-s", "-o", output.string(), input.string()});
  const Seconds limit = time_limit();
  const std::size_t id = std::hash<std::string>()(identity_);
  const std::optional<int> status = hung == id ? std::nullopt : finish(start(words, log), limit);
  if (!status) hung = id;
  ARGAND_CHECK(status, IoError,
               "{} did not finish in {} s; raise ARGAND_CXX_TIMEOUT, or set ARGAND_CXX to another compiler", words[0],
               limit.count());
  constexpr int64_t shown = 1000;
  ARGAND_CHECK(*status == 0 && fs::exists(output), IoError,
               "{} failed; set ARGAND_CXX to GCC 12, Clang 14 or newer. It said: {}", words[0], read_file(log, shown));
}

}  // namespace argand::jit
