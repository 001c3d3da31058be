#include <memory>
#include <numeric>

#include "support/harness.h"

namespace argand::test {
namespace {

TEST(DType, PromotesAsPyTorch) {
  using enum DType;
  const DType table[][3] = {{uint8, int8, int16},
                            {bool_, int32, int32},
                            {int64, float16, float16},
                            {float16, bfloat16, float32},
                            {float64, complex64, complex128},
                            {bfloat16, complex32, complex64},
                            {int64, complex32, complex32},
                            {float32, complex32, complex64}};
  for (const auto& [a, b, want] : table) {
    EXPECT_EQ(promote_types(a, b), want);
    EXPECT_EQ(promote_types(b, a), want);
  }
  EXPECT_EQ(result_type(zeros({1}, int8), Scalar(1000)), int8);
  EXPECT_EQ(result_type(zeros({1}, int8), Scalar(0.5)), float32);
  EXPECT_EQ(result_type(zeros({1}, float16), Scalar(1i)), complex32);
  EXPECT_EQ(result_type(zeros({1}), zeros({}, complex128)), complex64);
  EXPECT_EQ(result_type(zeros({1}, int64), zeros({}, float64)), float64);
  for (const DType dtype : all_dtypes) EXPECT_EQ(dtype_from_string(to_string(dtype)), dtype);
  EXPECT_ERROR(ValueError, "'float8' is not a dtype", dtype_from_string("float8"));
}

template <class Half>
void check_rounding(std::uint16_t infinity_bits) {
  for (std::uint16_t bits = 0; bits + 1 < infinity_bits; ++bits) {
    const double low = std::bit_cast<Half>(bits);
    const double high = std::bit_cast<Half>(static_cast<std::uint16_t>(bits + 1));
    const double middle = (low + high) / 2;
    ASSERT_LT(low, high);
    ASSERT_EQ(detail::convert<Half>(low).bits, bits);
    ASSERT_EQ(detail::convert<Half>(middle).bits, bits + bits % 2);
    // Through float, this would be a tie.
    ASSERT_EQ(detail::convert<Half>(std::nextafter(middle, inf)).bits, bits + 1);
    ASSERT_EQ(detail::convert<Half>(-std::nextafter(middle, 0.0)).bits, bits | 0x8000);
  }
  EXPECT_EQ(detail::convert<Half>(1e300).bits, infinity_bits);
  EXPECT_TRUE(std::isnan(float{detail::convert<Half>(nan)}));
}

TEST(Half, RoundsToNearestEvenOnce) {
  check_rounding<Float16>(0x7c00);
  check_rounding<BFloat16>(0x7f80);
  EXPECT_EQ(float{std::bit_cast<Float16>(std::uint16_t{1})}, 0x1p-24F);
  EXPECT_EQ(float{Float16(65519.0F)}, 65504.0F);
}

TEST(Scalar, KeepsItsKind) {
  EXPECT_EQ(Scalar(std::numeric_limits<int64_t>::max()).to<int64_t>(), std::numeric_limits<int64_t>::max());
  EXPECT_EQ(to_string(Scalar(2.0)) + to_string(Scalar(true)) + to_string(Scalar(1.0 - 2i)), "2.0True(1-2j)");
  EXPECT_ERROR(TypeError, "has an imaginary part", Scalar(1i).to<double>());
  EXPECT_ERROR(ValueError, "does not fit in int64", return Scalar(~std::uint64_t{0}));
}

TEST(Tensor, AssignmentRebindsHandlesAndWritesTemporaries) {
  Tensor a = zeros({2, 3});
  const Tensor before = a;
  a[0] = tensor({1, 2, 3});
  a[{1, Slice({}, {}, -2)}] = tensor({6, 4});
  a[{ellipsis, 1}] += 10;
  a = ones({1});
  EXPECT_SAME(before, tensor({{1.0, 12.0, 3.0}, {4.0, 10.0, 6.0}}));
  EXPECT_EQ((before[{new_axis, ellipsis, new_axis, Slice(-2, 9)}].shape()), Dims({1, 2, 1, 2}));
  EXPECT_ERROR(IndexError, "index 2 is out of range", before[2]);
  EXPECT_ERROR(IndexError, "got 3 indices", before[{0, 0, 0}]);
  EXPECT_ERROR(ValueError, "undefined", exp(Tensor()));
}

TEST(ComplexTensor, SharesMatchingPlanesAndCopiesOthers) {
  const Tensor re = zeros({2, 2});
  const ComplexTensor shared(re, ones({2, 2}));
  shared.re() = 5;
  EXPECT_SAME(re, full({2, 2}, 5.0));
  const ComplexTensor copied(re, mT(ones({2, 2})));
  fill_(copied, 1.0 + 2i);
  EXPECT_SAME(re, full({2, 2}, 5.0));
  EXPECT_ERROR(TypeError, "needs a complex dtype", return ComplexTensor(re));
  EXPECT_ERROR(TypeError, "both float32", return ComplexTensor(re, zeros({2, 2}, DType::float64)));
  EXPECT_ERROR(ValueError, "share memory", ComplexTensor(re, re) *= 1i);
}

TEST(Blob, BorrowsInterleavedMemory) {
  std::vector<std::complex<float>> samples{{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  const ComplexTensor z = from_blob(samples.data(), {2, samples.size() / 2});
  EXPECT_EQ(z.data<std::complex<float>>(), samples.data());
  EXPECT_TRUE(as_interleaved(z).is_same(z));
  EXPECT_EQ(view_as_real(z).data<float>(), reinterpret_cast<float*>(samples.data()));
  EXPECT_EQ(from_interleaved(view_as_real(z)).data<std::complex<float>>(), samples.data());
  z *= 1i;
  EXPECT_EQ(samples[3], std::complex<float>(-8, 7));
  EXPECT_SAME(from_blob(&samples[3], {2}, {-2}), tensor({-8.0 + 7i, -4.0 + 3i}));
  EXPECT_ERROR(ValueError, "needs interleaved memory", clone(z).data<std::complex<float>>());
  EXPECT_ERROR(ValueError, "needs row-major memory", z.re().data<float>());
  EXPECT_ERROR(TypeError, "asked for float64", z.data<double>());
  EXPECT_ERROR(TypeError, "cannot hold complex64", z.to_vector<float>());
}

TEST(Blob, KeepsItsOwnerAndItsConstness) {
  auto owner = std::make_shared<std::vector<double>>(4, 1.0);
  const std::weak_ptr<std::vector<double>> watch = owner;
  const double* const data = owner->data();
  Tensor row = from_blob(data, {2, 2}, {}, std::move(owner))[1];
  EXPECT_EQ(row.data<const double>(), data + 2);
  EXPECT_ERROR(ValueError, "read-only", row += 1);
  EXPECT_ERROR(ValueError, "read-only", row.data<double>());
  EXPECT_FALSE(watch.expired());
  row = Tensor();
  EXPECT_TRUE(watch.expired());
  EXPECT_ERROR(ValueError, "null pointer", from_blob(static_cast<float*>(nullptr), {1}));
}

TEST(Shape, LimitsAreCheckedBeforeAllocating) {
  EXPECT_ERROR(ShapeError, "too large", empty({int64_t{1} << 40, int64_t{1} << 40}));
  EXPECT_ERROR(ShapeError, "too large", empty({0, int64_t{1} << 62, 4}));
  const Tensor widest = empty({0, int64_t{1} << 58}, DType::complex64);
  EXPECT_TRUE(widest.to_vector<std::complex<float>>().empty());
  EXPECT_EQ(as_interleaved(widest).shape(), widest.shape());
  EXPECT_ERROR(ShapeError, "rank 65 is over the limit of 64", empty(Dims::filled(65, 1)));
  EXPECT_ERROR(ShapeError, "negative size", empty({-1}));
  EXPECT_ERROR(ShapeError, "outside the storage", as_strided(zeros({4}), {2}, {4}));
  EXPECT_EQ(exp(meta_tensor({1300, 1300, 1300}, DType::complex64)).numel(), 2197000000);
  EXPECT_SAME(sum(ones(Dims::filled(64, 1)) + 1), scalar_tensor(2));
  EXPECT_ERROR(NoDataError, "meta tensor", meta_tensor({}).item());
}

// A view exists exactly when the elements' offsets are an affine function of the new index.
TEST(Shape, ReshapeViewsWheneverItCan) {
  std::mt19937 random(1);
  const std::vector<Dims> shapes = {{24}, {2, 12}, {4, 6}, {6, 4}, {2, 3, 4}, {4, 1, 3, 2}, {2, 2, 2, 3}};
  for (int trial = 0; trial < 300; ++trial) {
    const Dims& shape = shapes[random() % shapes.size()];
    const Dims& wanted = shapes[random() % shapes.size()];
    const auto dim = [&] { return static_cast<int64_t>(random() % static_cast<unsigned>(shape.size())); };
    const int64_t doubled = dim();
    const Tensor offsets = view(arange(48), detail::with_entry(shape, doubled, 2 * shape[doubled]));
    const Tensor x =
        transpose(random() % 2 == 0 ? slice(offsets, doubled, {}, {}, -2) : narrow(offsets, doubled, 0, shape[doubled]),
                  dim(), dim());
    Array want(x);
    want.shape = wanted;
    bool affine = true;
    for_each_index(wanted, [&](const Dims& index) {
      Number predicted = want.values[0];
      for (int64_t d = 0; d < index.size(); ++d) {
        if (index[d] > 0)
          predicted += static_cast<long double>(index[d]) *
                       (want[detail::with_entry(Dims::filled(index.size(), 0), d, 1)] - want.values[0]);
      }
      affine &= predicted == want[index];
    });
    EXPECT_CLOSE(reshape(x, wanted), want, exactly);
    EXPECT_EQ(detail::may_overlap(reshape(x, wanted), x), affine);
  }
}

TEST(Print, LooksLikeNumPy) {
  EXPECT_EQ(to_string(tensor({{1.5, -2.0}, {0.25, 30.0}})),
            "tensor([[ 1.50, -2.00],\n        [ 0.25, 30.00]], dtype=float32)");
  EXPECT_EQ(to_string(tensor({1.0 + 2i, 3.0 - 0.5i})), "tensor([1.+2.0j, 3.-0.5j], dtype=complex64)");
  EXPECT_EQ(to_string(tensor({1e-6, 1.25, inf})), "tensor([1.00e-06, 1.25e+00,      inf], dtype=float32)");
  EXPECT_EQ(to_string(arange(2000)), "tensor([   0,    1,    2, ..., 1997, 1998, 1999], shape=[2000], dtype=int64)");
  EXPECT_EQ(to_string(arange(6), {.line_width = 18}), "tensor([0, 1, 2,\n        3, 4, 5], dtype=int64)");
  EXPECT_EQ(to_string(tensor(true)), "tensor(True, dtype=bool)");
  EXPECT_EQ(to_string(zeros({0, 3})), "tensor([], shape=[0, 3], dtype=float32)");
  EXPECT_EQ(to_string(meta_tensor({2})), "tensor(meta, shape=[2], dtype=float32)");
}

TEST(BlockCache, ReusesBlocksWithinItsLimit) {
  const int64_t limit = cache_limit();
  empty_cache();
  set_cache_limit(int64_t{3} << 20);
  const float* const first = empty({1 << 18}).data<float>();
  EXPECT_EQ(cached_bytes(), 1 << 20);
  EXPECT_EQ(empty({1 << 18}).data<float>(), first);
  for (int64_t size = 1 << 16; size < 1 << 22; size += size / 3) {
    empty({size});
    EXPECT_LE(cached_bytes(), cache_limit());
  }
  set_cache_limit(0);
  EXPECT_EQ(cached_bytes(), 0);
  set_cache_limit(limit);
}

TEST(Creation, CountsAndConverts) {
  expect_call("aten::arange.start_step", {5, -2, -3}, tensor({5, 2, -1}));
  expect_call("aten::arange.start_step", {0, 1, 0.25}, tensor({0.0, 0.25, 0.5, 0.75}));
  expect_call("aten::full", {{2}, 1.0 - 2i}, tensor({1.0 - 2i, 1.0 - 2i}));
  expect_call("aten::eye.m", {2, 3}, tensor({{1, 0, 0}, {0, 1, 0}}, DType::complex32), exactly,
              {{"dtype", DType::complex32}});
  expect_call("aten::to.dtype", {tensor({0i, 1i, 2.0 + 0i}), DType::bool_}, tensor({false, true, true}));
  expect_call("aten::to.dtype", {tensor({-1.9 + 5i, 300.5 + 0i}), DType::int16}, tensor({-1, 300}, DType::int16));
  expect_call("aten::to.dtype", {tensor({nan, 1e30}), DType::int64},
              tensor({int64_t{0}, std::numeric_limits<int64_t>::max()}));
  EXPECT_ERROR(ValueError, "steps of 0 do not lead", arange(0, 1, 0));
  EXPECT_ERROR(ValueError, "300 does not fit in uint8", full({1}, 300, DType::uint8));
  EXPECT_ERROR(ShapeError, "rows of shapes [2] and [1]", tensor({{1, 2}, {3}}));
  EXPECT_ERROR(TypeError, "counts in integers", prims::iota(2, {.dtype = DType::complex64}));
}

}  // namespace
}  // namespace argand::test
