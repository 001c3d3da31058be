#pragma once

#include "argand/dist/sharded.h"
#include "argand/ops/copy.h"

namespace argand::detail::mpi {

/// A tensor of `like`'s dtype and device, with `like` broadcast into it.
inline Tensor filled_from(const Dims& shape, const Tensor& like) {
  check_has_data(like, "sharding");
  return copy_(make_tensor(shape, like.dtype(), false, like.device()), like);
}

/// The partition in which every rank has a part of the shape that it has.
inline Partition partition_of_parts(Ranks& ranks, const Dims& own, const dist::Split& split) {
  ARGAND_CHECK(split.dims().size() <= 1 || !split.grid().empty(), ValueError,
               "got the split {} with no grid, so it cannot tell where a part lies; use Split::on_grid", split.dims());
  const Partition grid(own, dist::Split::on_grid(split.dims(), split.grid()), ranks.size);
  ranks.note("parts of {} dimensions along {} in {}", own.size(), grid.dims(), grid.split().grid());
  const std::vector<int64_t> shapes = ranks.gather(std::vector(own.begin(), own.end()));
  const Dims apart = row_major_strides(grid.split().grid());  // The ranks of neighbours along each axis.
  Partition partition = grid;
  for (int64_t dim = 0; dim < own.size(); ++dim) {
    const int64_t axis = std::ranges::find(grid.dims(), dim) - grid.dims().begin();
    Dims lengths{shapes.begin()[dim]};
    for (int64_t place = 1; place < grid.parts(dim); ++place)
      lengths.push_back(shapes.begin()[place * apart[axis] * own.size() + dim]);
    partition = partition.with_lengths(dim, lengths);
  }
  return split.lengths().empty() ? partition : Partition(partition.shape(), split, ranks.size);
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// Every rank has the `whole`, and keeps a copy of its part.
inline Sharded shard(const Group& group, const Tensor& whole, const Split& split) {
  using namespace detail::mpi;
  return sharded_by(group, "dist::shard", [&](Ranks& ranks) {
    const Partition partition(whole.shape(), split, ranks.size);
    const Box box = partition.box(ranks.rank);
    return Shard{partition, filled_from(box.shape, window(whole, box))};
  });
}

/// Joins the ranks' own parts, whose elements it shares. They may have any lengths along the split dimensions, of which
/// several need a grid.
inline Sharded from_local(const Group& group, const Tensor& part, const Split& split) {
  using namespace detail::mpi;
  return sharded_by(group, "dist::from_local", [&](Ranks& ranks) {
    return Shard{partition_of_parts(ranks, part.shape(), split), part};
  });
}

/// `function(indices)` gives a rank's part, or what broadcasts to it. `indices[d]` has the part's int64 indices in the
/// whole along dimension d, and size 1 along the others.
template <class F>
Sharded from_function(const Group& group, const Dims& shape, const Split& split, F&& function) {
  using namespace detail::mpi;
  return sharded_by(group, "dist::from_function", [&](Ranks& ranks) {
    const Partition partition(shape, split, ranks.size);
    const Box box = partition.box(ranks.rank);
    TensorList indices;
    for (int64_t dim = 0; dim < shape.size(); ++dim) indices.push_back(indices_along(box, dim));
    const Tensor values = function(std::as_const(indices));
    return Shard{partition, filled_from(box.shape, values)};
  });
}

}  // namespace argand::dist
