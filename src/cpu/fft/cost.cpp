#include "cpu/fft/cost.h"

#include <algorithm>

#include "argand/core/shape.h"
#include "cpu/engine/tuning.h"
#include "cpu/fft/simd.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

bool is_unrolled(int64_t radix) { return std::ranges::count(unrolled_radices, radix) > 0; }

bool is_prime(int64_t number) {
  for (int64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

// The vector instructions of one butterfly.
int64_t operations(int64_t radix) {
  if (radix % 2 == 1) return (radix - 1) * (radix + 4);
  return 2 * operations(radix / 2) + 3 * radix - (radix % 4 == 0 ? 4 : 2);
}

// Two instructions run in a cycle. Loads and stores hide behind them only in part, and large radices spill.
double pass_cost(int64_t length, int64_t radix, bool has_twiddles) {
  const auto instructions = static_cast<double>(operations(radix) + (has_twiddles ? 3 * radix - 4 : 0));
  const double moves = radix > 16 ? 2.5 : radix > 12 ? 1.5 : 1;
  const double per_row = std::max(instructions / static_cast<double>(2 * radix), 2.0) + moves;
  return tuning::call_cycles + per_row * static_cast<double>(length);
}

// Empty if a prime factor is too large for a butterfly.
std::vector<int64_t> smooth_divisors(int64_t number) {
  std::vector<int64_t> divisors = {1};
  for (int64_t prime = 2; prime <= largest_radix; ++prime) {
    for (const std::size_t count = divisors.size(); number % prime == 0; number /= prime) {
      for (std::size_t i = 0; i < count; ++i) divisors.push_back(divisors[divisors.size() - count] * prime);
    }
  }
  if (number > 1) divisors.clear();
  return divisors;
}

}  // namespace

FftCosts::LastPass FftCosts::last_pass(int64_t length) {
  if (const auto found = known_.find(length); found != known_.end()) return found->second;
  LastPass best{length == 1 ? tuning::call_cycles : impossible, 1};
  for (int64_t radix = 2; radix <= std::min<int64_t>(length, largest_radix); ++radix) {
    const bool is_first = radix == length;
    if (length % radix != 0) continue;
    if (!is_prime(radix) && !(is_unrolled(radix) && (is_first || radix <= largest_twiddled_power))) continue;
    const double before = is_first ? 0 : last_pass(length / radix).cost * static_cast<double>(radix);
    const double cost = before - (is_first ? 0 : tuning::call_cycles * static_cast<double>(radix)) +
                        pass_cost(length, radix, !is_first);
    if (cost < best.cost) best = {cost, radix};
  }
  return known_[length] = best;
}

std::vector<int64_t> FftCosts::radices(int64_t length) {
  std::vector<int64_t> result;
  do {
    result.insert(result.begin(), last_pass(length).radix);
    length /= result.front();
  } while (length > 1);
  return result;
}

double FftCosts::strip(int64_t length, int64_t lanes) {
  const int64_t bytes = 2 * length * lanes * element_bytes_;
  const double misses = bytes > 64 * tuning::cached_strip_bytes ? 40 : bytes > 2 * tuning::cached_strip_bytes ? 6 : 0;
  return last_pass(length).cost + tuning::call_cycles + misses * static_cast<double>(length);
}

SplitChoice FftCosts::split(int64_t length) {
  SplitChoice best;
  for (const int64_t rows : smooth_divisors(length)) {
    const int64_t columns = length / rows;
    for (const int64_t lanes : lanes_) {
      if (std::min(rows, columns) < lanes) continue;
      const int64_t tiles = ceil_div(rows, lanes);
      const double turn = tuning::call_cycles + 6 * static_cast<double>(tiles * lanes);
      const bool is_one_call =
          rows % lanes == 0 && columns >= least_across && last_pass(columns).radix == columns && is_unrolled(columns);
      const double second = strip(columns, lanes) - (is_one_call ? 1.5 * tuning::call_cycles : 0);
      // Of two equal splits, the squarer has the shorter strips.
      const double cost = static_cast<double>(ceil_div(columns, lanes)) * (strip(rows, lanes) + turn) +
                          static_cast<double>(tiles) * second + static_cast<double>(rows + columns) +
                          2 * tuning::call_cycles;
      if (cost < best.cost) best = {cost, rows, columns, lanes};
    }
  }
  return best;
}

// Each strip reads the whole line's cache lines, and all of them wait in the cache for the join.
SplitChoice FftCosts::narrow(int64_t length) {
  SplitChoice best;
  if (2 * length * element_bytes_ > tuning::longest_narrow_bytes) return best;
  for (const int64_t columns : narrow_columns) {
    const int64_t rows = length / columns;
    for (const int64_t lanes : lanes_) {
      if (length % columns != 0 || columns % lanes != 0 || rows < lanes) continue;
      const int64_t joined = columns * ceil_div(rows, lanes);
      const int64_t strips = columns / lanes;
      const double cost = static_cast<double>(strips) * last_pass(rows).cost + pass_cost(joined, columns, true) +
                          static_cast<double>((2 + strips) * joined) + 6 * tuning::call_cycles;
      if (cost < best.cost) best = {cost, rows, columns, lanes};
    }
  }
  return best;
}

// The chirp is even, so 2 n - 2 entries hold its 2 n - 1 values.
SplitChoice FftCosts::chirp(int64_t length) {
  SplitChoice best;
  for (int64_t padded : {1, 3, 5, 7, 9, 15, 21, 25, 27, 35, 45}) {
    while (padded < std::max<int64_t>(2 * length - 2, 16)) padded *= 2;
    SplitChoice choice = split(padded);
    choice.cost = 2 * choice.cost + 8 * tuning::call_cycles +
                  8 * static_cast<double>(padded) / static_cast<double>(lanes_.front());
    if (choice.cost < best.cost) best = choice;
  }
  return best;
}

}  // namespace argand::cpu
