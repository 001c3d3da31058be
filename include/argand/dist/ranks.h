#pragma once

// How ranks stay in step. All communication follows an agreement, with nothing between them that can throw, and a rank
// that throws goes to the next agreement to say so. So no rank waits for one that has left.

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "argand/core/check.h"
#include "argand/dist/failure.h"
#include "argand/dist/mpi.h"

namespace argand::dist {

/// The elements that have moved between ranks. The few numbers of a reduction do not count.
struct Traffic {
  int64_t exchanges = 0;  ///< The same on every rank.
  int64_t messages = 0;   ///< That this rank has sent,
  int64_t bytes = 0;      ///< and what they held.
};

}  // namespace argand::dist

namespace argand::detail::mpi {

class Ranks {
 public:
  Ranks(MPI_Comm original, int64_t longest_message) : message_bytes(longest_message) {
    MPI_Comm_dup(original, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);  // Ranks cannot agree on a broken network.
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() {
    if (is_running()) MPI_Comm_free(&comm);
  }

  static bool is_running() {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
  }

  /// Adds to what every rank must have said by the next agreement.
  template <class... Ts>
  void note(fmt::format_string<const Ts&...> format, const Ts&... args) {
    notes_ += notes_.empty() ? "" : "; ";
    notes_ += fmt::format(format, args...);
  }

  /// Returns on every rank, or throws on every rank.
  void agree() {
    const Votes votes = vote(false);
    if (votes.first_failed < size) share_failure(votes, nullptr);
    if (votes.notes_differ) refuse_difference();
    notes_.clear();
    shared_ = nullptr;
  }

  /// For a handler: throws its exception on every rank, unless that has happened.
  [[noreturn]] void fail(const char* call) {
    if (std::current_exception() == shared_) throw;
    share_failure(vote(true), call);
  }

  /// The bytes of rank 0, in the place of each rank's own.
  void broadcast(void* data, std::size_t bytes) {
    note("{} bytes of rank 0", bytes);
    agree();
    complete(MPI_Ibcast, data, static_cast<int>(bytes), MPI_BYTE, 0, comm);
  }
  std::string broadcast(std::string text) {
    std::size_t length = text.size();
    broadcast(&length, sizeof length);
    text.resize(length);
    broadcast(text.data(), length);
    return text;
  }

  /// The few `values` of each rank, in rank order.
  template <class T>
  std::vector<T> gather(const std::vector<T>& values) {
    std::vector<T> all(values.size() * static_cast<std::size_t>(size));
    const auto bytes = static_cast<int>(values.size() * sizeof(T));
    note("{} bytes of each rank", bytes);
    agree();
    if (bytes > 0) complete(MPI_Iallgather, values.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, comm);
    return all;
  }

  /// Replaces each number with its sum over the ranks.
  void add_up(int64_t* values, int64_t count) {
    const int64_t most = message_bytes / int64_t{sizeof *values};
    note("{} sums", count);
    agree();
    for (int64_t first = 0; first < count; first += most) {
      complete(MPI_Iallreduce, MPI_IN_PLACE, values + first, static_cast<int>((std::min)(most, count - first)),
               MPI_INT64_T, MPI_SUM, comm);
    }
  }

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;
  int64_t message_bytes;
  dist::Traffic traffic;

 private:
  struct Votes {
    int first_failed;
    bool all_failed;
    bool notes_differ;
  };

  Votes vote(bool has_failed) const {
    const auto hash = static_cast<int64_t>(std::hash<std::string>()(notes_));
    std::array<int64_t, 4> least{has_failed ? rank : size, has_failed, hash, ~hash};
    complete(MPI_Iallreduce, MPI_IN_PLACE, least.data(), 4, MPI_INT64_T, MPI_MIN, comm);
    return {static_cast<int>(least[0]), least[1] != 0, least[2] != ~least[3]};
  }

  // `call` is null on a rank that has not failed.
  [[noreturn]] void share_failure(const Votes& votes, const char* call) try {
    notes_.clear();
    Failure failure = call ? Failure(call, votes.all_failed ? -1 : rank) : Failure();
    const bool has_foreign = failure.is_foreign();
    complete(MPI_Ibcast, &failure, int{sizeof failure}, MPI_BYTE, votes.first_failed, comm);
    if (has_foreign && failure.is_foreign()) throw;
    failure.raise();
  } catch (...) {
    shared_ = std::current_exception();
    throw;
  }

  // A rank that differs from rank 0 fails, and the others learn of it.
  void refuse_difference() {
    const std::string own = std::exchange(notes_, {});
    const std::string first = broadcast(own);
    ARGAND_CHECK(
        own == first, ValueError,
        "all ranks must make the same calls with the same arguments, but rank 0 has ({}), and rank {} has ({})", first,
        rank, own);
    agree();
  }

  std::string notes_;
  std::exception_ptr shared_;
};

}  // namespace argand::detail::mpi
