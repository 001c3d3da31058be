#include "cpu/fft/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "argand/core/shape.h"
#include "argand/core/system.h"
#include "cpu/engine/tuning.h"
#include "cpu/fft/line.h"
#include "math/roots.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

using math::Roots;

template <class T>
void set(Matrix<T> place, std::complex<T> value) {
  *place.re = value.real();
  *place.im = value.imag();
}

// The active instruction set and those below it, whose narrower vectors suit short lines. Null if beyond the CPU.
template <class T>
const FftKernels<T>* kernels_of(Isa isa) {
  const auto& kernels = detail::made_once([] {
    const auto make = [](Isa level) { return ARGAND_FOR_ISA(std::min(level, active_isa()), fft_kernels<T>)(); };
    return std::array{make(Isa::portable), make(Isa::avx2), make(Isa::avx512)};
  });
  return isa > active_isa() ? nullptr : &kernels[static_cast<std::size_t>(isa)];
}

constexpr Isa widest_first[] = {Isa::avx512, Isa::avx2, Isa::portable};

template <class T>
const FftKernels<T>& kernels_with(int64_t lanes) {
  for (const Isa isa : widest_first) {
    if (kernels_of<T>(isa) && kernels_of<T>(isa)->lanes == lanes) return *kernels_of<T>(isa);
  }
  return *kernels_of<T>(Isa::portable);
}

template <class T>
FftCosts new_costs() {
  std::vector<int64_t> lanes;
  for (const Isa isa : widest_first) {
    if (kernels_of<T>(isa)) lanes.push_back(kernels_of<T>(isa)->lanes);
  }
  return {sizeof(T), lanes};
}

// A packed row for each of `rows` rows of each strip that covers `columns`, with the entries `value(row, column)`.
template <class T, class Value>
Table<T> packed_strips(int64_t rows, int64_t columns, int64_t lanes, const Value& value) {
  Table<T> table(ceil_div(columns, lanes) * rows * 2 * lanes);
  T* next = table.data();
  for (int64_t column = 0; column < columns; column += lanes) {
    for (int64_t row = 0; row < rows; ++row, next += 2 * lanes) {
      for (int64_t lane = 0; lane < lanes; ++lane)
        set<T>({next + lane, next + lanes + lane}, value(row, std::min(column, columns - lanes) + lane));
    }
  }
  return table;
}

}  // namespace

template <class T>
const FftKernels<T>& active_fft_kernels() {
  return *detail::made_once([] { return kernels_of<T>(active_isa()); });
}

template <class T>
StripPlan<T>::StripPlan(int64_t size, const FftKernels<T>& isa, FftCosts& costs)
    : kernels(isa), length(size), cost(costs.strip(size, isa.lanes)), sources{0} {
  const std::vector<int64_t> radices = costs.radices(length);
  twiddles = Table<T>(2 * (length + largest_radix * static_cast<int64_t>(radices.size())));
  T* next = twiddles.data();
  const Roots<T> root(length);
  const auto append = [&](int64_t power) {
    set<T>({next, next + 1}, root(power));
    next += 2;
  };
  int64_t done = 1;
  for (const int64_t radix : radices) {
    Pass<T> pass{.radix = radix, .span = passes.empty() ? length / radix : done, .roots = next};
    for (int64_t k = 0; k < radix; ++k) append(length / radix * k);
    pass.twiddles = next;
    if (!passes.empty()) {
      for (int64_t row = 0; row < done; ++row) {
        for (int64_t k = 1; k < radix; ++k) append(length / (done * radix) * row * k);
      }
      const std::size_t count = sources.size();
      while (sources.size() < count * static_cast<std::size_t>(radix))
        sources.push_back(sources[sources.size() - count] + length / (done * radix));
    }
    kernels.bind(pass);
    passes.push_back(pass);
    done *= radix;
  }
  passes.front().sources = sources.data();
}

template <class T>
SplitPlan<T>::SplitPlan(int64_t rows, int64_t columns, const FftKernels<T>& kernels, FftCosts& costs)
    : first(rows, kernels, costs),
      second(columns, kernels, costs),
      strips(ceil_div(columns, kernels.lanes)),
      tiles(ceil_div(rows, kernels.lanes)) {
  const int64_t lanes = kernels.lanes;
  const Roots<T> root(length());
  const auto first_column = [&](int64_t strip) { return std::min(strip * lanes, columns - lanes); };
  const bool has_shifts = 2 * length() * int64_t{sizeof(T)} > tuning::cached_strip_bytes;
  twiddles = packed_strips<T>((has_shifts ? 1 : strips) * lanes, rows, lanes, [&](int64_t i, int64_t row) {
    return root(row * (first_column(i / lanes) + i % lanes));
  });
  if (has_shifts)
    shifts = packed_strips<T>(strips, rows, lanes, [&](int64_t i, int64_t row) { return root(row * first_column(i)); });
}

template <class T>
NarrowPlan<T>::NarrowPlan(const SplitChoice& choice, const FftKernels<T>& kernels, FftCosts& costs)
    : first(choice.rows, kernels, costs), columns(choice.columns) {
  const Roots<T> root(first.length * columns);
  twiddles = packed_strips<T>(columns - 1, first.length, kernels.lanes,
                              [&](int64_t column, int64_t row) { return root(row * (column + 1)); });
}

template <class T>
ChirpPlan<T>::ChirpPlan(int64_t length, const SplitPlan<T>& forward, FftCosts& costs)
    : back(forward.second.length, forward.first.length, forward.first.kernels, costs),
      rows(ceil_div(length, forward.second.length)) {
  const int64_t padded = forward.length();
  const int64_t lanes = forward.first.kernels.lanes;
  Table<T> memory(2 * padded);
  const Matrix<T> line{memory.data(), memory.data() + padded, 1, 0};
  const Roots<T> root(2 * length);
  for (int64_t j = 0, square = 0; j < length; square = (square + 2 * j + 1) % (2 * length), ++j) {
    const std::complex<T> value = std::conj(root(square));
    for (const int64_t place : {j, j > 0 ? padded - j : 0}) set(line.at(place, 0), value);
  }
  chirp = packed_strips<T>(rows, forward.second.length, lanes, [&](int64_t row, int64_t column) {
    const int64_t j = row * forward.second.length + column;
    return j < length ? std::complex<T>(line.re[j], -line.im[j]) : 0;
  });
  transform_split<T>(forward, line, line, {});
  // The filter is even, so each entry was computed twice, and the mean has less rounding error.
  filter = packed_strips<T>(forward.second.length, forward.first.length, lanes, [&](int64_t row, int64_t column) {
    const int64_t k = row * forward.first.length + column;
    const auto mean = [&](const T* plane) {
      return static_cast<T>((static_cast<long double>(plane[k]) + plane[k > 0 ? padded - k : 0]) /
                            static_cast<long double>(2 * padded));
    };
    return std::complex<T>(mean(line.re), mean(line.im));
  });
}

template <class T>
FftPlan<T>::FftPlan(int64_t size, bool untangles) : length(size) {
  FftCosts costs = new_costs<T>();
  const FftKernels<T>& kernels = active_fft_kernels<T>();
  short_kernel = kernels.short_kernel(length);
  if (short_kernel.run && short_kernel.rows == 0) {
    line_cost = static_cast<double>(6 * length) / static_cast<double>(kernels.lanes);
  } else if (short_kernel.run) {
    const int64_t lanes = kernels.lanes;
    const int64_t block = short_kernel.line_lanes;
    const Roots<T> root(length);
    short_twiddles =
        packed_strips<T>(short_kernel.rows, length / short_kernel.rows / block * lanes, lanes,
                         [&](int64_t row, int64_t i) { return root(row * (i / lanes * block + i % block)); });
    line_cost = (costs.strip(length, 1) + static_cast<double>(3 * length)) / static_cast<double>(lanes);
  } else {
    const SplitChoice direct = costs.split(length);
    const SplitChoice convolution = costs.chirp(length);
    const SplitChoice quick = costs.narrow(length);
    line_cost = std::min({direct.cost, convolution.cost, quick.cost});
    if (line_cost == quick.cost) {
      narrow.emplace(quick, kernels_with<T>(quick.lanes), costs);
    } else {
      const SplitChoice& choice = line_cost == direct.cost ? direct : convolution;
      split.emplace(choice.rows, choice.columns, kernels_with<T>(choice.lanes), costs);
      if (&choice == &convolution) chirp.emplace(length, *split, costs);
    }
  }
  if (length <= tuning::longest_strip && costs.strip(length, kernels.lanes) < impossible)
    strip.emplace(length, kernels, costs);
  if (!untangles) return;
  untangling.resize(static_cast<std::size_t>(length / 2 + 1) * 2);
  const Roots<T> root(2 * length);
  for (int64_t k = 0; k <= length / 2; ++k) {
    const std::complex<T> value = root(k);
    set<T>({untangling.data() + k, untangling.data() + length / 2 + 1 + k}, {value.imag() / 2, -value.real() / 2});
  }
}

template <class T>
int64_t FftPlan<T>::bytes() const {
  return (strip ? strip->bytes() : 0) + (split ? split->bytes() : 0) + short_twiddles.bytes() +
         (chirp ? chirp->bytes() : 0) + (narrow ? narrow->bytes() : 0) +
         static_cast<int64_t>(untangling.size() * sizeof(T));
}

template struct FftPlan<float>;
template struct FftPlan<double>;
template const FftKernels<float>& active_fft_kernels();
template const FftKernels<double>& active_fft_kernels();

}  // namespace argand::cpu
