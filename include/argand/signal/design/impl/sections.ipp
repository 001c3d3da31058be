#include <algorithm>
#include <array>
#include <cmath>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/ops/literal.h"
#include "argand/ops/view.h"
#include "argand/signal/design/roots.h"

namespace argand::detail {
namespace design {
namespace {

// Removes the root with the least `distance`, and its conjugate or else the best other real one.
template <class Distance>
std::array<Complex, 2> take_pair(Roots& roots, Distance distance) {
  const auto take = [&](auto measure) {
    const auto best = std::ranges::min_element(roots, {}, measure);
    const Complex root = *best;
    roots.erase(best);
    return root;
  };
  const Complex first = take([&](Complex root) { return std::pair(root.imag() < 0, distance(root)); });
  const Complex second = take([&](Complex root) {
    return first.imag() == 0 ? std::pair(root.imag() != 0, distance(root))
                             : std::pair(root.imag() >= 0, std::abs(root - std::conj(first)));
  });
  return {first, second};
}

// With rounding errors taken out of its symmetry.
Roots roots_in(const Tensor& given, const char* name) {
  ARGAND_CHECK(given.dim() == 1, ShapeError, "zpk2sos: {} has shape {}, but must be a vector", name, given.shape());
  const double tolerance = real_dtype(given.dtype()) == DType::float64 ? 1e-12 : 1e-5;
  Roots roots = given.to_vector<Complex>();
  for (auto root = roots.begin(); root != roots.end(); ++root) {
    const double size = std::abs(*root);
    ARGAND_CHECK(std::isfinite(size), ValueError, "zpk2sos: {} has {}, but must be finite", name, Scalar(*root));
    if (std::abs(root->imag()) <= tolerance * size) {
      root->imag(0);
      continue;
    }
    const auto is_mirror = [&](Complex other) { return std::abs(other - std::conj(*root)) <= tolerance * size; };
    const auto mirror = std::find_if(root + 1, roots.end(), is_mirror);
    ARGAND_CHECK(mirror != roots.end(), ValueError,
                 "zpk2sos: {} has {} without its conjugate, which real sections need", name, Scalar(*root));
    *mirror = root[1];
    root[1] = std::conj(*root);
    ++root;
  }
  return roots;
}

}  // namespace

Tensor sections_of(Filter digital) {
  const std::size_t count = (std::max({digital.zeros.size(), digital.poles.size(), std::size_t{1}}) + 1) / 2;
  digital.zeros.resize(2 * count);
  digital.poles.resize(2 * count);
  std::vector<double> rows;
  while (!digital.poles.empty()) {
    const auto poles = take_pair(digital.poles, [](Complex pole) { return std::abs(1 - std::abs(pole)); });
    const auto zeros = take_pair(digital.zeros, [&](Complex zero) { return std::abs(zero - poles[0]); });
    for (const auto& [p, q] : {poles, zeros}) rows.insert(rows.begin(), {1, 0 - (p + q).real(), (p * q).real() + 0});
  }
  for (std::size_t i = 0; i < 3; ++i) rows[i] *= digital.gain;
  return view(tensor(rows), {-1, 6});
}

}  // namespace design

Tensor sections_of_roots(const Tensor& zeros, const Tensor& poles, double gain) {
  return design::sections_of({design::roots_in(zeros, "zeros"), design::roots_in(poles, "poles"), gain});
}

}  // namespace argand::detail
