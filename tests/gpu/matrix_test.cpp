// Products, gates and factorisations, beside the CPU's.

#include "gpu/watched.h"

namespace argand::test {

namespace {

using In = const Tensor&;

// A short sum, a long one, tiles with ragged edges, and tiles with their terms cut into runs.
TEST(DeviceProducts, TakeEveryShape) {
  const std::pair<Dims, Dims> shapes[] = {{{5, 1, 4, 3}, {2, 3, 4}}, {{3, 300}, {300}},        {{20'000}, {20'000}},
                                          {{2, 70, 21}, {21, 130}},  {{16, 1100}, {1100, 17}}, {{3, 0}, {0, 2}}};
  std::vector<std::pair<DType, DType>> dtypes{{DType::complex64, DType::complex64}};
  if (is_thorough()) {
    for (const DType dtype : all_dtypes) dtypes.emplace_back(dtype, dtype);
    dtypes.emplace_back(DType::int16, DType::complex128);
    dtypes.emplace_back(DType::complex64, DType::float32);
  }
  for (const auto& [left, right] : dtypes) {
    for (const auto& [a_shape, b_shape] : shapes) {
      const Tensor a = random_tensor(a_shape, left);
      const Tensor b = random_tensor(b_shape, right, 2);
      for (const Layout layout : all_layouts) {
        EXPECT_CLOSE(on_host(matmul(on_device(a, layout), on_device(b))), matmul(a, b), {32, 3 * std::sqrt(a.size(-1))})
            << left << ' ' << a_shape;
      }
    }
  }
}

TEST(DeviceProducts, TakeTransposesAndConjugates) {
  const Tensor a = random_tensor({40, 33}, DType::complex64);
  const auto gram = [](In x) { return mm(mH(x), x); };
  const Tensor moved = on_device(a);
  EXPECT_EQ(growth_of(counts().launches, [&] { EXPECT_CLOSE(on_host(compile(gram)(moved)), gram(a), {16, 100}); }), 1);
  EXPECT_CLOSE(on_host(vdot(moved[0], moved[1])), vdot(a[0], a[1]), {16, 10});
}

TEST(DeviceGates, MergeAndMeasure) {
  const auto circuit = [](Tensor state, Tensor gate) {
    apply_controlled_(apply_matrix_(state, gate, 0), gate, 1, 0);
    return pauli_expectation(apply_diagonal_(state, gate[0], 2), "XYZ");
  };
  const Tensor state = random_tensor({2, 2, 2}, DType::complex64);
  const Tensor gate = random_tensor({2, 2}, DType::complex64, 2) / 2;
  EXPECT_CLOSE(on_host(compile(circuit, {.reassociate = true})(on_device(state), on_device(gate))),
               circuit(clone(state), gate), {16, 30});
  EXPECT_SAME(on_host(sample_outcomes(on_device(state), 9, {Generator(1)})), sample_outcomes(state, 9, {Generator(1)}));
}

TEST(DeviceGates, ApplyInPlace) {
  const Tensor state = random_tensor({2, 3, 2, 4, 2}, DType::complex64);
  for (const Dims& dims : {Dims{2}, Dims{4, 1}, Dims{0, 3, 1}}) {
    const int64_t order = detail::checked_numel(detail::pick(state.shape(), dims));
    const Tensor matrix = random_tensor({order, order}, DType::complex64, 2);
    const Tensor moved = on_device(state, Layout::strided);
    EXPECT_CLOSE(on_host(apply_matrix_(moved, mT(on_device(matrix)), dims)), apply_matrix(state, mT(matrix), dims),
                 {16, 30});
  }
}

TEST(DeviceLinalg, SolvesSmallSystemsWithoutTheHost) {
  for (const DType dtype : is_thorough() ? usual_dtypes : std::vector{DType::complex64}) {
    for (const int64_t n : is_thorough() ? Dims{1, 2, 3, 8, 9, 32} : Dims{3, 12}) {
      const Tensor a = flip(random_tensor({2, 5, n, n}, dtype) + eye(n) * (2 * n), -1);
      const Tensor b = random_tensor({5, n, 2}, dtype, 2);
      const auto results = [](In x, In y) {
        const auto [lu, pivots, info] = linalg::lu_factor_ex(x);
        return TensorList{linalg::solve(x, y),
                          linalg::inv(x),
                          linalg::cholesky(matmul(x, mH(x))),
                          lu,
                          pivots,
                          linalg::solve_triangular(lu, y, {.upper = true})};
      };
      const TensorList want = results(a, b);
      const Tensor there[] = {on_device(a), on_device(b)};
      const Profiler profiler;
      const TensorList got = results(there[0], there[1]);
      EXPECT_THAT(profiler.table(), testing::Not(testing::HasSubstr("download")));
      for (std::size_t i = 0; i < got.size(); ++i) EXPECT_CLOSE(on_host(got[i]), want[i], {64, 1}) << n << ' ' << i;
    }
  }
}

TEST(DeviceLinalg, FailsAsTheCpuDoes) {
  const Tensor a = repeat(eye(3, DType::complex64), {4, 1, 1});
  a[{2, 1, 1}] = 0;
  const Tensor moved = on_device(a);
  EXPECT_ERROR(LinAlgError, "batch index [2] is singular: pivot 2", linalg::inv(moved));
  EXPECT_ERROR(LinAlgError, "batch index [2] is not positive definite: its leading minor of order 2",
               linalg::cholesky(moved));
  EXPECT_ERROR(LinAlgError, "is singular: pivot 2", compile([](In x) { return linalg::inv(x) + 1; })(moved));
  const auto [inverse, info] = linalg::inv_ex(moved);
  EXPECT_EQ(info.to_vector<int>(), std::vector({0, 0, 2, 0}));
  EXPECT_CLOSE(on_host(inverse), linalg::inv_ex(a).inverse, exactly);
  moved[{0, 2, 0}] = nan;
  EXPECT_ERROR(LinAlgError, "batch index [0] contains NaN", linalg::inv(moved));
}

TEST(DeviceLinalg, ShowsWhatGoesThroughTheHost) {
  const Tensor a = random_tensor({40, 40}, DType::complex64);
  const Tensor moved = on_device(a);
  for (const auto function : {+[](In x) { return linalg::inv(x); }, +[](In x) { return linalg::svdvals(x); }}) {
    const Tensor want = function(a);
    const Profiler profiler;
    const Tensor got = function(moved);
    EXPECT_THAT(profiler.table(), testing::AllOf(testing::HasSubstr("download_"), testing::HasSubstr("upload_")));
    EXPECT_EQ(got.device(), device());
    EXPECT_SAME(on_host(got), want);
    EXPECT_SAME(on_host(compile(function)(moved)), want);
  }
}

}  // namespace

}  // namespace argand::test
