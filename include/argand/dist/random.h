#pragma once

// Random tensors with the values that one process would draw, at any rank count and split.

#include <numbers>

#include "argand/backend/random.h"
#include "argand/dist/sharded.h"
#include "argand/ops/copy.h"
#include "argand/ops/random.h"
#include "argand/prims/random.h"

namespace argand::detail::mpi {

/// A new generator at the place of rank 0's, so that ranks with seeds of their own still agree.
inline Generator first_ranks(Ranks& ranks, const Generator& own) {
  std::array state{own.seed(), own.offset()};
  ranks.broadcast(state.data(), sizeof state);
  const Generator common(state[0]);
  common.set_offset(state[1]);
  return common;
}

enum class Distribution { uniform, normal };

/// As `rand` and `randn` do, it draws the real plane and then the imaginary one.
inline Tensor random_part(Ranks& ranks, const Partition& partition, Distribution distribution,
                          const RandomOptions& options) {
  const DType dtype = options.dtype.value_or(DType::float32);
  argand::rand({0}, {Generator(), dtype});  // Checks the dtype.
  const Generator& own = options.generator ? *options.generator : default_generator();
  const Generator stream = first_ranks(ranks, own);
  const auto counters = [&](int64_t count) { return backend::counters_for(count, plane_size(compute_dtype(dtype))); };
  const auto draw = [&](int64_t count) {
    if (distribution == Distribution::uniform) return prims::uniform({count}, {0, 1, real_dtype(dtype), stream});
    return prims::normal({count}, {0, is_complex(dtype) ? 1 / std::numbers::sqrt2 : 1, real_dtype(dtype), stream});
  };
  const Box box = partition.box(ranks.rank);
  const Tensor part = make_tensor(box.shape, dtype, false, DeviceScope::current());
  const Dims strides = row_major_strides(partition.shape());
  // Drawing a short gap costs less than another call.
  const auto fits = [&](const Box& tile) {
    return tile.span(strides) <= (std::min)(2 * tile.numel() + 1024, tile_elements);
  };
  const std::uint64_t each_plane = counters(checked_numel(partition.shape()));
  std::uint64_t start = stream.offset();
  for (int plane = 0; plane < plane_count(dtype); ++plane, start += each_plane) {
    for_each_tile_that(box, fits, [&](const Box& tile) {
      const int64_t skipped = tile.offset(strides) % backend::random_block;
      stream.set_offset(start + counters(tile.offset(strides) - skipped));
      copy_(window(plane_of(part, plane), tile.within(box)),
            make_view(draw(skipped + tile.span(strides)), tile.shape, strides, skipped));
    });
  }
  own.advance(each_plane * static_cast<std::uint64_t>(plane_count(dtype)));
  return part;
}

inline Sharded random(const char* call, Distribution distribution, const dist::Group& group, const Dims& shape,
                      const dist::Split& split, const RandomOptions& options) {
  return sharded_by(group, call, [&](Ranks& ranks) {
    const Partition partition(shape, split, ranks.size);
    return Shard{partition, random_part(ranks, partition, distribution, options)};
  });
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// What `argand::rand` would give on rank 0. Each rank's generator advances as it would then.
inline Sharded rand(const Group& group, const Dims& shape, const Split& split, const RandomOptions& options = {}) {
  return detail::mpi::random("dist::rand", detail::mpi::Distribution::uniform, group, shape, split, options);
}
inline Sharded randn(const Group& group, const Dims& shape, const Split& split, const RandomOptions& options = {}) {
  return detail::mpi::random("dist::randn", detail::mpi::Distribution::normal, group, shape, split, options);
}

}  // namespace argand::dist
