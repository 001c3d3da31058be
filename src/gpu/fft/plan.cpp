#include "gpu/fft/plan.h"

#include <bit>

#include "argand/core/blob.h"
#include "argand/core/layout.h"
#include "argand/core/system.h"
#include "argand/ops/copy.h"
#include "argand/ops/operators.h"
#include "argand/prims/fft.h"
#include "gpu/runtime/tuning.h"
#include "math/roots.h"

namespace argand::gpu {

namespace {

Dims prime_factors(int64_t n) {
  Dims primes;
  for (int64_t prime = 2; prime * prime <= n; ++prime) {
    for (; n % prime == 0; n /= prime) primes.push_back(prime);
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

// `count` factors from `largest` down, the first as small as may be.
std::optional<Dims> factors_of(int64_t n, int64_t count, int64_t largest) {
  if (count == 0) return n == 1 ? std::optional(Dims()) : std::nullopt;
  for (int64_t first = 2; first <= std::min(n, largest); ++first) {
    const std::optional<Dims> rest = n % first == 0 ? factors_of(n / first, count - 1, first) : std::nullopt;
    if (rest) return detail::concat(first, *rest);
  }
  return {};
}

// The fewest. The two largest stand at the ends, where a radix that divides a member's points saves an exchange.
Dims radices_of(int64_t n) {
  std::optional<Dims> radices;
  for (int64_t count = 0; !radices; ++count) radices = factors_of(n, count, tuning::largest_radix);
  if (radices->size() > 2) std::swap((*radices)[1], radices->back());
  return *radices;
}

std::vector<std::complex<double>> entries_of(Table kind, int64_t n) {
  std::vector<std::complex<double>> entries;
  const math::Roots<double> root(kind == Table::chirp || kind == Table::chirp_spectrum ? 2 * n : n);
  const auto chirp = [&](int64_t k) { return root(static_cast<int64_t>(__int128_t{k} * k % (2 * n))); };
  const auto add = [&](int64_t count, const auto& entry) {
    for (int64_t k = 0; k < count; ++k) entries.push_back(entry(k));
  };
  if (kind == Table::passes) {
    for (int64_t done = 1; const int64_t radix : radices_of(n)) {
      for (int64_t q = 1; q < radix && done > 1; ++q)
        add(done, [&](int64_t k) { return root(k * q * (n / done / radix)); });
      done *= radix;
    }
    entries.emplace_back();  // No buffer is empty.
  } else if (kind == Table::roots) {
    add(int64_t{1} << root_bits(n), [&](int64_t k) { return root(k % n); });
    add((n >> root_bits(n)) + 1, [&](int64_t k) { return root(k << root_bits(n)); });
  } else if (kind == Table::mirror) {
    add(n / 2 + 1, [&](int64_t k) { return std::complex(root(k).imag(), -root(k).real()); });
  } else if (kind == Table::chirp) {
    add(n, chirp);
  } else {
    const int64_t padded = chirp_padding(n);
    add(padded, [&](int64_t k) { return std::min(k, padded - k) < n ? std::conj(chirp(std::min(k, padded - k))) : 0; });
  }
  return entries;
}

}  // namespace

std::optional<LinePlan> LinePlan::of(const Gpu& gpu, int64_t points, DType real) {
  if (points > tuning::shared_memory) return {};
  auto& known = detail::made_once([] { return std::map<int64_t, std::pair<int64_t, Dims>>(); });
  const detail::ForkSafeLock<LinePlan> lock;
  const auto [place, is_new] = known.try_emplace(points);
  auto& [padded, radices] = place->second;
  if (is_new) {
    padded = points == 1 || prime_factors(points).back() <= tuning::largest_radix ? points : chirp_padding(points);
    radices = radices_of(padded);
  }
  const LinePlan plan{&gpu, points, real, padded, radices, padded / (radices.empty() ? 1 : radices[0])};
  return plan.most_lines() > 0 ? std::optional(plan) : std::nullopt;
}

int64_t LinePlan::most_lines() const {
  const int64_t items = std::min(tuning::fft_group_bytes / element_size(real), gpu->hardware().largest_group);
  return std::min(items / team_size, gpu->hardware().shared_memory / (pitch() * element_size(real)));
}

// Each prime goes to the shortest of the lines so far, the largest first.
Dims passes_of(const Gpu& gpu, int64_t points, DType real) {
  const auto fits = [&](int64_t length) { return LinePlan::of(gpu, length, real).has_value(); };
  if (fits(points)) return {points};
  const Dims primes = prime_factors(points);
  for (int64_t count = 2; count <= primes.size(); ++count) {
    Dims lengths = Dims::filled(count, 1);
    for (int64_t i = primes.size() - 1; i >= 0; --i) *std::ranges::min_element(lengths) *= primes[i];
    if (std::ranges::all_of(lengths, fits) &&
        std::ranges::max(lengths) <= std::max(tuning::longest_factor, primes.back()))
      return lengths;
  }
  return {};
}

Tensor table_of(const Gpu& gpu, Table kind, int64_t n, DType real) {
  return gpu.table(16 * n + 2 * static_cast<int64_t>(kind) + int64_t{real == DType::float64}, [&] {
    const BackendScope host(Backend::host());
    const std::vector<std::complex<double>> entries = entries_of(kind, n);
    const Tensor values = from_blob(entries.data(), {std::ssize(entries)});
    return copy_(detail::make_tensor(values.shape(), complex_dtype(real)),
                 kind == Table::chirp_spectrum ? prims::fft_c2c(values, {0}) / values.numel() : values);
  });
}

int root_bits(int64_t n) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) / 2; }

int64_t chirp_padding(int64_t n) { return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * n - 1))); }

}  // namespace argand::gpu
