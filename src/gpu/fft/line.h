#pragma once

// The transform of a line that a team holds. Member t has the points t, t + team_size and so on; of a real line of even
// length it has such pairs, which are the points of a complex line of half the length.

#include <string>

#include "argand/dispatch/op.h"
#include "gpu/fft/plan.h"

namespace argand::gpu {

/// The result has `strides`, and is real if `is_real`. A real line has the first `length` / 2 + 1 entries of its
/// spectrum, unless the result's `size` is more. If it `turns`, entry k of row j is times w^(j k), for a root w of the
/// order of those two dimensions together.
inline constinit Op fft_lines{
    "argand::_fft_lines(Tensor self, int length, int size, int[] strides, bool forward, bool is_real, float scale, "
    "bool turns) -> Tensor",
    "The transforms along the last dimension, which fit a group of work items."};

struct LineCall {
  explicit LineCall(Args args);

  bool is_paired() const { return length % 2 == 0 && (to_real || (from_real && size == length / 2 + 1)); }
  /// Of the complex transform.
  int64_t points() const { return is_paired() ? length / 2 : length; }
  LinePlan plan(const Gpu& gpu) const { return *LinePlan::of(gpu, points(), real); }

  DType real;
  int64_t length;
  int64_t size;
  bool from_real;
  bool to_real;
  bool forward;
  double scale;
  bool turns;
};

/// How a group has its lines in shared memory.
struct Tile {
  int64_t lines;
  bool by_columns;
  bool has_both_planes;
};

/// `Real`, the shared memory, `points` and the macros that the statements below use.
std::string line_declarations(const LinePlan& plan, const Tile& tile);

/// The room that `x` and `y` need.
int64_t line_registers(const LinePlan& plan);

/// Statements that transform the line in the arrays `x` and `y`, whose places past its end are zero. Of a paired line
/// those are the even and the odd points. They use the tables `passes`, `mirror`, `chirp` and `chirp_spectrum`, and if
/// the call turns, `roots`, `root_bits` and `row`, which like `scale` have `suffix` after their names.
std::string line_statements(const LinePlan& plan, const Tile& tile, const LineCall& call, const std::string& suffix);

/// Statements that set `re` and `im` from `a`, `b` and `c`, and the same with `_im`: entries k and n / 2 - k of the
/// transform of a paired line, and entry k of the mirror table, give entry k of the spectrum, and the other way round.
std::string mirror_statements(bool forward);

/// Statements that set `c` and `c_im` to entry `power` of the whole of which `roots` is the short table.
std::string root_statements(const std::string& power, const std::string& suffix);

}  // namespace argand::gpu
