// Stockham's passes, between which the members trade their points through shared memory.

#include "gpu/fft/line.h"

#include "argand/core/check.h"
#include "gpu/fft/butterfly.h"
#include "gpu/source/expression.h"

namespace argand::gpu {

namespace {

// The inverse transform is the forward one with re and im exchanged, before and after.
constexpr const char* swap_planes = "  EACH(REGISTERS) { const Real other = x[e]; x[e] = y[e]; y[e] = other; }\n";

class LineWriter {
 public:
  LineWriter(const LinePlan& plan, const Tile& tile) : plan_(plan), tile_(tile) {}

  std::string complex_transform() const {
    if (!plan_.by_chirps()) return passes();
    // Bluestein's: with c(j) = exp(-pi i j^2 / n), it is c times the convolution of c x with conj(c).
    const std::string times_chirp =
        "  EACH(REGISTERS) if (2 * e < REGISTERS && POINT < points) TIMES(e, chirp[POINT], chirp_im[POINT]) else x[e] "
        "= y[e] = 0;\n";
    return times_chirp + passes() + "  EACH(REGISTERS) TIMES(e, chirp_spectrum[POINT], chirp_spectrum_im[POINT])\n" +
           swap_planes + passes() + swap_planes + times_chirp;
  }

  // Forward it has `points` entries and gives one more, and backward the reverse.
  std::string mirror(bool forward) const {
    const int64_t slots = plan_.slots((plan_.by_chirps() ? plan_.padded / 2 : plan_.points) + 1);
    const char* const given = forward ? "POINT < points" : "POINT <= points";
    const char* const wanted = forward ? "POINT <= points" : "POINT < points";
    const auto at = [&](const char* place) {
      return forward ? fmt::format("AT(({0}) == points ? 0 : {0})", place) : fmt::format("AT({})", place);
    };
    const std::string write = fmt::format("  EACH({}) if ({}) {{1}}[AT(POINT)] = {{0}}[e];\n", slots, given);
    const std::string read =
        fmt::format("  EACH({0}) {{0}}[e] = {1} ? {{1}}[{2}] : 0, far_{{0}}[e] = {1} ? {{1}}[{3}] : 0;\n", slots,
                    wanted, at("POINT"), at("points - POINT"));
    return fmt::format(R"(  Real far_x[{0}], far_y[{0}];
{1}  EACH({0}) if ({2}) {{
    const Real a = x[e], a_im = y[e], b = far_x[e], b_im = far_y[e], c = mirror[POINT], c_im = mirror_im[POINT];
{3}    x[e] = re, y[e] = im;
  }}
)",
                       slots, exchange(write, read), wanted, mirror_statements(forward));
  }

 private:
  // A member's points as the butterflies of a pass have them. Radix 1 is how it holds them outside the transform.
  struct Pass {
    int64_t radix;
    int64_t done;  // The length of the transforms that it joins.
  };

  int64_t butterflies(const Pass& pass) const { return plan_.padded / pass.radix; }
  int64_t rounds(const Pass& pass) const { return plan_.slots(butterflies(pass)); }
  bool is_even(const Pass& pass) const { return butterflies(pass) % plan_.team_size == 0; }

  // The statements are for the array {0} and the tile {1}.
  std::string exchange(const std::string& write, const std::string& read) const {
    const auto on = [](const std::string& text, const char* array, const char* tile) {
      return fmt::format(fmt::runtime(text), array, tile);
    };
    const char* const barrier = "  BARRIER;\n";
    if (tile_.has_both_planes)
      return on(write, "x", "tile") + on(write, "y", "tile_im") + barrier + on(read, "x", "tile") +
             on(read, "y", "tile_im") + barrier;
    return on(write, "x", "tile") + barrier + on(read, "x", "tile") + barrier + on(write, "y", "tile") + barrier +
           on(read, "y", "tile") + barrier;
  }

  std::string hand_over(const Pass& from, const Pass& to) const {
    const auto each = [&](const Pass& pass) {
      return fmt::format("  EACH({0}) {{{{ const int j = member + e % {1} * team_size, q = e / {1}; {2}",
                         rounds(pass) * pass.radix, rounds(pass),
                         is_even(pass) ? "" : fmt::format("if (j < {}) ", butterflies(pass)));
    };
    return exchange(each(from) + fmt::format("{{1}}[AT(j / {0} * {1} + j % {0} + q * {0})] = {{0}}[e]; }}}}\n",
                                             from.done, from.done * from.radix),
                    each(to) + fmt::format("{{0}}[e] = {{1}}[AT(j + q * {})]; }}}}\n", butterflies(to)));
  }

  std::string passes() const {
    const Pass outside{1, plan_.padded};
    std::string text;
    Pass before = outside;
    for (int64_t done = 1, table = 0; const int64_t radix : plan_.radices) {
      const Pass pass{radix, done};
      if (done > 1 || !is_even(pass)) text += hand_over(before, pass);
      text += fmt::format("  UNROLL for (int b = 0; b < {}; ++b) {{\n", rounds(pass));
      // A product with 1 would turn an infinity into NaN.
      if (done > 1) {
        text += fmt::format(R"(  const int k = (member + b * team_size) % {0};
  if (k != 0) UNROLL for (int q = 1; q < {1}; ++q)
    TIMES(b + q * {2}, passes[{3} + (q - 1) * {0} + k], passes_im[{3} + (q - 1) * {0} + k])
)",
                            done, radix, rounds(pass), table);
        table += (radix - 1) * done;
      }
      text += butterfly(radix, rounds(pass), plan_.real) + "  }\n";
      done *= radix;
      before = pass;
    }
    return is_even(before) ? text : text + hand_over(before, outside);
  }

  const LinePlan& plan_;
  const Tile& tile_;
};

}  // namespace

LineCall::LineCall(Args args)
    : real(real_dtype(args[0].to<Tensor>().dtype())),
      length(args[1].to<int64_t>()),
      size(args[2].to<int64_t>()),
      from_real(!is_complex(args[0])),
      to_real(args[5].to<bool>()),
      forward(args[4].to<bool>()),
      scale(args[6].to<double>()),
      turns(args[7].to<bool>()) {}

int64_t line_registers(const LinePlan& plan) {
  int64_t most = plan.slots(plan.padded + int64_t{!plan.by_chirps()});
  for (const int64_t radix : plan.radices) most = std::max(most, plan.slots(plan.padded / radix) * radix);
  return most;
}

std::string line_declarations(const LinePlan& plan, const Tile& tile) {
  return fmt::format(R"(#define Real {0}
#define REGISTERS {1}
#define EACH(count) UNROLL for (int e = 0; e < count; ++e)
#define POINT (member + e * team_size)
#define AT(i) {2}
#define TIMES(e, re, im) {{ const Real u = x[e], v = y[e], c0 = re, c1 = im; x[e] = fma(u, c0, -v * c1), y[e] = fma(u, c1, v * c0); }}
  SHARED Real tile[{3}];
{4}  const int points = {5};
)",
                     type_name(plan.real), line_registers(plan),
                     tile.by_columns ? "(((i) + ((i) >> 4)) * per_group + team)"
                                     : fmt::format("(team * {} + (i) + ((i) >> {}))", plan.pitch(),
                                                   plan.real == DType::float32 ? 5 : 4),
                     plan.pitch() * tile.lines,
                     tile.has_both_planes ? fmt::format("  SHARED Real tile_im[{}];\n", plan.pitch() * tile.lines) : "",
                     plan.by_chirps() ? "given_points" : std::to_string(plan.points));
}

std::string line_statements(const LinePlan& plan, const Tile& tile, const LineCall& call, const std::string& suffix) {
  const LineWriter writer(plan, tile);
  std::string text;
  if (call.to_real) {
    // The first entry and, for an even length, the last are their own mirror images, and only their real parts count.
    text += call.is_paired() ? "  EACH(REGISTERS) if (POINT == 0 || POINT == points) y[e] = 0;\n" + writer.mirror(false)
                             : "  EACH(REGISTERS) if (POINT == 0) y[e] = 0; else x[e] *= 2, y[e] *= 2;\n";
  }
  text += (call.forward ? "" : swap_planes) + writer.complex_transform();
  if (call.turns) {
    text += fmt::format("  EACH(REGISTERS) if (POINT < points) {{\n{}    TIMES(e, c, c_im)\n  }}\n",
                        root_statements(fmt::format("row{} * POINT", suffix), suffix));
  }
  text += call.forward ? "" : swap_planes;
  if (call.from_real && call.is_paired()) text += writer.mirror(true);
  return text + fmt::format("  EACH(REGISTERS) x[e] *= scale{0}, y[e] *= scale{0};\n", suffix);
}

std::string mirror_statements(bool forward) {
  return fmt::format(R"(    const Real d = a - b, d_im = a_im + b_im, turn = {0}c_im;
    const Real re = {1}fma(c, d, fma(-turn, d_im, a + b)), im = {1}fma(c, d_im, fma(turn, d, a_im - b_im));
)",
                     forward ? "" : "-", forward ? "0.5f * " : "");
}

std::string root_statements(const std::string& power, const std::string& suffix) {
  return fmt::format(
      R"(    const long low = ({0}) & ((1L << root_bits{1}) - 1), high = (({0}) >> root_bits{1}) + (1L << root_bits{1});
    const Real c = fma(roots{1}[low], roots{1}[high], -roots{1}_im[low] * roots{1}_im[high]);
    const Real c_im = fma(roots{1}[low], roots{1}_im[high], roots{1}_im[low] * roots{1}[high]);
)",
      power, suffix);
}

}  // namespace argand::gpu
