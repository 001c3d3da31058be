#pragma once

#include "argand/dist/exchange.h"

namespace argand::dist {

/// A copy of the whole, on every rank.
inline Tensor gather(const Sharded& x) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::gather", [&](Ranks& ranks) {
    const std::vector boxes(static_cast<std::size_t>(ranks.size), Box::whole(x.shape()));
    return fetch(ranks, Supply::of(operand(ranks, x)), {boxes});
  });
}

/// The same on rank `root`. The others get an empty tensor.
inline Tensor gather(const Sharded& x, int root) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::gather", [&](Ranks& ranks) {
    ARGAND_CHECK(root >= 0 && root < ranks.size, IndexError, "root is {}, but must be a rank from 0 to {}", root,
                 ranks.size - 1);
    ranks.note("to rank {}", root);
    std::vector boxes(static_cast<std::size_t>(ranks.size), Box::whole(Dims::filled(x.dim(), 0)));
    boxes.begin()[root] = Box::whole(x.shape());
    return fetch(ranks, Supply::of(operand(ranks, x)), {boxes});
  });
}

/// The same values, split another way. If none has to move, it shares the elements of `x`.
inline Sharded reshard(const Sharded& x, const Split& split) {
  using namespace detail::mpi;
  return sharded_by(x.group(), "dist::reshard", [&](Ranks& ranks) {
    return repartitioned(ranks, operand(ranks, x), Partition(x.shape(), split, ranks.size));
  });
}

struct HaloOptions {
  bool periodic = false;  ///< Whether the tensor repeats beyond its ends. Otherwise zeros are there.
};

/// A copy of this rank's part, with `widths[d]` more entries on both sides of dimension d, corners included. One width
/// stands for all.
inline Tensor halo(const Sharded& x, const Dims& widths, const HaloOptions& options = {}) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::halo", [&](Ranks& ranks) {
    ARGAND_CHECK((widths.size() == 1 || widths.size() == x.dim()) && (std::ranges::min)(widths) >= 0, ValueError,
                 "widths is {}, but must have one number, or one for each dimension of {}, each 0 or more", widths,
                 x.shape());
    ARGAND_CHECK(!options.periodic || x.numel() > 0, ShapeError, "shape {} is empty, so it cannot repeat", x.shape());
    ranks.note("widths {}, periodic {}", widths, options.periodic);
    const Shard& own = operand(ranks, x);
    std::vector<Box> boxes = own.partition.boxes();
    for (Box& box : boxes) {
      for (int64_t dim = 0; dim < x.dim(); ++dim) {
        const int64_t width = widths[dim % widths.size()];
        box = box.narrowed(dim, -width, detail::checked_add(box.shape[dim], detail::checked_mul(2, width)));
      }
    }
    return fetch(ranks, Supply::of(own), {boxes, options.periodic});
  });
}

}  // namespace argand::dist
