#pragma once

// Every rank runs each test, and compares with the ordinary ops on the whole. No test leaves early on one rank alone.

#include <gtest/gtest.h>

#include <random>

#include "argand/distributed.h"
#include "support/allocations.h"

namespace argand::test {

using namespace std::complex_literals;
using dist::Sharded;
using dist::Split;

inline const dist::Group& world() {
  static const dist::Group group(MPI_COMM_WORLD);
  return group;
}

/// The same ranks, with messages so short that small tensors are cut into several.
inline const dist::Group& chopped() {
  static const dist::Group group(MPI_COMM_WORLD, {.message_bytes = 96});
  return group;
}

inline bool is_last_rank() { return world().rank() == world().size() - 1; }

/// The cases of a property test. ARGAND_TEST_MORE multiplies them.
inline int cases(int usually) {
  const char* const factor = std::getenv("ARGAND_TEST_MORE");
  return usually * (factor ? std::atoi(factor) : 1);
}

/// With more cases come a few large ones.
inline bool is_thorough() { return cases(1) > 1; }

/// Seeded, so all ranks choose alike.
class Chooser {
 public:
  int64_t below(int64_t count) { return static_cast<int64_t>(engine_() % static_cast<std::uint64_t>(count)); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  Dims shape(int64_t shortest = 0) {
    Dims sizes = Dims::filled(1 + below(4), 0);
    for (int64_t& size : sizes) size = shortest + below(sizes.size() == 1 ? 40 : 8);
    return sizes;
  }
  /// From one to `most` of them, in any order.
  Dims dims(int64_t rank, int64_t most) {
    Dims all = Dims::range(0, rank);
    std::shuffle(all.begin(), all.end(), engine_);
    return all.slice(0, 1 + below(std::min(rank, most)));
  }
  /// Half of them have parts of any length.
  Split split(const Dims& shape) {
    const Dims along = dims(shape.size(), 2);
    if (below(2) == 0) return along;
    std::vector<Dims> lengths;
    int64_t left = world().size();
    for (const int64_t dim : along) {
      int64_t parts = dim == along.back() ? left : 1 + below(left);
      while (left % parts != 0) ++parts;
      left /= parts;
      Dims each = Dims::filled(parts, 0);
      for (int64_t i = 0; i < shape[dim]; ++i) ++each[std::min(below(parts), below(parts))];
      lengths.push_back(each);
    }
    return Split::with_lengths(along, lengths);
  }
  Tensor tensor(const Dims& shape, DType dtype) {
    const Tensor values = randn(shape, {generator_, is_complex(dtype) ? DType::complex128 : DType::float64});
    return (is_inexact(dtype) ? values : abs(values) * 9).to(dtype);
  }

 private:
  std::mt19937_64 engine_;
  Generator generator_{1};
};

/// Shapes and dtypes agree, and the error's norm is within `tolerance` of the expected one's.
inline testing::AssertionResult is_near(const Tensor& got, const Tensor& want, double tolerance = 0) {
  if (got.shape() != want.shape() || got.dtype() != want.dtype())
    return testing::AssertionFailure() << got.dtype() << got.shape() << " is not " << want.dtype() << want.shape();
  const Tensor expected = want.to(DType::complex128);
  const auto error = linalg::vector_norm(got.to(Device()).to(DType::complex128) - expected).item<double>();
  if (error <= tolerance * linalg::vector_norm(expected).item<double>()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << error << " on rank " << world().rank() << ", in " << want.shape();
}

/// This rank's part is its block of `whole`.
inline testing::AssertionResult holds(const Sharded& x, const Tensor& whole, double tolerance = 0) {
  if (x.shape() != whole.shape()) return testing::AssertionFailure() << x.shape() << " is not " << whole.shape();
  if (tolerance > 0) return is_near(dist::gather(x), whole, tolerance);
  Tensor block = whole;
  for (int64_t dim = 0; dim < x.dim(); ++dim) block = narrow(block, dim, x.offset()[dim], x.local().size(dim));
  return is_near(x.local(), block);
}

/// What an action adds to the traffic of `world()`, with the bytes and messages of all ranks.
inline dist::Traffic traffic_of(const std::function<void()>& action) {
  const dist::Traffic before = world().traffic();
  action();
  const dist::Traffic after = world().traffic();
  int64_t sums[] = {after.messages - before.messages, after.bytes - before.bytes};
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return {after.exchanges - before.exchanges, sums[0], sums[1]};
}

/// One rank has no exchanges.
inline void expect_exchanges(int64_t count, const std::function<void()>& action) {
  EXPECT_EQ(traffic_of(action).exchanges, world().size() > 1 ? count : 0);
}

template <class E>
void expect_error(const std::string& text, const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "nothing was thrown in the place of: " << text;
  } catch (const E& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error.what());
  }
}

}  // namespace argand::test

#define EXPECT_ON_ALL(E, text, ...) ::argand::test::expect_error<E>(text, [&] { __VA_ARGS__; })
