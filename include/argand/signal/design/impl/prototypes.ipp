#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/signal/design/roots.h"

namespace argand::detail::design {
namespace {

using std::numbers::pi;

// The e for which 1 + e^2 is that many decibels.
double ripple_factor(double decibels) { return std::sqrt(std::expm1(decibels * std::numbers::ln10 / 10)); }

double discrimination(const IirFamily& family) {
  return ripple_factor(family.attenuation) / ripple_factor(family.ripple);
}

// `root(u)` for u = 1 / order, 3 / order, ... below 1 with their conjugates, and for u = 1 if that gives a real one.
template <class Root>
Roots symmetric_roots(int64_t order, bool has_real, Root root) {
  Roots roots;
  for (int64_t odd = 1; odd < order; odd += 2) {
    roots.push_back(root(static_cast<double>(odd) / static_cast<double>(order)));
    roots.push_back(std::conj(roots.back()));
  }
  if (has_real && order % 2 == 1) roots.emplace_back(root(1.0).real());
  return roots;
}

Roots chebyshev_poles(int64_t order, double factor) {
  const double spread = std::asinh(1 / factor) / static_cast<double>(order);
  return symmetric_roots(order, true, [&](double u) { return -std::sinh(Complex(spread, (1 - u) * pi / 2)); });
}

// An elliptic modulus, with its complement so that neither loses digits near 1. Arguments count quarter periods.
class Modulus {
 public:
  Modulus(double modulus, double complement) : value(modulus), complement_(complement) {
    for (double k = modulus, c = complement; k > 1e-30 && landen_.size() < 64; c = 2 * std::sqrt(c) / (1 + c))
      landen_.push_back(k = std::pow(k / (1 + c), 2));
  }
  explicit Modulus(double modulus) : Modulus(modulus, std::sqrt((1 - modulus) * (1 + modulus))) {}

  // The one whose K' / K is `ratio`, by the products of the theta functions.
  static Modulus with_periods(double ratio) {
    const double nome = std::exp(-pi * std::max(ratio, 1 / ratio));
    double small = 4 * std::sqrt(nome);
    double large = 1;
    for (double odd = nome; odd > 1e-20; odd *= nome * nome) {
      small *= std::pow((1 + odd * nome) / (1 + odd), 4);
      large *= std::pow((1 - odd) / (1 + odd), 4);
    }
    return ratio >= 1 ? Modulus(small, large) : Modulus(large, small);
  }

  double period_ratio() const { return Modulus(complement_, value).quarter_period() / quarter_period(); }

  Complex cd(Complex u) const {
    Complex w = std::cos(u * (pi / 2));
    for (auto k = landen_.rbegin(); k != landen_.rend(); ++k) w = (1 + *k) * w / (1.0 + *k * w * w);
    return w;
  }

  // The v for which sn(i v) is i y.
  double inverse_sn_on_axis(double y) const {
    double before = value;
    for (const double k : landen_) y *= 2 / ((1 + std::hypot(1.0, std::exchange(before, k) * y)) * (1 + k));
    return std::asinh(y) * 2 / pi;
  }

  double value;

 private:
  double quarter_period() const {
    double period = pi / 2;
    for (const double k : landen_) period *= 1 + k;
    return period;
  }

  double complement_;
  std::vector<double> landen_;  // Descending transformations, which take the functions to circular ones.
};

Filter elliptic(const IirFamily& family, int64_t order) {
  const Modulus levels(1 / discrimination(family));
  const Modulus edges = Modulus::with_periods(levels.period_ratio() / static_cast<double>(order));
  const double shift = levels.inverse_sn_on_axis(1 / ripple_factor(family.ripple)) / static_cast<double>(order);
  const Complex i(0, 1);
  return {symmetric_roots(order, false, [&](double u) { return i / (edges.value * edges.cd(u).real()); }),
          symmetric_roots(order, true, [&](double u) {
            return i * edges.cd({u, -shift});
          })};
}

// Solves rows of [matrix, right side] in place; the last column becomes the solution.
void eliminate(std::vector<Roots>& rows) {
  for (std::size_t k = 0; k < rows.size(); ++k) {
    std::swap(rows[k], *std::ranges::max_element(rows.begin() + static_cast<std::ptrdiff_t>(k), rows.end(), {},
                                                 [&](const Roots& row) { return std::norm(row[k]); }));
    const Complex pivot = rows[k][k];
    for (Complex& entry : rows[k]) entry /= pivot;
    for (Roots& row : rows) {
      const Complex factor = &row == &rows[k] ? 0 : row[k];
      for (std::size_t j = k; j < row.size(); ++j) row[j] -= factor * rows[k][j];
    }
  }
}

// The roots of the reverse Bessel polynomial. Its coefficients hardly determine them, but its differential equation
// does: the sum over j of 1 / (s_k - s_j) is 1 + n / s_k. Newton's method starts near the curve that they tend to.
Roots bessel_poles(int64_t order) {
  const auto n = static_cast<double>(order);
  Roots s = symmetric_roots(order, true, [&](double u) {
    return Complex(-(0.663 * n + 0.34) * std::pow(u * (2 - u), 0.55), n * (1 - u) * (0.87 + 0.1 * std::pow(1 - u, 4)));
  });
  for (int round = 0; round < 12; ++round) {
    std::vector<Roots> rows(s.size(), Roots(s.size() + 1));
    for (std::size_t k = 0; k < s.size(); ++k) {
      rows[k][k] = n / (s[k] * s[k]);
      rows[k].back() = -1.0 - n / s[k];
      for (std::size_t j = 0; j < s.size(); ++j) {
        if (j == k) continue;
        const Complex pull = 1.0 / (s[k] - s[j]);
        rows[k].back() += pull;
        rows[k][k] -= rows[k][j] = pull * pull;
      }
    }
    eliminate(rows);
    for (std::size_t k = 0; k < s.size(); ++k) {
      const Complex next = s[k] - rows[k].back();
      s[k] = k % 2 == 1 ? std::conj(s[k - 1]) : k + 1 == s.size() ? next.real() : next;
    }
  }
  return s;
}

Filter bessel(const std::string& norm, int64_t order) {
  ARGAND_CHECK(norm == "phase" || norm == "delay" || norm == "mag", ValueError,
               "bessel: norm is '{}', but must be 'phase', 'delay' or 'mag'", norm);
  Roots poles = bessel_poles(order);
  const auto log_size_at = [&](double frequency) {
    double total = 0;
    for (const Complex& pole : poles) total += std::log(std::abs(Complex(0, frequency) - pole));
    return total;
  };
  double cutoff = norm == "phase" ? std::exp(log_size_at(0) / static_cast<double>(order)) : norm == "delay" ? 1 : 0;
  for (double step = 16; norm == "mag" && step > 1e-17; step /= 2) {
    if (log_size_at(cutoff + step) - log_size_at(0) <= std::numbers::ln2 / 2) cutoff += step;
  }
  for (Complex& pole : poles) pole /= cutoff;
  return {{}, poles};
}

}  // namespace

Filter prototype(const IirFamily& family, int64_t order) {
  if (family.name == "bessel") return bessel(family.norm, order);
  if (family.name == "butter")
    return {{}, symmetric_roots(order, true, [](double u) { return -std::polar(1.0, (1 - u) * pi / 2); })};
  if (family.name == "cheby2") {
    Roots poles = chebyshev_poles(order, 1 / ripple_factor(family.attenuation));
    for (Complex& pole : poles) pole = 1.0 / pole;
    return {symmetric_roots(order, false, [](double u) { return Complex(0, 1 / std::cos(u * pi / 2)); }), poles};
  }
  Filter filter = family.name == "ellip" ? elliptic(family, order)
                                         : Filter{{}, chebyshev_poles(order, ripple_factor(family.ripple))};
  if (order % 2 == 0) filter.gain = std::pow(10, -family.ripple / 20);  // It starts in a trough.
  return filter;
}

double order_needed(const IirFamily& family, double stop) {
  const double ratio = discrimination(family);
  if (family.name == "butter") return std::log(ratio) / std::log(stop);
  if (family.name == "ellip") return Modulus(1 / ratio).period_ratio() / Modulus(1 / stop).period_ratio();
  return std::acosh(ratio) / std::acosh(stop);
}

double cutoff_needed(const IirFamily& family, int64_t order) {
  const auto n = static_cast<double>(order);
  if (family.name == "butter") return std::pow(ripple_factor(family.ripple), -1 / n);
  return family.name == "cheby2" ? std::cosh(std::acosh(discrimination(family)) / n) : 1;
}

}  // namespace argand::detail::design
