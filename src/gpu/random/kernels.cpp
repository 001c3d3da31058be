// The random kernels, on the same stream as the CPU's.

#include "gpu/kernels.h"

#include <cmath>

#include "argand/backend/random.h"
#include "argand/core/check.h"
#include "argand/prims/random.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

using Source = const std::optional<Generator>&;

Launch over_stream(const Tensor& out, Source generator, int64_t bytes) {
  const backend::RandomStream stream(generator, out.numel(), bytes);
  Launch launch(Gpu::of(out), out.shape());
  launch.tensor("out", out)
      .index("place", detail::row_major_strides(out.shape()))
      .number("seed", static_cast<int64_t>(stream.seed))
      .number("counter", static_cast<int64_t>(stream.counter));
  return launch;
}

// The leading `digits` bits of an element of the stream, as a fraction.
std::string fraction(const std::string& place, DType wide, int64_t digits) {
  return fmt::format("({})random_bits(seed, counter, {}, {}, {}) * {}", type_name(wide), place, 8 * element_size(wide),
                     digits, literal(std::ldexp(1, -static_cast<int>(digits)), wide));
}

// Rounding may reach the open end.
void uniform(const Tensor& out, const Dims& /*shape*/, double low, double high, DType dtype, Source generator) {
  const DType wide = compute_dtype(dtype);
  over_stream(out, generator, element_size(wide))
      .number("low", low, wide)
      .number("high", high, wide)
      .number("lowest", low, dtype)
      .run(fmt::format(
          "  const {} drawn = low + {} * (high - low);\n  const {} value = {};\n  *out = {} < high ? value : lowest;\n",
          type_name(wide), fraction("place", wide, backend::digits_of(dtype)), type_name(dtype),
          converted("(drawn < high ? drawn : low)", wide, dtype), converted("value", dtype, wide)));
}

// Box and Muller's transform.
void normal(const Tensor& out, const Dims& /*shape*/, double mean, double deviation, DType dtype, Source generator) {
  const DType wide = compute_dtype(dtype);
  const int64_t width = 8 * element_size(wide);
  constexpr int half = backend::random_block / 2;
  over_stream(out, generator, element_size(wide))
      .number("mean", mean, wide)
      .number("deviation", deviation, wide)
      .run(fmt::format(R"(  const long pair = place & ~{1}L;
  const {0} radius = deviation * sqrt(-2 * log({2} + {3}));
  const {0} angle = {4} * ({0})(2 * pi);
  const {0} value = mean + radius * (place == pair ? cos(angle) : sin(angle));
  *out = {5};
)",
                       type_name(wide), half, fraction("pair", wide, width - 1),
                       literal(std::ldexp(1, -static_cast<int>(width)), wide),
                       fraction(fmt::format("pair + {}", half), wide, backend::digits_of(wide)),
                       converted("value", wide, dtype)));
}

void integers(const Tensor& out, const Dims& /*shape*/, int64_t low, int64_t high, Source generator) {
  over_stream(out, generator, 16)
      .number("low", low)
      .number("high", high)
      .run("  *out = low + random_below(seed, (ulong)counter + place, (ulong)high - low);\n");
}

}  // namespace

void add_random_kernels(const Writers& writers) {
  writers.real(prims::op::uniform, uniform);
  writers.real(prims::op::normal, normal);
  writers.real(prims::op::randint, integers);
}

}  // namespace argand::gpu
