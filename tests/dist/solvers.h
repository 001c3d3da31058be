#pragma once

#include "dist/support.h"

namespace argand::test {

/// A stencil along the rows of a [5, 3] array, so that seven ranks have empty parts. It is Hermitian if the weights of
/// the two neighbours are conjugates. The answers come from its dense matrix.
struct Stencil {
  Sharded operator()(const Sharded& x) const {
    const Tensor around = dist::halo(x, {1, 0});
    return x.with_local(before * slice(around, 0, 0, -2) + 3 * slice(around, 0, 1, -1) + after * slice(around, 0, 2));
  }
  Tensor matrix() const {
    const Tensor line = ones({4}, DType::complex128);
    return 3 * eye(5, DType::complex128) + diag(before * line, -1) + diag(after * line, 1);
  }

  std::complex<double> before;
  std::complex<double> after;
};

constexpr Stencil hermitian{{1, 0.5}, {1, -0.5}};
constexpr Stencil skewed{{1, 0.5}, -0.25};

struct Solvers : testing::Test {
  const Tensor whole = Chooser().tensor({5, 3}, DType::complex128);
  const Sharded b = dist::shard(world(), whole, 0);
};

TEST_F(Solvers, LinearSystems) {
  const auto scaled_by_columns = [](const Sharded& r) { return dist::reshard(r.with_local(r.local() / 3), 1); };
  const dist::Solution found =
      dist::cg(hermitian, b, {.x0 = dist::reshard(b, 1), .rtol = 1e-12, .M = scaled_by_columns});
  EXPECT_TRUE(found.converged);
  EXPECT_EQ(found.iterations, 5);  // As many as there are eigenvalues.
  EXPECT_TRUE(holds(found.x, linalg::solve(hermitian.matrix(), whole), 1e-11));
  EXPECT_TRUE(holds(dist::gmres(skewed, b, {.rtol = 1e-12}).x, linalg::solve(skewed.matrix(), whole), 1e-11));
}

TEST_F(Solvers, LeastSquaresBetweenTwoShapes) {
  const Tensor weights = tensor({1.0, 2.0, -1.0}, DType::float64);
  const auto spread = [&](const Sharded& x) { return b.with_local(skewed(x).local() * weights); };
  const Sharded x0 = dist::shard(world(), zeros({5, 1}, DType::complex128), 0);
  const auto adjoint = [&](const Sharded& y) {
    return Stencil{std::conj(skewed.after), std::conj(skewed.before)}(x0.with_local(sum(y.local() * weights, 1, true)));
  };
  const Tensor expected = linalg::solve(skewed.matrix(), sum(whole * weights, 1, true) / 6);
  EXPECT_TRUE(holds(dist::lsqr(spread, b, x0, {.rtol = 1e-12, .adjoint = adjoint}).x, expected, 1e-10));
  EXPECT_ON_ALL(ValueError, "set .adjoint", dist::lsqr(spread, b, x0, {}));
}

TEST_F(Solvers, EigenpairsAndTheExponential) {
  const Sharded like = dist::shard(world(), zeros({5, 1}, DType::complex128), 0);
  const dist::Eigenpairs pairs = dist::eigsh(hermitian, like, 2, {.which = "SA"});
  EXPECT_TRUE(is_near(pairs.eigenvalues, slice(linalg::eigvalsh(hermitian.matrix()), 0, 0, 2), 1e-10));
  const Tensor vectors = dist::gather(pairs.eigenvectors);
  EXPECT_TRUE(is_near(matmul(hermitian.matrix(), vectors), view(pairs.eigenvalues, {2, 1, 1}) * vectors, 1e-10));
  EXPECT_TRUE(is_near(sum(abs2(vectors)), scalar_tensor(2, DType::float64), 1e-10));
  const Tensor later = mm(linalg::matrix_exp(-0.5i * hermitian.matrix()), whole);
  EXPECT_TRUE(holds(dist::expm_multiply(hermitian, b, -0.5i, {.hermitian = true}).x, later, 1e-10));
}

TEST_F(Solvers, OneRankStopsOrFailsThemAll) {
  dist::CgOptions options;
  if (is_last_rank()) options.callback = [](const dist::Progress& progress) { return progress.iteration < 2; };
  EXPECT_EQ(dist::cg(hermitian, b, options).iterations, 2);
  int calls = 0;
  const auto faulty = [&](const Sharded& x) {
    if (++calls == 2 && is_last_rank()) throw IndexError("in the operator");
    return hermitian(x);
  };
  EXPECT_ON_ALL(IndexError, "dist::cg: in the operator", dist::cg(faulty, b));
  EXPECT_ON_ALL(LinAlgError, "not positive definite", dist::cg(Stencil{-9, -9}, b));
}

}  // namespace argand::test
