// The elementwise kernels beside the CPU's. Many functions share a kernel, since each build is slow on PoCL.

#include "argand/prims/elementwise_row.h"
#include "gpu/watched.h"
#include "support/samples.h"

namespace argand::test {

namespace {

using detail::Fn;

const std::vector<DType> all_dtypes = {DType::bool_,     DType::uint8,   DType::int8,      DType::int16,
                                       DType::int32,     DType::int64,   DType::float16,   DType::bfloat16,
                                       DType::float32,   DType::float64, DType::complex32, DType::complex64,
                                       DType::complex128};

// Calls `function` on the host and compiled on the device, and gives both results.
std::pair<TensorList, TensorList> both_results(const TensorList& operands,
                                               const std::function<TensorList(const TensorList&)>& function) {
  TensorList moved;
  for (const Tensor& operand : operands) moved.push_back(operand.to(device()));
  TensorList got = compile([&](const TensorList& list) { return function(list); })(moved);
  for (Tensor& result : got) result = on_host(result);
  return {got, function(operands)};
}

// Ordinary numbers, and then every pair of the edges of the dtype.
Tensor operand_of(DType dtype, unsigned place) {
  const double large = std::ldexp(1, static_cast<int>(8 * element_size(dtype)) - 1);
  const Tensor edges =
      (is_inexact(dtype) ? tensor(std::vector<double>{0, -0.0, 1, -1, 0.5, 2.5, 30, inf, -inf, nan})
                         : tensor(std::vector<double>{0, 1, -1, 2, 7, 33, 64, large - 1, -large, large / 3}))
          .to(dtype);
  const Tensor grid = expand(edges, {10, 10});
  const double reach = is_inexact(dtype) ? 4 : 100;
  return cat({random_tensor({300}, dtype, place + 1, -reach, reach), flatten(place == 1 ? mT(grid) : grid)});
}

bool is_exact(Fn fn, DType dtype) {
  const detail::ElementwiseRow& row = detail::row_of(fn);
  const bool is_transcendental = row.traits.takes == detail::Traits::Takes::floating || fn == Fn::pow;
  const bool rounds_once = fn == Fn::sqrt || fn == Fn::rsqrt || fn == Fn::reciprocal || fn == Fn::fma ||
                           fn == Fn::copysign || fn == Fn::nextafter || fn == Fn::ilogb;
  if (is_complex(dtype)) return !is_transcendental && fn != Fn::abs && fn != Fn::sgn && fn != Fn::div;
  return !is_transcendental || rounds_once;
}

TEST(DeviceElementwise, GivesEveryOpInEveryDtype) {
  for (const DType dtype : all_dtypes) {
    const TensorList operands{operand_of(dtype, 0), operand_of(dtype, 1), operand_of(dtype, 2),
                              random_tensor({400}, DType::bool_)};
    const auto apply = [](const detail::ElementwiseOp& op, const TensorList& x) {
      const detail::ElementwiseRow& row = detail::row_of(op.fn);
      std::vector<Value> args(x.begin(), x.begin() + row.operands);
      if (row.has(detail::Trait::has_condition)) args[0] = x[3];
      if (row.has(detail::Trait::divides) && !is_inexact(x[1].dtype()))
        args[1] = where(x[1] == 0, x[1] + 1, x[1]).to(x[1].dtype());
      return op.entry->call(op.entry->schema().bind(args, {}));
    };
    std::vector<const detail::ElementwiseOp*> ops;  // Once for each result.
    for (const detail::ElementwiseOp& op : detail::elementwise_ops()) {
      // The floating-point functions take integers and halves by converting them, which has a test of its own.
      const bool converts = detail::row_of(op.fn).traits.takes == detail::Traits::Takes::floating &&
                            compute_dtype(detail::inexact_dtype(dtype)) != dtype;
      if (op.form != detail::Form::tensor || (converts && op.fn != Fn::nextafter && op.fn != Fn::exp)) continue;
      try {
        ops.insert(ops.end(), apply(op, operands).tensors().size(), &op);
      } catch (const TypeError&) {
        continue;
      }
    }
    ASSERT_GT(ops.size(), 15U);
    const auto [got, want] = both_results(operands, [&](const TensorList& x) {
      TensorList results;
      while (results.size() < ops.size()) {
        const Value made = apply(*ops[results.size()], x);
        results.insert(results.end(), made.tensors().begin(), made.tensors().end());
      }
      return results;
    });
    for (std::size_t i = 0; i < ops.size(); ++i) {
      SCOPED_TRACE(ops[i]->name + " " + to_string(dtype));
      if (is_exact(ops[i]->fn, dtype) || !is_inexact(want[i].dtype())) {
        EXPECT_SAME(got[i], want[i]);
      } else {
        EXPECT_CLOSE(got[i], want[i], {real_dtype(dtype) == DType::float64 ? 512.0 : 16, 1e-2});
      }
    }
  }
}

TEST(DeviceElementwise, ConvertsAsTheCpuDoes) {
  TensorList sources;
  for (const DType dtype : all_dtypes) {
    const Tensor hard = hard_samples(400, is_complex(dtype) ? DType::complex128 : DType::float64, 1, true);
    sources.push_back(cat({operand_of(dtype, 0), hard.to(dtype)}));
  }
  const auto [got, want] = both_results(sources, [](const TensorList& x) {
    TensorList results;
    for (const Tensor& source : x) {
      for (const DType dtype : all_dtypes) results.push_back(source.to(dtype));
    }
    return results;
  });
  for (std::size_t i = 0; i < got.size(); ++i)
    EXPECT_SAME(got[i], want[i]) << "from " << all_dtypes[i / all_dtypes.size()];
}

TEST(DeviceElementwise, GivesTheCpusBitsForArithmetic) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const TensorList operands{hard_samples(4000, dtype, 1, true), hard_samples(4000, dtype, 2, true),
                              hard_samples(4000, complex_dtype(dtype), 3, false)};
    const auto [got, want] = both_results(operands, [](const TensorList& x) {
      return TensorList{x[0] * x[1] - x[1] * x[0],
                        x[0] / x[1],
                        sqrt(x[0]),
                        rsqrt(x[0]),
                        fma(x[0], x[1], x[0]),
                        x[0] * 0.1,
                        x[2] * conj(x[2]),
                        x[2] / (x[2] + x[1]),
                        fmod(x[0], x[1]),
                        remainder(x[0], x[1]),
                        lerp(x[0], x[1], 0.3),
                        pow(x[0], 3),
                        clamp(x[0], -1, 2),
                        nan_to_num(x[0])};
    });
    for (std::size_t i = 0; i < got.size(); ++i) EXPECT_SAME(got[i], want[i]) << i;
  }
}

TEST(DeviceElementwise, PromotesBroadcastsAndWritesInPlace) {
  const auto work = [](const Tensor& z, const Tensor& n) {
    mul_(z, n);
    add_(z, n, {2.5});
    abs_(real(z));
    return z * (1.0 - 2i);
  };
  const Tensor z = random_tensor({6, 5}, DType::complex64);
  const Tensor n = random_tensor({6, 1}, DType::int16, 2, -9, 9);
  for (const Layout layout : all_layouts)
    EXPECT_SAME(on_host(work(on_device(z, layout), on_device(n, layout))), work(clone(z), n));
}

TEST(DeviceElementwise, KeepsTheTopOfExpAndTheZeroOfDigamma) {
  const auto there = [](double x) { return tensor({x}, DType::float64).to(device()); };
  EXPECT_CLOSE(exp(there(709.7827115)).to(Device()), tensor({std::exp(709.7827115)}, DType::float64), {2, 0});
  EXPECT_CLOSE(digamma(there(1.4616321449683622)).to(Device()), tensor({-9.241265521729427e-17}, DType::float64));
}

TEST(DeviceElementwise, RefusesIntegerDivisionByZero) {
  const Tensor x = on_device(tensor({7, 8, 9}));
  EXPECT_ERROR(ValueError, "aten::remainder_.Tensor: integer division by zero", remainder_(x, x - 8));
  EXPECT_ERROR(ValueError, "integer division by zero", remainder_(x, 0));
  EXPECT_EQ(x.to_vector<int>(), std::vector({7, 8, 9}));
}

}  // namespace

}  // namespace argand::test
