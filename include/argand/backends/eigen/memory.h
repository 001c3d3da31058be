#pragma once

// Copies, and the primitives that make elements.

#include <numbers>

#include "argand/backend/random.h"
#include "argand/backends/eigen/walk.h"
#include "argand/ops/copy.h"
#include "argand/prims/memory.h"
#include "argand/prims/random.h"

namespace argand::backends::eigen {

inline void copy_elements(const Tensor& to, const Tensor& from) {
  const backend::KeepingSubnormals subnormals;
  visit_compute_type(from.dtype(), [&]<class T>(T /*type*/) {
    Walk source(from);
    Walk destination(to);
    for (int64_t left = to.numel(); left > 0; left -= block_size) {
      const Block<T> values = source.block<T>(left);
      destination.write(values.data(), values.size());
    }
  });
}

/// Element i is `f(i)`.
template <class F>
void generate(const Tensor& out, F f) {
  Walk walk(out);
  for (int64_t i = 0; i < out.numel(); ++i) walk.put(f(static_cast<std::uint64_t>(i)));
}

using Source = const std::optional<Generator>&;

/// Rounding may reach the open end.
inline void uniform(const Tensor& out, const Dims& /*shape*/, double low, double high, DType dtype, Source generator) {
  const backend::RandomStream stream(generator, out.numel(), element_size(compute_dtype(dtype)));
  backend::visit_plane_type(dtype, [&]<class Stored>(Stored /*type*/) {
    using T = std::conditional_t<sizeof(Stored) == 8, double, float>;
    generate(out, [&](std::uint64_t i) {
      const volatile T part =
          T(stream.fraction(i, 8 * sizeof(T), backend::digits_of(dtype))) * (T(high) - T(low));  // Not to be fused.
      const T drawn = T(low) + part;
      return drawn < T(high) && backend::convert<T>(backend::convert<Stored>(drawn)) < T(high) ? double{drawn} : low;
    });
  });
}

/// By Box and Muller, on the counters that the CPU takes.
inline void normal(const Tensor& out, const Dims& /*shape*/, double mean, double deviation, DType dtype,
                   Source generator) {
  const DType wide = compute_dtype(dtype);
  const backend::RandomStream stream(generator, out.numel(), element_size(wide));
  const int width = 8 * static_cast<int>(element_size(wide));
  generate(out, [&](std::uint64_t i) {
    constexpr std::uint64_t half = backend::random_block / 2;
    const double radius =
        std::sqrt(-2 * std::log(stream.fraction(i & ~half, unsigned(width), width - 1) + std::ldexp(1, -width)));
    const double angle = 2 * std::numbers::pi * stream.fraction(i | half, unsigned(width), backend::digits_of(wide));
    return mean + deviation * radius * ((i & half) == 0 ? std::cos(angle) : std::sin(angle));
  });
}

inline void add_memory_kernels(const backend::Writers& writers) {
  writers.real(prims::op::copy_to, [](const Tensor& /*result*/, const Tensor& a, const Tensor& b) {
    copy_elements(a, backend::write_clobbers(a, b) ? clone(b) : b);
  });
  writers.real(prims::op::scalar_tensor, [](const Tensor& out, const Scalar& number, const Value& /*dtype*/) {
    is_inexact(number.dtype()) ? Walk(out).put(number.to<double>()) : Walk(out).put(number.to<int64_t>());
  });
  writers.real(prims::op::iota,
               [](const Tensor& out, int64_t /*length*/, int64_t start, int64_t step, DType /*dtype*/) {
                 generate(out, [&](std::uint64_t i) { return start + static_cast<int64_t>(i) * step; });
               });
  writers.real(prims::op::uniform, uniform);
  writers.real(prims::op::normal, normal);
  writers.real(prims::op::randint,
               [](const Tensor& out, const Dims& /*shape*/, int64_t low, int64_t high, Source generator) {
                 const backend::RandomStream stream(generator, out.numel(), 16);
                 const auto first = static_cast<std::uint64_t>(low);
                 generate(out, [&](std::uint64_t i) {
                   return static_cast<int64_t>(first + stream.below(i, static_cast<std::uint64_t>(high) - first));
                 });
               });
}

}  // namespace argand::backends::eigen
