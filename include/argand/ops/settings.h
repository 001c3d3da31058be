#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

namespace argand {

/// The threads that one op may use: `ARGAND_NUM_THREADS`, or else the cores that this process may run on, within its
/// CPU quota.
int num_threads();
/// Workers past the count end before it returns.
void set_num_threads(int count);

namespace detail {
enum class Ticket : std::uint64_t {};
}

/// Threads of a host, which help with large ops in the place of Argand's own.
class HostThreads {
 public:
  /// A share in one op. It may be copied, and called on any thread at any time, or never: once the op has no work left
  /// it returns at once.
  class Task {
   public:
    explicit Task(detail::Ticket ticket) : ticket_(static_cast<std::uint64_t>(ticket)) {}
    void operator()() const noexcept;

   private:
    std::uint64_t ticket_;
  };

  virtual ~HostThreads() = default;
  /// Has up to `count` more threads call `task`. It need not wait for them, and may call `task` itself. Any number of
  /// threads may be in it at once.
  virtual void lend(int count, Task task) noexcept = 0;
};

/// Null goes back to Argand's own threads. Once it returns, the ones that were set before are no longer asked.
void set_host_threads(HostThreads* threads);

struct BuildInfo {
  std::string version;
  std::string compiler;  ///< The one that built the library.
  /// "portable", "avx2" or "avx512": the best that the CPU has, or `ARGAND_ISA` if that is lower. Header-only, "eigen".
  std::string isa;
  int threads = 1;
};

/// What is in use.
BuildInfo build_info();

std::ostream& operator<<(std::ostream& out, const BuildInfo& info);

namespace detail {

inline constexpr const char* version = "0.2.0";
inline constexpr int max_threads = 1024;

/// By `set_num_threads` or `ARGAND_NUM_THREADS`; 0 if nobody has asked.
int asked_threads();
void ask_for_threads(int count);

}  // namespace detail

}  // namespace argand
