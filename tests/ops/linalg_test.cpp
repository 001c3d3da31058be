#include "ops/linalg_residuals.h"

namespace argand::test {
namespace {

using namespace residuals;
namespace la = linalg;

void expect_lu(const Tensor& a) {
  const auto [p, l, u] = la::lu(a);
  EXPECT_TRUE(multiply_to({p, l, u}, a));
  EXPECT_LE(Dense(l).largest(), 1.42);
}

void expect_qr(const Tensor& a, const std::string& mode) {
  const auto [q, r] = la::qr(a, mode);
  EXPECT_TRUE(multiply_to({q, r}, a));
  EXPECT_TRUE(is_orthonormal(q));
  EXPECT_TRUE(equal(r, triu(r)));
  EXPECT_SAME(la::qr(a, "r").R, narrow(r, 0, 0, std::min(a.size(0), a.size(1))));
}

void expect_svd(const Tensor& a, bool full) {
  const auto [u, s, vh] = la::svd(a, full);
  const int64_t count = s.numel();
  EXPECT_TRUE(multiply_to({narrow(u, 1, 0, count), diag(s), narrow(vh, 0, 0, count)}, a));
  EXPECT_TRUE(is_orthonormal(u));
  EXPECT_TRUE(is_orthonormal(mH(vh)));
  EXPECT_TRUE(equal(s, sort(abs(s), 0, true).values));
  if (is_on_cpu()) {
    EXPECT_SAME(la::svdvals(a), s);
  }
}

void expect_eigh(const Tensor& a) {
  const auto [w, v] = la::eigh(a);
  EXPECT_TRUE(multiply_to({v, diag(w), mH(v)}, a));
  EXPECT_TRUE(is_orthonormal(v));
  EXPECT_SAME(w, sort(w).values);
  EXPECT_SAME(la::eigvalsh(a), w);
}

TEST(Linalg, LuResiduals) {
  for_hard_matrices(rectangles, expect_lu);
  for_hard_matrices(squares, expect_lu);
}

TEST(Linalg, QrResiduals) {
  bool complete = false;
  for_hard_matrices(rectangles,
                    [&](const Tensor& a) { expect_qr(a, (complete = !complete) ? "complete" : "reduced"); });
}

TEST(Linalg, SvdResiduals) {
  bool full = false;
  for_hard_matrices(rectangles, [&](const Tensor& a) { expect_svd(a, full = !full); });
}

TEST(Linalg, EighResiduals) {
  for_hard_matrices(squares, [](const Tensor& a) { expect_eigh(hermitian(a)); });
}

TEST(Linalg, EigResiduals) {
  for_hard_matrices({{1, 1}, {2, 2}, {7, 7}, {19, 19}, {36, 36}, {90, 90}}, [](const Tensor& a) {
    const auto [w, v] = la::eig(a);
    EXPECT_TRUE(multiply_to({a, v}, v * w, Dense(a).largest()));
    EXPECT_CLOSE(la::vector_norm(v, 2, 0), ones({a.size(0)}, real_dtype(a.dtype())),
                 {std::max(8.0, static_cast<double>(a.size(0)) / 4)});
    if (!is_on_cpu()) return;
    EXPECT_SAME(la::eigvals(a), w);
    if (a.is_complex()) return;
    EXPECT_TRUE(equal(sort(imag(w)).values, sort(-imag(w)).values));  // Exact conjugate pairs.
  });
}

TEST(Linalg, SolversSucceedWithSmallResidualsOrSaySo) {
  for_hard_matrices(squares, [](const Tensor& a) {
    const int64_t n = a.size(0);
    const Tensor b = matmul(a, random_tensor({n, 3}, a.dtype()));
    const auto [x, info] = la::solve_ex(a, b);
    if (info.item<int>() == 0) {
      EXPECT_TRUE(solves(a, x, b));
    } else {
      EXPECT_LT(la::matrix_rank(a).item<int64_t>(), n);
      EXPECT_TRUE(all(isnan(x)).item<bool>());
    }
  });
}

TEST(Linalg, CholeskyResiduals) {
  for_hard_matrices(squares, [](const Tensor& a) {
    const double size = std::max(amax(abs(a)).item<double>(), 1e-30);
    const Tensor square = hermitian(matmul(a / size, mH(a / size)) + 0.01 * eye(a.size(0))) * size;
    const Tensor l = la::cholesky(square);
    EXPECT_TRUE(multiply_to({l, mH(l)}, square));
    EXPECT_TRUE(equal(l, tril(l)));
  });
}

TEST(Linalg, SeveralBlocks) {
  const Tensor a = random_tensor({100, 100}, DType::complex64);
  expect_lu(a);
  expect_qr(a, "reduced");
  expect_eigh(hermitian(a));
  expect_svd(a, true);
  expect_qr(random_tensor({2100, 3}, DType::float64), "reduced");
  const Tensor large = positive_definite({300, 300}, DType::float64);
  const Tensor b = random_tensor({300, 2}, DType::float64);
  EXPECT_TRUE(solves(large, cholesky_solve(b, la::cholesky(large)), b));
  EXPECT_TRUE(solves(large, matmul(la::inv(large), b), b));
}

TEST(Linalg, AMatrixGivesTheSameBitsInAnyBatch) {
  const std::function<Tensor(const Tensor&)> calls[] = {
      [](const Tensor& a) { return la::inv(a); },
      [](const Tensor& a) { return la::solve(a, narrow(a, -1, 0, 1) + 1); },
      [](const Tensor& a) { return la::lu_factor(a).LU; },
      [](const Tensor& a) { return la::lu_factor(a).pivots; },
      [](const Tensor& a) { return la::solve_triangular(a, mT(a), {.upper = false}); },
      [](const Tensor& a) { return la::cholesky(a + 100 * eye(a.size(-1))); }};
  for (const DType dtype : usual_dtypes) {
    for (const Dims& shape : {Dims{37, 3, 3}, Dims{2, 9, 8, 8}, Dims{17, 16, 16}, Dims{3, 18, 18}}) {
      const Tensor a = random_tensor(shape, dtype);
      for (const auto& call : calls) {
        TensorList each;
        for (const Tensor& matrix : unbind(flatten(a, 0, -3))) each.push_back(call(matrix));
        for (const Layout layout : all_layouts)
          EXPECT_SAME(flatten(call(with_layout(a, layout)), 0, a.dim() - 3), stack(each));
      }
    }
  }
}

TEST(Linalg, ThreadsChangeNoBitAndNoError) {
  const Tensor a = random_tensor({3001, 6, 6}, DType::complex64);
  const Tensor broken = clone(a);
  broken[1500] = nan;
  broken[2999] = nan;
  TensorList results;
  for (const int threads : {1, 3}) {
    const ThreadCount scope(threads);
    results.push_back(cat({la::inv(a), la::svd(a).U}));
    EXPECT_ERROR(LinAlgError, "batch index [1500]", la::inv(broken));
    EXPECT_ERROR(LinAlgError, "batch index [1500]", la::svdvals(broken));
  }
  EXPECT_SAME(results[0], results[1]);
}

TEST(Linalg, CompiledCallsWriteIntoAnyLayout) {
  using Call = Tensor (*)(const Tensor&);
  for (const Call call :
       {Call{[](const Tensor& a) { return la::solve(a, conj(a)); }},
        Call{[](const Tensor& a) { return la::cholesky(a); }}, Call{[](const Tensor& a) { return la::svd(a).Vh; }}}) {
    const auto compiled = compile([call](const Tensor& a) { return call(a); });
    for (const int64_t n : {4, 18}) {
      const Tensor a = positive_definite({9, n, n}, DType::complex64);
      for (const Layout layout : all_layouts) {
        const Tensor in_place = with_layout(a, layout);
        compiled.into(in_place, in_place);
        EXPECT_SAME(in_place, call(a));
      }
    }
  }
}

TEST(Linalg, EverySideAndTriangle) {
  for (const int64_t n : {5, 21}) {
    const Tensor a = random_tensor({n, n}, DType::complex128);
    const auto [lu, pivots] = la::lu_factor(a);
    for (const bool left : {true, false}) {
      const Tensor b = random_tensor(left ? Dims{n, 2} : Dims{2, n}, DType::complex128, 2);
      const auto holds = [&](const Tensor& matrix, const Tensor& x) {
        return left ? solves(matrix, x, b) : solves(mT(matrix), mT(x), mT(b));
      };
      EXPECT_TRUE(holds(a, la::solve(a, b, {.left = left})));
      EXPECT_TRUE(holds(a, la::lu_solve(lu, pivots, b, {.left = left})));
      EXPECT_TRUE(holds(mH(a), la::lu_solve(lu, pivots, b, {.left = left, .adjoint = true})));
      for (const bool upper : {true, false}) {
        const Tensor strict = upper ? triu(a, 1) : tril(a, -1);
        const Tensor unread = where(strict == 0, nan, a);
        EXPECT_TRUE(holds(strict + eye(n), la::solve_triangular(unread, b, {upper, left, true})));
        EXPECT_TRUE(holds(strict + diag(diag(a)), la::solve_triangular(a, b, {upper, left})));
      }
    }
    const Tensor square = hermitian(positive_definite({n, n}, DType::complex128));
    const Tensor only_upper = where(triu(square) == 0, nan, square);
    const Tensor u = la::cholesky(only_upper, {.upper = true});
    EXPECT_TRUE(multiply_to({mH(u), u}, square));
    EXPECT_TRUE(solves(square, cholesky_inverse(u, true), eye(n, DType::complex128)));
    EXPECT_SAME(la::eigh(only_upper, "U").eigenvectors, la::eigh(square).eigenvectors);
  }
}

TEST(Linalg, BroadcastsAndPromotes) {
  for (const int64_t n : {3, 20}) {
    const Tensor a = random_tensor({2, 1, n, n}, DType::float64);
    const Tensor b = random_tensor({4, n, 2}, DType::complex64);
    const la::SolveExResult solved = la::solve_ex(a, b);
    EXPECT_SAME(solved.info, zeros({2, 1}, DType::int32));
    const auto [lu, pivots] = la::lu_factor(a);
    const Tensor from_factors = la::lu_solve(lu, pivots, b);
    for_each_index({2, 4}, [&](const Dims& i) {
      for (const Tensor& solution : {solved.result, from_factors})
        EXPECT_TRUE(solves(a[{i[0], 0}], solution[{i[0], i[1]}], b[i[1]].to(DType::complex128)));
    });
    EXPECT_EQ(la::solve(a, ones({n})).shape(), Dims({2, 1, n}));
    EXPECT_EQ(la::solve(a, ones({2, 1, n})).shape(), Dims({2, 1, n}));
  }
  const Tensor half = random_tensor({4, 4}, DType::complex32);
  EXPECT_SAME(la::inv(half), la::inv(half.to(DType::complex64)).to(DType::complex32));
  EXPECT_EQ(la::svd(half).S.dtype(), DType::float16);
}

TEST(Linalg, AFailureCostsOnlyItsOwnMatrix) {
  for (const int64_t n : {4, 40}) {
    const Tensor good = positive_definite({2, 10, n, n}, DType::complex64);
    const Tensor a = clone(good);
    a[{1, 3, n - 2}] = 0;
    const Tensor info = zeros({2, 10}, DType::int32);
    info[{1, 3}] = n;
    const auto spoiled = [&](const Tensor& result) {
      return where(reshape(info, {2, 10, 1, 1}) != 0, nan * 1i, result);
    };
    EXPECT_SAME(la::inv_ex(a).info, info);
    EXPECT_SAME(la::lu_factor_ex(a).info, info);
    EXPECT_SAME(la::inv_ex(a).inverse, spoiled(la::inv(good)));
    EXPECT_EQ((la::det(a / 100)[{1, 3}].item<std::complex<double>>()), 0.0);
    EXPECT_SAME(la::cholesky_ex(a).info, clamp_max(info, n - 1));
    EXPECT_SAME(cholesky_solve(good, la::cholesky_ex(a).L), spoiled(cholesky_solve(good, la::cholesky(good))));
    const std::string where_it_is = ": the matrix at batch index [1, 3] ";
    EXPECT_ERROR(LinAlgError, "aten::linalg_inv" + where_it_is + "is singular: pivot " + std::to_string(n), la::inv(a));
    EXPECT_ERROR(LinAlgError, where_it_is + "is singular", la::solve_ex(a, a, {.check_errors = true}));
    EXPECT_ERROR(LinAlgError, where_it_is + "is singular", la::lu_factor(a));
    EXPECT_ERROR(LinAlgError, where_it_is + "is singular", la::solve_triangular(a, a, {.upper = true}));
    EXPECT_ERROR(LinAlgError, "minor of order " + std::to_string(n - 1) + " is not positive", la::cholesky(a));
  }
  EXPECT_ERROR(LinAlgError, "the matrix is singular", la::inv(ones({2, 2})));
  EXPECT_ERROR(LinAlgError, "is singular", compile([](const Tensor& a) { return la::inv(a) + 1; })(ones({2, 2})));
}

TEST(Linalg, NothingThatIsNotFinitePasses) {
  using Call = std::function<Tensor(const Tensor&)>;
  const Call refusing[] = {[](const Tensor& a) { return la::inv(a); },
                           [](const Tensor& a) { return la::inv(mT(a)); },
                           [](const Tensor& a) { return la::lu_factor(narrow(a, 1, 0, 2)).LU; },
                           [](const Tensor& a) { return la::lu_factor(mT(narrow(a, 1, 0, 2))).LU; },
                           [](const Tensor& a) { return la::cholesky(a); },
                           [](const Tensor& a) { return la::eigvalsh(a); },
                           [](const Tensor& a) { return la::eigvals(a); },
                           [](const Tensor& a) { return la::pinv(a); },
                           [](const Tensor& a) { return la::matrix_rank(a); }};
  const Call spreading[] = {[](const Tensor& a) { return la::det(a); },
                            [](const Tensor& a) { return la::slogdet(a).logabsdet; },
                            [](const Tensor& a) { return la::qr(a).R; }, [](const Tensor& a) { return la::cond(a, 1); },
                            [](const Tensor& a) { return la::matrix_exp(a); }};
  for (const int64_t n : {3, 20}) {
    for (const Scalar& bad : {Scalar(nan), Scalar(-inf), Scalar(std::complex(1.0, nan))}) {
      for (const Dims& at : {Dims{0, 0}, Dims{1, 1}, Dims{n - 1, 0}}) {
        const Tensor a = eye(n, bad.is_complex() ? DType::complex64 : DType::float64);
        a[{at[0], at[1]}] = bad;
        for (const Call& call : refusing) EXPECT_ERROR(LinAlgError, "contains NaN or infinity", call(a));
        for (const Call& call : spreading) EXPECT_FALSE(all(isfinite(call(a))).item<bool>());
        EXPECT_NE(la::inv_ex(a).info.item<int>(), 0);
        EXPECT_NE(la::cholesky_ex(a).info.item<int>(), 0);
      }
    }
  }
}

TEST(Linalg, PivotsMayBeSubnormalOrHuge) {
  for (const int64_t n : {2, 20}) {
    for (const double scale : {0x1p-140, 0x1p126}) {
      const Tensor a = (eye(n) * scale) * (1.0 + 1i);
      EXPECT_CLOSE(la::solve(a, full({n}, scale)), full({n}, 0.5 - 0.5i));
      EXPECT_CLOSE(la::slogdet(a).logabsdet, scalar_tensor(static_cast<double>(n) * std::log(scale * std::sqrt(2))),
                   {64});
    }
  }
}

TEST(Linalg, EmptyShapes) {
  const Tensor none = zeros({2, 0, 0}, DType::complex64);
  EXPECT_SAME(la::det(none), ones({2}, DType::complex64));
  EXPECT_SAME(la::cholesky_ex(none).info, zeros({2}, DType::int32));
  EXPECT_SAME(la::inv(none), none);
  EXPECT_SAME(la::matrix_exp(none), none);
  EXPECT_SAME(la::eig(none).eigenvectors, none);
  EXPECT_SAME(la::eigh(none).eigenvalues, zeros({2, 0}));
  EXPECT_SAME(la::inv(zeros({0, 3, 3})), zeros({0, 3, 3}));
  EXPECT_SAME(la::solve(eye(3), zeros({3, 0})), zeros({3, 0}));
  EXPECT_SAME(la::solve(eye(30), zeros({30, 0})), zeros({30, 0}));
  const Tensor tall = zeros({3, 0}, DType::complex64);
  EXPECT_SAME(la::svd(tall).U, eye(3, DType::complex64));
  EXPECT_TRUE(equal(la::svd(mT(tall)).Vh, eye(3, DType::complex64)));
  EXPECT_SAME(la::qr(tall, "complete").Q, eye(3, DType::complex64));
  EXPECT_SAME(la::lu(tall).P, eye(3, DType::complex64));
  EXPECT_SAME(la::lu(zeros({0, 30})).U, zeros({0, 30}));
  EXPECT_SAME(la::lstsq(zeros({0, 3}), zeros({0, 2})).solution, zeros({3, 2}));
  EXPECT_SAME(la::matrix_norm(tall, 2), scalar_tensor(0.0));
}

TEST(Linalg, KnownValues) {
  const Tensor a = tensor({{1.0, 2.0}, {3.0, 4.0}});
  const auto number = [&](double value) { return scalar_tensor(value, a.dtype()); };
  expect_call("aten::linalg_det", {a}, number(-2));
  expect_call("aten::linalg_slogdet", {a}, {number(-1), number(std::log(2))});
  expect_call("aten::linalg_matrix_power", {a, -2}, tensor({{5.5, -2.5}, {-3.75, 1.75}}), {16});
  expect_call("aten::linalg_matrix_power", {a, 5}, tensor({{1069.0, 1558.0}, {2337.0, 3406.0}}));
  expect_call("aten::linalg_vander", {tensor({2, 3, 5})}, tensor({{1, 2, 4}, {1, 3, 9}, {1, 5, 25}}).to(DType::int64));
  expect_call("aten::linalg_cross", {tensor({1, 2, 3}), tensor({4, 5, 6})}, tensor({-3, 6, -3}));
  expect_call("aten::linalg_vecdot", {tensor({1.0 + 2i, 3.0 - 1i}), tensor({2i, 1.0 + 1i})}, tensor(6.0 + 6i));
  EXPECT_CLOSE(la::matrix_norm(a), number(std::sqrt(30)));
  EXPECT_CLOSE(la::norm(a, "nuc"), number(std::sqrt(34)));
  EXPECT_CLOSE(la::norm(a, -1), number(4));
  EXPECT_CLOSE(la::norm(a, 0, 1), tensor({2.0, 2.0}));
  EXPECT_CLOSE(la::matrix_norm(a, inf), number(7));
  EXPECT_CLOSE(la::cond(a, 1), number(21));
  EXPECT_CLOSE(la::cond(a), number((15 + std::sqrt(221)) / 2), {32});
  EXPECT_CLOSE(la::cond(ones_like(a), "fro"), number(inf));
  EXPECT_CLOSE(la::cond(zeros_like(a)), number(inf));
}

TEST(Linalg, ExponentialOfARotationGenerator) {
  for (const DType dtype : usual_dtypes) {
    for (const double angle : {0.0, 1e-20, 0.99, 40.0}) {
      const Tensor pair = tensor({{0.0, -1.0}, {1.0, 0.0}}).to(dtype) * angle;
      const auto t = real(pair.to(DType::complex128))[{1, 0}].item<double>();
      const Tensor rotation =
          (eye(2, DType::float64) * std::cos(t) + sgn(pair) * scalar_tensor(std::sin(t), DType::float64));
      for (const int64_t copies : {1, 18}) {
        const Tensor blocks = eye(copies);
        EXPECT_CLOSE(la::matrix_exp(kron(blocks, pair)), kron(blocks, rotation).to(dtype), {4 + 2 * angle, 1});
      }
    }
  }
}

TEST(Linalg, ExponentialOfAComplexJordanBlock) {
  const std::complex<double> z(0.5, 2);
  const Tensor nilpotent = tensor({{0.0, 3.0}, {0.0, 0.0}}).to(DType::float64);
  const Tensor identity = eye(2, DType::complex128);
  expect_call("aten::linalg_matrix_exp", {identity * z + nilpotent}, (identity + nilpotent) * std::exp(z), {32, 1});
}

TEST(Linalg, LeastSquaresOfAnyRank) {
  // The best constant for (1, 2, 6) is 3, and the two equal columns share it.
  const auto fit = la::lstsq(ones({3, 2}), tensor({1.0F, 2.0F, 6.0F}), {}, {.driver = "gelsd"});
  EXPECT_CLOSE(fit.solution, tensor({1.5F, 1.5F}), {8});
  EXPECT_CLOSE(fit.residuals, tensor({14.0F}), {8});
  EXPECT_CLOSE(fit.singular_values, tensor({std::sqrt(6.0F), 0.0F}), {8, 1});
  EXPECT_EQ(fit.rank.item<int>(), 1);
  const Tensor a = matmul(random_tensor({9, 3}, DType::complex128), random_tensor({3, 6}, DType::complex128, 2));
  for (const bool is_hermitian : {false, true}) {
    const Tensor matrix = is_hermitian ? hermitian(-matmul(a, mH(a))) : a;
    const Tensor inverse = la::pinv(matrix, {.hermitian = is_hermitian});
    EXPECT_TRUE(multiply_to({matrix, inverse, matrix}, matrix));
    EXPECT_TRUE(multiply_to({inverse, matrix, inverse}, inverse));
    EXPECT_EQ(la::matrix_rank(matrix, {.hermitian = is_hermitian}).item<int>(), 3);
  }
  EXPECT_EQ(la::matrix_rank(diag(tensor({5.0, 0.5, 0.01})), {.atol = 0.1}).item<int>(), 2);
  EXPECT_EQ(la::matrix_rank(diag(tensor({5.0, 0.5, 0.01})), {.rtol = 0.2}).item<int>(), 1);
}

TEST(Linalg, ChainsAndTensorSystems) {
  TensorList chain;
  const Dims sides = {4, 9, 2, 8, 3, 7};
  for (int i = 0; i < 5; ++i) chain.push_back(round(random_tensor({sides[i], sides[i + 1]}, DType::float64, i)));
  EXPECT_TRUE(multiply_to(chain, la::multi_dot(chain)));
  EXPECT_TRUE(equal(la::multi_dot({chain[0][1], chain[1], chain[2], chain[3], select(chain[4], 1, 2)}),
                    la::multi_dot(chain)[{1, 2}]));
  const Tensor a = random_tensor({6, 2, 3}, DType::complex128);
  const Tensor b = random_tensor({6}, DType::complex128, 2);
  const Tensor x = la::tensorsolve(permute(a, {1, 0, 2}), b, {0, 2});
  EXPECT_EQ(x.shape(), Dims({2, 3}));
  EXPECT_TRUE(solves(reshape(a, {6, 6}), reshape(x, {6, 1}), unsqueeze(b, 1)));
  EXPECT_CLOSE(matmul(la::tensorinv(a, 1), b), x, {100, 1});
}

TEST(Linalg, Misuse) {
  const Tensor a = eye(3);
  EXPECT_ERROR(ShapeError, "got shape [3], but needs a matrix", la::svd(ones({3})));
  EXPECT_ERROR(ShapeError, "got shape [2, 3], but the matrices must be square", la::det(ones({2, 3})));
  EXPECT_ERROR(TypeError, "got int64, but needs floating point or complex", la::inv(eye(2, DType::int64)));
  EXPECT_ERROR(ShapeError, "the right side needs 3 rows, but it is [2, 4]", la::solve(a, ones({2, 4})));
  EXPECT_ERROR(ShapeError, "with left=false it must hold matrices", la::solve(a, ones({3}), {.left = false}));
  EXPECT_ERROR(ValueError, "mode is 'full', but must be reduced, complete or r", la::qr(a, "full"));
  EXPECT_ERROR(ValueError, "UPLO is 'X', but must be L or U", la::eigh(a, "X"));
  EXPECT_ERROR(ValueError, "the order is 3", la::matrix_norm(a, 3));
  EXPECT_ERROR(ValueError, "driver is 'fast'", la::lstsq(a, a, {}, {.driver = "fast"}));
  EXPECT_ERROR(NotImplementedError, "LU always pivots", la::lu(a, {.pivot = false}));
  EXPECT_ERROR(IndexError, "got the pivot 0, but pivots count rows from 1 to 3",
               la::lu_solve(a, zeros({3}, DType::int32), a));
  EXPECT_ERROR(TypeError, "must be int32", la::lu_solve(a, ones({3}), a));
}

}  // namespace
}  // namespace argand::test
