// An op on a view that repeats its elements needs its result and tiles, and not the view written out.

#include <set>

#include "argand/dispatch/tuning.h"
#include "support/allocations.h"
#include "support/arguments.h"
#include "support/harness.h"
#include "support/setting.h"
#include "support/tuned.h"

namespace argand::test {
namespace {

using Type = Parameter::Type;

// The values that a parameter is tried with. None means that the op is left out.
std::vector<Value> choices_for(const Parameter& parameter, const Tensor& view, bool is_first) {
  std::vector<Value> all;
  const auto add = [&](std::initializer_list<Value> more) { all.insert(all.end(), more); };
  const std::string& name = parameter.name;
  const bool is_index = name.starts_with("ind") || name == "repeats";
  const Tensor one = ones({1}, DType::int64);
  if (parameter.default_value) add({*parameter.default_value});
  switch (parameter.type) {
    case Type::tensor:
      if (is_index) add({one, Value(argand::view(one, Dims::filled(view.dim(), 1)))});
      if (!is_index) add({view});
      if (!is_index && !is_first)
        add({ones({view.size(-1)}, view.dtype()), full({}, 0.5), ones({1, 1, 3}, view.dtype())});
      if (name == "mask" || name == "condition") add({expand(zeros({}, DType::bool_), view.shape())});
      break;
    case Type::tensors: add({TensorList{view}}); break;
    case Type::optional_tensors: add({TensorList{one}, TensorList(static_cast<std::size_t>(view.dim()), one)}); break;
    case Type::scalar:
      add({1});
      if (name == "ord" || name == "p") add({3, inf, 0});
      break;
    case Type::floating: add({0.5}); break;
    case Type::integer:
      name.starts_with("dim") ? add({0, view.dim() - 1}) : parameter.default_value ? void() : add({1});
      break;
    case Type::ints:
      if (name.starts_with("dim"))
        add({Dims{0}, Dims{view.dim() - 1}});
      else if (!parameter.default_value)
        add({Dims{1}, Dims{name == "stride" ? 100 : 8}});
      break;
    case Type::boolean:
      if (!parameter.default_value) add({false});
      break;
    case Type::dtype: add({view.is_complex() ? DType::complex128 : DType::float64}); break;
    case Type::string:
      if (name == "equation") add({"...i->i", "...i->..."});
      break;
    default: break;
  }
  if (parameter.optional && !parameter.default_value) add({Value()});
  return all;
}

int64_t bytes_of(const Value& result) {
  int64_t bytes = 0;
  for (const Tensor& tensor : result.tensors()) bytes += tensor.numel() * element_size(tensor.dtype());
  return bytes;
}

// Each combination of the choices.
std::vector<std::vector<Value>> calls_on(const OpEntry& op, const Tensor& view) {
  std::vector<std::vector<Value>> calls(1);
  for (const Parameter& parameter : op.schema().parameters()) {
    std::vector<std::vector<Value>> longer;
    for (const std::vector<Value>& args : calls) {
      for (const Value& choice : choices_for(parameter, view, args.empty()))
        longer.emplace_back(args).push_back(choice);
    }
    calls = std::move(longer);
  }
  return calls;
}

std::vector<Value> mapped(const std::vector<Value>& args, Tensor (*f)(const Tensor&)) {
  std::vector<Value> all;
  for (const Value& arg : args) all.push_back(detail::map_tensors(arg, f));
  return all;
}

bool has_small_result(const OpEntry& op, const std::vector<Value>& args, int64_t most_bytes) try {
  return bytes_of(op.call(mapped(args, to_meta))) <= most_bytes;
} catch (const NoDataError&) {
  return true;
} catch (const Error&) {
  return false;
}

// Sliding windows, a broadcast, windows as reversed channels, windows as rows, and the patches of an image.
TensorList views_of(DType dtype, int64_t rows, int64_t side) {
  const auto values = [&](const Dims& shape) {
    return is_inexact(dtype) ? random_tensor(shape, dtype, 1, 0.99, 1.01) / (is_complex(dtype) ? Scalar(1.0 + 1i) : 1)
                             : random_tensor(shape, dtype, 1, 0, 9);
  };
  const Tensor line =
      as_interleaved(values({rows + side * side - 1}).to(is_complex(dtype) ? dtype : DType::complex128));
  const Tensor windows = unfold(is_complex(dtype) ? line : real(line).to(dtype), 0, side * side, 1);
  const Tensor image = values({rows / 32 + side - 1, 40 + side})[{Slice(), Slice(0, 31 + side)}];
  return {windows, expand(windows[0], windows.shape()), unsqueeze(mT(windows)[Slice({}, {}, -1)], 0), mT(windows),
          unfold(unfold(image, 0, side, 1), 1, side, 1)};
}

// Calls `check` for each op with a small result, on each such view. `stride` thins the pairs of views and dtypes out.
void for_each_call(int64_t rows, int64_t side, std::size_t stride,
                   const std::function<void(const OpEntry&, const std::vector<Value>&)>& check) {
  std::size_t count = 0;
  std::set<std::string> ops;
  for (const DType dtype : {DType::float32, DType::complex64, DType::float16, DType::int16}) {
    for (const Tensor& view : views_of(dtype, rows, side)) {
      if (count++ % stride != 0) continue;
      for (const OpEntry& op : default_registry()) {
        if (op.schema().return_kind() == ReturnKind::in_place || op.name().find("empty") != std::string::npos) continue;
        for (const std::vector<Value>& args : calls_on(op, view)) {
          if (!has_small_result(op, args, view.numel() / 16)) continue;
          check(op, args);
          ops.insert(op.name());
        }
      }
    }
  }
  EXPECT_GT(ops.size(), 100U);
}

// Whether a call needs a copy of one matrix or one window that is the whole view, or has a result that only its
// elements show.
bool is_exempt(const OpEntry& op, const std::vector<Value>& args) {
  const auto is_called = [&](const char* word) { return op.name().find(word) != std::string::npos; };
  if (is_called("svd") || is_called("lstsq") || is_called("matrix_rank")) return args[0].to<Tensor>().dim() < 4;
  if (op.schema().parameters().size() > 1 && op.schema().parameters()[1].name == "weight")
    return args[1].to<Tensor>().is_same(args[0].to<Tensor>());
  if (is_called("::cov") || is_called("corrcoef")) return true;  // Their tiles follow the result; see their own test.
  return is_called("cond") || is_called("repeat_interleave");
}

TEST(InflatedViews, NeedOnlyTheirResultAndTiles) {
  const ThreadCount one(1);
  const Tuned pieces = small_pieces(1 << 13);
  constexpr int64_t rows = 1 << 13;
  for_each_call(rows, 16, std::getenv("ARGAND_TEST_LARGE") ? 1 : 7, [&](const OpEntry& op, std::vector<Value> args) {
    if (is_exempt(op, args)) return;
    if (op.name() == "aten::where" || op.name().ends_with("::nonzero"))
      args[0] = expand(zeros({}, args[0].to<Tensor>().dtype()), args[0].to<Tensor>().shape());
    empty_cache();
    try {
      const MemoryCap cap(rows * 256 * 7 / 4);  // Less than the view in 16 bits.
      op.call(args);
    } catch (const Error&) {
      return;
    } catch (const std::bad_alloc&) {
      ADD_FAILURE() << describe_call(op, args);
    }
  });
}

TEST(InflatedViews, CoherenceScalesAFewSegmentsAtATime) {
  const ThreadCount one(1);
  const Tensor channels = unfold(random_tensor({63 + (1 << 16)}, DType::float32) * 1e30, 0, 1 << 16, 1);
  empty_cache();
  const MemoryCap cap(channels.numel() * 2);
  const auto [frequencies, shared] = signal::coherence(channels, channels);
  EXPECT_LT(amax(abs(shared - 1)).item<double>(), 1e-5);
}

Value result_or_error(const std::function<Value()>& action) try {
  manual_seed(1);
  return action();
} catch (const NoDataError&) {
  return {};
} catch (const Error& error) {
  return typeid(error).name();
}

TEST(InflatedViews, GiveWhatTheirCopiesGive) {
  const Tuned pieces = small_pieces();
  const Setting no_compiler("ARGAND_CXX", "off");
  int count = 0;
  for_each_call(7 * 32, 6, 1, [&](const OpEntry& op, const std::vector<Value>& args) {
    if (op.schema().return_kind() == ReturnKind::view || op.name().find("stride") != std::string::npos) return;
    if (op.name() == "prims::prod" && is_integer(args[0].to<Tensor>().dtype()))
      return;  // Its order decides on inf times 0.
    SCOPED_TRACE(describe_call(op, args));
    const Value got = result_or_error([&] { return op.call(args); });
    const Value want =
        result_or_error([&] { return op.call(mapped(args, [](const Tensor& x) { return contiguous(x); })); });
    ASSERT_EQ(to_string(got), to_string(want));
    for (std::size_t i = 0; i < got.tensors().size(); ++i) {
      const Tensor& expected = want.tensors()[i];
      // Some ops compute in float32 and then widen.
      const DType plane = real_dtype(expected.dtype());
      EXPECT_CLOSE(got.tensors()[i], expected,
                   {plane == DType::float16   ? 2
                    : plane == DType::float64 ? 1e10
                                              : 4000,
                    1e-4});
    }
    if (count++ % 5 != 0) return;
    const Value compiled = result_or_error([&] {
      return detail::BoxedCompiled(detail::boxed_body([&](Args traced) { return op.call(traced); })).call(args);
    });
    EXPECT_TRUE(compiled.is_none() || std::ranges::equal(compiled.tensors(), got.tensors(), same_bits));
  });
}

TEST(InflatedViews, IgnoreTheElementsBetweenTheirOwn) {
  const Tuned pieces = small_pieces();
  const Tensor line = arange(400.0);
  line[1] = nan;
  const Tensor view = as_strided(line, {70, 60}, {2, 3});
  const Tensor copy = contiguous(view);
  for (const char* const name : {"median", "unique", "histc", "argmax", "nanmean", "linalg_vector_norm", "all"})
    EXPECT_CLOSE(call(std::string("aten::") + name, {view}).to<Tensor>(),
                 call(std::string("aten::") + name, {copy}).to<Tensor>());
  EXPECT_SAME(quantile(view, tensor({0.0, 0.3, 1.0})), quantile(copy, tensor({0.0, 0.3, 1.0})));
  line[2] = nan;
  EXPECT_SAME(median(view), tensor(nan));
  EXPECT_EQ(argmin(view).item<int>(), 60);
}

TEST(InflatedViews, SumExactlyInHalves) {
  const Tensor line = random_tensor({12'000}, DType::int32, 1, -9, 9);
  const Tensor running = cat({zeros({1}, DType::int64), cumsum(line, 0)});
  for (const int64_t width : {700, 9000}) {
    const Tensor windows = unfold(line, 0, width, 1);
    const Tensor totals = running[Slice(windows.size(0), {})] - running[Slice(0, width)];
    EXPECT_SAME(sum(windows, {0}), totals);
    EXPECT_SAME(sum(unfold(as_interleaved(line * (1.0 + 2i)), 0, width, 1), {0}), totals * (1.0 + 2i));
  }
}

TEST(InflatedViews, CovarianceTakesRunsOfObservations) {
  const ThreadCount one(1);
  const Tensor lags = mT(unfold(random_tensor({1 << 17}, DType::complex64), 0, 48, 1));
  const Tensor weights = random_tensor({lags.size(1)}, DType::int64, 2, 0, 3);
  const Tensor plain = cov(contiguous(lags));
  const Tensor weighted = cov(contiguous(lags), {.fweights = weights});
  empty_cache();
  const MemoryCap cap(12 << 20);
  EXPECT_CLOSE(cov(lags), plain, {64, 1});
  EXPECT_CLOSE(cov(lags, {.fweights = weights}), weighted, {64, 1});
}

TEST(Convolutions, NeedOnlyTheirResultAndTilesInAnyDtype) {
  const ThreadCount one(1);
  for (const DType dtype : all_dtypes) {
    SCOPED_TRACE(to_string(dtype));
    const auto filled = [&](const Dims& shape) { return ones(shape, dtype); };
    const Tensor filters = filled({64, 1, 1024});
    empty_cache();
    const MemoryCap cap(24 << 20);
    EXPECT_EQ(signal::convolve(filled({60'000}), filled({500})).numel(), 60'499);
    EXPECT_EQ(conv1d(filled({1, 1, 30'000}), filled({1, 1, 500})).numel(), 29'501);
    EXPECT_EQ(conv_transpose1d(filled({1, 64, 400}), filters, {}, 256).numel(), 103'168);
    EXPECT_EQ(conv_transpose2d(filled({1, 256, 16, 16}), filled({256, 1, 16, 16}), {}, 16).numel(), 65'536);
  }
}

// By the definition: each input adds its kernel to the output.
TEST(Convolutions, TransposedOnesSpreadEachInputOverItsOwnTaps) {
  std::mt19937 bits(5);
  const auto from = [&](int64_t low, int64_t high) { return low + static_cast<int64_t>(bits()) % (high - low + 1); };
  for (unsigned round = 0; round < 150; ++round) {
    const int64_t rank = from(1, 3);
    const int64_t groups = from(1, 2);
    Dims in_shape{from(1, 2), 2 * groups};
    Dims weight_shape{2 * groups, from(1, 2)};
    Dims out_shape{in_shape[0], weight_shape[1] * groups};
    Dims stride, dilation, padding, extra;
    for (int64_t dim = 0; dim < rank; ++dim) {
      in_shape.push_back(from(1, 3));
      weight_shape.push_back(from(1, 9 - 2 * rank));
      stride.push_back(from(1, 8 - rank));
      dilation.push_back(from(1, 5 - rank));
      extra.push_back(from(0, std::max(stride[dim], dilation[dim]) - 1));
      const int64_t whole =
          (in_shape.back() - 1) * stride[dim] + (weight_shape.back() - 1) * dilation[dim] + 1 + extra[dim];
      padding.push_back(from(0, (whole - 1) / 2));
      out_shape.push_back(whole - 2 * padding[dim]);
    }
    const Tensor input = random_tensor(in_shape, DType::float64, round);
    if (round % 3 == 0) flatten(input)[0] = nan;
    const Tensor weight = random_tensor(weight_shape, DType::float64, round + 1);
    const Array x(input);
    const Array w(weight);
    Array want(out_shape);
    for_each_index(in_shape, [&](const Dims& at) {
      for_each_index(detail::with_entry(weight_shape, 0, 1), [&](const Dims& tap) {
        Dims to{at[0], at[1] / 2 * weight_shape[1] + tap[1]};
        for (int64_t dim = 0; dim < rank; ++dim) {
          to.push_back(at[dim + 2] * stride[dim] + tap[dim + 2] * dilation[dim] - padding[dim]);
          if (to.back() < 0 || to.back() >= out_shape[dim + 2]) return;
        }
        want[to] += x[at].real() * w[detail::with_entry(tap, 0, at[1])].real();
      });
    });
    ASSERT_TRUE(
        is_close(convolution(input, weight, {}, stride, padding, dilation, true, extra, groups), want, {16, 16}))
        << round;
  }
}

}  // namespace
}  // namespace argand::test
