// Naming devices, moving tensors, and what goes wrong.

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "gpu/watched.h"
#include "support/folder.h"
#include "support/setting.h"

namespace argand::test {

namespace {

using testing::HasSubstr;

TEST(Devices, AreNamedAndListed) {
  const Device first(runtime_name());
  EXPECT_EQ(first.name(), runtime_name() + ":0");
  EXPECT_EQ(first, Device(first.name()));
  for (const Device& listed : {Device("cpu"), first, Device("gpu")}) EXPECT_THAT(devices(), testing::Contains(listed));
  EXPECT_EQ(testing::PrintToString(first), first.name() + " (" + first.description() + ")");
  EXPECT_NE(first.description(), "");
  EXPECT_ERROR(DeviceError, runtime_name() + " has " + first.name(), Device(runtime_name() + ":99"));
  for (const char* const name : {"", "tpu", "opencl:", "opencl:-1", "cuda:0x", "cpu:0", "GPU"})
    EXPECT_ERROR(DeviceError, "names no device; the names are cpu, gpu, cuda, opencl", Device{name});
  EXPECT_ERROR(ValueError, "DeviceScope", BackendScope(first.name()));
}

TEST(Devices, TakeAnyLayoutBothWays) {
  for (const DType dtype : {DType::bool_, DType::int16, DType::float32, DType::complex32, DType::complex64}) {
    for (const Dims& shape : {Dims{}, Dims{0, 3}, Dims{5, 1, 7}, Dims{300, 70}}) {
      const Tensor values = random_tensor(shape, dtype);
      for (const Layout here : all_layouts) {
        for (const Layout there : all_layouts) {
          const Tensor moved = on_device(zeros_like(values), there);
          copy_(moved, with_layout(values, here));
          EXPECT_EQ(moved.device(), device());
          EXPECT_SAME(copy_(with_layout(zeros_like(values), here), moved), values);
        }
      }
    }
  }
  const Tensor row = random_tensor({4}, DType::complex64);
  EXPECT_SAME(on_host(expand(row, {3, 4}).to(device())), expand(row, {3, 4}));
  EXPECT_SAME(on_host(copy_(on_device(zeros({3, 4}, DType::complex64)), row)), expand(row, {3, 4}));
  EXPECT_SAME(on_host(on_device(row).to(Device(runtime_name()))), row);
  EXPECT_EQ(prims::device_put(row, false, device()).device(), device());
  EXPECT_EQ(call("prims::device_put", {on_device(row)}).to<Tensor>().device(), device());
}

TEST(Devices, KeepManyDimensionsApart) {
  const Tensor x = random_tensor(Dims::filled(10, 2), DType::float32);
  const Dims order{9, 7, 5, 3, 1, 0, 8, 2, 6, 4};
  const Tensor moved = on_device(x);
  EXPECT_SAME(on_host(moved + permute(moved, order)), x + permute(x, order));
}

TEST(Devices, ReadOverlappingSourcesFirst) {
  const Tensor x = random_tensor({5000}, DType::float32);
  const auto shift = [](const Tensor& t) {
    copy_(slice(t, 0, 1), slice(t, 0, 0, -1));
    add_(slice(t, 0, 2), slice(t, 0, 0, -2));
    return t;
  };
  EXPECT_SAME(on_host(shift(on_device(x))), shift(clone(x)));
}

TEST(Devices, ShowTheirElements) {
  const Tensor z = on_device(tensor({1.0 + 2i, 3.0 + 0i}));
  EXPECT_EQ(to_string(z), "tensor([1.+2.j, 3.+0.j], dtype=complex64, device=" + device().name() + ")");
  EXPECT_EQ(z[1].item<double>(), 3);
  EXPECT_THAT(z.to_vector<std::complex<double>>(), testing::ElementsAre(1.0 + 2i, 3.0));
  EXPECT_ERROR(ValueError, "is on " + device().name(), real(z).data<float>());
  const Folder folder;
  const DeviceScope scope(device());
  for (const char* const name : {"z.npy", "z.cfl"}) {
    save(folder / name, z);
    EXPECT_SAME(load(folder / name), on_host(z));
  }
}

TEST(Devices, ComeFromTheOperandsOrTheScope) {
  const Tensor here = ones({2});
  const Tensor number = scalar_tensor(3);
  const Tensor there = on_device(here);
  EXPECT_EQ((there * number + 1).to_vector<float>(), std::vector({4.F, 4.F}));
  EXPECT_EQ(zeros_like(there).device(), device());
  EXPECT_ERROR(ValueError, "on " + device().name() + " and float32[2] on cpu", there + here);
  EXPECT_ERROR(ValueError, "one device", add_(clone(number), there[0]));
  EXPECT_ERROR(ValueError, "one device", ComplexTensor(there, here));
  const DeviceScope scope(device());
  for (const Tensor& made : {zeros({2}), arange(3), tensor({1, 2}), tensor(std::vector{1.F}), rand({2})})
    EXPECT_EQ(made.device(), device());
  EXPECT_EQ((here + 1).device(), Device());
  EXPECT_EQ(zeros_like(here).device(), Device());
  std::thread([] { EXPECT_EQ(zeros({2}).device(), Device()); }).join();
}

TEST(Devices, ReuseFreedMemory) {
  const Tensor x = on_device(ones({1000}));
  const auto work = [&] { return (x + x) * x; };
  work();
  EXPECT_EQ(growth_of(counts().allocations, work), 0);
  EXPECT_EQ(growth_of(counts().waits, work) + growth_of(counts().copies, work), 0);
  empty_cache();
  EXPECT_EQ(growth_of(counts().allocations, work), 2);
}

// It comes before any test sets a limit.
TEST(Devices, KeepAGpusBuffersPastTheDefaultLimit) {
  const DeviceScope scope(new_device([](gpu::Hardware& hardware) { hardware.is_gpu = true; }));
  const auto work = [] { return TensorList{empty({1 << 27}), empty({1 << 27}), empty({1 << 27})}; };
  work();
  EXPECT_EQ(growth_of(counts().allocations, work), 0);
  empty_cache();
  EXPECT_EQ(cached_bytes(), 0);
}

TEST(Devices, KeepBuffersAndTablesWithinTheOneBudget) {
  const Tensor z = on_device(ones({4096}, DType::complex64));
  empty_cache();
  z + z;
  EXPECT_GE(cached_bytes(), 8 * z.numel());
  fft::fft(z);
  EXPECT_EQ(growth_of(counts().allocations, [&] { fft::fft(z); }), 0);
  const int64_t limit = cache_limit();
  set_cache_limit(0);
  EXPECT_GE(growth_of(counts().allocations, [&] { EXPECT_EQ(fft::fft(z)[0].item(), 4096); }), 2);
  EXPECT_EQ(cached_bytes(), 0);
  set_cache_limit(limit);
}

TEST(Devices, GoOnAfterRunningOutOfMemory) {
  const DeviceScope scope(new_device([](gpu::Hardware& hardware) { hardware.memory = 1 << 20; }));
  empty({100'000});  // Its buffer is kept, and must make way.
  const Tensor held = empty({200'000});
  EXPECT_ERROR(DeviceError, "no room for 400000 bytes", empty({100'000}));
  EXPECT_EQ(tensor({7}).item<int>(), 7);
  const DeviceScope real(device());
  EXPECT_ERROR(DeviceError, "no room", empty({int64_t{1} << 45}));
  EXPECT_EQ(tensor({7}).item<int>(), 7);
}

TEST(Devices, WorkWithoutFloat64) {
  const Device narrow = new_device([](gpu::Hardware& hardware) { hardware.has_float64 = false; });
  const Tensor z = random_tensor({2, 17}, DType::complex64);
  const auto work = [](const Tensor& x) { return cumsum(abs(fft::fft(exp(x))), 1); };
  EXPECT_ERROR(DeviceError, "needs float64, which " + narrow.name() + " lacks",
               neg(ones({2}, DType::float64).to(narrow)));
  EXPECT_CLOSE(on_host(work(z.to(narrow))), work(z), {32});
}

TEST(Devices, RefuseAnOpWithNoKernel) {
  Registry registry;
  registry.define("test::only_on_the_host(Tensor x) -> Tensor");
  registry.register_kernel("test::only_on_the_host", "cpu", [](const Tensor& x) { return -x; });
  EXPECT_ERROR(NotImplementedError, "has no kernel on " + device().name(),
               registry.call("test::only_on_the_host", {on_device(eye(3))}));
}

// Those of OpenCL's least, and smaller groups than most have.
TEST(Devices, KeepToTheirLimits) {
  const Device small = new_device([](gpu::Hardware& hardware) {
    hardware.largest_group = 64;
    hardware.shared_memory = 4096;
    hardware.most_arguments = 32;
  });
  const Tensor z = random_tensor({20, 2048}, DType::complex64);
  const auto work = [](const Tensor& x) { return mm(fft::fft(x), mT(x)) + sum(x); };
  EXPECT_CLOSE(on_host(work(z.to(small))), work(z), {16, 1e4});
}

TEST(Devices, TakeTensorsPastTwoToThe31Elements) {
  if (!is_thorough()) GTEST_SKIP() << "it needs 5 GB; set ARGAND_TEST_LARGE=1";
  const DeviceScope scope(device());
  const int64_t rows = (int64_t{1} << 15) + 1;
  const Tensor x = ones({rows, 1 << 16}, DType::int8);
  x[{-1, -1}] = 5;
  neg_(x);
  EXPECT_EQ(sum(x).item<int64_t>(), -x.numel() - 4);
  EXPECT_EQ(amin(x, 0)[-1].item<int>(), -5);
  EXPECT_EQ(take(x, tensor(x.numel() - 1)).item<int>(), -5);
  EXPECT_EQ(mv(x, ones({1 << 16}, DType::int32))[-1].item<int>(), -(1 << 16) - 4);
  const Tensor last_lines = view(x, {-1, 64})[Slice({}, {}, 1 << 23)];
  EXPECT_EQ(compile([](const Tensor& lines) { return fft::fft(lines * 2.0); })(last_lines)[-1][0].item(), -128);
}

TEST(Devices, RefuseAForkedChild) {
  Tensor x = on_device(ones({3}));
  const pid_t child = fork();
  if (child == 0) {
    const bool refuses =
        throws<DeviceError>([&] { x + x; }, "forked") && throws<DeviceError>([&] { x.to_vector<float>(); }, "forked");
    x = ones({3});
    empty_cache();
    _exit(refuses && sum(x).item<int>() == 3 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(sum(x).item<int>(), 3);
}

TEST(Devices, ServeSeveralThreads) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([i, x = on_device(arange(100))] {
      for (int round = 0; round < 20; ++round) {
        EXPECT_EQ(sum(index_select(x + i, 0, x)).item<int>(), 4950 + 100 * i);
        if (i == 0) {
          EXPECT_ERROR(IndexError, "index 100", index_select(x, 0, x + 1));
        }
      }
    });
  }
}

TEST(Devices, CompileNothingTwice) {
  const Folder folder;
  const Setting cache("ARGAND_CACHE_DIR", folder / "cache");
  const auto run = [] { EXPECT_EQ(neg(ones({2}).to(new_device())).to_vector<int>(), std::vector({-1, -1})); };
  EXPECT_EQ(growth_of(counts().compilations, run), 1);
  EXPECT_EQ(growth_of(counts().compilations, run), 0);
  for (const auto& entry : std::filesystem::directory_iterator(folder / "cache"))
    std::filesystem::resize_file(entry, 100);
  EXPECT_EQ(growth_of(counts().compilations, run), 1);
  const Setting unusable("ARGAND_CACHE_DIR", folder.write("file", "") + "/cache");
  EXPECT_EQ(growth_of(counts().compilations, run), 1);
}

TEST(Devices, ShowInExplainAndTheProfiler) {
  const Tensor z = on_device(ones({4}, DType::complex64));
  const std::string name = device().name();
  EXPECT_THAT(explain("aten::fft_fft", {z}), HasSubstr(name + " complex kernel"));
  EXPECT_THAT(explain("prims::device_put", {z, false, "cpu"}),
              testing::AllOf(HasSubstr("argand::wait"), HasSubstr("argand::download_")));
  const Profiler profiler;
  on_host(z * ones({4}, DType::complex64).to(device()));
  for (const std::string op : {"argand::upload_", "aten::mul.Tensor", "argand::wait", "argand::download_"})
    EXPECT_THAT(profiler.table(), HasSubstr(op + " on " + name));
}

}  // namespace

}  // namespace argand::test
