// Planned transforms to 1e-4, at random points. nufft_peers.py adds FINUFFT and ducc0.

#include <numbers>

#include "support/race.h"

namespace argand::bench {
namespace {

std::vector<Contender> transforming(const Dims& shape, int64_t count, int64_t batch, bool adjoint) {
  const Tensor points = (uniform({count, shape.size()}, DType::float64, 2) * (std::numbers::pi / 2)).to(DType::float32);
  const Tensor x = as_interleaved(uniform(detail::concat(batch, adjoint ? Dims{count} : shape), DType::complex64));
  const auto on = [&](const Tensor& at) {
    return [=, plan = fft::Nufft(at, shape, {.eps = 1e-4})] { return adjoint ? plan.adjoint(x) : plan(x); };
  };
  // The fifth power of a uniform number crowds the centre far more than a radial scan does.
  return {{"Argand", on(points)},
          {.name = "crowded", .run = {}, .is_peer = false, .timed = on(points * pow(points / std::numbers::pi, 4))}};
}

const Races races([] {
  for (const bool adjoint : {false, true}) {
    const std::string way = adjoint ? "/adjoint" : "/forward";
    race(
        "nufft", "2^18 modes" + way, [=] { return transforming({1 << 18}, 1000000, 1, adjoint); }, 1e-3);
    race(
        "nufft", "256x256, batch 8" + way,
        [=] {
          return transforming({256, 256}, 200000, 8, adjoint);
        },
        1e-3);
    race(
        "nufft", "64x64x64" + way,
        [=] {
          return transforming({64, 64, 64}, 1000000, 1, adjoint);
        },
        1e-3);
  }
});

}  // namespace
}  // namespace argand::bench
