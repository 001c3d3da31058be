// The growth group times an op on some elements, and then on each tenth of them in turn, so that neither input stays
// in the cache. Linear work should take as long both ways, and n log n work about 1.15 times as long at once.

#include "support/race.h"

namespace argand::bench {
namespace {

using In = const Tensor&;

constexpr int64_t tenth = 4'000'000;

void add_growth(const std::string& name, const std::function<Tensor(In)>& op, DType dtype = DType::complex64) {
  race("growth", name, [=] {
    const Tensor rows = uniform({tenth}, dtype) * unsqueeze(linspace(1, 2, 10), 1);
    const auto by_tenths = [op, tenths = unbind(rows)] {
      for (const Tensor& part : tenths) op(part);
    };
    return std::vector<Contender>{{"Argand", {}, false, [op, all = flatten(rows)] { op(all); }},
                                  {"by tenths", {}, false, by_tenths}};
  });
}

const Races races([] {
  add_growth("exp", [](In z) { return exp(z); });
  add_growth("sum", [](In z) { return sum(z); });
  add_growth("cumsum", [](In z) { return cumsum(z, 0); });
  add_growth("transposed copy", [](In z) { return contiguous(mT(view(z, {2000, -1}))); });
  add_growth("fused", compile([](In z) { return z * conj(z + 1) / (abs2(z) + 0.01); }));
  add_growth("tall matmul", [](In z) { return matmul(view(z, {-1, 16}), view(z[Slice(0, 256)], {16, 16})); });
  add_growth("convolve", [](In z) { return signal::convolve(z, z[Slice(0, 255)]); });
  add_growth("fft", [](In z) { return fft::fft(z); });
  add_growth(
      "sort", [](In x) { return sort(x).values; }, DType::float32);
});

}  // namespace
}  // namespace argand::bench
