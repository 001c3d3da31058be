#pragma once

// Partitions whose parts are few stretches of the row-major order, as files and sampling need.

#include "argand/dist/partition.h"

namespace argand::detail::mpi {

/// With so many entries for each rank, the parts are nearly even.
inline constexpr int64_t entries_per_rank = 4;

/// How many stretches a part has at most.
inline int64_t run_count(const Partition& partition) {
  int64_t last = partition.shape().size() - 1;
  while (last > 0 && partition.is_whole(last)) --last;
  return checked_numel(partition.shape().slice(0, last));
}

/// `partition` if its parts have at most `most` stretches, or about as few as can be. Otherwise one along the first
/// dimensions.
inline Partition with_few_runs(const Partition& partition, int64_t most = 0) {
  const Dims& shape = partition.shape();
  const int64_t enough = entries_per_rank * partition.ranks();
  if (run_count(partition) <= (std::max)(most, enough)) return partition;
  int64_t count = 1;
  while (checked_numel(shape.slice(0, count)) < enough) ++count;
  return {shape, Dims::range(0, count), partition.ranks()};
}

}  // namespace argand::detail::mpi
