// The header-only mode, as a plain program, since some toolchains have no GoogleTest.

#ifdef _WIN32
#include <windows.h>
#endif

#include <argand/argand.h>

#include <cmath>
#include <iostream>
#include <numbers>
#include <thread>

namespace ag = argand;
using namespace std::complex_literals;
using Complex = std::complex<double>;
using ag::DType;
using ag::Tensor;

namespace {

int failures = 0;

void expect(bool holds, const std::string& what) {
  if (!holds) std::cout << "failed: " << what << '\n';
  failures += holds ? 0 : 1;
}

void expect_near(const Tensor& got, const Tensor& want, double bound, const std::string& what) {
  const auto xs = got.to_vector<Complex>();
  const auto ys = want.to_vector<Complex>();
  bool is_near = got.shape() == want.shape();
  for (std::size_t i = 0; is_near && i < xs.size(); ++i)
    is_near = std::abs(xs[i] - ys[i]) <= bound * (1 + std::abs(ys[i]));
  expect(is_near, what);
}

template <class E, class F>
void expect_error(const std::string& text, F action) {
  try {
    action();
    expect(false, "no error: " + text);
  } catch (const E& error) {
    expect(std::string(error.what()).find(text) != std::string::npos, error.what());
  }
}

void elementwise() {
  const Tensor z = ag::randn({200}, DType::complex128) * 2;
  const std::pair<const char*, Complex (*)(Complex)> functions[] = {
      {"exp", [](Complex x) { return std::exp(x); }},   {"log", [](Complex x) { return std::log(x); }},
      {"sqrt", [](Complex x) { return std::sqrt(x); }}, {"sin", [](Complex x) { return std::sin(x); }},
      {"tanh", [](Complex x) { return std::tanh(x); }}, {"reciprocal", [](Complex x) { return 1.0 / x; }}};
  for (const auto& [name, function] : functions) {
    auto values = z.to_vector<Complex>();
    for (Complex& value : values) value = function(value);
    expect_near(ag::call(std::string("aten::") + name, {z}).to<Tensor>(), ag::tensor(values), 1e-13, name);
  }
  // The sine of 10^22 is from Ng's "Argument reduction for huge arguments". The rounded pi/2 is 6.1e-17 too small.
  expect_near(ag::sin(ag::tensor({1e22, -1e22}, DType::float64)),
              ag::tensor({-0.8522008497671888, 0.8522008497671888}, DType::float64), 2e-16, "huge angles");
  expect_near(ag::tan(ag::tensor(std::numbers::pi / 2, DType::float64)),
              ag::tensor(1 / 6.123233995736766e-17, DType::float64), 3e-16, "next to a pole");
  // (1 + 2^-12)^2 + 2^-80 is just over a tie.
  const Tensor factor = ag::tensor(1 + 0x1p-12);
  expect(ag::fma(factor, factor, ag::tensor(0x1p-80)).item<double>() == 1 + 0x1p-11 + 0x1p-23, "fma");
  // From Abramowitz and Stegun.
  const Tensor one = ag::ones({}, DType::float64);
  const Tensor special = ag::stack({ag::special::bessel_j0(one), ag::i0(one), ag::digamma(one),
                                    ag::special::zeta(one * 2, one), ag::erfinv(ag::erf(one))});
  expect_near(
      special,
      ag::tensor({0.765197686557967, 1.266065877752008, -0.577215664901533, 1.644934066848226, 1.0}, DType::float64),
      1e-14, "special functions");

  constexpr int64_t large = int64_t{1} << 61;
  expect(ag::arange(-large, large + 1, large).to_vector<int64_t>() == std::vector{-large, int64_t{0}, large},
         "64-bit integers");
  expect((ag::max)(ag::tensor({7, -7}) % 3).item<int>() == 2, "remainder");
  expect_error<ag::ValueError>("does not fit", [&] { return ag::Scalar(large) * 4; });
  expect_error<ag::IndexError>("out of range", [&] { return Tensor(z[ag::tensor({200})]); });
}

void transforms() {
  for (const int64_t n : {1, 48, 97, 1000, 100003}) {
    const int64_t bin = n / 3;
    const Tensor tone = ag::exp(ag::arange(n, DType::float64) *
                                (2i * std::numbers::pi * static_cast<double>(bin) / static_cast<double>(n)));
    expect_near(ag::fft::fft(tone, {.norm = "forward"}), ag::arange(n) == bin, 1e-10, "fft of " + std::to_string(n));
    expect_near(ag::fft::irfft(ag::fft::rfft(ag::real(tone)), n), ag::real(tone), 1e-13,
                "real fft of " + std::to_string(n));
  }
}

void matrices() {
  namespace la = ag::linalg;
  for (const DType dtype : {DType::float64, DType::complex128}) {
    const Tensor a = ag::randn({2, 9, 9}, dtype);
    const Tensor gram = ag::matmul(a, ag::mH(a));
    expect_near(ag::matmul(a, la::inv(a)), ag::expand(ag::eye(9), a.shape()), 1e-11, "inv");
    expect_near(ag::matmul(la::cholesky(gram), ag::mH(la::cholesky(gram))), gram, 1e-13, "cholesky");
    expect_near(ag::matmul(la::qr(a).Q, la::qr(a).R), a, 1e-13, "qr");
    expect_near(ag::square(la::svdvals(a)), ag::flip(la::eigvalsh(gram), {-1}), 1e-12, "svd and eigh");
    expect_near(ag::prod(la::eigvals(a), -1), la::det(a), 1e-11, "eig and det");
  }
  expect_near(la::matrix_exp(ag::tensor({{0.0, -2.0}, {2.0, 0.0}})),
              ag::tensor({{std::cos(2), -std::sin(2)}, {std::sin(2), std::cos(2)}}), 1e-6, "matrix_exp");
}

void compiling_and_modes() {
  const auto wiener =
      ag::compile([](Tensor y, Tensor h, ag::Scalar noise) { return y * ag::conj(h) / (ag::abs2(h) + noise); });
  const auto run = [&] { return wiener(ag::tensor({2.0 + 2i, 4i}), ag::tensor({1.0 + 0i, 1i}), 1.0); };
  std::thread([&] { expect_near(run(), ag::tensor({1.0 + 1i, 2.0 + 0i}), 0, "compile"); }).join();
  run();
  expect(wiener.report().traces == 1 && wiener.report().source.empty(), "one trace and no source");
  ag::Profiler profiler;
  const ag::ComplexTensorMode mode;
  expect(ag::exp(ag::ones({2}, DType::complex64)).is_interleaved() && !profiler.rows().empty(), "modes");
}

void extending() {
  ag::Registry registry;
  registry.define("t::gain(Tensor x, float by=0.25) -> Tensor");
  registry.register_kernel("t::gain", "cpu", [](const Tensor& x, double by) { return x * by; });
  ag::register_simple(registry, "t::gain");
  expect_near(registry.call("t::gain", {ag::tensor({4i})}).to<Tensor>(), ag::tensor({1i}), 0, "an op of a user");
  const ag::Findings findings = ag::check_backend("eigen");
  if (!findings.ok()) std::cout << findings;
  expect(findings.ok() && ag::default_registry().missing_primitives("cpu").empty(), "the primitives");
}

void streams() {
  const Tensor x = ag::randn({2, 9000}, DType::complex128);
  const Tensor taps = ag::randn({17}, DType::complex128);
  ag::signal::Fir whole(taps, 3);
  ag::signal::Fir pieces = whole;
  const Tensor filtered = whole(x);
  expect_near(filtered, ag::slice(ag::signal::convolve(x, taps), -1, 0, 9000, 3), 1e-13, "Fir");
  expect_near(ag::cat({pieces(ag::slice(x, -1, 0, 5)), pieces(ag::slice(x, -1, 5))}, -1), filtered, 0, "Fir in pieces");
  const auto in_two = [&](ag::signal::Stream stream) {
    const ag::Tensor front = stream(ag::slice(x, -1, 0, 301));
    return ag::cat({front, stream(ag::slice(x, -1, 301))}, -1);
  };
  for (const ag::Tensor& sos :
       {ag::signal::butter(5, 0.2), ag::signal::butter(2, 0.2) * ag::exp(0.5i * (ag::arange(6) % 3))})
    expect_near(in_two(ag::signal::Iir(sos)), ag::signal::sosfilt(sos, x), 1e-12, "Iir");
  expect_near(in_two(ag::signal::Resampler(taps, 3, 2)), ag::slice(ag::signal::upfirdn(taps, x, {3, 2}), -1, 0, 13500),
              1e-13, "Resampler");
  expect_near(ag::slice(in_two(ag::signal::Convolver(taps, 64)), -1, 64),
              ag::slice(ag::signal::convolve(x, taps), -1, 0, 9000 - 64), 1e-12, "Convolver");
  ag::signal::ArbitraryResampler faster(1.7);
  const ag::Tensor wave = ag::slice(faster(ag::sin(ag::arange(1000, ag::DType::float64))), 0, 200);
  expect_near(wave, ag::sin(ag::arange(200, 1700, ag::DType::float64) / 1.7 - faster.delay()), 1e-4,
              "ArbitraryResampler");
  ag::signal::Rotator mixer(-0.1);
  mixer.skip((int64_t{10} << 20) + 7);
  mixer.skip(-(int64_t{10} << 20));
  expect_near(mixer(x), x * ag::exp(ag::arange(7, 9007, DType::float64) * (-0.2i * std::numbers::pi)), 1e-11,
              "Rotator");
}

void settings_and_limits() {
  ag::set_num_threads(3);
  expect(ag::num_threads() == 3 && ag::build_info().isa == "eigen" && ag::devices().size() == 1, "settings");
  expect_error<ag::IoError>("a.npy: files need the compiled library", [] { ag::load("a.npy"); });
  expect_error<ag::IoError>("files need the compiled library", [] { return ag::Recording("a.cu8"); });
  expect_error<ag::DeviceError>("needs the compiled library", [] { return ag::Device("gpu"); });
}

}  // namespace

int main() try {
  for (const auto test :
       {elementwise, transforms, matrices, compiling_and_modes, extending, streams, settings_and_limits})
    test();
  std::cout << ag::build_info() << ": " << failures << " failures\n";
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cout << "failed: " << error.what() << '\n';
  return 1;
}
