#include <algorithm>

#include "support/allocations.h"
#include "support/harness.h"
#include "support/tuned.h"

namespace argand::test {
namespace {

Array applied(const Tensor& state, const Tensor& gate, const Dims& dims) {
  const Array x(state);
  const Array matrix(gate);
  Array y(state.shape());
  for_each_index(state.shape(), [&](const Dims& index) {
    int64_t row = 0;
    for (const int64_t dim : dims) row = row * state.size(dim) + index[dim];
    Dims from = index;
    Number total = 0;
    for (int64_t column = 0; column < gate.size(0); ++column) {
      for (int64_t i = dims.size() - 1, rest = column; i >= 0; rest /= state.size(dims[i--]))
        from[dims[i]] = rest % state.size(dims[i]);
      total += matrix[{row, column}] * x[from];
    }
    y[index] = total;
  });
  return y;
}

TEST(ApplyMatrix, MatchesTheSumOnAnyAxes) {
  std::mt19937 random(3);
  const Dims shapes[] = {Dims::filled(8, 2), Dims::filled(7, 2), {3, 2, 4, 16}, {4, 3, 5}, {2, 1, 70, 4}};
  for (int round = 0; round < 200; ++round) {
    const Dims& shape = shapes[random() % 5];
    Dims dims = Dims::range(0, shape.size());
    std::shuffle(dims.begin(), dims.end(), random);
    dims = dims.slice(0, std::min<int64_t>(shape.size(), static_cast<int64_t>(random() % 6)));
    while (detail::checked_numel(detail::pick(shape, dims)) > 32) dims.pop_back();
    const int64_t order = detail::checked_numel(detail::pick(shape, dims));
    const DType dtype = round % 16 == 0 ? DType::complex32 : usual_dtypes[random() % 4];
    const Tensor state = with_layout(random_tensor(shape, dtype, 1), all_layouts[random() % 3]);
    const Tensor gate = mT(random_tensor({order, order}, round % 3 == 0 ? real_dtype(dtype) : dtype, 2));
    const Array want = applied(state, gate, dims);
    const BackendScope backend(round % 7 == 0 ? "reference" : "cpu");
    EXPECT_TRUE(apply_matrix_(state, gate, dims).is_same(state));
    EXPECT_CLOSE(state, want, {8, 10}) << shape << dims << dtype << state.strides();
  }
}

TEST(ApplyMatrix, RunsOnThreadsAndUnderCompile) {
  const Tensor gate = random_tensor({4, 4}, DType::complex64, 2);
  const auto circuit = [&](const Tensor& state) {
    const Tensor before = state * 2;
    apply_matrix_(apply_matrix_(state, gate, {-1, 0}), gate, {3, 4});
    return apply_matrix_(before + state, gate, {1, 2});
  };
  for (const Dims& shape : {Dims::filled(18, 2), Dims{2, 2, 2, 2, 2, 3001, 2}}) {
    const Tensor state = randn(shape, DType::complex64);
    const Tensor copy = clone(state);
    EXPECT_LT(amax(abs(apply_matrix(state, gate, {3, -1}) - apply_matrix_(clone(state), gate, {3, -1}))).item<double>(),
              1e-5);
    const Tensor want = (ThreadCount(1), circuit(copy));
    const ThreadCount threads(3);
    EXPECT_TRUE(equal(compile(circuit)(state), want));
    EXPECT_TRUE(equal(state, copy));
  }
}

TEST(ApplyMatrix, ReadsTheMatrixFirstAndRefusesMisfits) {
  const Tensor state = tensor({{1.0, 2.0}, {3.0, 4.0}});
  EXPECT_SAME(apply_matrix_(state, state, 0), tensor({{7.0, 10.0}, {15.0, 22.0}}));
  EXPECT_ERROR(ShapeError, "must be [4, 4], but it is [2, 2]", apply_matrix_(state, state, {0, 1}));
  EXPECT_ERROR(TypeError, "self must be complex too", apply_matrix_(state, state * 1i, 0));
  EXPECT_ERROR(ValueError, "share memory", apply_matrix_(expand(ones({2}), {2, 2}), state, 0));
  EXPECT_THROW(apply_matrix_(state, eye(4), {0, 0}), Error);
}

// Shuffled dimensions of a state of eight qubits in any layout.
struct Qubits {
  explicit Qubits(unsigned seed)
      : state(with_layout(random_tensor(Dims::filled(8, 2), usual_dtypes[seed % 4], seed), all_layouts[seed / 4 % 3])) {
    std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  }

  Tensor state;
  Dims order = Dims::range(0, 8);
};

TEST(ApplyMatrix, FindsTheBlocksOfAMatrix) {
  for (unsigned seed = 0; seed < 96; ++seed) {
    const auto [state, order] = Qubits(seed);
    // Entries whose row and column differ in the bits of a mask are zero, and the first block is often an identity.
    const Tensor differing = unsqueeze(arange(8), 1) ^ arange(8);
    const Tensor gate = random_tensor({8, 8}, state.dtype()) * ((differing & seed / 12) == 0);
    if (seed % 5 < 3) copy_(slice(gate, 0, 0, 4), eye(4, 8));
    const Array want = applied(state, gate, order.slice(0, 3));
    EXPECT_CLOSE(apply_matrix_(state, gate, order.slice(0, 3)), want, {8, 10}) << seed;
  }
}

TEST(ApplyDiagonal, IsTheMatrixWithThatDiagonal) {
  for (unsigned seed = 0; seed < 14; ++seed) {
    const auto [state, order] = Qubits(seed);
    const Dims dims = order.slice(0, seed % 7);
    const Tensor diagonal = random_tensor({1 << dims.size()}, state.dtype());
    const Array want = applied(state, diag_embed(diagonal), dims);
    EXPECT_TRUE(apply_diagonal_(state, diagonal, dims).is_same(state));
    EXPECT_CLOSE(state, want, {8, 4}) << seed;
  }
  EXPECT_ERROR(ShapeError, "must be [4], but it is [2]", apply_diagonal_(ones({2, 2}), ones({2}), {0, 1}));
  EXPECT_ERROR(TypeError, "complex too", apply_diagonal_(ones({2, 2}), tensor({1i, 1i}), 0));
}

TEST(ApplyControlled, ActsWhereAllControlsAreOne) {
  for (unsigned seed = 0; seed < 28; ++seed) {
    const Qubits qubits(seed);
    const Dims dims = qubits.order.slice(0, 1 + seed % 2);
    const Dims controls = qubits.order.slice(2, 2 + seed % 7);
    const Tensor gate = random_tensor(Dims::filled(2, 1 << dims.size()), qubits.state.dtype());
    const Array everywhere = applied(qubits.state, gate, dims);
    Array want(qubits.state);
    for_each_index(want.shape, [&](const Dims& index) {
      if (!detail::pick(index, controls).contains(0)) want[index] = everywhere[index];
    });
    EXPECT_CLOSE(apply_controlled_(qubits.state, gate, dims, controls), want, {8, 10}) << seed;
  }
  EXPECT_ERROR(ValueError, "another dimension, of size 2", apply_controlled_(ones({2, 2}), eye(2), 0, 0));
  EXPECT_ERROR(ValueError, "another dimension, of size 2", apply_controlled_(ones({2, 3}), eye(2), 0, 1));
}

TEST(PauliExpectation, MatchesTheMatrices) {
  const Tensor paulis =
      view(tensor({0i, 1.0 + 0i, 1.0 + 0i, 0i, 0i, -1i, 1i, 0i, 1.0 + 0i, 0i, 0i, -1.0 + 0i}), {3, 2, 2});
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Tuned pieces = small_pieces(1 << (3 + seed % 6));
    const auto [state, order] = Qubits(seed);
    std::mt19937 bits(seed);
    std::string letters;
    Array image(state);
    for (int i = 0; i < 6; ++i) {
      letters += "IXYZ"[bits() % 4];
      if (letters.back() == 'I') continue;
      const std::vector<std::complex<double>> values(image.values.begin(), image.values.end());
      image = applied(view(tensor(values, DType::complex128), state.shape()), paulis[letters.back() - 'X'], order[i]);
    }
    const Array bra(state);
    Array want{Dims()};
    for (std::size_t i = 0; i < bra.values.size(); ++i)
      want.values[0] += (std::conj(bra.values[i]) * image.values[i]).real();
    EXPECT_CLOSE(pauli_expectation(state, letters, order.slice(0, 6)), want, {8, 500}) << letters;
  }
  const Tuned pieces = small_pieces(4);
  EXPECT_SAME(pauli_expectation(expand(tensor({1.0, 2.0}), {5, 2}), "IZ"), tensor(-15.0));
  EXPECT_ERROR(ValueError, "for each of 2 dimensions", pauli_expectation(ones({2, 2}), "X"));
  EXPECT_ERROR(ValueError, "one of I, X, Y and Z", pauli_expectation(ones({2, 2}), "Xx"));
  EXPECT_ERROR(ShapeError, "size must then be 2", pauli_expectation(ones({3}), "Z"));
}

TEST(SampleOutcomes, FollowsTheSquaresAndDrawsNoZero) {
  for (const int64_t size : {4, 243, 1024, 1031}) {
    const Tensor state = zeros({size}, DType::complex64);
    const Tensor places = tensor({int64_t{1}, size / 2, size - 1});
    index_copy_(state, 0, places, tensor({1i, 2.0 + 0i, 2.0 - 1i}));
    const Tensor counts = bincount(sample_outcomes(state, 20'000, {Generator(1)}), {}, size);
    EXPECT_EQ(sum(index_select(counts, 0, places)).item<int64_t>(), 20'000);
    EXPECT_TRUE(allclose(index_select(counts, 0, places), tensor({2000, 8000, 10'000}), 0.07));
  }
  const Tensor state = random_tensor({8, 8, 8}, DType::complex128);
  EXPECT_SAME(sample_outcomes(state, 50, {Generator(2)}), multinomial(abs2(flatten(state)), 50, true, {Generator(2)}));
  EXPECT_EQ(sample_outcomes(state, 0).shape(), Dims{0});
  EXPECT_ERROR(ValueError, "finite total above 0", sample_outcomes(zeros({4}), 1));
  EXPECT_ERROR(ValueError, "finite total above 0",
               compile([](Tensor x) { return sample_outcomes(x, 1); })(tensor({nan})));
  EXPECT_ERROR(ValueError, "shots is -1", sample_outcomes(state, -1));
}

TEST(States, GatesAndMeasurementsMakeNoCopy) {
  const ThreadCount one(1);
  const Tensor state = ones(Dims::filled(21, 2), DType::complex64);
  empty_cache();
  const MemoryCap cap(4 * state.numel());
  apply_controlled_(state, eye(2), 0, Dims::range(14, 21));
  apply_diagonal_(state, ones({64}), Dims::range(0, 6));
  EXPECT_EQ(pauli_expectation(state, "XX", Dims{0, 20}).item<int64_t>(), state.numel());
  EXPECT_GT(amax(sample_outcomes(state, 3000)).item<int64_t>(), state.numel() / 2);
}

}  // namespace
}  // namespace argand::test
