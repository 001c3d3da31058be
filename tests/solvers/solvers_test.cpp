#include <numbers>

#include "solvers/direct_sum.h"

namespace argand::test {
namespace {

using namespace linalg;

// On vectors of the shape [2, n / 2].
Operator times(const Tensor& matrix) {
  return [=](const Tensor& x) {
    return view(matmul(matrix.to(promote_types(matrix.dtype(), x.dtype())), flatten(x)), {2, -1});
  };
}

Tensor square_matrix(DType dtype, int64_t size = 40) { return random_tensor({size, size}, dtype, 1, -1, 1); }
Tensor definite(const Tensor& g) { return matmul(mH(g), g) / g.size(0) + eye(g.size(1), g.dtype()); }
Tensor vector(DType dtype, int64_t size = 40) { return random_tensor({2, size / 2}, dtype, 2); }
double tight(DType dtype) { return real_dtype(dtype) == DType::float64 ? 1e-11 : 1e-5; }

TEST(Solvers, TakeSciPysSteps) {
  const auto wave = [](double rate, const Dims& shape) {
    return view(sin(rate * square(arange(1, detail::checked_numel(shape) + 1, DType::float64))), shape);
  };
  const Tensor g = complex(wave(0.37, {40, 40}), wave(0.11, {40, 40}));
  const Tensor b = wave(0.23, {2, 20}).to(DType::complex128);
  const Operator shifted = times(g / 8 + eye(40));
  const auto expect_first = [](const Solution& found, std::complex<double> want) {
    EXPECT_LT(std::abs(flatten(found.x)[0].item<std::complex<double>>() - want), 1e-11 * std::abs(want));
  };
  // From scipy.sparse.linalg 1.17.
  EXPECT_EQ(cg(times(definite(g)), b, {.rtol = 1e-8}).iterations, 18);
  EXPECT_EQ(gmres(shifted, b, {.rtol = 1e-8, .restart = 10}).iterations, 47);
  expect_first(cg(times(definite(g)), b, {.maxiter = 3}), {0.11660211728749773, -0.07613742751359431});
  expect_first(gmres(shifted, b, {.restart = 3, .maxiter = 6}), {-0.6764533866355499, -0.057801087555696296});
  expect_first(lsqr(times(slice(g, 1, 0, 25)), b, zeros({25}, b.dtype()), {.damp = 0.5, .maxiter = 3}),
               {-0.020384941721296353, -0.04228116221391861});
  expect_first(expm_multiply(times(g), b, 0.5), {3.3823031514191664, 2.910607925406204});
}

TEST(Solvers, AgreeWithTheDenseOnes) {
  for (const DType dtype : usual_dtypes) {
    const Tensor g = square_matrix(dtype);
    const Tensor b = vector(dtype);
    const double rtol = tight(dtype);
    const auto expect_solved = [&](const Solution& found, const Tensor& want) {
      EXPECT_TRUE(found.converged) << dtype;
      EXPECT_EQ(found.x.dtype(), dtype);
      EXPECT_LT(relative_error(found.x, want), 30 * rtol) << dtype;
    };
    expect_solved(cg(times(definite(g)), b, {.x0 = b, .rtol = rtol}), solve(definite(g), flatten(b)));
    expect_solved(gmres(times(g / 8 + eye(40)), b, {.rtol = rtol, .restart = 7}), solve(g / 8 + eye(40), flatten(b)));
    for (const Tensor& matrix : {g[{Slice(), Slice(0, 16)}], square_matrix(dtype, 90)[Slice(0, 40)]})
      expect_solved(lsqr(times(matrix), b, zeros({2, matrix.size(1) / 2}, dtype), {.rtol = rtol}),
                    matmul(pinv(matrix), flatten(b)));
    expect_solved(lsqr(times(g), b, zeros_like(b), {.damp = 2, .rtol = rtol}),
                  solve(matmul(mH(g), g) + 4 * eye(40), matmul(mH(g), flatten(b))));
    expect_solved(expm_multiply(times(g), b, 1.5, {.ncv = 12}), matmul(matrix_exp(1.5 * g), flatten(b)));
    EXPECT_NEAR(operator_norm(times(g[Slice(0, 30)]), b).norm / svdvals(g[Slice(0, 30)])[0].item<double>(), 1, 1e-3);
  }
}

TEST(Solvers, PreconditionersSaveIterations) {
  const Tensor scales = logspace(0, 2, 40, 10, DType::float64);
  const Tensor matrix = unsqueeze(scales, 1) * definite(square_matrix(DType::complex128)) * scales;
  const Tensor b = vector(DType::complex128);
  const Operator jacobi = times(diag(1 / square(scales)));
  const Tensor columns = definite(square_matrix(DType::complex128)) * square(scales);
  for (const auto& [found, want] :
       {std::pair{cg(times(matrix), b, {.rtol = 1e-9, .M = jacobi}), solve(matrix, flatten(b))},
        {gmres(times(matrix), b, {.rtol = 1e-9, .restart = 40, .M = jacobi}), solve(matrix, flatten(b))},
        {lsqr(times(columns), b, zeros_like(b), {.rtol = 1e-9, .M = jacobi}), solve(columns, flatten(b))}}) {
    EXPECT_LT(found.iterations, 40);
    EXPECT_LT(relative_error(found.x, want), 1e-7);
  }
}

TEST(Solvers, EigshFindsTheEnds) {
  for (const DType dtype : usual_dtypes) {
    const Tensor g = square_matrix(dtype, 120);
    const Tensor matrix = g + mH(g) - 3 * eye(120);
    const Tensor all = eigvalsh(matrix);
    for (const char* which : {"SA", "LA", "LM"}) {
      const auto [values, vectors, iterations, converged] =
          eigsh(times(matrix), vector(dtype, 120), 3, {.which = which});
      EXPECT_TRUE(converged);
      EXPECT_LT(relative_error(values, which[1] == 'A' && which[0] == 'L' ? all[Slice(117, {})] : all[Slice(0, 3)]),
                tight(dtype));
      const Tensor rows = flatten(vectors, 1);
      EXPECT_LT(relative_error(matmul(rows, mT(matrix)), unsqueeze(values, 1) * rows), 20 * tight(dtype));
      EXPECT_LT(relative_error(matmul(rows, mH(rows)), eye(3, dtype)), tight(dtype));
    }
  }
  // Its Krylov spaces close at once, and the start is an unwanted eigenvector.
  const Tensor levels = floor(arange(40) / 10);
  const auto found = eigsh(times(diag(levels)), zeros({2, 20}), 2, {.v0 = view(eye(40)[0], {2, 20})});
  EXPECT_CLOSE(found.eigenvalues, full({2}, 3.0), {16});
  EXPECT_CLOSE(eigsh(times(diag(tensor({2.0, -5.0}))), zeros({2, 1}), 2).eigenvalues, tensor({-5.0, 2.0}), {8});
}

TEST(Solvers, ExpmMultiplyFollowsALongEvolution) {
  const Tensor g = square_matrix(DType::float64);
  const Tensor b = vector(DType::float64);
  const auto [values, vectors] = eigh(g + mT(g));
  const Tensor want = matmul(vectors * exp(-30i * values), matmul(mT(vectors), flatten(b)).to(DType::complex128));
  const Solution found = expm_multiply(times(g + mT(g)), b, -30i, {.hermitian = true});
  EXPECT_TRUE(found.converged);
  EXPECT_LT(relative_error(found.x, want), 1e-11);
  EXPECT_SAME(expm_multiply(times(g), b, 0).x, b);
  EXPECT_CLOSE(expm_multiply([](const Tensor& x) { return x; }, b).x, b * std::exp(1.0), {16});
}

TEST(Solvers, FistaMeetsTheConditionsOfTheLasso) {
  const Tensor matrix = square_matrix(DType::complex128)[Slice(0, 24)];
  const Operator forward = times(matrix);
  const Tensor b = vector(DType::complex128, 24);
  const Operator gradient = [&](const Tensor& x) { return times(mH(matrix))(forward(x) - b); };
  const Proximal shrink = [](const Tensor& x, double step) { return softshrink(x, 3 * step); };
  const Tensor start = zeros({2, 20}, DType::complex128);
  const double step = 0.99 / std::pow(operator_norm(forward, start).norm, 2);
  const auto [x, iterations, converged] = fista(gradient, shrink, start, step, {.rtol = 1e-10});
  EXPECT_TRUE(converged && any(x == 0).item<bool>());
  EXPECT_LT(amax(where(x == 0, abs(gradient(x)) - 3, abs(gradient(x) + 3 * sgn(x)))).item<double>(), 1e-6);
  EXPECT_ERROR(LinAlgError, "diverges with the step", fista(gradient, shrink, start, 3 * step));
}

TEST(Solvers, TakeAnyScaleAndFunctionsThatAreOnlyRealLinear) {
  const Tensor matrix = definite(square_matrix(DType::complex64));
  const Tensor b = vector(DType::complex64);
  const Tensor want = solve(matrix, flatten(b));
  for (const double scale : {1e-25, 1e25}) {
    EXPECT_LT(relative_error(cg(times(matrix), b * scale).x, want * scale), 1e-4);
    EXPECT_LT(relative_error(gmres(times(matrix * scale), b).x, want / scale), 1e-4);
    EXPECT_LT(relative_error(lsqr(times(matrix * scale), b * scale, zeros_like(b)).x, want), 1e-4);
    EXPECT_NEAR(operator_norm(times(matrix * scale), b).norm / scale / operator_norm(times(matrix), b).norm, 1, 1e-4);
  }
  const Operator skewed = [](const Tensor& z) { return 3 * z + conj(z); };
  EXPECT_LT(relative_error(skewed(cg(skewed, b).x), b), 1e-5);
  EXPECT_LT(relative_error(skewed(lsqr(skewed, b, zeros_like(b)).x), b), 1e-5);
  EXPECT_NEAR(operator_norm(skewed, b).norm, 4, 1e-5);
  EXPECT_SAME(cg(skewed, zeros_like(b), {.x0 = b}).x, zeros_like(b));
}

TEST(Solvers, ReportProgressAndNeverClaimTooMuch) {
  const Tensor matrix = definite(square_matrix(DType::float32));
  const Operator a = times(matrix);
  const Tensor b = vector(DType::float32);
  Tensor last;
  const Callback stop = [&](const Progress& progress) {
    last = clone(progress.x());
    return progress.iteration < 3 && progress.residual > 0;
  };
  const auto expect_stopped = [&](const Solution& found) {
    EXPECT_TRUE(found.iterations == 3 && !found.converged);
    EXPECT_SAME(found.x, last);
  };
  expect_stopped(cg(a, b, {.callback = stop}));
  expect_stopped(gmres(a, b, {.callback = stop}));
  expect_stopped(lsqr(a, b, zeros_like(b), {.callback = stop}));
  expect_stopped(expm_multiply(a, b, 1, {.callback = stop}));
  expect_stopped(fista(a, {}, b, 0.1, {.callback = stop}));
  const Eigenpairs pairs = eigsh(a, b, 2, {.callback = stop});
  expect_stopped({pairs.eigenvectors, pairs.iterations, pairs.converged});
  EXPECT_FALSE(cg(a, b, {.rtol = 1e-10}).converged || gmres(a, b, {.rtol = 1e-10}).converged ||
               lsqr(a, b, zeros_like(b), {.rtol = 1e-10}).converged);
}

TEST(Solvers, KeepTheirAnswerOnceOnlyRoundingIsLeft) {
  const fft::Nufft plan(random_tensor({100, 2}, DType::float32, 1, -3, 3), {16, 16});
  const Operator normal = [&](const Tensor& x) { return plan.normal(x); };
  const Operator masked = [](const Tensor& x) { return fft::ifft(fft::fft(x) * (arange(16) % 3 == 0)); };
  for (unsigned seed = 1; seed < 6; ++seed) {
    const Tensor image = random_tensor({16, 16}, DType::complex64, seed);
    const Tensor b = plan.adjoint(plan(image));
    EXPECT_LT(relative_error(normal(cg(normal, b, {.rtol = 1e-7}).x), b), 1e-4);
    EXPECT_LT(relative_error(cg(masked, masked(image), {.rtol = 0}).x, masked(image)), 1e-5);
    EXPECT_LT(relative_error(gmres([](const Tensor& x) { return 3 * x; }, image, {.rtol = 0}).x, image / 3), 1e-6);
  }
  EXPECT_TRUE(lsqr(times(diag(linspace(1, 5, 6))), zeros({2, 3}), ones({2, 3})).converged);
}

TEST(Solvers, AreNotMisledByWholePeriodsOrAnEigenvector) {
  const Tensor matrix = tensor({{1, 1}, {1, 0}}, DType::complex128);
  const Tensor v = tensor({{1}, {0}}, DType::complex128);
  const std::complex period(0.0, -2 * std::numbers::pi);
  EXPECT_LT(relative_error(expm_multiply(times(matrix), v, period).x, matmul(matrix_exp(period * matrix), v)), 1e-12);
  const Tensor g = definite(square_matrix(DType::complex128));
  const auto [values, vectors] = eigh(g);
  const Operator shifted = times(g - values[0] * eye(40, DType::float64));
  const Tensor ground = reshape(select(vectors, 1, 0), {2, 20});
  EXPECT_LT(relative_error(expm_multiply(shifted, ground, -1i, {.hermitian = true}).x, ground), 1e-12);
  EXPECT_NEAR(eigsh(shifted, ground, 1, {.which = "SA", .v0 = ground}).eigenvalues.item<double>(), 0, 1e-12);
}

TEST(Solvers, ABreakdownIsAnError) {
  const Tensor g = square_matrix(DType::float32);
  const Tensor b = vector(DType::float32);
  EXPECT_ERROR(LinAlgError, "A is not positive definite", cg(times(g + mT(g)), b));
  EXPECT_ERROR(LinAlgError, "M is not positive definite", cg(times(definite(g)), b, {.M = times(-eye(40))}));
  EXPECT_ERROR(LinAlgError, "singular", gmres(times(diag((arange(40) % 2).to(DType::float32))), b));
  EXPECT_ERROR(LinAlgError, "met nan", gmres(times(g * nan), b));
  EXPECT_ERROR(LinAlgError, "met nan", lsqr(times(g), b * nan, b));
  EXPECT_ERROR(LinAlgError, "not Hermitian", eigsh(times(g), b, 1));
  EXPECT_ERROR(LinAlgError, "not Hermitian", expm_multiply(times(g), b, 1, {.hermitian = true}));
  EXPECT_ERROR(LinAlgError, "left the range", expm_multiply(times(definite(g)), b, 1000));
  EXPECT_ERROR(ShapeError, "the result of A has shape [2, 5]", cg(times(g[Slice(0, 10)]), b));
  EXPECT_ERROR(TypeError, "start from complex ones", cg(times(g * 1i), b));
  EXPECT_ERROR(ValueError, "k is 41", eigsh(times(g), b, 41));
  EXPECT_ERROR(NoDataError, "cannot be traced", compile([&](const Tensor& v) { return cg(times(g), v).x; })(b));
}

}  // namespace
}  // namespace argand::test
