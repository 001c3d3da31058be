#include "cpu/fft/plan.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "argand/core/shape.h"
#include "cpu/fft/line.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

// The roots of unity exp(-2 pi i k / n). Each is a quarter turn times two entries of short tables in a wider type, so
// it is rounded once, and exact on the axes.
template <class T>
class Roots {
 public:
  explicit Roots(int64_t n) : n_(n) {
    while (int64_t{1} << (2 * bits_) <= n / 2) ++bits_;
    const Wide unit = -std::numbers::pi_v<Wide> / static_cast<Wide>(2 * n);
    for (int64_t i = 0; i < int64_t{1} << bits_; ++i) {
      fine_.push_back(std::polar<Wide>(1, unit * static_cast<Wide>(i)));
      coarse_.push_back(std::polar<Wide>(1, unit * static_cast<Wide>(i << bits_)));
    }
  }

  // For k from 0 to n.
  std::complex<T> operator()(int64_t k) const {
    const int64_t quarters = (4 * k + n_ / 2) / n_;
    const int64_t rest = 4 * k - quarters * n_;
    const auto index = static_cast<std::size_t>(std::abs(rest));
    const std::complex<Wide> a = coarse_[index >> bits_];
    const std::complex<Wide> b = fine_[index & (fine_.size() - 1)];
    const auto re = static_cast<T>(a.real() * b.real() - a.imag() * b.imag());
    const auto im = static_cast<T>((a.real() * b.imag() + a.imag() * b.real()) * (rest < 0 ? -1 : 1));
    const std::complex<T> turned = quarters % 2 == 1 ? std::complex<T>(im, -re) : std::complex<T>(re, im);
    return quarters % 4 >= 2 ? -turned : turned;
  }

 private:
  using Wide = std::conditional_t<sizeof(T) == sizeof(float), double, long double>;

  int64_t n_;
  int bits_ = 0;
  std::vector<std::complex<Wide>> fine_;
  std::vector<std::complex<Wide>> coarse_;
};

template <class T>
void set(Matrix<T> place, std::complex<T> value) {
  *place.re = value.real();
  *place.im = value.imag();
}

// The active instruction set and those below it, whose narrower vectors suit short lines. Null if beyond the CPU.
template <class T>
const FftKernels<T>* kernels_of(Isa isa) {
  if (isa > active_isa()) return nullptr;
  if (isa == Isa::avx512) {
    static const FftKernels<T> kernels = ARGAND_AVX512::fft_kernels<T>();
    return &kernels;
  }
  if (isa == Isa::avx2) {
    static const FftKernels<T> kernels = ARGAND_AVX2::fft_kernels<T>();
    return &kernels;
  }
  static const FftKernels<T> kernels = portable::fft_kernels<T>();
  return &kernels;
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

// With c(j) = exp(-pi i j^2 / n), the transform is c times the convolution of c x with conj(c).
template <class T>
void add_chirp(FftPlan<T>& plan) {
  const int64_t n = plan.length;
  const int64_t padded = plan.split->length();
  plan.chirp = Table<T>::with_planes(n);
  plan.filter = Table<T>::with_planes(padded);
  const Matrix<T> filter = plan.filter.planes();
  const Roots<T> root(2 * n);
  for (int64_t j = 0, square = 0; j < n; square = (square + 2 * j + 1) % (2 * n), ++j) {
    const std::complex<T> value = root(square);
    set(plan.chirp.planes().at(j, 0), value);
    set(filter.at(j, 0), std::conj(value));
    if (j > 0) set(filter.at(padded - j, 0), std::conj(value));
  }
  transform_split<T>(*plan.split, filter, filter, false, T{1} / static_cast<T>(padded));
}

}  // namespace

template <class T>
const FftKernels<T>& active_fft_kernels() {
  static const FftKernels<T>& active = *kernels_of<T>(active_isa());
  return active;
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
SplitPlan<T>::SplitPlan(const SplitChoice& choice, FftCosts& costs)
    : first(choice.rows, kernels_with<T>(choice.lanes), costs), second(choice.columns, first.kernels, costs) {
  const int64_t lanes = choice.lanes;
  const int64_t tiles = ceil_div(choice.rows, lanes);
  const int64_t strips = ceil_div(choice.columns, lanes);
  const bool has_shifts = 2 * length() * int64_t{sizeof(T)} > 8 * cached_strip_bytes;
  const Roots<T> root(length());
  // For each tile of `count` strips, a packed row for each of the strip's first `columns`.
  const auto table = [&](int64_t count, int64_t columns) {
    Table<T> result(count * tiles * columns * 2 * lanes);
    T* next = result.data();
    for (int64_t i = 0; i < count * tiles * columns; ++i, next += 2 * lanes) {
      const int64_t column = std::min(i / columns / tiles * lanes, choice.columns - lanes) + i % columns;
      const int64_t row = std::min(i / columns % tiles * lanes, choice.rows - lanes);
      for (int64_t lane = 0; lane < lanes; ++lane)
        set<T>({next + lane, next + lanes + lane}, root((row + lane) * column));
    }
    return result;
  };
  twiddles = table(has_shifts ? 1 : strips, lanes);
  if (has_shifts) shifts = table(strips, 1);
}

template <class T>
FftPlan<T>::FftPlan(int64_t size, bool folds) : length(size) {
  FftCosts costs = new_costs<T>();
  const FftKernels<T>& kernels = active_fft_kernels<T>();
  const SplitChoice direct = costs.split(length);
  const SplitChoice convolution = costs.chirp(length);
  const bool has_chirp = convolution.cost < direct.cost;
  const SplitChoice& choice = has_chirp ? convolution : direct;
  line_cost = choice.cost;
  split.emplace(choice, costs);
  if (has_chirp) add_chirp(*this);
  constexpr int64_t longest_strip = 1 << 14;
  if (length <= longest_strip && costs.strip(length, kernels.lanes) < impossible) strip.emplace(length, kernels, costs);
  if (!folds) return;
  fold = Table<T>::with_planes(length / 2 + 1);
  const Roots<T> root(2 * length);
  for (int64_t k = 0; k <= length / 2; ++k) {
    const std::complex<T> value = root(k);
    set<T>(fold.planes().at(k, 0), {value.imag() / 2, -value.real() / 2});
  }
}

template <class T>
int64_t FftPlan<T>::bytes() const {
  return (strip ? strip->bytes() : 0) + split->bytes() + chirp.bytes() + filter.bytes() + fold.bytes();
}

template struct FftPlan<float>;
template struct FftPlan<double>;
template const FftKernels<float>& active_fft_kernels();
template const FftKernels<double>& active_fft_kernels();

}  // namespace argand::cpu
