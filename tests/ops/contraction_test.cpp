#include <algorithm>

#include "support/harness.h"

namespace argand::test {
namespace {

// Adds each product of an input and a weight element to its place, for two dimensions.
Array convolve_by_loops(const Array& x, const Array& w, const Dims& shape, const Dims& stride, const Dims& padding,
                        const Dims& dilation, bool transposed, int64_t groups) {
  Array y(shape);
  const Dims& coarse = transposed ? x.shape : shape;
  const Dims& fine = transposed ? shape : x.shape;
  for_each_index(coarse, [&](const Dims& i) {
    for_each_index(w.shape.slice(1, 4), [&](const Dims& k) {
      Dims j{i[0], i[1] / (coarse[1] / groups) * w.shape[1] + k[0]};
      for (const int64_t d : {0, 1}) j.push_back(i[d + 2] * stride[d] - padding[d] + k[d + 1] * dilation[d]);
      if (j[2] < 0 || j[3] < 0 || j[2] >= fine[2] || j[3] >= fine[3]) return;
      y[transposed ? j : i] += x[transposed ? i : j] * w[detail::concat(i[1], k)];
    });
  });
  return y;
}

TEST(Convolution, MatchesLoops) {
  std::mt19937 bits(1);
  const auto draw = [&](unsigned low, unsigned high) { return static_cast<int64_t>(low + bits() % (high - low + 1)); };
  for (int trial = 0; trial < 40; ++trial) {
    const bool transposed = trial % 2 == 1;
    const int64_t groups = draw(1, 2);
    const Dims stride{draw(1, 3), draw(1, 2)};
    const Dims padding{draw(0, 2), draw(0, 2)};
    const Dims dilation{draw(1, 2), draw(1, 2)};
    const Tensor x = random_tensor({2, 2 * groups, 6, 5}, trial % 3 == 0 ? DType::float64 : DType::complex128);
    const Tensor w = random_tensor({(transposed ? 2 : 3) * groups, 2, draw(1, 3), draw(1, 3)}, DType::complex128, 2);
    const Tensor y = convolution(x, w, {}, stride, padding, dilation, transposed, {stride[0] - 1, 0}, groups);
    const int64_t reach = (w.size(2) - 1) * dilation[0] - 2 * padding[0];
    EXPECT_EQ(y.size(2), transposed ? 6 * stride[0] + reach : (5 - reach) / stride[0] + 1);
    EXPECT_CLOSE(y, convolve_by_loops(Array(x), Array(w), y.shape(), stride, padding, dilation, transposed, groups),
                 {8, 10});
  }
}

TEST(Convolution, ALongFilterNeedsNoMatrixOfAllWindows) {
  struct LargestAllocation : Mode {
    Value handle(const Call& call) override {
      Value result = pass_on(call);
      if (call.op.name() == "prims::empty_strided") elements = std::max(elements, result.to<Tensor>().numel());
      return result;
    }
    int64_t elements = 0;
  } largest;
  const Tensor y = conv1d(expand(arange(20'000, DType::float64), {2, -1}), ones({1, 2, 500}, DType::float64));
  EXPECT_LT(largest.elements, 200'000);
  EXPECT_TRUE(equal(y[0], arange(19'501) * 1000 + 499 * 500));
}

TEST(Convolution, ModesPoolsAndColumns) {
  const Tensor x = tensor({{1i, 2.0, 3.0}});
  expect_call("aten::conv1d", {x, tensor({{{1.0, 10.0}}}), tensor({1i}), 1, "same"},
              tensor({{20.0 + 2i, 32.0 + 1i, 3.0 + 1i}}));
  EXPECT_SAME(conv1d(x, ones({1, 1, 3}), {}, 1, "same"), conv1d(x, ones({1, 1, 3}), {}, 1, 1));
  expect_call("aten::avg_pool1d", {x, 2, 2, 0, true}, tensor({{1.0 + 0.5i, 3.0}}));
  expect_call("aten::avg_pool2d", {unsqueeze(x, 0), {1, 2}, {1, 2}, {0, 1}, false, false}, tensor({{{1i, 2.5}}}));
  const Tensor columns = tensor({{1i, 2.0}, {2.0, 3.0}});
  expect_call("aten::im2col", {unsqueeze(x, 0), {1, 2}, 1, 0, 1}, columns);
  expect_call("aten::col2im", {columns, {1, 3}, {1, 2}, 1, 0, 1}, tensor({{{1i, 4.0, 3.0}}}));
  EXPECT_ERROR(ShapeError, "does not fit in shape", conv1d(x, ones({1, 1, 4})));
  EXPECT_ERROR(ValueError, "stride is [0]", conv1d(x, ones({1, 1, 1}), {}, 0));
}

TEST(Einsum, MatchesLoops) {
  std::mt19937 bits(2);
  const Dims sizes{2, 3, 1, 4, 2};
  for (unsigned trial = 0; trial < 60; ++trial) {
    std::string equation;
    TensorList operands;
    std::vector<Dims> labels(1 + trial % 4);
    Dims used;
    for (Dims& term : labels) {
      if (!operands.empty()) equation += ',';
      for (auto count = bits() % 4; count > 0; --count) {
        term.push_back(static_cast<int64_t>(bits() % 5));
        equation += static_cast<char>('a' + term.back());
        if (!used.contains(term.back())) used.push_back(term.back());
      }
      operands.push_back(
          random_tensor(detail::pick(sizes, term), bits() % 3 == 0 ? DType::float64 : DType::complex128, trial));
    }
    const Dims output = used.slice(static_cast<int64_t>(bits() % 4) * used.size() / 3, used.size());
    equation += "->";
    for (const int64_t label : output) equation += static_cast<char>('a' + label);
    const std::vector<Array> inputs(operands.begin(), operands.end());
    Dims ranges = sizes;
    for (const int64_t label : detail::other_dims(used, 5)) ranges[label] = 1;
    Array want(detail::pick(sizes, output));
    for_each_index(ranges, [&](const Dims& i) {
      Number product = 1;
      for (std::size_t k = 0; k < inputs.size(); ++k) product *= inputs[k][detail::pick(i, labels[k])];
      want[detail::pick(i, output)] += product;
    });
    EXPECT_CLOSE(einsum(equation, operands), want, {16, 100}) << equation;
  }
}

TEST(Einsum, EllipsesBroadcastsAndConjugates) {
  const Tensor z = tensor({1.0 + 2i, 3.0 - 1i});
  const Tensor w = tensor({2i, 1.0 + 1i});
  expect_call("aten::einsum", {"i,i", {conj(z), w}}, tensor(6.0 + 6i), exactly);
  EXPECT_SAME(dot(z, w), tensor(4i));
  const Tensor a = random_tensor({2, 1, 3, 4}, DType::complex64);
  const Tensor b = random_tensor({5, 4, 2}, DType::float32);
  EXPECT_CLOSE(einsum("...ij, ...jk", {a, b}), matmul(a, b), {4, 10});
  EXPECT_SAME(einsum("i,i->", {tensor({2}), tensor({1, 2, 3})}), tensor(12));
  EXPECT_SAME(einsum("ij,jk", {ones({2, 0}), ones({0, 3})}), zeros({2, 3}));
}

TEST(Einsum, AvoidsLargeIntermediates) {
  const Tensor v = ones({1 << 18});  // Left to right, the first product would have 2^36 elements.
  EXPECT_SAME(einsum("i,j,i,j", {v, v, v, v}), tensor(0x1p36));
  EXPECT_SAME(einsum("i,j,i,j", {v, v, v, v}, {.path = {0, 2, 0, 1, 0, 1}}), tensor(0x1p36));
}

TEST(Einsum, PointsAtTheMistake) {
  const Tensor m = ones({2, 3});
  EXPECT_ERROR(ValueError, "\n  i?->i\n   ^", einsum("i?->i", {m}));
  EXPECT_ERROR(ValueError, "only once\n  ij->ik\n       ^", einsum("ij->ik", {m}));
  EXPECT_ERROR(ValueError, "which is [2, 3]\n  ij,k\n     ^", einsum("ij,k", {m, m}));
  EXPECT_ERROR(ValueError, "no more subscripts", einsum("ij,jk", {m}));
  EXPECT_ERROR(ValueError, "there are 2 operands", einsum("ij->i", {m, m}));
  EXPECT_ERROR(ShapeError, "subscript j has sizes 3 and 2", einsum("ij,jk", {m, m}));
}

TEST(Fold, KeepsTheOrderOfItsOperands) {
  const Tensor a = tensor({{1, 1}, {0, 1}});
  EXPECT_SAME(fold(matmul, {a, mT(a), a, a, a}), tensor({{2, 7}, {1, 4}}));
  EXPECT_SAME(fold("aten::add", {a, a, a}), a * 3);
  EXPECT_SAME(fold(std::multiplies<>(), {a}), a);
  EXPECT_ERROR(ValueError, "needs at least one", fold(mul, {}));
}

TEST(Vmap, SlicesCallsAndStacks) {
  const Tensor a = random_tensor({3, 4}, DType::complex64);
  const Tensor b = random_tensor({4, 3}, DType::complex64, 2);
  EXPECT_CLOSE(vmap(dot, {0, -1})(a, b), sum(a * mT(b), 1), {4, 10});
  EXPECT_CLOSE(vmap(mv, {std::nullopt, 1}, 1)(a, b), mm(a, b), {4, 10});
  EXPECT_SAME(vmap(vmap([](const Tensor& x, double by) { return x * by; }))(a, 2.0), a * 2);
  const auto [sums, copies] = vmap([](const Tensor& x) { return std::pair(sum(x), x); }, 0, {0, 1})(a);
  EXPECT_CLOSE(sums, sum(a, 1), {4, 10});
  EXPECT_SAME(copies, mT(a));
  EXPECT_SAME(vmap([](const Tensor& x) { return sort(x); })(real(a)).indices, argsort(real(a)));
  EXPECT_SAME(vmap([](const Tensor& x) { return split(x, 3); })(a)[1], slice(a, 1, 3));
}

TEST(Vmap, AnEmptyAxisGivesEmptyResults) {
  const auto scaled = vmap([](const Tensor& x) { return abs(x[Slice(0, 2)]); });
  EXPECT_SAME(scaled(zeros({0, 5}, DType::complex64)), zeros({0, 2}));
  EXPECT_TRUE(scaled(meta_tensor({3, 5})).is_meta());
}

TEST(Vmap, RefusesWhatDoesNotMatch) {
  const Tensor a = ones({3, 3});
  EXPECT_ERROR(ShapeError, "argument 1 has 2 entries", vmap(dot)(a, ones({2, 3})));
  EXPECT_ERROR(ValueError, "in_axes has 1 entries, but there are 2 arguments", vmap(dot, {0})(a, a));
  EXPECT_ERROR(ValueError, "out_axes has 2 entries", vmap(dot, 0, {0, 0})(a, a));
  EXPECT_ERROR(IndexError, "has no axis 2", vmap(dot, 2)(a, a));
  EXPECT_ERROR(ValueError, "no argument is mapped", vmap(dot, {std::nullopt, std::nullopt})(a, a));
  EXPECT_ERROR(ShapeError, "must be alike", vmap(nonzero)(tril(a)));
}

TEST(Einsum, SumsOfOneIntegerOperandWiden) {
  const Tensor bytes = full({2, 2}, 200, DType::uint8);
  EXPECT_SAME(einsum("ij->i", {bytes}), tensor({400, 400}));
  EXPECT_SAME(einsum("ii", {bytes > 0}), tensor(2));
  EXPECT_SAME(einsum("ij->ji", {bytes}), bytes);
}

}  // namespace
}  // namespace argand::test
