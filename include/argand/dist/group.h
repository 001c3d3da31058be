#pragma once

#include <memory>
#include <type_traits>

#include "argand/dispatch/mode.h"
#include "argand/dist/ranks.h"

namespace argand::dist {

struct GroupOptions {
  /// Longer messages are cut up. A rank stages eight at a time. From 16 to 2^30.
  int64_t message_bytes = int64_t{1} << 18;
};

/// A shared handle to the ranks of a communicator, for one thread at a time. It works on a duplicate, so its messages
/// never meet the program's. `MPI_Init` and `MPI_Finalize` are the program's to call, and the handle may outlive them.
class Group {
 public:
  explicit Group(MPI_Comm comm, const GroupOptions& options = {});
  // There is no move, so no handle is ever empty.
  Group(const Group&) = default;
  Group& operator=(const Group&) = default;
  ~Group() = default;

  int rank() const { return ranks_->rank; }
  int size() const { return ranks_->size; }
  /// Since the group was made.
  Traffic traffic() const { return ranks_->traffic; }

  detail::mpi::Ranks& ranks() const { return *ranks_; }

 private:
  std::shared_ptr<detail::mpi::Ranks> ranks_;
};

}  // namespace argand::dist

namespace argand::detail::mpi {

/// The frame of every public function. It gives `body(ranks)` if that has returned on every rank.
template <class Body>
auto collective(const dist::Group& group, const char* call, const Body& body) {
  ARGAND_CHECK(Ranks::is_running(), ValueError, "{} comes after MPI_Finalize, but must come before it", call);
  Ranks& ranks = group.ranks();
  try {
    ARGAND_CHECK(!MetaScope::active(), NoDataError,
                 "it waits for other ranks, so it cannot be traced; compile the function that map is given");
    ranks.note("{}", call);
    if constexpr (std::is_void_v<decltype(body(ranks))>) {
      body(ranks);
      ranks.agree();
    } else {
      auto result = body(ranks);
      ranks.agree();
      return result;
    }
  } catch (...) {
    ranks.fail(call);
  }
}

}  // namespace argand::detail::mpi

namespace argand::dist {

inline Group::Group(MPI_Comm comm, const GroupOptions& options) {
  using detail::mpi::Ranks;
  ARGAND_CHECK(Ranks::is_running(), ValueError,
               "dist::Group: MPI is not running; make a group after MPI_Init and before MPI_Finalize");
  int joins_two = 0;
  ARGAND_CHECK(comm != MPI_COMM_NULL && MPI_Comm_test_inter(comm, &joins_two) == MPI_SUCCESS && !joins_two, ValueError,
               "dist::Group got {}, but needs a communicator such as MPI_COMM_WORLD",
               joins_two ? "an intercommunicator" : "MPI_COMM_NULL");
  ranks_ = std::make_shared<Ranks>(comm, options.message_bytes);
  detail::mpi::collective(*this, "dist::Group", [](Ranks& ranks) {
    ARGAND_CHECK(ranks.message_bytes >= 16 && ranks.message_bytes <= 1 << 30, ValueError,
                 "message_bytes is {}, but must be from 16 to 2^30", ranks.message_bytes);
    ranks.note("message_bytes {}", ranks.message_bytes);
  });
}

/// Gives `function()`, which is the program's own work and may call the group's functions. If it throws on any rank,
/// this throws on all.
template <class F>
auto together(const Group& group, F&& function) {
  return detail::mpi::collective(group, "dist::together", [&](detail::mpi::Ranks& /*ranks*/) { return function(); });
}

}  // namespace argand::dist
