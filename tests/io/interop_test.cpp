#include "argand/io/dlpack.h"
#include "argand/io/eigen.h"
#include "argand/io/fmt.h"
#include "argand/io/span.h"
#include "support/allocations.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using Complex = std::complex<float>;

TEST(Interop, EigenReshapesAndSequences) {
  Eigen::VectorXcf v = Eigen::VectorXf::LinSpaced(6, 0, 5);
  EXPECT_SAME(from_eigen(v.real().reshaped(2, 3)), tensor({{0.0, 2.0, 4.0}, {1.0, 3.0, 5.0}}));
  EXPECT_SAME(from_eigen(v.real().reshaped<Eigen::RowMajor>(2, 3)), tensor({{0.0, 1.0, 2.0}, {3.0, 4.0, 5.0}}));
  EXPECT_SAME(real(from_eigen(v(Eigen::seq(1, 5, 2)))), tensor({1.0, 3.0, 5.0}));
}

TEST(Interop, DLPackGetsNoNegativeStride) {
  for (const Layout layout : all_layouts) {
    const Tensor reversed = slice(with_layout(tensor({1i, 2i, 3i}), layout), 0, {}, {}, -1);
    for (const Tensor& x : {reversed, imag(reversed)}) {
      DLManagedTensor* const managed = to_dlpack(x);
      EXPECT_GT(managed->dl_tensor.strides[0], 0);
      EXPECT_SAME(from_dlpack(managed), x);
    }
  }
}

TEST(Interop, EigenMemoryBecomesAView) {
  Eigen::MatrixXcf matrix{{1, 2, 3}, {4, 5, Complex(0, 6)}};
  EXPECT_SAME(from_eigen(matrix), tensor({{1, 2, 3}, {4, 5, 6i}}));
  from_eigen(matrix.row(1))[1] = 7i;
  EXPECT_EQ(matrix(1, 1), Complex(0, 7));
  EXPECT_SAME(from_eigen(matrix.rightCols(2).transpose()), tensor({{2, 7i}, {3, 6i}}));
  EXPECT_SAME(from_eigen(matrix.col(2)), tensor({3, 6i}));
  EXPECT_TRUE(from_eigen(std::as_const(matrix)).is_read_only());
  EXPECT_SAME(from_eigen(matrix.row(0).conjugate() * 2), conj(tensor({2, 4, 6}, DType::complex64)));
  EXPECT_SAME(from_eigen(Eigen::Array2d(1, 2)), tensor({1, 2}, DType::float64));
}

TEST(Interop, TensorsBecomeEigenMaps) {
  const ComplexTensor planar = tensor({{1, 2, 3}, {4, 5, 6i}});
  const Tensor pairs = as_interleaved(planar);
  as_eigen<Complex>(mT(pairs))(2, 0) = 9;
  EXPECT_EQ(pairs[0][2].item<Complex>(), Complex(9));
  EXPECT_EQ(as_eigen<const Complex>(pairs[{1, Slice({}, {}, -2)}])(1, 0), Complex(4));
  EXPECT_EQ(as_eigen<float>(planar.im())(1, 2), 6);
  EXPECT_SAME(from_eigen(as_eigen<Complex>(pairs)), pairs);
  EXPECT_SAME(from_eigen(to_eigen<Complex>(planar)), planar);
  EXPECT_EQ(to_eigen<double>(arange(3))(2, 0), 2);
  EXPECT_ERROR(ValueError, "as_interleaved", as_eigen<Complex>(planar));
  EXPECT_ERROR(ValueError, "share memory", as_eigen<float>(expand(ones({1}), {2})));
  EXPECT_ERROR(TypeError, "to_eigen converts", as_eigen<double>(ones({1})));
  EXPECT_ERROR(TypeError, "real()", to_eigen<double>(planar));
  EXPECT_ERROR(ShapeError, "1 or 2 dimensions", as_eigen<float>(ones({1, 1, 1})));
}

TEST(Interop, DLPackRoundTripsAndFreesEverything) {
  for (const DType dtype : all_dtypes) {
    for (const Layout layout : all_layouts) {
      for (const Dims& shape : {Dims{}, Dims{0, 2}, Dims{2, 3, 4}}) {
        const Tensor x = with_layout(random_tensor(shape, dtype, 1, 0, 9), layout);
        EXPECT_SAME(from_dlpack(to_dlpack(x)), x);
        const int64_t live = live_allocations();
        from_dlpack(to_dlpack(x));
        EXPECT_EQ(live_allocations(), live);
      }
    }
  }
  const Tensor pairs = as_interleaved(ones({2, 3}, DType::complex64));
  DLManagedTensor* const managed = to_dlpack(mT(pairs));
  const DLTensor& out = managed->dl_tensor;
  EXPECT_EQ(out.data, pairs.data<Complex>());
  EXPECT_EQ(Dims({out.dtype.code, out.dtype.bits, out.shape[0], out.strides[0], out.strides[1]}),
            Dims({5, 64, 3, 1, 3}));
  managed->deleter(managed);
}

TEST(Interop, DLPackCallsTheDeleterOnce) {
  float values[] = {0, 1, 2, 3, 4};
  int64_t shape[] = {2, 2};
  int deleted = 0;
  DLManagedTensor managed{{values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, sizeof(float)},
                          &deleted,
                          [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  Tensor row = from_dlpack(&managed)[1];
  EXPECT_SAME(row, tensor({3.0, 4.0}));
  EXPECT_EQ(deleted, 0);
  row = Tensor();
  EXPECT_EQ(deleted, 1);
  managed.dl_tensor.byte_offset = 1;
  EXPECT_ERROR(ValueError, "misaligned", from_dlpack(&managed));
  managed.dl_tensor.dtype.code = kDLUInt;
  EXPECT_ERROR(TypeError, "type code 1 with 32 bits", from_dlpack(&managed));
  managed.dl_tensor.device.device_type = kDLOpenCL;
  EXPECT_ERROR(ValueError, "device type 4", from_dlpack(&managed));
  EXPECT_EQ(deleted, 4);
}

TEST(Interop, DLPackProtectsReadOnlyMemory) {
  const float values[] = {1, 2};
  const Tensor x = from_blob(values, {2});
  EXPECT_NE(from_dlpack(to_dlpack(x)).data<float>(), values);
#ifdef DLPACK_MAJOR_VERSION
  const Tensor shared = from_dlpack(to_dlpack_versioned(x));
  EXPECT_TRUE(shared.is_read_only());
  EXPECT_EQ(shared.data<const float>(), values);
  DLManagedTensorVersioned* const copied = to_dlpack_versioned(x * 1i);
  EXPECT_EQ(copied->flags, DLPACK_FLAG_BITMASK_IS_COPIED);
  ++copied->version.major;
  EXPECT_ERROR(ValueError, "DLPack version", from_dlpack(copied));
#endif
}

TEST(Interop, SpansShareMemory) {
  std::vector<Complex> samples(3);
  const Tensor z = from_span(std::span(samples));
  z += 2i;
  EXPECT_EQ(samples[2], Complex(0, 2));
  EXPECT_EQ(as_span<const Complex>(z[Slice(1, {})]).data(), &samples[1]);
  EXPECT_EQ(as_span<Complex>(z).size(), 3);
  EXPECT_TRUE(from_span(std::span<const Complex>(samples)).is_read_only());
  EXPECT_THROW(as_span<Complex>(z * 2), Error);
}

TEST(Interop, FmtPrintsTensors) {
  const ComplexTensor z = tensor({0.123456 + 1i});
  EXPECT_EQ(fmt::format("{} {} {}", z, z.shape(), z.dtype()), to_string(z) + " [1] complex64");
  EXPECT_EQ(fmt::format("{:.2}", z.re()), "tensor([0.12], dtype=float32)");
  EXPECT_THROW(static_cast<void>(fmt::format(fmt::runtime("{:x}"), z)), fmt::format_error);
}

}  // namespace
}  // namespace argand::test
