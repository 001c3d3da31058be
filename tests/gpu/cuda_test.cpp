// Living with other CUDA code. Without a GPU these run on the driver of simulated/.

#include "argand/io/dlpack.h"
#include "gpu/runtime/cuda_queue.h"
#include "gpu/watched.h"

namespace argand::test {

namespace {

using In = const Tensor&;
using Pair = std::complex<float>;

// The test is the other code, which makes the driver's calls in the primary context.
class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (runtime_name() != "cuda") GTEST_SKIP() << "the device is not CUDA's";
    gpu = Device("cuda:0");
    void* context = nullptr;
    ASSERT_EQ(api().cuDevicePrimaryCtxRetain(&context, 0), 0);
    ASSERT_EQ(api().cuCtxPushCurrent(context), 0);
  }
  void TearDown() override {
    void* context = nullptr;
    if (!gpu.is_host()) api().cuCtxPopCurrent(&context);
  }

  static const gpu::CudaApi& api() { return gpu::cuda_api(); }
  static unsigned long long address_of(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

  static std::shared_ptr<Pair> allocated(std::size_t count) {
    unsigned long long address = 0;
    EXPECT_EQ(api().cuMemAlloc(&address, count * sizeof(Pair)), 0);
    return {reinterpret_cast<Pair*>(address), [](Pair* data) { api().cuMemFree(address_of(data)); }};
  }
  static void write(Pair* to, const std::vector<Pair>& values, void* stream = nullptr) {
    EXPECT_EQ(api().cuMemcpyHtoDAsync(address_of(to), values.data(), values.size() * sizeof(Pair), stream), 0);
  }
  static std::vector<Pair> read(const void* from, std::size_t count, void* stream = nullptr) {
    std::vector<Pair> values(count);
    EXPECT_EQ(api().cuMemcpyDtoHAsync(values.data(), address_of(from), count * sizeof(Pair), stream), 0);
    EXPECT_EQ(api().cuStreamSynchronize(stream), 0);
    return values;
  }
  static void* new_stream() {
    void* stream = nullptr;
    EXPECT_EQ(api().cuStreamCreate(&stream, gpu::CU_STREAM_NON_BLOCKING), 0);
    return stream;
  }

  Device gpu;
};

TEST_F(Cuda, WorksInTheCallersMemory) {
  const auto memory = allocated(4);
  write(memory.get(), {1, 2, 3, 4});
  {
    const Tensor z = from_blob(gpu, memory.get(), {4}, {}, memory);
    EXPECT_EQ(memory.use_count(), 2);
    mul_(z, 1i);
    copy_(from_blob(gpu, memory.get() + 1, {3}), from_blob(gpu, memory.get(), {3}));
  }
  EXPECT_EQ(memory.use_count(), 1);
  EXPECT_EQ(read(memory.get(), 4, new_stream()), std::vector<Pair>({1if, 1if, 2if, 3if}));
  Pair on_the_host[1];
  EXPECT_ERROR(ValueError, "not memory of cuda:0", from_blob(gpu, on_the_host, {1}));
  EXPECT_ERROR(ValueError, "read-only", neg_(from_blob(gpu, static_cast<const Pair*>(memory.get()), {4})));
}

TEST_F(Cuda, SharesByDlpack) {
  const Tensor z = as_interleaved(tensor({1.0 + 2i, 3.0 + 4i, 5.0 + 6i}).to(gpu));
  DLManagedTensor* const managed = to_dlpack(z[Slice(1, {})]);
  EXPECT_EQ(managed->dl_tensor.device.device_type, kDLCUDA);
  EXPECT_EQ(read(managed->dl_tensor.data, 2), std::vector<Pair>({{3, 4}, {5, 6}}));
  const Tensor back = from_dlpack(managed);
  EXPECT_EQ(back.device(), gpu);
  EXPECT_TRUE(detail::may_overlap(back, z));
  neg_(back);
  EXPECT_EQ(z.to_vector<Pair>(), std::vector<Pair>({{1, 2}, {-3, -4}, {-5, -6}}));
  EXPECT_EQ(from_dlpack(to_dlpack(clone(z) * 2))[0].item(), 2.0 + 4i);
}

TEST_F(Cuda, KeepsItsOrderAcrossTheCallersStreams) {
  const auto memory = allocated(2);
  const Tensor z = from_blob(gpu, memory.get(), {2});
  const Tensor factor = tensor({2.0, 3.0}).to(gpu) * 1;
  void* const stream = new_stream();
  {
    const CudaStreamScope scope(gpu, stream);
    write(memory.get(), {1, 1}, stream);
    mul_(z, factor);
    EXPECT_EQ(read(memory.get(), 2, stream), std::vector<Pair>({2, 3}));
    mul_(z, factor);
    std::thread([&] { mul_(z, factor); }).join();
    mul_(z, factor);
  }
  EXPECT_EQ(z.to_vector<Pair>(), std::vector<Pair>({16, 81}));
}

TEST_F(Cuda, CopiesPinnedMemoryBesideItsWork) {
  const Tensor blocks = pin_memory(random_tensor({6, 100}, DType::complex64), gpu);
  const Tensor results = pin_memory(zeros_like(blocks), gpu);
  Tensor next = empty_like(blocks[0].to(gpu));
  copy_(next, blocks[0], true);
  for (int64_t i = 0; i < 6; ++i) {
    const Tensor block = std::exchange(next, empty_like(next));
    if (i < 5) copy_(next, blocks[i + 1], true);
    copy_(results[i], block * 2, true);
  }
  gpu.synchronize();
  EXPECT_SAME(results, blocks * 2);
  const Tensor pageable = zeros({100}, DType::complex64);
  EXPECT_SAME(copy_(pageable, blocks[0].to(gpu), true), blocks[0]);
}

TEST_F(Cuda, ReplaysACompiledCallOnOtherArguments) {
  const auto function = [](In x, const Scalar& gain) { return cumsum(fft::fft2(x * gain), 0) + sum(x); };
  const auto compiled = compile(function);
  const auto graphs = api().library.has("simulated_graphs") ? api().library.find<int()>("simulated_graphs") : nullptr;
  const int before = graphs ? graphs() : 0;
  TensorList results;
  for (unsigned call = 0; call < 4; ++call)
    results.push_back(compiled(random_tensor({4, 4}, DType::complex64, call).to(gpu), 1.5 + call));
  for (unsigned call = 0; call < 4; ++call)
    EXPECT_CLOSE(on_host(results[call]), function(random_tensor({4, 4}, DType::complex64, call), 1.5 + call),
                 {16, 100});
  EXPECT_TRUE(!graphs || graphs() - before == 3);
}

TEST(Devices, ShareNoMemoryUnlessTheyAreCudas) {
  float number = 0;
  EXPECT_ERROR(ValueError, "shares only a CUDA device's", from_blob(device(), &number, {1}));
  EXPECT_ERROR(ValueError, "shares only a CUDA device's", CudaStreamScope(Device(), nullptr));
  EXPECT_SAME(on_host(copy_(on_device(zeros({3})), pin_memory(ones({3}), device()), true)), ones({3}));
}

}  // namespace

}  // namespace argand::test
