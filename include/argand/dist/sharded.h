#pragma once

#include <random>

#include "argand/dist/group.h"
#include "argand/dist/partition.h"

namespace argand::detail::mpi {

/// A rank's share of a tensor.
struct Shard {
  Partition partition;
  Tensor part;
};

struct ShardedState {
  ShardedState(const dist::Group& of, const Shard& own)
      : group(of), shape(own.partition.shape()), shard(std::make_unique<Shard>(own)) {}

  dist::Group group;
  Dims shape;
  std::unique_ptr<Shard> shard;  // A gate replaces it, which must not fail on one rank.
  std::minstd_rand evictions;    // Which dimension it then splits. This runs alike on every rank.
};

}  // namespace argand::detail::mpi

namespace argand::dist {

/// A shared handle to a tensor of which each rank has a block. Only `with_local` involves the other ranks.
class Sharded {
 public:
  Sharded(const Group& group, const detail::mpi::Shard& shard)
      : state_(std::make_shared<detail::mpi::ShardedState>(group, shard)) {
    detail::check_has_data(shard.part, "sharding");
    const Dims expected = shard.partition.box(group.rank()).shape;
    ARGAND_CHECK(shard.part.shape() == expected, ShapeError, "got a part of shape {}, but {} needs {}",
                 shard.part.shape(), shard.partition.text(), expected);
  }
  // There is no move, so no handle is ever empty.
  Sharded(const Sharded&) = default;
  Sharded& operator=(const Sharded&) = default;
  ~Sharded() = default;

  const Group& group() const { return state_->group; }
  /// Of the whole.
  const Dims& shape() const { return state_->shape; }
  int64_t dim() const { return shape().size(); }
  int64_t numel() const { return detail::checked_numel(shape()); }
  DType dtype() const { return local().dtype(); }
  /// With its grid and lengths, so that another tensor can be given the same.
  Split split() const { return state_->shard->partition.split(); }

  /// This rank's block, which may be empty and may be written to.
  Tensor local() const { return state_->shard->part; }
  /// The index in the whole at which it starts.
  Dims offset() const { return state_->shard->partition.box(group().rank()).start; }
  /// A tensor that is split as this one is, and shares the elements of each rank's `part`.
  Sharded with_local(const Tensor& part) const;

  detail::mpi::ShardedState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::mpi::ShardedState> state_;
};

}  // namespace argand::dist

namespace argand::detail::mpi {

using dist::Sharded;

/// An argument of a call on `ranks`.
inline const Shard& operand(Ranks& ranks, const Sharded& x) {
  ARGAND_CHECK(&x.group().ranks() == &ranks, ValueError,
               "got tensors of two groups; make them all from one Group, or from copies of it");
  const Shard& shard = *x.state().shard;
  ranks.note("{} {}", x.dtype(), shard.partition.text());
  return shard;
}

/// `collective`, for a `body` that gives a `Shard`. The ranks also agree on its dtype and partition.
template <class Body>
Sharded sharded_by(const dist::Group& group, const char* call, const Body& body) {
  return collective(group, call, [&](Ranks& ranks) {
    const Sharded result(group, body(ranks));
    operand(ranks, result);
    return result;
  });
}

}  // namespace argand::detail::mpi

inline argand::dist::Sharded argand::dist::Sharded::with_local(const Tensor& part) const {
  using namespace detail::mpi;
  return sharded_by(group(), "dist::Sharded::with_local", [&](Ranks& /*ranks*/) {
    return Shard{state_->shard->partition, part};
  });
}
