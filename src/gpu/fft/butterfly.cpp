#include "gpu/fft/butterfly.h"

#include "argand/core/check.h"
#include "gpu/source/expression.h"
#include "math/roots.h"

namespace argand::gpu {

namespace {

using Point = Parts;
using Points = std::vector<Point>;

Point times_i(const Point& z) { return {"(-" + z.im + ')', z.re}; }

class ButterflyWriter {
 public:
  ButterflyWriter(int64_t radix, int64_t step, DType real) : real_(real) {
    Points points;
    for (int64_t q = 0; q < radix; ++q)
      points.push_back(let({fmt::format("x[b + {}]", q * step), fmt::format("y[b + {}]", q * step)}));
    for (int64_t q = 0; const Point& z : transform(points))
      text += fmt::format("  x[b + {0}] = {1}, y[b + {0}] = {2};\n", q++ * step, z.re, z.im);
  }

  std::string text;

 private:
  Point let(const Point& z) {
    Point named{fmt::format("x{}", count_), fmt::format("y{}", count_)};
    ++count_;
    text += fmt::format("  {} {} = {}, {} = {};\n", type_name(real_), named.re, z.re, named.im, z.im);
    return named;
  }

  Point sum(const Point& a, const Point& b) { return let({a.re + " + " + b.re, a.im + " + " + b.im}); }
  Point difference(const Point& a, const Point& b) { return let({a.re + " - " + b.re, a.im + " - " + b.im}); }

  Point product(const Point& a, const Point& b) {
    return let({fmt::format("fma({}, {}, -{} * {})", a.re, b.re, a.im, b.im),
                fmt::format("fma({}, {}, {} * {})", a.re, b.im, a.im, b.re)});
  }

  Point add_scaled(const Point& total, const Point& z, double factor) {
    const auto part = [&](const std::string& to, const std::string& x) {
      return fmt::format("fma({}, {}, {})", x, literal(factor, real_), to);
    };
    return let({part(total.re, z.re), part(total.im, z.im)});
  }

  Points transform(const Points& x) { return x.size() % 2 == 0 ? by_halves(x) : by_mirror_pairs(x); }

  Points by_halves(const Points& x) {
    const std::size_t half = x.size() / 2;
    const math::Roots<double> roots(std::ssize(x));
    Points parts[2];
    for (std::size_t i = 0; i < x.size(); ++i) parts[i % 2].push_back(x[i]);
    const Points even = transform(parts[0]);
    const Points odd = transform(parts[1]);
    Points result(x.size());
    for (std::size_t k = 0; k < half; ++k) {
      const std::complex<double> root = roots(static_cast<int64_t>(k));
      const Point turned = k == 0 ? odd[k]
                           : 2 * k == half
                               ? Point{odd[k].im, "(-" + odd[k].re + ')'}
                               : product(odd[k], {literal(root.real(), real_), literal(root.imag(), real_)});
      result[k] = sum(even[k], turned);
      result[k + half] = difference(even[k], turned);
    }
    return result;
  }

  // Points j and n - j meet conjugate roots, so their sum takes the cosines and their difference the sines.
  Points by_mirror_pairs(const Points& x) {
    const std::size_t n = x.size();
    const math::Roots<double> roots(std::ssize(x));
    Points sums;
    Points differences;
    Points result(n, x[0]);
    for (std::size_t j = 1; 2 * j < n; ++j) {
      sums.push_back(sum(x[j], x[n - j]));
      differences.push_back(difference(x[j], x[n - j]));
      result[0] = sum(result[0], sums.back());
    }
    for (std::size_t k = 1; 2 * k < n; ++k) {
      Point cosines = x[0];
      Point sines{literal(0, real_), literal(0, real_)};
      for (std::size_t j = 1; 2 * j < n; ++j) {
        const std::complex<double> root = roots(static_cast<int64_t>(j * k % n));
        cosines = add_scaled(cosines, sums[j - 1], root.real());
        sines = add_scaled(sines, differences[j - 1], root.imag());
      }
      result[k] = sum(cosines, times_i(sines));
      result[n - k] = difference(cosines, times_i(sines));
    }
    return result;
  }

  DType real_;
  int count_ = 0;
};

}  // namespace

std::string butterfly(int64_t radix, int64_t step, DType real) { return ButterflyWriter(radix, step, real).text; }

}  // namespace argand::gpu
