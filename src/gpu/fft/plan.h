#pragma once

#include <optional>

#include "argand/core/shape.h"
#include "gpu/runtime/gpu.h"

namespace argand::gpu {

/// How a team of work items transforms a line that it holds in its registers.
struct LinePlan {
  /// None if the line does not fit a group. `real` is float32 or float64.
  static std::optional<LinePlan> of(const Gpu& gpu, int64_t points, DType real);

  bool by_chirps() const { return padded != points; }
  /// The points that a member holds of so many.
  int64_t slots(int64_t count) const { return detail::ceil_div(count, team_size); }
  /// The most lines that a group has room for.
  int64_t most_lines() const;
  /// The entries of shared memory that a line's plane takes. The padding spreads strided places over the banks.
  int64_t pitch() const { return padded + padded / 16 + 1; }

  const Gpu* gpu;
  int64_t points;
  DType real;
  int64_t padded;  ///< The length that the passes transform: the same, or that of Bluestein's convolution.
  Dims radices;
  int64_t team_size;
};

/// The lengths of the lines that a transform is made of, one pass over memory each. None if a prime factor is too long.
Dims passes_of(const Gpu& gpu, int64_t points, DType real);

/// Complex tables on the device, whose entries are rounded once. With w = exp(-2 pi i / n):
enum class Table : std::uint8_t {
  passes,  ///< For each pass but the first, and each point but the first of a butterfly, the roots that turn it.
  roots,   ///< w^k for k under 2^root_bits(n), and then its powers for the higher bits.
  mirror,  ///< -i w^k, for k up to n / 2.
  chirp,   ///< w^(k^2 / 2).
  chirp_spectrum,  ///< The transform of its conjugate about 0, over `chirp_padding(n)` points, and divided by that.
};

Tensor table_of(const Gpu& gpu, Table kind, int64_t n, DType real);
int root_bits(int64_t n);
int64_t chirp_padding(int64_t n);

}  // namespace argand::gpu
