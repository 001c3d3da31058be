// The random kernels. An element depends only on the seed and its position, so threads can share the work freely.

#include "cpu/kernels.h"

#include <algorithm>

#include "argand/backend/random.h"
#include "argand/core/layout.h"
#include "argand/prims/random.h"
#include "cpu/random/simd.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using std::uint64_t;
using Source = const std::optional<Generator>&;

constexpr int tile = 8 * random_block;

// Calls `body(seed, counter, start, count)` for each tile of `numel` elements, which take `bytes` of the stream each.
template <class Body>
void for_each_tile(Source given, int64_t numel, int64_t bytes, const Body& body) {
  static_assert(random_block == backend::random_block);
  const backend::RandomStream stream(given, numel, bytes);
  parallel_for(detail::ceil_div(numel, tile), tile * bytes / 2, [&](int64_t first, int64_t last) {
    for (int64_t start = first * tile; start < last * tile; start += tile) {
      body(stream.seed, stream.counter + backend::counters_for(start, bytes), start,
           static_cast<int>(std::min<int64_t>(tile, numel - start)));
    }
  });
}

int whole_blocks(int count) { return (count + random_block - 1) & -random_block; }

template <class T, class Wide>
void fill_floats(const Tensor& out, const Distribution& distribution, Source generator) {
  const auto draw = ARGAND_ACTIVE(draw<Wide>);
  for_each_tile(generator, out.numel(), sizeof(Wide), [&](uint64_t seed, uint64_t counter, int64_t start, int count) {
    T* const data = detail::plane_data<T>(out) + start;
    if constexpr (std::same_as<T, Wide>) {
      if (count == tile) return draw(distribution, seed, counter, data, tile);
    }
    Wide numbers[tile];
    draw(distribution, seed, counter, numbers, whole_blocks(count));
    for (int i = 0; i < count; ++i) {
      data[i] = T(numbers[i]);
      if (!distribution.is_normal && Wide{data[i]} >= static_cast<Wide>(distribution.second))
        data[i] = detail::convert<T>(distribution.first);
    }
  });
}

template <bool is_normal>
void float_kernel(const Tensor& out, const Dims& /*shape*/, double first, double second, DType dtype,
                  Source generator) {
  const Distribution distribution{is_normal, first, second, backend::digits_of(dtype)};
  switch (dtype) {
    case DType::float16: return fill_floats<Float16, float>(out, distribution, generator);
    case DType::bfloat16: return fill_floats<BFloat16, float>(out, distribution, generator);
    case DType::float32: return fill_floats<float, float>(out, distribution, generator);
    default: return fill_floats<double, double>(out, distribution, generator);
  }
}

// Scales a 128-bit fraction by the range, so the bias is under 2^-64 for any range.
void integer_kernel(const Tensor& out, const Dims& /*shape*/, int64_t low, int64_t high, Source generator) {
  const auto philox = ARGAND_ACTIVE(philox);
  const __uint128_t range = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  for_each_tile(generator, out.numel(), 16, [&](uint64_t seed, uint64_t counter, int64_t start, int count) {
    uint64_t words[tile][2];
    philox(seed, counter, words[0], whole_blocks(count));
    uint64_t* const data = detail::plane_data<uint64_t>(out) + start;
    for (int i = 0; i < count; ++i) {
      data[i] =
          static_cast<uint64_t>(low) + static_cast<uint64_t>((range * words[i][1] + (range * words[i][0] >> 64)) >> 64);
    }
  });
}

}  // namespace

void add_random_kernels(const Writers& writers) {
  writers.real(prims::op::uniform, float_kernel<false>);
  writers.real(prims::op::normal, float_kernel<true>);
  writers.real(prims::op::randint, integer_kernel);
}

}  // namespace argand::cpu
