#include "argand/prims/elementwise_plan.h"
#include "support/harness.h"
#include "support/samples.h"

namespace argand::test {
namespace {

using Numbers = const std::vector<Number>&;

const std::vector<DType> inexact_dtypes = {DType::float16,   DType::bfloat16,  DType::float32,   DType::float64,
                                           DType::complex32, DType::complex64, DType::complex128};

TEST(Elementwise, Arithmetic) {
  check_op({.name = "aten::mul.Tensor",
            .typed = [](const TensorList& x) { return x[0] * x[1]; },
            .reference = elementwise([](Numbers x) { return x[0] * x[1]; }),
            .operands = 2,
            .dtypes = {DType::int8, DType::int64, DType::bfloat16, DType::float32, DType::complex32, DType::complex64,
                       DType::complex128}});
  check_op({.name = "aten::sub.Tensor",
            .typed = [](const TensorList& x) { return sub(x[0], x[1], {.alpha = 3}); },
            .reference = elementwise([](Numbers x) { return x[0] - 3.0L * x[1]; }),
            .operands = 2,
            .keywords = {{"alpha", 3}},
            .dtypes = {DType::int32, DType::float32, DType::complex128},
            .tolerance = {.scale = 4}});
  check_op({.name = "aten::div.Scalar",
            .typed = [](const TensorList& x) { return x[0] / (3.0 - 1i); },
            .reference = elementwise([](Numbers x) { return x[0] / Number(3, -1); }),
            .more = {3.0 - 1i},
            .dtypes = {DType::int32, DType::float64, DType::complex64},
            .result_dtype = complex_dtype});
}

TEST(Elementwise, Functions) {
  check_op({.name = "aten::exp",
            .typed = [](const TensorList& x) { return exp(x[0]); },
            .reference = elementwise([](Numbers x) { return std::exp(x[0]); }),
            .dtypes = inexact_dtypes});
  check_op({.name = "aten::abs2",
            .typed = [](const TensorList& x) { return abs2(x[0]); },
            .reference = elementwise([](Numbers x) { return std::norm(x[0]); }),
            .result_dtype = real_dtype});
  for (const double exponent : {0.0, 1.0, 2.0, 3.0, -2.0, -0.5, 7.0, -3.0, 1.5, 64.0}) {
    check_op({.name = "aten::pow.Tensor_Scalar",
              .typed = [&](const TensorList& x) { return pow(x[0], exponent); },
              .reference = elementwise([&](Numbers x) { return std::pow(x[0], static_cast<long double>(exponent)); }),
              .more = {exponent},
              .shapes = {{{19}}},
              .tolerance = {.ulps = 4 + std::abs(exponent)},
              .low = 0.5});
  }
}

TEST(Elementwise, IntegersWrapAndNeverTrap) {
  const int64_t lowest = std::numeric_limits<int64_t>::min();
  expect_call("prims::div", {tensor({lowest, int64_t{-7}}), tensor({-1, 2})}, tensor({lowest, int64_t{-3}}));
  expect_call("aten::remainder", {tensor({lowest, int64_t{-7}, int64_t{7}}), tensor({-1, 3, -3})}, tensor({0, 2, -2}));
  expect_call("aten::abs", {tensor({-128, -5}, DType::int8)}, tensor({-128, 5}, DType::int8));
  expect_call("aten::bitwise_left_shift", {tensor({1, 1, 1}), tensor({3, 64, -1})}, tensor({8, 0, 0}));
  expect_call("aten::bitwise_right_shift", {tensor({-8, -8}), tensor({1, 99})}, tensor({-4, -1}));
  expect_call("prims::shift_right_logical", {tensor({-8}, DType::int8), tensor({1}, DType::int8)},
              tensor({124}, DType::int8));
  expect_call("aten::pow", {tensor({2, -1, 3}), tensor({-1, -3, 4})}, tensor({0, -1, 81}));
  expect_call("aten::gcd", {tensor({lowest, int64_t{-12}}), tensor({6, 0})}, tensor({2, 12}));
  expect_call("aten::lt", {tensor({200}, DType::uint8), 300}, tensor({true}));
  expect_call("aten::add", {tensor({true, false}), true}, tensor({true, true}));
  const Tensor x = arange(100);
  EXPECT_ERROR(ValueError, "integer division by zero", x %= arange(100) - 99);
  EXPECT_ERROR(ValueError, "integer division by zero", x % 0);
  EXPECT_SAME(x, arange(100));
}

TEST(Elementwise, PrimitivesAreStrictAndOpsExplain) {
  EXPECT_ERROR(ShapeError, "prims::add: got shapes [2] and [1]", prims::add(ones({2}), ones({1})));
  EXPECT_ERROR(TypeError, "got float32 and int64", prims::add(ones({2}), arange(2)));
  EXPECT_ERROR(TypeError, "needs floating point", prims::exp(arange(2)));
  EXPECT_ERROR(ShapeError, "aten::add.Tensor: shapes [2] and [3] do not broadcast", ones({2}) + ones({3}));
  EXPECT_ERROR(TypeError, "aten::lt.Scalar: got complex input, but complex numbers have no order",
               return tensor({1i}) < 0);
  EXPECT_ERROR(TypeError, "the result is complex64, which self of dtype float32 cannot hold", ones({2}) *= 1i);
  EXPECT_ERROR(ValueError, "share memory", expand(ones({1}), {2}) += 1);
  EXPECT_ERROR(TypeError, "must be bool", where(ones({1}), 1, 2));
  expect_call("aten::eq", {tensor({0.1}, DType::float16), 0.1}, tensor({true}));
}

TEST(Elementwise, AProductWithTheConjugateIsReal) {
  const Tensor z = random_tensor({67}, DType::complex64, 1);
  const Tensor w = random_tensor({67}, DType::complex64, 2);
  EXPECT_SAME(imag(z * conj(z)), zeros({67}));
  EXPECT_SAME(z * w, w * z);
}

// Arguments for any op of the table. `kinds` says which operands are complex.
std::vector<Value> arguments_for(const OpEntry& op, DType dtype, unsigned kinds, int64_t count) {
  std::vector<Value> args;
  for (const Parameter& parameter : op.schema().parameters()) {
    const bool wants_complex = (kinds >> args.size() & 1U) != 0;
    const Tensor samples =
        hard_samples(count, wants_complex ? complex_dtype(dtype) : dtype, static_cast<unsigned>(args.size()), true);
    if (parameter.name == "condition" || parameter.name == "pred") {
      args.emplace_back(real(samples) > 0);
    } else if (parameter.type == Parameter::Type::tensor) {
      args.emplace_back(samples);
    } else {
      args.push_back(wants_complex ? Value(0.3 - 1.5i) : Value(3.0));
    }
  }
  return args;
}

// The results, or the message of the error.
Value outcome(const OpEntry& op, const std::vector<Value>& args, const std::function<Tensor(const Tensor&)>& prepare) {
  std::vector<Value> prepared;
  prepared.reserve(args.size());
  for (const Value& arg : args) prepared.push_back(map_tensors(arg, prepare));
  try {
    return op.call(prepared);
  } catch (const TypeError& error) {
    return error.what();
  }
}

// Every op of the table, so every one of its complex rules too.
TEST(SameBits, AcrossRuleAndKernelLayoutsAndPositions) {
  const auto reversed = [](const Tensor& x) { return contiguous(slice(x, 0, {}, {}, -1)); };
  for (const detail::ElementwiseOp& row : detail::elementwise_ops()) {
    const OpEntry& op = detail::elementwise_op(row.fn, row.form);
    const bool is_main = row.form == detail::Form::tensor || row.form == detail::Form::internal;
    for (const DType dtype :
         is_main ? std::vector{DType::float32, DType::float64, DType::float16} : std::vector{DType::float32}) {
      for (unsigned kinds = 0; kinds < 1U << op.schema().parameters().size(); ++kinds) {
        SCOPED_TRACE(row.name + " " + to_string(dtype) + " " + std::to_string(kinds));
        const std::vector<Value> args = arguments_for(op, dtype, kinds, is_main && dtype != DType::float16 ? 333 : 19);
        const Value want = outcome(op, args, clone);
        const auto expect = [&](const Value& got, const char* way) {
          if (want.tensors().empty() || got.tensors().empty())
            return [&] { EXPECT_EQ(got.tensors().size(), want.tensors().size()) << way; }();
          for (std::size_t i = 0; i < want.tensors().size(); ++i)
            EXPECT_SAME(got.tensors()[i], want.tensors()[i]) << way;
        };
        for (const Layout layout : all_layouts)
          expect(outcome(op, args, [&](const Tensor& x) { return with_layout(x, layout); }), "layout");
        expect(map_tensors(outcome(op, args, reversed), reversed), "position");
        const BackendScope scope("reference");
        expect(outcome(op, args, clone), "rule");
      }
    }
  }
}

TEST(SameBits, AcrossThreadCounts) {
  const Tensor z = hard_samples(100003, DType::complex64, 1, true);
  const ThreadCount one(1);
  const Tensor want = sin(z);
  set_num_threads(3);
  EXPECT_SAME(sin(z), want);
}

TEST(Loop, WalksAnyViewAndBroadcast) {
  std::mt19937 random(7);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % static_cast<unsigned>(limit)); };
  const Dims sizes = {1, 2, 3, 17, 40, 130, 1100};
  const DType dtypes[] = {DType::int16, DType::float32, DType::float64, DType::complex64, DType::complex128};
  const auto random_view = [&](Dims shape, DType dtype, bool broadcasts) {
    for (int64_t& size : shape) size = broadcasts && below(4) == 0 ? 1 : size;
    const int64_t a = below(shape.size());
    const int64_t b = below(shape.size());
    const int64_t step = Dims{1, 1, 2, -1}[below(4)];
    std::swap(shape[a], shape[b]);
    shape[a] *= std::abs(step);
    const Tensor whole = random_tensor(shape, dtype, static_cast<unsigned>(random()));
    return transpose(slice(with_layout(whole, all_layouts[below(2)]), a, {}, {}, step), a, b);
  };
  for (int trial = 0; trial < 100; ++trial) {
    Dims shape = {sizes[below(7)]};
    while (below(4) != 0 && detail::checked_numel(shape) < 150) shape.insert(below(shape.size() + 1), sizes[below(5)]);
    const Tensor a = random_view(shape, dtypes[below(5)], true);
    const Tensor b = random_view(shape, dtypes[below(5)], true);
    const Tensor out = random_view(shape, DType::complex128, false);
    const Reference difference = elementwise([](Numbers x) { return x[0] - x[1]; });
    EXPECT_CLOSE(a - b, difference({Array(a), Array(b)}));
    const Array want = difference({Array(out), Array(b)});
    EXPECT_CLOSE(out -= b, want);
  }
}

TEST(Loop, ResultsTooLargeToCacheAreWholeAtAnyAlignment) {
  const Tensor row = random_tensor({4099}, DType::complex128);
  const Tensor column = random_tensor({513, 1}, DType::complex128, 2);
  const Tensor table = row * column;
  for (int64_t i = 0; i < column.size(0); ++i) ASSERT_TRUE(equal(table[i], row * column[i])) << i;
  EXPECT_TRUE(equal(table + table, mul_(clone(table), 2)));
}

TEST(Loop, CopiesKeepIntegersThatLookLikeSignallingNaNs) {
  const Tensor column = arange(40, DType::int32) - 8'388'607;
  const auto want = column.to_vector<int>();
  for (const Tensor& view :
       {expand(column, {40, 40}), mT(expand(column, {40, 40})), flip(expand(column, {40, 40}), {0})})
    EXPECT_EQ(diagonal(clone(mT(contiguous(view)))).to_vector<int>(), want);
}

TEST(Loop, ConvertsVectorsAsItDoesSingleNumbers) {
  const Tensor hard = hard_samples(3000, DType::float64, 1, true);
  const Tensor ties = arange(-1500, 1500, DType::float64) * 0x1p-11 + 1;
  for (const DType from : all_dtypes) {
    for (const DType to : all_dtypes) {
      if (is_complex(from) || is_complex(to)) continue;
      const Tensor source = cat({hard, ties, ties * 100, ties * 0x1p-24, ties * 0x1p31, ties * -0x1p31}).to(from);
      const Tensor want = empty(source.shape(), to);
      for (int64_t i = 0; i < source.numel(); ++i)
        detail::write_element(detail::plane_data(want) + i * element_size(to), to, detail::read_element(source, i));
      EXPECT_SAME(source.to(to), want) << from << " to " << to;
      EXPECT_SAME(source[Slice(0, 3)].to(to), want[Slice(0, 3)]);
    }
  }
}

}  // namespace
}  // namespace argand::test
