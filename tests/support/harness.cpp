#include "support/harness.h"

#include <algorithm>

#include "support/meta_check.h"

namespace argand::test {
namespace {

std::size_t position_of(const Dims& shape, const Dims& index) {
  int64_t position = 0;  // Aligned at the end, and with sizes of 1 repeating, so that an index broadcasts.
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    position = position * shape[dim] + (shape[dim] == 1 ? 0 : index[index.size() - shape.size() + dim]);
  }
  return static_cast<std::size_t>(position);
}

long double epsilon_of(DType dtype) {
  switch (real_dtype(dtype)) {
    case DType::float16: return 0x1p-10;
    case DType::bfloat16: return 0x1p-7;
    case DType::float32: return 0x1p-23;
    case DType::float64: return 0x1p-52;
    default: return 0;
  }
}

long double smallest_normal(DType dtype) {
  return real_dtype(dtype) == DType::float16 ? 0x1p-14 : real_dtype(dtype) == DType::float64 ? 0x1p-1022 : 0x1p-126;
}

bool same_number(long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

std::vector<std::vector<Dims>> default_shapes(int operands) {
  std::vector<std::vector<Dims>> shapes;
  for (const Dims& shape : {Dims{}, Dims{0}, Dims{2, 0, 3}, Dims{1}, Dims{16}, Dims{67}, Dims{3, 4, 5}}) {
    shapes.emplace_back(static_cast<std::size_t>(operands), shape);
  }
  if (operands > 1) {
    shapes.emplace_back(static_cast<std::size_t>(operands), Dims{3, 1});
    shapes.back().back() = {2, 1, 5};
  }
  return shapes;
}

// Calls `judge(args, result)` for each layout on each built-in backend.
void sweep(const std::string& name, const std::vector<Value>& args, const std::vector<Keyword>& keywords,
           const std::function<void(const std::vector<Value>&, const Value&)>& judge) {
  for (const char* const backend : {"cpu", "reference", "eigen"}) {
    for (const Layout layout : all_layouts) {
      SCOPED_TRACE(name + " on " + backend + ", " + std::string(layout_names[static_cast<int>(layout)]));
      const auto lay_out = [&] {
        std::vector<Value> copies;
        copies.reserve(args.size());
        for (const Value& arg : args)
          copies.push_back(map_tensors(arg, [&](const Tensor& tensor) { return with_layout(tensor, layout); }));
        return copies;
      };
      const Registry::BoundCall bound = default_registry().bind(name, lay_out(), keywords);
      const std::vector<Value> unchanged = lay_out();
      const BackendScope scope(backend);
      const MetaCheck meta(bound.op, bound.args);
      const Value result = bound.op.call(bound.args);
      EXPECT_EQ(meta.compare(result), "");
      judge(unchanged, result);
    }
  }
}

}  // namespace

Array::Array(const Dims& sizes) : shape(sizes), values(static_cast<std::size_t>(detail::checked_numel(sizes))) {}

Array::Array(const Tensor& tensor) : Array(tensor.shape()) {
  auto next = values.begin();
  for_each_index(shape, [&](const Dims& index) {
    int64_t offset = 0;
    for (int64_t dim = 0; dim < index.size(); ++dim) offset += index[dim] * tensor.strides()[dim];
    const Scalar element = detail::read_element(tensor, offset);
    *next++ = is_inexact(tensor.dtype()) ? Number(element.to<std::complex<double>>()) : Number(element.to<int64_t>());
  });
}

Number& Array::operator[](const Dims& index) { return values.at(position_of(shape, index)); }
const Number& Array::operator[](const Dims& index) const { return values.at(position_of(shape, index)); }

void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& f) {
  Dims index = Dims::filled(shape.size(), 0);
  for (int64_t left = detail::checked_numel(shape); left > 0; --left) {
    f(index);
    for (int64_t dim = shape.size() - 1; dim >= 0 && ++index[dim] == shape[dim]; --dim) index[dim] = 0;
  }
}

Reference elementwise(const std::function<Number(const std::vector<Number>&)>& f) {
  return [f](const std::vector<Array>& inputs) {
    Dims shape;
    for (const Array& input : inputs) shape = broadcast_shapes(shape, input.shape);
    Array result(shape);
    std::vector<Number> operands(inputs.size());
    for_each_index(shape, [&](const Dims& index) {
      for (std::size_t i = 0; i < inputs.size(); ++i) operands[i] = inputs[i][index];
      result[index] = f(operands);
    });
    return result;
  };
}

Tensor random_tensor(const Dims& shape, DType dtype, unsigned seed, double low, double high) {
  std::mt19937_64 bits(seed);
  const auto plane = [&] {
    std::vector<double> values(static_cast<std::size_t>(detail::checked_numel(shape)));
    for (double& value : values) {
      value = low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
      if (!is_inexact(dtype)) value = dtype == DType::bool_ ? static_cast<double>(bits() % 2) : std::floor(value);
    }
    return reshape(tensor(values, real_dtype(dtype)), shape);
  };
  const Tensor re = plane();
  return is_complex(dtype) ? ComplexTensor(re, plane()) : re;
}

testing::AssertionResult is_close(const Tensor& got, const Array& want, Tolerance tolerance) {
  if (got.shape() != want.shape)
    return testing::AssertionFailure() << "got shape " << got.shape() << ", want " << want.shape;
  const Array values(got);
  for (std::size_t i = 0; i < want.values.size(); ++i) {
    const Number x = values.values[i];
    const Number y = want.values[i];
    const long double unit = epsilon_of(got.dtype()) * std::max({std::abs(y), static_cast<long double>(tolerance.scale),
                                                                 smallest_normal(got.dtype())});
    if (same_number(x.real(), y.real()) && same_number(x.imag(), y.imag())) continue;
    if (std::isfinite(std::abs(y)) && std::abs(x - y) <= tolerance.ulps * unit) continue;
    return testing::AssertionFailure() << "element " << i << " of " << detail::describe(got) << " is " << x << ", want "
                                       << y << " (" << std::abs(x - y) / unit << " ULP, at most " << tolerance.ulps
                                       << ")";
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult is_close(const Tensor& got, const Tensor& want, Tolerance tolerance) {
  if (got.dtype() != want.dtype())
    return testing::AssertionFailure() << "got " << got.dtype() << ", want " << want.dtype();
  return is_close(got, Array(want), tolerance);
}

testing::AssertionResult same_bits(const Tensor& got, const Tensor& want) {
  if (got.dtype() != want.dtype() || got.shape() != want.shape() || !is_inexact(got.dtype()))
    return is_close(got, want, exactly);
  const auto xs = got.to_vector<std::complex<double>>();
  const auto ys = want.to_vector<std::complex<double>>();
  const auto same = [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : std::bit_cast<int64_t>(a) == std::bit_cast<int64_t>(b);
  };
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (same(xs[i].real(), ys[i].real()) && same(xs[i].imag(), ys[i].imag())) continue;
    return testing::AssertionFailure() << "element " << i << " of " << detail::describe(got) << " is " << Scalar(xs[i])
                                       << ", want " << Scalar(ys[i]);
  }
  return testing::AssertionSuccess();
}

void check_op(const OpCheck& check) {
  unsigned seed = 0;
  for (const DType dtype : check.dtypes) {
    std::vector<Value> largest;
    for (const std::vector<Dims>& shapes : check.shapes.empty() ? default_shapes(check.operands) : check.shapes) {
      std::vector<Value> args;
      std::vector<Array> inputs;
      for (const Dims& shape : shapes) {
        args.emplace_back(random_tensor(shape, dtype, ++seed, check.low, check.high));
        inputs.emplace_back(args.back().to<Tensor>());
      }
      args.insert(args.end(), check.more.begin(), check.more.end());
      const Array want = check.reference(inputs);
      sweep(check.name, args, check.keywords, [&](const std::vector<Value>& laid_out, const Value& result) {
        const auto& got = result.to<Tensor>();
        EXPECT_EQ(got.dtype(), check.result_dtype(dtype));
        EXPECT_CLOSE(got, want, check.tolerance);
        TensorList operands;
        for (std::size_t i = 0; i < shapes.size(); ++i) operands.push_back(laid_out[i].to<Tensor>());
        EXPECT_SAME(check.typed(operands), got) << "typed against by name";
      });
      if (testing::Test::HasFailure()) return;
      if (largest.empty() || args[0].to<Tensor>().numel() >= largest[0].to<Tensor>().numel()) largest = args;
    }
    const Findings findings = argand::check_op(check.name, largest, check.keywords);
    EXPECT_TRUE(findings.ok()) << findings;
  }
}

void expect_call(const std::string& name, const std::vector<Value>& args, const Value& want, Tolerance tolerance,
                 const std::vector<Keyword>& keywords) {
  sweep(name, args, keywords, [&](const std::vector<Value>& /*args*/, const Value& result) {
    ASSERT_EQ(to_string(result), to_string(want));
    for (std::size_t i = 0; i < want.tensors().size(); ++i)
      EXPECT_CLOSE(result.tensors()[i], want.tensors()[i], tolerance);
  });
}

testing::AssertionResult throws_matching(const std::function<void()>& action, bool (*is_expected)(const Error&),
                                         const std::string& text) {
  try {
    action();
  } catch (const Error& error) {
    if (!is_expected(error)) return testing::AssertionFailure() << "threw another type of error: " << error.what();
    if (std::string(error.what()).find(text) == std::string::npos)
      return testing::AssertionFailure() << "the message is: " << error.what();
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "threw nothing";
}

}  // namespace argand::test
