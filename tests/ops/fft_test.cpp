#include <numbers>
#include <thread>

#include "support/harness.h"

namespace argand::test {
namespace {

constexpr long double turn = 2 * std::numbers::pi_v<long double>;

Number root(int64_t k, int64_t n) { return std::polar(1.0L, -turn * static_cast<long double>(k % n) / n); }

// The first `count` entries of the transform of length n along `dim`, by its definition.
Array dft(const Array& x, int64_t dim, int64_t n, int64_t count, int sign, long double scale) {
  Array y(detail::with_entry(x.shape, dim, count));
  for_each_index(y.shape, [&](const Dims& index) {
    for (int64_t j = 0; j < std::min(n, x.shape[dim]); ++j)
      y[index] += x[detail::with_entry(index, dim, j)] * root(sign * j * index[dim], n) * scale;
  });
  return y;
}

Array real_dft(const Array& half, int64_t dim, int64_t n, int sign, long double scale) {
  Array whole(detail::with_entry(half.shape, dim, n));
  for_each_index(whole.shape, [&](const Dims& index) {
    const int64_t k = std::min(index[dim], n - index[dim]);
    const Number value = k < half.shape[dim] ? half[detail::with_entry(index, dim, k)] : 0;
    whole[index] = k == index[dim] ? value : std::conj(value);
  });
  Array y = dft(whole, dim, n, n, sign, scale);
  for (Number& value : y.values) value = value.real();
  return y;
}

double epsilon_of(const Tensor& x) { return real_dtype(x.dtype()) == DType::float32 ? 0x1p-23 : 0x1p-52; }

// The relative RMS error, in epsilons of the dtype of `got`.
double error_of(const Tensor& got, const Tensor& want) {
  EXPECT_EQ(got.shape(), want.shape());
  return std::sqrt((sum(abs2(got - want)) / sum(abs2(want))).item<double>()) / epsilon_of(got);
}

// Seeded, quick to make, and exact in float32.
Tensor noise(const Dims& shape, DType dtype) {
  const Tensor i = reshape(arange(detail::checked_numel(shape), DType::float64), shape);
  const Tensor re = sin(i * i * 1e-5 + i).to(DType::float32);
  return (is_complex(dtype) ? Tensor(complex(re, cos(i * i * 3e-5 - i).to(DType::float32))) : re).to(dtype);
}

using OneDimensional = Tensor (*)(const Tensor&, std::optional<int64_t>, int64_t, const std::optional<std::string>&);
using AnyDimensional = Tensor (*)(const Tensor&, const OptionalDims&, const OptionalDims&,
                                  const std::optional<std::string>&);
using TwoDimensional = Tensor (*)(const Tensor&, const OptionalDims&, const Dims&, const std::optional<std::string>&);

struct Family {
  std::string name;
  OneDimensional one;
  TwoDimensional two;
  AnyDimensional any;
  int sign;
  bool to_half;
  bool from_half;
};

const Family families[] = {{"fft", fft::fft, fft::fft2, fft::fftn, 1, false, false},
                           {"ifft", fft::ifft, fft::ifft2, fft::ifftn, -1, false, false},
                           {"rfft", fft::rfft, fft::rfft2, fft::rfftn, 1, true, false},
                           {"irfft", fft::irfft, fft::irfft2, fft::irfftn, -1, false, true},
                           {"hfft", fft::hfft, fft::hfft2, fft::hfftn, 1, false, true},
                           {"ihfft", fft::ihfft, fft::ihfft2, fft::ihfftn, -1, true, false}};

TEST(Fft, EachOpAndNormWithPaddingAndTrimming) {
  for (const Family& family : families) {
    const auto check = [&](const char* suffix, const std::function<Tensor(const TensorList&)>& typed,
                           const std::vector<Value>& more, const Dims& s, const Dims& dims, const std::string& norm) {
      const auto reference = [&](const std::vector<Array>& input) {
        Array x = input[0];
        for (int64_t i = 0; i < dims.size(); ++i) {
          const bool is_last = i + 1 == dims.size();
          const bool divides = (norm == "forward") == (family.sign > 0);
          const long double scale = std::pow(static_cast<long double>(s[i]), norm == "ortho" ? -0.5L : -int{divides});
          x = is_last && family.from_half
                  ? real_dft(x, dims[i], s[i], family.sign, scale)
                  : dft(x, dims[i], s[i], is_last && family.to_half ? s[i] / 2 + 1 : s[i], family.sign, scale);
        }
        return x;
      };
      std::vector<DType> dtypes = {DType::int32, DType::float16, DType::float64};
      if (!family.to_half) dtypes.insert(dtypes.end(), {DType::complex32, DType::complex64, DType::complex128});
      check_op(
          {.name = "aten::fft_" + family.name + suffix,
           .typed = typed,
           .reference = reference,
           .more = more,
           .shapes = {{{3, 2, 5}}, {{2, 0, 4}}},
           .dtypes = dtypes,
           .result_dtype = [&](DType x) { return family.from_half ? real_dtype(complex_dtype(x)) : complex_dtype(x); },
           .tolerance = {4, 16}});
    };
    check(
        "", [&](const TensorList& x) { return family.one(x[0], 6, -1, {}); }, {6}, {6}, {2}, "backward");
    check(
        "2",
        [&](const TensorList& x) {
          return family.two(x[0], {4, 3}, {2, 0}, "ortho");
        },
        {Dims{4, 3}, Dims{2, 0}, "ortho"}, {4, 3}, {2, 0}, "ortho");
    check(
        "n",
        [&](const TensorList& x) {
          return family.any(x[0], {2, 3, 4}, {}, "forward");
        },
        {Dims{2, 3, 4}, Value(), "forward"}, {2, 3, 4}, {0, 1, 2}, "forward");
  }
}

TEST(Fft, PrimitivesDoNotNormalise) {
  const Tensor x = tensor({1.0, 2.0, 3.0, 4.0}, DType::float32);
  const Tensor spectrum =
      complex(tensor({10.0, -2.0, -2.0, -2.0}, DType::float32), tensor({0.0, 2.0, 0.0, -2.0}, DType::float32));
  const Tensor half = narrow(spectrum, 0, 0, 3);
  const Tolerance near{4, 16};
  expect_call("prims::fft_r2c", {x}, half, near, {{"dim", {0}}, {"onesided", true}});
  expect_call("prims::fft_c2c", {spectrum}, (x * 4).to(DType::complex64), near, {{"dim", {0}}, {"forward", false}});
  expect_call("prims::fft_c2r", {half}, x * 4, near, {{"dim", {0}}, {"last_dim_size", 4}});
  expect_call("aten::_fft_r2c", {x, Dims{0}, 1, false}, spectrum / 2, near);
  expect_call("aten::_fft_c2c", {spectrum, Dims{0}, 2, false}, x.to(DType::complex64), near);
  expect_call("aten::_fft_c2r", {half, Dims{0}, 2, 4}, x, near);
  EXPECT_CLOSE(prims::fft_r2c(x, {.dim = {0}, .onesided = false}), spectrum, exactly);
  EXPECT_CLOSE(prims::fft_c2c(spectrum, {.dim = Dims{}}), spectrum, exactly);
  EXPECT_CLOSE(prims::fft_c2r(half, {.dim = {-1}, .last_dim_size = 4}), x * 4, exactly);
}

// The chirp c(j) = exp(-pi i j (j + n % 2) / n) has period n, and its transform is conj(c) times its sum, so both sides
// are dense. Starting it at j = 1 breaks its symmetry.
struct KnownPair {
  explicit KnownPair(int64_t n) {
    const auto chirp = [n](int64_t j, int64_t delay) { return root(j * (j + n % 2 + 2 * delay), 2 * n); };
    std::vector<std::complex<double>> x;
    std::vector<std::complex<double>> y;
    Number total;
    for (int64_t j = 0; j < n; ++j) {
      const Number value = chirp(j + 1, 0);
      x.emplace_back(value);
      total += value;
    }
    for (int64_t k = 0; k < n; ++k) y.emplace_back(total * std::conj(chirp(k, 1)));
    signal = clone(from_blob(x.data(), {n}));
    spectrum = clone(from_blob(y.data(), {n}));
  }

  Tensor signal;
  Tensor spectrum;
};

// One line and many take different kernels.
void check_length(int64_t n, const std::vector<int64_t>& batches) {
  const KnownPair known(n);
  const Tensor half = narrow(known.spectrum + conj(roll(flip(known.spectrum, 0), 1, 0)), 0, 0, n / 2 + 1) / 2;
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    for (const int64_t batch : batches) {
      const auto many = [&](const Tensor& line) { return expand(line, {batch, line.size(0)}); };
      const Tensor x = contiguous(many(known.signal).to(dtype));
      SCOPED_TRACE(detail::describe(x));
      EXPECT_LT(error_of(fft::fft(x), many(known.spectrum)), 4);
      EXPECT_LT(error_of(fft::ifft(many(known.spectrum.to(dtype))), many(known.signal)), 4);
      EXPECT_LT(error_of(fft::rfft(real(x)), many(half)), 4);
      EXPECT_LT(error_of(fft::irfft(many(half.to(dtype)), n), many(real(known.signal))), 4);
    }
  }
}

TEST(Fft, EveryLengthUpTo1100) {
  for (int64_t n = 1; n <= 1100; ++n) check_length(n, {1, 17});
}

TEST(Fft, LongAndPrimeLengths) {
  for (const int64_t n : {2048, 4099, 127 * 127, 3 * 5 * 7 * 11 * 13, 2 * 10007, 65536, 65537, 100000, 1 << 19})
    check_length(n, {1});
}

TEST(Fft, RandomLinesAgainstTheDefinition) {
  for (const int64_t n : {64, 127, 210, 256, 509, 1000, 1024}) {
    const Tensor x = random_tensor({n}, DType::complex64);
    const Array given(x);
    std::vector<Number> roots;
    for (int64_t k = 0; k < n; ++k) roots.push_back(root(k, n));
    std::vector<std::complex<double>> want;
    for (std::size_t k = 0; k < roots.size(); ++k) {
      Number total;
      for (std::size_t j = 0; j < roots.size(); ++j) total += given.values[j] * roots[j * k % roots.size()];
      want.emplace_back(total);
    }
    EXPECT_LT(error_of(fft::fft(x), from_blob(want.data(), {n})), 4) << n;
    EXPECT_LT(error_of(fft::fft(x.to(DType::complex128)), from_blob(want.data(), {n})), 4) << n;
  }
}

// The reference backend shares no code with the kernels: it multiplies by matrices of roots.
TEST(Fft, EveryAxisAndLayoutAgreesWithTheRule) {
  const auto backwards = [](const Tensor& x) { return slice(contiguous(flip(x, -1)), -1, {}, {}, -1); };
  for (const Dims& shape : {Dims{35, 1030}, Dims{512, 2, 20}, Dims{131, 3, 45}, Dims{2, 8192}, Dims{32, 8, 17}}) {
    for (const Family& family : families) {
      const Tensor x = noise(shape, family.to_half ? DType::float32 : DType::complex64);
      for (const Dims& dims : {Dims{0}, Dims{-1}, Dims{-1, 0}}) {
        SCOPED_TRACE(family.name + " of " + to_string(shape) + " along " + to_string(dims));
        const Dims s = detail::pick(shape, detail::wrap_dims(dims, shape.size()));
        Tensor want;
        {
          const BackendScope reference("reference");
          want = family.any(x.to(promote_types(x.dtype(), DType::float64)), s, dims, {});
        }
        for (const Tensor& input : {x, with_layout(x, Layout::interleaved), with_layout(x, Layout::strided),
                                    backwards(x), mT(contiguous(mT(x)))})
          EXPECT_LT(error_of(family.any(input, s, dims, {}), want), 4);
      }
    }
  }
}

TEST(Fft, TheResultMayBeTheInputsMemory) {
  const auto write = [](const char* name, const Tensor& out, const std::vector<Value>& args) {
    const OpEntry& op = default_registry().at(name);
    detail::run_writer(op.route(Backend::current(), is_complex(args[0])).implementation->function, out, {op, args});
  };
  for (const Dims& shape : {Dims{1, 1000}, Dims{37, 37}, Dims{18, 1009}, Dims{256, 256}}) {
    const Tensor x = noise(shape, DType::complex64);
    const Tensor want = fft::ifft2(x);
    for (const Tensor& memory : {clone(x), Tensor(as_interleaved(x))}) {
      write("aten::_fft_c2c", memory, {memory, Dims{0, 1}, 2, false});
      EXPECT_LT(error_of(memory, want), 4);
    }
    const Tensor memory = clone(x);
    const Tensor upside_down = slice(memory, 0, {}, {}, -1);
    write("aten::_fft_c2c", upside_down, {memory, Dims{0, 1}, 2, false});
    EXPECT_LT(error_of(upside_down, want), 4);
    copy_(memory, x);
    const Tensor half = narrow(upside_down, 1, 0, shape[1] / 2 + 1);
    write("aten::_fft_r2c", half, {imag(memory), Dims{1}, 0, true});
    EXPECT_LT(error_of(half, fft::rfft(imag(x))), 4);
  }
}

TEST(Fft, InputIsKeptAndLinesAreIndependent) {
  const Tensor spectrum = reshape(tensor({4, 8, 0, 4}), {2, 2}).to(DType::complex64);
  const Tensor before = clone(spectrum);
  EXPECT_CLOSE(fft::irfft2(spectrum, {2, 2}), reshape(tensor({4, -2, 2, 0}), {2, 2}).to(DType::float32), exactly);
  EXPECT_SAME(spectrum, before);
  for (const int64_t n : {15, 16, 263}) {
    const Tensor x = noise({20, n}, DType::float32);
    const Tensor want = fft::rfft(x);
    fill_(select(x, 0, 0), nan);
    EXPECT_SAME(slice(fft::rfft(x), 0, 1), slice(want, 0, 1));
    // A Hermitian signal has no imaginary part at frequency zero.
    const Tensor signal = fft::irfft(want, n);
    fill_(select(imag(want), 1, 0), nan);
    EXPECT_SAME(fft::irfft(want, n), signal);
  }
}

TEST(Fft, SizesPastIntAndEmptyBatches) {
  EXPECT_EQ(fft::irfftn(fft::rfftn(meta_tensor({1300, 1300, 1300}))).shape(), Dims({1300, 1300, 1300}));
  EXPECT_EQ(fft::rfft(zeros({0, 6})).shape(), Dims({0, 4}));
  EXPECT_EQ(fft::fft(zeros({0, int64_t{1} << 40})).numel(), 0);
  EXPECT_CLOSE(fft::fftn(scalar_tensor(2.0)), scalar_tensor(2.0, DType::complex64), exactly);
}

TEST(Fft, ThreadCountChangesNoBit) {
  for (const Dims& shape : {Dims{300, 1000}, Dims{200000}, Dims{100003}, Dims{3001, 48}}) {
    const Tensor x = noise(shape, DType::complex64);
    const ThreadCount one(1);
    const Tensor whole = fft::ifftn(x);
    const Tensor half = fft::rfftn(real(x));
    set_num_threads(3);
    EXPECT_EQ(error_of(fft::ifftn(x), whole), 0);
    EXPECT_EQ(error_of(fft::rfftn(real(x)), half), 0);
  }
}

TEST(Fft, ThreadsShareAndEvictPlans) {
  std::vector<std::jthread> threads;
  for (int64_t step = 1; step <= 4; ++step) {
    threads.emplace_back([step] {
      for (int64_t i = 0; i < 400; ++i) {
        const Tensor x = noise({1 + i * step % 151}, DType::complex64) + 1;
        EXPECT_LT(error_of(fft::ifft(fft::fft(x)), x), 8);
      }
    });
  }
}

TEST(Fft, ShiftsAndFrequencies) {
  expect_call("aten::fft_fftfreq", {5, 0.1}, tensor({0, 2, 4, -4, -2}).to(DType::float32));
  expect_call("aten::fft_rfftfreq", {4, 0.25}, tensor({0, 1, 2}).to(DType::float32));
  expect_call("aten::fft_fftshift", {tensor({0, 1, 2, -2, -1})}, arange(-2, 3));
  expect_call("aten::fft_ifftshift", {arange(-2, 3)}, tensor({0, 1, 2, -2, -1}));
  EXPECT_SAME(fft::fftshift(fft::fftfreq(4, 0.25, DType::float64)), arange(-2, 2, DType::float64));
  EXPECT_SAME(fft::ifftshift(reshape(arange(4), {2, 2}), {1}), reshape(tensor({1, 0, 3, 2}), {2, 2}));
  EXPECT_EQ(fft::rfftfreq(7).numel(), 4);
  EXPECT_EQ(fft::fftfreq(0).numel(), 0);
}

TEST(Fft, RefusesWhatHasNoTransform) {
  EXPECT_ERROR(ShapeError, "aten::fft_fft: the transform along dimension 1 has length 0", fft::fft(zeros({2, 0})));
  EXPECT_ERROR(ShapeError, "has length -1", fft::fft(ones({2}), -1));
  EXPECT_ERROR(ShapeError, "has length 0", fft::irfft(ones({1})));
  EXPECT_ERROR(ValueError, "must be 'backward', 'forward' or 'ortho'", fft::fft(ones({2}), {}, 0, "unitary"));
  EXPECT_ERROR(TypeError, "needs a real tensor", fft::rfft(ones({2}, DType::complex64)));
  EXPECT_ERROR(ValueError, "equally long", fft::fftn(ones({2, 2}), {2}, {0, 1}));
  EXPECT_ERROR(ShapeError, "fewer dimensions", fft::fftn(ones({2}), {2, 2}));
  EXPECT_ERROR(ValueError, "needs one to halve", fft::irfftn(ones({})));
  EXPECT_ERROR(IndexError, "no dimension -1", fft::fft(ones({})));
  EXPECT_ERROR(ShapeError, "needs 4 entries", prims::fft_c2r(ones({3}, DType::complex64), {{0}, 6}));
  EXPECT_ERROR(TypeError, "floating-point or complex", fft::fftfreq(4, 1, DType::int32));
}

TEST(Stft, FramesAreWindowedTransforms) {
  const Tensor x = random_tensor({2, 20}, DType::float64);
  const Tensor window = random_tensor({4}, DType::float64, 2);
  const Array signal(x);
  const Array weights(window);
  Array want({2, 4, 7});
  for_each_index(want.shape, [&](const Dims& index) {
    for (int64_t j = 1; j < 5; ++j) {
      const int64_t time = 19 - std::abs(19 - std::abs(3 * index[2] + j - 3));
      want[index] += signal[{index[0], time}] * weights[{j - 1}] * root(j * index[1], 6);
    }
  });
  const Tensor got = stft(x, 6, 3, 4, window);
  EXPECT_CLOSE(got, want, {4, 8});
  expect_call("aten::stft.center", {x, 6, 3, 4, window}, got, {4, 8});
  EXPECT_SAME(stft(x, 6, 3, 4, window, true, "reflect", false, {}, false), view_as_real(got));
  EXPECT_EQ(stft(x, 6, 1, 4, window, false, "constant", false, {}, {}, true).size(-1), 17);
}

TEST(Stft, IstftUndoesIt) {
  const Tensor window = hann_window(16, DType::float64);
  const Tensor x = random_tensor({2, 61}, DType::float64);
  const Tensor z = random_tensor({61}, DType::complex128);
  for (const int64_t hop : {1, 5, 8}) {
    expect_call("aten::istft", {stft(x, 16, hop, {}, window), 16, hop, Value(), window, true, false, Value(), 61}, x,
                {16, 4});
    const Tensor spectra = stft(z, 19, hop, 16, window, true, "constant", true);
    EXPECT_CLOSE(istft(spectra, 19, hop, 16, window, true, true, {}, 61, true), z, {16, 4});
  }
  EXPECT_ERROR(ValueError, "squared windows add up to only 0", istft(stft(x, 16), 16, 16, {}, window));
  EXPECT_ERROR(ShapeError, "got 9 frequencies", istft(stft(x, 16), 12));
  EXPECT_ERROR(ShapeError, "only 61 samples", stft(x, 64, {}, {}, {}, false));
  EXPECT_ERROR(ValueError, "hop_length is 0", stft(x, 3));
  EXPECT_ERROR(ValueError, "onesided must be false", stft(z, 8, {}, {}, {}, true, "reflect", false, true));
}

}  // namespace
}  // namespace argand::test
