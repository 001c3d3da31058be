#include "cpu/product/gemm.h"
#include "support/harness.h"

namespace argand::test {
namespace {

Array reshaped(Array array, const Dims& shape) {
  array.shape = shape;
  return array;
}

Array multiply(const Array& left, const Array& right) {
  const Array a = left.shape.size() > 1 ? left : reshaped(left, {1, left.shape[0]});
  const Array b = right.shape.size() > 1 ? right : reshaped(right, {right.shape[0], 1});
  const auto batch_of = [](const Array& x) { return x.shape.slice(0, x.shape.size() - 2); };
  const int64_t m = a.shape[a.shape.size() - 2];
  const int64_t k = a.shape.back();
  const int64_t n = b.shape.back();
  const Dims batch = broadcast_shapes(batch_of(a), batch_of(b));
  Dims shape = batch;
  if (left.shape.size() > 1) shape.push_back(m);
  if (right.shape.size() > 1) shape.push_back(n);
  Array c(shape);
  if (k == 0 || c.values.empty()) return c;
  Number* sum = c.values.data();
  for_each_index(batch, [&](const Dims& index) {
    const Number* const x = &a[detail::concat(index, {0, 0})];
    const Number* const y = &b[detail::concat(index, {0, 0})];
    for (int64_t i = 0; i < m * n; ++i, ++sum) {
      for (int64_t term = 0; term < k; ++term) *sum += x[i / n * k + term] * y[term * n + i % n];
    }
  });
  return c;
}

Array conjugated(Array array) {
  for (Number& value : array.values) value = std::conj(value);
  return array;
}

Array combined(Number beta, const Array& c, Number alpha, const Array& product) {
  return elementwise([&](const std::vector<Number>& x) { return beta * x[0] + alpha * x[1]; })({c, product});
}

const Reference product = [](const std::vector<Array>& x) { return multiply(x[0], x[1]); };

// For k terms whose parts are uniform in [-2, 2]. Running sums near sqrt(k) are rounded k times, at random, so the
// error grows as k.
Tolerance for_terms(int64_t k) { return {16, 8 + static_cast<double>(k) / 2}; }

void check_product(const char* name, Tensor (*typed)(const Tensor&, const Tensor&),
                   const std::vector<std::vector<Dims>>& shapes, const Reference& reference = product) {
  check_op({.name = name,
            .typed = [&](const TensorList& x) { return typed(x[0], x[1]); },
            .reference = reference,
            .operands = 2,
            .shapes = shapes,
            .dtypes = {DType::int64, DType::float16, DType::float32, DType::complex32, DType::complex128},
            .tolerance = {4, 8}});
}

Tensor column_major(const Tensor& x) { return mT(contiguous(mT(x))); }
Tensor reversed(const Tensor& x) { return slice(contiguous(slice(x, -1, {}, {}, -1)), -1, {}, {}, -1); }

TEST(Product, EachOp) {
  check_product("aten::mm", mm, {{{3, 4}, {4, 5}}, {{3, 0}, {0, 2}}, {{0, 2}, {2, 3}}});
  check_product("aten::bmm", bmm, {{{9, 2, 3}, {9, 3, 4}}, {{0, 2, 3}, {0, 3, 4}}});
  check_product("prims::bmm", prims::bmm, {{{2, 2, 3}, {2, 3, 4}}});
  check_product("aten::mv", mv, {{{5, 7}, {7}}});
  check_product("aten::dot", dot, {{{67}, {67}}, {{0}, {0}}});
  check_product("aten::vdot", vdot, {{{67}, {67}}},
                [](const std::vector<Array>& x) { return multiply(conjugated(x[0]), x[1]); });
  check_product("aten::matmul", matmul,
                {{{3}, {2, 3, 4}}, {{2, 3, 4}, {4}}, {{2, 1, 3, 4}, {3, 4, 2}}, {{2, 3, 4}, {4, 5}}});
  check_product("argand::matmul_3m", matmul_3m, {{{2, 7, 4}, {4, 19}}, {{3}, {3}}});
  check_product("aten::outer", outer, {{{3}, {19}}}, [](const std::vector<Array>& x) {
    return multiply(reshaped(x[0], {3, 1}), reshaped(x[1], {1, 19}));
  });
  check_product("aten::inner", inner, {{{2, 3, 4}, {1, 4}}}, [](const std::vector<Array>& x) {
    return multiply(x[0], reshaped(x[1], {4, 1}));
  });
}

TEST(Product, KroneckerAndContraction) {
  const auto matrix = [](const Tensor& values) { return reshape(values, {2, -1}); };
  const Tensor a = matrix(tensor({1, 2, 3, 4}));
  expect_call("aten::kron", {a, tensor({1, 10})}, matrix(tensor({1, 10, 2, 20, 3, 30, 4, 40})));
  EXPECT_SAME(kron(tensor({1, 10}), a), matrix(tensor({1, 2, 10, 20, 3, 4, 30, 40})));
  expect_call("aten::tensordot", {a, a, Dims{0}, Dims{-1}}, matrix(tensor({7, 15, 10, 22})));
  EXPECT_EQ(tensordot(a, a, {0, 1}, {1, 0}).item<int64_t>(), 29);
  EXPECT_SAME(tensordot(a, tensor({2}), {1}, {0}), tensor({6, 14}));
  EXPECT_ERROR(ShapeError, "sizes must be equal", tensordot(ones({2}), ones({3}), {0}, {0}));
  EXPECT_ERROR(ValueError, "must pair up", tensordot(a, a, {0}, {0, 1}));
  EXPECT_ERROR(IndexError, "no dimension to sum over", tensordot(ones({}), a, {0}, {0}));
}

TEST(Product, AddedToATensor) {
  using Typed = Tensor (*)(const Tensor&, const Tensor&, const Tensor&, const AddProductOptions&);
  const auto check = [](const char* name, Typed typed, const std::vector<Dims>& shapes) {
    check_op({.name = name,
              .typed = [&](const TensorList& x) { return typed(x[0], x[1], x[2], {.beta = 2, .alpha = -3}); },
              .reference =
                  [&](const std::vector<Array>& x) {
                    const Array sums =
                        typed == addr ? multiply(reshaped(x[1], {3, 1}), reshaped(x[2], {1, 5})) : multiply(x[1], x[2]);
                    return combined(2, x[0], -3, sums);
                  },
              .operands = 3,
              .keywords = {{"beta", 2}, {"alpha", -3}},
              .shapes = {shapes},
              .dtypes = {DType::int32, DType::bfloat16, DType::float64, DType::complex64},
              .tolerance = {4, 16}});
  };
  check("aten::addmm", addmm, {{5}, {3, 4}, {4, 5}});
  check("aten::addmm_", addmm_, {{3, 5}, {3, 4}, {4, 5}});
  check("aten::addmv", addmv, {{}, {3, 4}, {4}});
  check("aten::addr", addr, {{3, 1}, {3}, {5}});
  check("aten::baddbmm", baddbmm, {{3, 5}, {2, 3, 4}, {2, 4, 5}});
  expect_call("aten::addmm", {full({2, 2}, nan), eye(2), eye(2)}, eye(2) * 1i, {}, {{"beta", 0}, {"alpha", 1i}});
  const Tensor x = reshape(arange(4.0), {2, 2});
  EXPECT_SAME(addmm_(x, x, x), reshape(tensor({2.0, 4.0, 8.0, 14.0}, DType::float32), {2, 2}));
}

// Each shape takes another kernel, or crosses the edge of a tile or of a block.
const std::vector<std::vector<Dims>> kernel_shapes = {
    {{13, 261}, {261, 35}},   {{8, 3}, {3, 1100}},        {{70, 9}, {9, 3}},        {{1, 263}, {263, 37}},
    {{1, 5}, {5, 1100}},      {{3, 2100}, {2100, 1}},     {{70, 70}, {70, 1}},      {{37, 4, 4}, {37, 4, 4}},
    {{19, 3, 5}, {19, 5, 7}}, {{17, 8, 8}, {1, 8, 1}},    {{2, 9, 70}, {2, 70, 9}}, {{11, 1}, {1, 33}},
    {{5, 2101}, {2101, 7}},   {{2, 4, 301}, {2, 301, 4}}, {{3, 7, 8}, {3, 8, 8}},   {{9, 2}, {2, 2}}};

TEST(Product, EveryKernelLayoutAndMixOfRealAndComplex) {
  const std::vector<std::function<Tensor(const Tensor&)>> layouts = {
      contiguous, column_major, reversed, [](const Tensor& x) { return with_layout(x, Layout::interleaved); },
      [](const Tensor& x) { return mT(with_layout(mT(x), Layout::interleaved)); }};
  const DType pairs[][2] = {{DType::float32, DType::float32},     {DType::float64, DType::float64},
                            {DType::complex64, DType::complex64}, {DType::complex128, DType::complex128},
                            {DType::float32, DType::complex64},   {DType::complex128, DType::float32}};
  for (const auto& shapes : kernel_shapes) {
    for (const auto& dtypes : pairs) {
      const Tensor a = random_tensor(shapes[0], dtypes[0], 1);
      const Tensor b = random_tensor(shapes[1], dtypes[1], 2);
      SCOPED_TRACE(detail::describe(a) + " times " + detail::describe(b));
      const Tolerance tolerance = for_terms(a.size(-1));
      const Tensor plain = matmul(a, b);
      EXPECT_CLOSE(plain, multiply(Array(a), Array(b)), tolerance);
      const double limit =
          tolerance.ulps * tolerance.scale * (real_dtype(plain.dtype()) == DType::float32 ? 0x1p-23 : 0x1p-52);
      const auto distance = [&](const Tensor& got) { return amax(abs(got - plain)).item<double>(); };
      EXPECT_LE(distance(matmul_3m(a, b)), limit);
      for (const auto& left : layouts) {
        for (const auto& right : layouts) EXPECT_LE(distance(matmul(left(a), right(b))), limit);
      }
    }
  }
}

template <class T>
cpu::Matrix<T> raw(const Tensor& x) {
  return {detail::plane_data<T>(x, 0), detail::plane_data<T>(x, 1), x.stride(0), x.stride(1)};
}

TEST(Product, RawEntryScalesAndConjugates) {
  for (const Dims& size :
       {Dims{7, 19, 130}, Dims{1, 19, 9}, Dims{3, 1, 70}, Dims{19, 2, 3}, Dims{2, 3, 0}, Dims{4, 3, 1031}}) {
    for (int flags = 0; flags < 32; ++flags) {
      const Tensor a = random_tensor({size[0], size[2]}, DType::complex128, 1);
      Tensor b = random_tensor({size[2], size[1]}, DType::complex128, 2);
      if (flags & 16) b = column_major(b);
      Tensor c = random_tensor({size[0], size[1]}, DType::complex128, 3);
      if (flags & 8) c = mT(as_interleaved(mT(c)));
      const Array sums =
          multiply(flags & 1 ? conjugated(Array(a)) : Array(a), flags & 2 ? conjugated(Array(b)) : Array(b));
      const Array want = combined({0.5, 1}, Array(c), {-1, 0.25}, sums);
      cpu::gemm<double>({size[0],
                         size[1],
                         size[2],
                         raw<const double>(a),
                         raw<const double>(b),
                         raw<double>(c),
                         {-1, 0.25},
                         {0.5, 1},
                         (flags & 1) != 0,
                         (flags & 2) != 0,
                         (flags & 4) != 0});
      EXPECT_CLOSE(c, want, for_terms(size[2] + 1)) << size << " with flags " << flags;
    }
  }
}

TEST(Product, IntegersWrapAndBoolIsAnyOfAnds) {
  const Tensor big = full({3}, std::numeric_limits<int64_t>::max());
  expect_call("aten::dot", {big, big}, scalar_tensor(3, DType::int64));
  expect_call("aten::dot", {full({3}, 100, DType::int8), ones({3}, DType::int8)}, scalar_tensor(44, DType::int8));
  expect_call("aten::dot", {ones({256}, DType::bool_), ones({256}, DType::bool_)}, scalar_tensor(true, DType::bool_));
}

TEST(Product, ARealOperandKeepsInfinityInItsPart) {
  const Tensor z = ComplexTensor(full({9, 20}, inf), ones({9, 20}));
  expect_call("aten::mm", {ones({7, 9}), z}, ComplexTensor(full({7, 20}, inf), full({7, 20}, 9.0)));
}

TEST(Product, LongDotsStayAccurate) {
  const int64_t length = 17825792;  // A running float32 total stops at 2^24.
  const Tensor tenths = expand(full({1}, 0.1), {length});
  EXPECT_CLOSE(dot(tenths, expand(ones({1}), {length})), scalar_tensor(double{0.1F} * length), {16});
}

TEST(Product, ThreadCountChangesNoBit) {
  for (const std::vector<Dims>& shapes : std::vector<std::vector<Dims>>{{{130, 300}, {300, 140}},
                                                                        {{600000}, {600000}},
                                                                        {{300, 2100}, {2100}},
                                                                        {{300}, {300, 2100}},
                                                                        {{13, 20001}, {20001, 8}},
                                                                        {{2001, 8, 8}, {2001, 8, 8}}}) {
    const Tensor a = sin(reshape(arange(detail::checked_numel(shapes[0])), shapes[0])) * (1.0 + 2i);
    const Tensor b = cos(reshape(arange(detail::checked_numel(shapes[1])), shapes[1])) * (3.0 - 1i);
    const ThreadCount one(1);
    const Tensor turned = b.dim() == 2 ? column_major(b) : b;
    const Tensor want = stack({matmul(a, b), matmul(a, turned)});
    set_num_threads(3);
    EXPECT_EQ(amax(abs(stack({matmul(a, b), matmul(a, turned)}) - want)).item<double>(), 0);
  }
}

TEST(Product, RefusesShapesThatDoNotFit) {
  EXPECT_ERROR(ShapeError, "aten::mm: the left operand [2, 3] has 3 columns", mm(ones({2, 3}), ones({4, 5})));
  EXPECT_ERROR(ShapeError, "needs a 2-d and a 1-d tensor", mv(ones({2, 3}), ones({3, 1})));
  EXPECT_ERROR(ShapeError, "batches must be equally long", bmm(ones({1, 2, 2}), ones({3, 2, 2})));
  EXPECT_ERROR(ShapeError, "each needs a dimension", matmul(ones({}), ones({1})));
  EXPECT_ERROR(ShapeError, "needs two vectors", outer(ones({2, 2}), ones({2})));
  EXPECT_ERROR(ShapeError, "last dimensions must be equal", inner(ones({2}), ones({3})));
  EXPECT_ERROR(ShapeError, "does not broadcast to the product", addmm(ones({2, 2, 2}), eye(2), eye(2)));
  EXPECT_ERROR(TypeError, "needs one dtype", prims::bmm(ones({1, 1, 1}), ones({1, 1, 1}, DType::float64)));
}

}  // namespace
}  // namespace argand::test
