#pragma once

// A test states what is special about an op; the harness sweeps the rest.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "argand/argand.h"
#include "support/layouts.h"

namespace argand::test {

using namespace std::complex_literals;

using Number = std::complex<long double>;

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// A row-major array for references, which must not use the ops that they judge.
struct Array {
  explicit Array(const Dims& sizes);
  explicit Array(const Tensor& tensor);

  Number& operator[](const Dims& index);
  const Number& operator[](const Dims& index) const;

  Dims shape;
  std::vector<Number> values;
};

/// Calls `f` with each index of `shape`, in row-major order.
void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& f);

using Reference = std::function<Array(const std::vector<Array>&)>;
/// The reference of an op that broadcasts and works element by element.
Reference elementwise(const std::function<Number(const std::vector<Number>&)>& f);

/// Seeded elements, with parts uniform in [low, high). Integers are those rounded down.
Tensor random_tensor(const Dims& shape, DType dtype, unsigned seed = 1, double low = -2, double high = 2);

/// An element may be off by `ulps` epsilons of its dtype, times the larger of its magnitude and `scale`.
struct Tolerance {
  double ulps = 4;
  double scale = 0;
};

inline constexpr Tolerance exactly{0, 0};

/// Shapes and values agree. NaN matches NaN, and integers are compared exactly.
testing::AssertionResult is_close(const Tensor& got, const Array& want, Tolerance tolerance = {});
/// The same, and dtypes agree too.
testing::AssertionResult is_close(const Tensor& got, const Tensor& want, Tolerance tolerance = {});
/// Dtypes, shapes and bits agree, a NaN's sign and payload aside.
testing::AssertionResult same_bits(const Tensor& got, const Tensor& want);

inline const std::vector<DType> float_dtypes = {DType::float16, DType::bfloat16, DType::float32, DType::float64};
inline const std::vector<DType> complex_dtypes = {DType::complex32, DType::complex64, DType::complex128};
inline const std::vector<DType> usual_dtypes = {DType::float32, DType::float64, DType::complex64, DType::complex128};

struct OpCheck {
  std::string name;
  std::function<Tensor(const TensorList&)> typed;  ///< The same call, through the typed function.
  Reference reference;
  int operands = 1;              ///< How many tensors the arguments start with.
  std::vector<Value> more = {};  ///< The arguments after those; leave defaults out.
  std::vector<Keyword> keywords = {};
  std::vector<std::vector<Dims>> shapes = {};  ///< Per call. By default 0-d, empty, vector tails and broadcasts.
  std::vector<DType> dtypes = usual_dtypes;
  std::function<DType(DType)> result_dtype = [](DType dtype) { return dtype; };
  Tolerance tolerance = {};
  double low = -2;
  double high = 2;
};

/// Runs random inputs in every dtype, shape and layout: by name, typed, on meta tensors and on the reference backend.
/// The largest of each dtype also go through `argand::check_op`.
void check_op(const OpCheck& check);

/// One call with known results, by name, in every layout, on meta tensors and on the reference backend.
void expect_call(const std::string& name, const std::vector<Value>& args, const Value& want, Tolerance tolerance = {},
                 const std::vector<Keyword>& keywords = {});

testing::AssertionResult throws_matching(const std::function<void()>& action, bool (*is_expected)(const Error&),
                                         const std::string& text);

/// `action` throws an `E` whose message contains `text`.
template <class E>
testing::AssertionResult throws(const std::function<void()>& action, const std::string& text) {
  return throws_matching(
      action, [](const Error& error) { return dynamic_cast<const E*>(&error) != nullptr; }, text);
}

/// Where the accuracy tests compute. Each test program defines it.
const Device& device();

/// False if ARGAND_TEST_BACKEND has chosen another, which need not keep the promises of the CPU alone.
inline bool is_on_cpu() { return &Backend::current() == &Backend::host(); }

/// Sets the thread count until the end of the scope.
class ThreadCount {
 public:
  explicit ThreadCount(int count) : before_(num_threads()) { set_num_threads(count); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;
  ~ThreadCount() { set_num_threads(before_); }

 private:
  int before_;
};

}  // namespace argand::test

#define EXPECT_CLOSE(...) EXPECT_TRUE(::argand::test::is_close(__VA_ARGS__))
#define EXPECT_SAME(...) EXPECT_TRUE(::argand::test::same_bits(__VA_ARGS__))
#define EXPECT_ERROR(E, text, ...) EXPECT_TRUE(::argand::test::throws<E>([&] { __VA_ARGS__; }, text))
