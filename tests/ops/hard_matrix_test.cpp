// The classic hard matrices, and badly scaled ones. The figures are from mpmath, at 80 digits.

#include <numbers>

#include "ops/linalg_residuals.h"

namespace argand::test {
namespace {

using namespace residuals;
using In = const Tensor&;

Tensor doubles(const detail::Literal& values) { return tensor(values, DType::float64); }

Tensor matrix_of(int n, const std::function<double(int, int)>& element) {
  std::vector<double> values;
  for (int i = 0; i < n * n; ++i) values.push_back(element(i / n, i % n));
  return view(tensor(values), {n, n});
}

double binomial(int n, int k) { return k == 0 ? 1 : binomial(n - 1, k - 1) * n / k; }

struct Classic {
  const char* name;
  double (*element)(int, int);
  double singular_values[2];  // The largest and the smallest.
  double eigenvalue_sizes[2];
  double log_determinant;
  double decay[2];  // The ends of the first row of exp(-A).
  double digits;    // What the condition leaves of the smallest values.
};

const Classic classics[] = {
    {"Frank",
     [](int i, int j) { return j >= i - 1 ? 12.0 - std::max(i, j) : 0; },
     {47.73601651957576, 1.1186305109237777e-08},
     {32.228891501572164, 0.031028060644010015},
     0,
     {0.1295454414496663, 0.00010630041023543969},
     5},
    {"Grcar",
     [](int i, int j) { return j == i - 1 ? -1.0 : j >= i && j <= i + 3; },
     {3.1482729525929845, 1.0723892795598107},
     {2.1723140870335427, 1.5783698249453375},
     7.306531398939505,
     {0.15397747442426257, -0.03609298699228402},
     13},
    {"Kahan",
     [](int i, int j) { return std::ldexp(j > i ? -0.75 : i == j, -i); },
     {2.886540773732466, 1.9006094337062062e-06},
     {1, 0.00048828125},
     -45.74771391695639,
     {0.36787944117144233, 0.6748829982313657},
     11},
    {"Wilkinson",
     [](int i, int j) { return i == j ? std::abs(i - 5.5) : std::abs(i - j) == 1; },
     {6.246201060525303, 0.21266816196871147},
     {6.246201060525303, 0.21266816196871147},
     10.126789714317907,
     {0.007754341240753076, -1.5007392123789877e-09},
     13},
    {"Hilbert",
     [](int i, int j) { return 1.0 / (i + j + 1); },
     {1.7953720595619973, 1.0674897547441722e-16},
     {1.7953720595619973, 1.0674897547441722e-16},
     -178.61312797444432,
     {0.47542168176281335, -0.021422707342566544},
     0},
    {"Pascal",
     [](int i, int j) { return binomial(i + j, j); },
     {936159.6610200527, 1.0681938579904052e-06},
     {936159.6610200527, 1.0681938579904052e-06},
     0,
     {0.5187064320834041, 0.002335446218505901},
     5},
    {"Jordan",
     [](int i, int j) { return i == j ? -2.0 : j == i + 1; },
     {2.9795328052385512, 1.049272369432961},
     {2, 2},
     8.317766166719343,
     {7.38905609893065, -1.851114342565198e-07},
     13},
};

TEST(HardMatrices, TheClassicsKeepTheDigitsThatTheirConditionAllows) {
  for (const Classic& classic : classics) {
    SCOPED_TRACE(classic.name);
    const double loose = std::pow(10, -classic.digits);
    const auto expect_ends = [&](In sizes, const double(&want)[2]) {
      EXPECT_NEAR(amax(sizes).item<double>() / want[0], 1, 1e-13);
      EXPECT_NEAR(amin(sizes).item<double>() / want[1], 1, loose);
    };
    for (const DType dtype : {DType::float64, DType::complex128}) {
      const Tensor a = matrix_of(12, classic.element).to(dtype);
      const auto [u, s, vh] = linalg::svd(a);
      expect_ends(s, classic.singular_values);
      EXPECT_TRUE(multiply_to({u * s, vh}, a));
      const auto [values, vectors] = linalg::eig(a);
      expect_ends(abs(values), classic.eigenvalue_sizes);
      EXPECT_TRUE(multiply_to({a, vectors}, vectors * values, Dense(a).largest()));
      if (equal(a, mT(a))) expect_ends(abs(linalg::eigvalsh(a)), classic.eigenvalue_sizes);
      const auto [q, r] = linalg::qr(a);
      EXPECT_TRUE(multiply_to({q, r}, a) && is_orthonormal(q));
      EXPECT_TRUE(solves(a, linalg::inv(a), eye(12, dtype)));
      EXPECT_NEAR(linalg::slogdet(a).logabsdet.item<double>(), classic.log_determinant, loose);
      // The condition of the exponential is at least the norm.
      EXPECT_CLOSE(real(slice(linalg::matrix_exp(-a)[0], 0, 0, {}, 11)), doubles({classic.decay[0], classic.decay[1]}),
                   {16 * classic.singular_values[0], 1});
    }
  }
  const Tensor pascal = matrix_of(12, classics[5].element);
  EXPECT_SAME(linalg::cholesky(pascal), matrix_of(12, [](int i, int j) { return j > i ? 0 : binomial(i, j); }));
}

TEST(HardMatrices, ACompanionMatrixGivesRootsOfAnySize) {
  constexpr int order = 8;
  for (const double radius : {1e-3, 6e3, 1e7}) {
    std::vector<std::complex<double>> roots;
    std::vector<Number> coefficients{1};
    for (int k = 0; k < order; ++k) {
      roots.push_back(std::polar(radius, std::numbers::pi * (2 * k + order + 1) / (2 * order)));
      coefficients.push_back(0);
      for (int i = k + 1; i > 0; --i) coefficients[i] -= coefficients[i - 1] * Number(roots.back());
    }
    const Tensor a =
        matrix_of(order, [&](int i, int j) { return i == 0 ? -double(coefficients[j + 1].real()) : i == j + 1; });
    const Tensor distances = abs(unsqueeze(tensor(roots), 1) - linalg::eig(a).eigenvalues);
    EXPECT_LT(amax(amin(distances, 1)).item<double>(), 1e-12 * radius);
  }
}

TEST(HardMatrices, AScalingOfTheStatesMovesNoEigenvalue) {
  const Tensor a = random_tensor({9, 9}, DType::complex128);
  const Tensor units = ldexp(1.0, random_tensor({9}, DType::int64, 3, -200, 200).to(DType::float64));
  const Tensor scaled = unsqueeze(units, 1) * a / units;
  const auto [values, vectors] = linalg::eig(scaled);
  EXPECT_CLOSE(sort(abs(values)).values, sort(abs(linalg::eigvals(a))).values, {200});
  EXPECT_TRUE(multiply_to({scaled, vectors}, vectors * values, Dense(scaled).largest()));
}

TEST(HardMatrices, GradedOnesKeepTheirSmallValues) {
  EXPECT_CLOSE(linalg::cond(doubles({{1, 1}, {0, 1e-17}})), doubles(2e17));
  const Tensor graded = doubles({{1, 1, 0}, {0, 1e-20, 1e-20}, {0, 0, 1e-40}});
  for (const Tensor& a : {graded, mT(graded), flip(graded, {0, 1}), flip(mT(graded), {0, 1})})
    EXPECT_CLOSE(linalg::svdvals(a), doubles({1.4142135623730951, 1.224744871391589e-20, 5.773502691896257e-41}));
  // The eigenvalues are the pivots, to within 1e-20 of each.
  const Tensor symmetric = doubles({{1, 1e-10, 0}, {1e-10, 3e-20, 2e-30}, {0, 2e-30, 5e-40}});
  for (const Tensor& a : {symmetric, flip(symmetric, {0, 1})})
    EXPECT_CLOSE(linalg::eigvalsh(a), doubles({3e-40, 2e-20, 1}), {16});
}

// exp([[a, t], [0, b]]) has t (e^a - e^b) / (a - b) in its corner.
TEST(HardMatrices, TheExponentialIsNotOverscaled) {
  for (const DType dtype : usual_dtypes) {
    for (const auto& [a, t, b] : {std::array{0.5, 1e17, -1.5}, {-1, 1, -1e17}, {-60, 1e5, -0.25}}) {
      const Tensor upper = tensor({{a, t}, {0, b}}, dtype);
      const Tensor want = tensor({{std::exp(a), t * (std::exp(a) - std::exp(b)) / (a - b)}, {0, std::exp(b)}}, dtype);
      EXPECT_CLOSE(linalg::matrix_exp(upper), want, {8});
      EXPECT_CLOSE(linalg::matrix_exp(mT(upper)), mT(want), {8});
    }
    // Its square is the identity, however large its norm.
    const Tensor involution = tensor({{0, 0x1p40}, {0x1p-40, 0}}, dtype);
    EXPECT_CLOSE(linalg::matrix_exp(involution), eye(2, dtype) * std::cosh(1) + involution * std::sinh(1), {2000});
  }
}

}  // namespace
}  // namespace argand::test
