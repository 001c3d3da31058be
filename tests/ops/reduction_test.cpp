#include <numeric>

#include "support/harness.h"

namespace argand::test {
namespace {

Reference fold(const Dims& dims, const std::function<Number(Number, Number)>& combine, Number start) {
  return [=](const std::vector<Array>& inputs) {
    const Dims kept = detail::other_dims(dims, inputs[0].shape.size());
    Array result(detail::pick(inputs[0].shape, kept));
    std::fill(result.values.begin(), result.values.end(), start);
    for_each_index(inputs[0].shape, [&](const Dims& index) {
      Number& total = result[detail::pick(index, kept)];
      total = combine(total, inputs[0][index]);
    });
    return result;
  };
}

const std::vector<std::vector<Dims>> shapes = {{{1, 1, 1}},  {{3, 4, 5}},    {{9, 2, 70}},
                                               {{67, 3, 2}}, {{2, 1, 1100}}, {{11, 1, 300}}};
const std::vector<Dims> dim_sets = {{0}, {1}, {2}, {0, 2}, {1, 2}, {0, 1, 2}};

TEST(Reduction, SumAlongAnyAxes) {
  for (const Dims& dims : dim_sets) {
    check_op({.name = "aten::sum.dim_IntList",
              .typed = [&](const TensorList& x) { return sum(x[0], dims); },
              .reference = fold(dims, std::plus<>(), 0),
              .more = {dims},
              .shapes = shapes,
              .dtypes = {DType::int16, DType::float16, DType::float32, DType::complex64, DType::complex128},
              .result_dtype = [](DType dtype) { return is_inexact(dtype) ? dtype : DType::int64; },
              .low = 1});
  }
}

TEST(Reduction, ExtremesAlongAnyAxes) {
  for (const Dims& dims : dim_sets) {
    check_op({.name = "aten::amax",
              .typed = [&](const TensorList& x) { return amax(x[0], dims); },
              .reference = fold(
                  dims, [](Number a, Number b) { return std::max(a.real(), b.real()); }, -inf),
              .more = {dims},
              .shapes = shapes,
              .dtypes = {DType::int32, DType::float32, DType::float64},
              .tolerance = exactly});
  }
  const Tensor x = ones({3, 67});
  x[{1, 66}] = nan;
  expect_call("aten::amin", {x, 1}, tensor({1.0, nan, 1.0}));
  EXPECT_ERROR(ShapeError, "aten::amax: shape [2, 0] is empty", amax(zeros({2, 0}), {1}));
}

TEST(Reduction, RowsOfEveryShortLength) {
  for (int64_t length = 1; length <= 270; length += 1 + length / 70 * 6) {
    const Tensor numbers = view(arange(2 * 9 * length) * 7 % 31 - 15, {2, 9, length});
    const auto values = numbers.to_vector<int64_t>();
    std::vector<int64_t> sums(18, 0);
    std::vector<int64_t> peaks(18, -99);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t row = i / static_cast<std::size_t>(length);
      sums[row] += values[i];
      peaks[row] = std::max(peaks[row], values[i]);
    }
    for (const DType dtype : {DType::int64, DType::float32, DType::float64}) {
      EXPECT_SAME(flatten(sum(numbers.to(dtype), {2})), tensor(sums).to(dtype)) << length;
      EXPECT_SAME(flatten(amax(numbers.to(dtype), {2})), tensor(peaks).to(dtype)) << length;
    }
    EXPECT_SAME(flatten(sum(as_interleaved(numbers * (1.0 + 2i) + 0i), {2})), tensor(sums) * (1.0 + 2i)) << length;
  }
}

TEST(Reduction, LongRowsCountEachElementOnce) {
  for (const int64_t length :
       {1024, 1025, 7 * 1024 + 3, 9 * 1024, 37 * 1024 + 5, 128 * 1024, 128 * 1024 + 1, 1100 * 1024 + 9}) {
    const Tensor numbers = view(arange(2 * length) * 7 % 13, {2, length});
    const auto values = numbers.to_vector<int64_t>();
    const Tensor sums = tensor({std::accumulate(values.begin(), values.begin() + length, int64_t{0}),
                                std::accumulate(values.begin() + length, values.end(), int64_t{0})});
    for (const DType dtype : {DType::int64, DType::float32, DType::float64}) {
      EXPECT_SAME(sum(numbers.to(dtype), {1}), sums.to(dtype)) << length;
      EXPECT_SAME(sum(numbers[1].to(dtype)), sums[1].to(dtype)) << length;
    }
    const Tensor pairs = as_interleaved(numbers * (1.0 - 2i));
    EXPECT_SAME(sum(pairs, {1}), sums * (1.0 - 2i)) << length;
    EXPECT_SAME(sum(pairs[1]), sums[1] * (1.0 - 2i)) << length;
  }
}

TEST(Reduction, EmptyAndZeroDimensional) {
  expect_call("aten::sum.dim_IntList", {zeros({0, 2}, DType::complex64), 0}, zeros({2}, DType::complex64));
  expect_call("prims::prod", {zeros({2, 0}), {1}}, ones({2}));
  expect_call("aten::sum.dim_IntList", {scalar_tensor(3), -1, true}, scalar_tensor(3));
  expect_call("aten::sum", {tensor({1, 2})}, scalar_tensor(3.0 + 0i), {}, {{"dtype", DType::complex64}});
  expect_call("prims::sum", {tensor({1.0i, 2.0}), {0}}, scalar_tensor(2.0 + 1i));
}

TEST(Reduction, LongSumsDoNotStick) {
  const int64_t rows = 17825792;  // A running float32 total stops at 2^24.
  EXPECT_SAME(sum(ones({rows, 2}), {0}), full({2}, rows, DType::float32));
  EXPECT_SAME(sum(expand(ones({1, 3}), {rows, 3}), {0}), full({3}, rows, DType::float32));
}

TEST(Reduction, ThreadCountChangesNoBit) {
  const Tensor x = random_tensor({700, 1100}, DType::complex64);
  for (const Dims& dims : {Dims{0}, Dims{1}, Dims{0, 1}}) {
    const ThreadCount one(1);
    const Tensor want = sum(x, dims);
    set_num_threads(3);
    EXPECT_SAME(sum(x, dims), want);
  }
}

TEST(Reduction, RefusesWhatHasNoMeaning) {
  const Tensor z = zeros({2}, DType::complex64);
  EXPECT_ERROR(TypeError, "would drop the imaginary parts", sum(z, DType::float32));
  EXPECT_ERROR(IndexError, "dimension 1 is out of range", sum(z, {1}));
  EXPECT_ERROR(ValueError, "twice", sum(z, {0, -1}));
  for (const char* const name : {"aten::amax", "aten::amin", "prims::amax", "prims::amin"}) {
    EXPECT_ERROR(TypeError, "complex numbers have no order", call(name, {z, {0}}));
  }
}

}  // namespace
}  // namespace argand::test
