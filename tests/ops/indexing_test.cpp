#include <algorithm>

#include "support/harness.h"

namespace argand::test {
namespace {

// Short lines, long lines, and more neighbouring lines than a kernel takes at once.
const std::vector<Dims> shapes = {{1, 1, 1}, {3, 4, 5}, {2, 1, 520}, {130, 2, 1}};

int64_t whole(const Number& number) { return static_cast<int64_t>(number.real()); }

// Calls `f(x, dim)` for each shape, dimension and layout.
void for_each_line_set(const std::vector<DType>& dtypes, const std::function<void(const Tensor&, int64_t)>& f) {
  for (const DType dtype : dtypes) {
    for (const Dims& shape : shapes) {
      for (const Layout layout : all_layouts) {
        const Tensor x = with_layout(random_tensor(shape, dtype, 3, -9, 9), layout);
        for (int64_t dim = 0; dim < 3; ++dim) f(x, dim);
      }
    }
  }
}

TEST(Indexing, GatherAndScatterMatchLoops) {
  for_each_line_set({DType::int8, DType::float64, DType::complex64}, [](const Tensor& x, int64_t dim) {
    for (const int64_t count : {1, 5}) {
      const Tensor positions = random_tensor(detail::with_entry(x.shape(), dim, count), DType::int64, 4, 0,
                                             static_cast<double>(x.size(dim)));
      const Tensor src = random_tensor(positions.shape(), x.dtype(), 5);
      const Array at(positions);
      const Array input(x);
      const Array source(src);
      Array picked(at.shape);
      Array stored = input;
      Array added = input;
      for_each_index(at.shape, [&](const Dims& i) {
        const Dims place = detail::with_entry(i, dim, whole(at[i]));
        picked[i] = input[place];
        stored[place] = source[i];
        added[place] += source[i];
      });
      EXPECT_CLOSE(gather(x, dim, positions), picked, exactly);
      EXPECT_CLOSE(scatter(x, dim, positions, src), stored, exactly);
      EXPECT_CLOSE(scatter_add(x, dim, positions, src), added, {4, 10});
    }
    EXPECT_SAME(index_select(x, dim, arange(x.size(dim) - 1, -1, -1)), flip(x, dim));
  });
}

TEST(Indexing, EachOp) {
  const Tensor m = tensor({{1.0, 2i, 3.0}, {4i, 5.0, 6i}});
  const Tensor mask = tensor({true, false, true});
  expect_call("aten::take", {m, tensor({{-1}, {1}})}, tensor({{6i}, {2i}}));
  expect_call("aten::take_along_dim", {m, tensor({{-1}}), 1}, tensor({{3.0}, {6i}}));
  expect_call("aten::embedding", {m, tensor({1})}, tensor({{4i, 5.0, 6i}}));
  expect_call("aten::index_add", {m, 0, tensor({0, 0}), m}, tensor({{-7.0 + 2i, -4.0 + 12i, -9.0 + 6i}, {4i, 5.0, 6i}}),
              {}, {{"alpha", 2i}});
  expect_call("aten::index_fill", {m, 1, tensor({-1}), 9}, tensor({{1.0, 2i, 9.0}, {4i, 5.0, 9.0}}));
  expect_call("aten::masked_fill_", {m, mask, 1i}, tensor({{1i, 2i, 1i}, {1i, 5.0, 1i}}));
  expect_call("aten::masked_scatter", {m, mask, arange(5)}, tensor({{0.0, 2i, 1.0}, {2.0, 5.0, 3.0}}));
  expect_call("aten::masked_select", {m, mask}, tensor({1.0, 3.0, 4i, 6i}));
  expect_call("aten::nonzero", {imag(m)}, tensor({{0, 1}, {1, 0}, {1, 2}}));
  expect_call("aten::bincount", {tensor({2, 0, 2}), tensor({1i, 2.0, 3.0})}, tensor({2.0, 0.0, 3.0 + 1i}));
  EXPECT_ERROR(ShapeError, "needs one for each true one", masked_scatter(m, mask, arange(3)));
  EXPECT_ERROR(TypeError, "must be signed integers", index_select(m, 0, tensor({0.5})));
  EXPECT_ERROR(NoDataError, "depends on the elements", nonzero(to_meta(m)));
}

TEST(Indexing, TensorsAreSubscriptsAsInNumPy) {
  const Tensor x = reshape(arange(24), {2, 3, 4});
  const Tensor rows = tensor({1, 0});
  EXPECT_SAME((x[{rows, 2, tensor({-1, 0})}]), tensor({23, 8}));
  EXPECT_SAME((x[{0, Slice(0, 2), rows}]), tensor({{1, 5}, {0, 4}}));  // Indices that are apart come first.
  EXPECT_EQ((x[{ellipsis, new_axis, rows}]).shape(), (Dims{2, 3, 1, 2}));
  EXPECT_SAME(x[x % 10 == 3], tensor({3, 13, 23}));
  EXPECT_EQ(x[tensor(true)].shape(), (Dims{1, 2, 3, 4}));
  EXPECT_ERROR(IndexError, "index 3 is out of range for size 3", x[{rows, tensor({3})}]);
  EXPECT_ERROR(IndexError, "a mask of shape [3]", x[tensor({true, true, false})]);
  EXPECT_ERROR(IndexError, "takes at most 3", x[{rows, 0, 0, 0}]);
}

TEST(Indexing, AssigningToASelectionWritesThrough) {
  const Tensor w = zeros({2, 3}, DType::complex64);
  w[{tensor({0, 1}), tensor({2, 0})}] = tensor({1i, 2.0});
  w[w == 0] = 5;
  w[tensor({1, 1})] += 1;
  mT(w)[{tensor({1}), tensor({0})}] = 7;  // Dimensions that do not merge.
  Selection copy = w[tensor({0})];
  copy = ones({1});
  EXPECT_SAME(w, tensor({{5.0, 7.0, 1i}, {3.0 + 0i, 6.0, 6.0}}));
}

TEST(Indexing, AWriteReadsItsInputsFirstAndABadOneChangesNothing) {
  const Tensor z = tensor({1.0 + 2i, 3.0 + 4i, 5.0 + 6i});
  index_copy_(z, 0, tensor({1, 2, 0}), z);
  EXPECT_SAME(z, tensor({5.0 + 6i, 1.0 + 2i, 3.0 + 4i}));
  index_put_(z, {arange(3)}, ComplexTensor(imag(z), real(z)));
  EXPECT_SAME(z, tensor({6.0 + 5i, 2.0 + 1i, 4.0 + 3i}));
  EXPECT_ERROR(IndexError, "index 3", scatter_(z, 0, tensor({0, 3}), 0));
  EXPECT_SAME(z, tensor({6.0 + 5i, 2.0 + 1i, 4.0 + 3i}));
  const Tensor order = tensor({1, 2, 0});
  scatter_(order, 0, order, tensor({70, 80, 90}));
  EXPECT_SAME(order, tensor({90, 70, 80}));
  EXPECT_SAME(index_add(zeros({1}, DType::float16), 0, zeros({3000}, DType::int64), ones({3000})),
              full({1}, 3000, DType::float16));
}

TEST(Order, SortsStablyAndFindsExtremes) {
  for_each_line_set(
      {DType::int16, DType::int64, DType::bfloat16, DType::float32, DType::float64}, [](const Tensor& x, int64_t dim) {
        const Array input(x);
        for (const bool descending : {false, true}) {
          Array order(x.shape());
          for_each_index(detail::with_entry(x.shape(), dim, 1), [&](const Dims& start) {
            std::vector<std::pair<long double, int64_t>> line;
            for (int64_t i = 0; i < x.size(dim); ++i)
              line.emplace_back(input[detail::with_entry(start, dim, i)].real() * (descending ? -1 : 1), i);
            std::ranges::sort(line);
            int64_t rank = 0;
            for (const auto& entry : line) order[detail::with_entry(start, dim, rank++)] = entry.second;
          });
          const auto [values, indices] = sort(x, dim, descending);
          EXPECT_CLOSE(indices, order, exactly);
          EXPECT_SAME(values, gather(x, dim, indices));
          if (!descending) {
            EXPECT_SAME(median(x, dim).indices, select(indices, dim, (x.size(dim) - 1) / 2));
          }
          const int64_t k = std::min<int64_t>(x.size(dim), 3);
          EXPECT_SAME(topk(x, k, dim, descending).indices, narrow(indices, dim, 0, k));
          EXPECT_SAME((descending ? max(x, dim) : min(x, dim)).indices, select(indices, dim, 0));
        }
      });
}

TEST(Order, RunningExtremesMatchTheirDecomposition) {
  const Tensor ties = round(random_tensor({40, 30}, DType::float32) * 2) + 0;
  const Tensor x = where(random_tensor({40, 30}, DType::float32, 2) > 1.9, nan, ties);
  for (const auto op : {cummax, cummin}) {
    for (const int64_t dim : {0, 1}) {
      const auto [values, indices] = op(x, dim);
      const BackendScope reference("reference");
      EXPECT_SAME(values, op(x, dim).values);
      EXPECT_SAME(indices, op(x, dim).indices);
    }
  }
}

TEST(Order, NanIsLargestAndZerosTie) {
  const Tensor x = tensor({0.0, -nan, -0.0, inf, nan, -1.0});
  expect_call("aten::argsort", {x}, tensor({5, 0, 2, 3, 1, 4}));
  expect_call("aten::argmax", {x}, tensor(1));
  expect_call("aten::argmin", {x}, tensor(1));
  expect_call("aten::median", {x, 0}, {tensor(nan), tensor(1)});
  expect_call("aten::median", {tensor({4, 1, 3, 2})}, tensor(2));
  expect_call("aten::cummax", {tensor({1.0, 1.0, 0.0, nan, 5.0}), 0},
              {tensor({1.0, 1.0, 1.0, nan, nan}), tensor({0, 1, 1, 3, 3})});
  expect_call("aten::cummin", {tensor({2, 3, 1}), 0}, {tensor({2, 2, 1}), tensor({0, 0, 2})});
  const Tensor edges = tensor({1.0, 2.0, 2.0, 4.0, nan});
  const Tensor keys = tensor({0.0, 2.0, 9.0, nan});
  expect_call("aten::searchsorted", {edges, keys}, tensor({0, 1, 4, 4}));
  expect_call("aten::searchsorted", {edges, keys}, tensor({0, 3, 4, 5}), {}, {{"right", true}});
  EXPECT_ERROR(IndexError, "cannot take 7 entries", topk(x, 7));
}

TEST(Order, RunningTotalsMatchLoops) {
  for_each_line_set({DType::int32, DType::float32, DType::complex64}, [](const Tensor& x, int64_t dim) {
    const Tensor factors = sgn(x);
    Array sums(x);
    Array products(factors);
    for_each_index(x.shape(), [&](const Dims& i) {
      if (i[dim] == 0) return;
      sums[i] += sums[detail::with_entry(i, dim, i[dim] - 1)];
      products[i] *= products[detail::with_entry(i, dim, i[dim] - 1)];
    });
    EXPECT_CLOSE(cumsum(x, dim), sums, {1});
    EXPECT_CLOSE(cumprod(factors, dim), products, {1});
    const BackendScope by_rule("reference");
    EXPECT_CLOSE(cumsum(x, dim), sums, {1});
    EXPECT_CLOSE(cumprod(factors, dim), products, {1});
  });
  const int64_t count = 17825792;  // A running float32 total stops at 2^24.
  EXPECT_EQ(cumsum(expand(ones({1}), {count}), 0)[-1].item<int64_t>(), count);
}

TEST(Order, ThreadsShareTheLines) {
  const Tensor x = random_tensor({300, 1100}, DType::float32);
  const auto results = [&](int threads) {
    const ThreadCount count(threads);
    TensorList all;
    for (const int64_t dim : {0, 1}) {
      const Tensor order = argsort(x, dim);
      all.insert(all.end(), {order, cumsum(x, dim), argmax(x, dim), gather(x, dim, order), scatter(x, dim, order, x)});
    }
    return all;
  };
  EXPECT_TRUE(std::ranges::equal(results(1), results(3), [](const Tensor& a, const Tensor& b) { return equal(a, b); }));
}

TEST(Order, ComplexInputIsRefusedWithAnAlternative) {
  const Tensor z = ones({2}, DType::complex64);
  const std::pair<std::vector<std::string>, std::vector<Value>> families[] = {
      {{"aten::max", "aten::min", "aten::argmax", "aten::argmin", "aten::sort", "aten::argsort", "aten::median",
        "aten::relu", "aten::frac"},
       {z}},
      {{"prims::argmax", "prims::argmin", "aten::topk", "aten::cummax", "aten::cummin", "aten::searchsorted",
        "aten::clamp", "aten::clamp_min", "aten::clamp_max", "aten::floor_divide", "aten::softmax", "aten::log_softmax",
        "aten::multinomial"},
       {z, 0}},
      {{"prims::sort"}, {z, 0, false, 0, 1}},
      {{"prims::maximum_value", "prims::minimum_value"}, {DType::complex64}}};
  for (const auto& family : families) {
    for (const std::string& name : family.first) EXPECT_ERROR(TypeError, "real(z)", call(name, family.second)) << name;
  }
  EXPECT_ERROR(TypeError, "rounding needs an order", round(z, {.decimals = 1}));
  EXPECT_ERROR(TypeError, "rounding needs an order", div(z, z, {.rounding_mode = "floor"}));
  EXPECT_ERROR(TypeError, "positions and masks", prims::wrap_index(z, 2));
  EXPECT_ERROR(TypeError, "positions and masks", prims::nonzero(z));
  EXPECT_ERROR(TypeError, "counts in integers", prims::iota(2, {.dtype = DType::complex64}));
}

}  // namespace
}  // namespace argand::test
