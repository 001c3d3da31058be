#pragma once

// Random smooth programs, and the identities that gradients, `vmap`, `compile`, backends and devices must keep on them.

#include <random>

#include "support/harness.h"

namespace argand::test {

/// Each step maps complex tensors of `shape` to one. It makes the same choices at each call.
class RandomJob {
 public:
  static inline const Dims shape{4, 16};
  static constexpr unsigned kinds = 36;

  /// Seeds that follow each other start with different steps.
  RandomJob(unsigned seed, unsigned steps) : seed_(seed), steps_(steps) {}

  Tensor operator()(const Tensor& x, const Tensor& w) const {
    std::mt19937 bits(seed_);
    TensorList pool{w, x};
    for (unsigned i = 0; i < steps_; ++i) {
      const Tensor other = pool[bits() % pool.size()];
      const Tensor made = step(i == 0 ? seed_ % kinds : bits() % kinds, pool.back(), other);
      pool.push_back(made / sqrt(1 + mean(abs2(made))));  // So that no later step overflows.
    }
    return pool.back();
  }

 private:
  static Tensor step(std::size_t kind, const Tensor& a, const Tensor& b) {
    const DeviceScope scope(a.device());
    const DType plane = real_dtype(a.dtype());
    const Tensor corner = narrow(b, 1, 0, 4);
    const Tensor taps = narrow(b[0], 0, 0, 3);
    const Tensor sos = tensor({{0.3, 0.2, 0.1, 1.0, -0.5, 0.25}}, plane);
    const Tensor points = unsqueeze(real(b[1]), 1);
    const auto on_qubits = [&](auto gate) { return view(gate(view(clone(contiguous(a)), {4, 2, 2, 2, 2})), shape); };
    switch (kind) {
      case 0: return a * conj(b) + b;
      case 1: return a * exp(0.3i * abs2(a));
      case 2: return a / (abs2(b) + 0.5);
      case 3: return complex(tanh(imag(a)), real(b) * real(a));
      case 4: return fft::ifft(fft::fft(a) * b);
      case 5: return fft::irfft(fft::rfft(real(a)) * narrow(b, 1, 0, 9)) + 1i * imag(a);
      case 6: return fft::centered_fft(a);
      case 7: return roll(a, {3}, {1}) * flip(b, {0});
      case 8: return cat({slice(a, 1, 0, {}, 2), slice(b, 1, 1, {}, 2)}, 1);
      case 9: return a - sum(a * b, {0}, true);
      case 10: return cumsum(a, 1) * b;
      case 11: return matmul(mH(corner), a);
      case 12: return linalg::solve(matmul(corner, mH(corner)) + eye(4, plane), a);
      case 13: return matmul(linalg::matrix_exp(corner), a);
      case 14: return a * unsqueeze(linalg::eigvalsh(corner + mH(corner)), 1);
      case 15: {
        const Tensor copy = clone(a);
        mul_(copy[1], b[2]);
        add_(imag(copy), real(b));
        return copy;
      }
      case 16: return index_add(a, 0, tensor({2, 0, 2, 1}), b);
      case 17: return a * softmax(abs2(b), 1);
      case 18: return on_qubits([&](const Tensor& state) { return apply_matrix_(state, corner, {3, 1}); });
      case 19: return on_qubits([&](const Tensor& state) { return apply_diagonal_(state, corner[0], {2, 4}); });
      case 20: return on_qubits([&](const Tensor& state) { return apply_controlled_(state, corner, {0}, {2}); });
      case 21: return b * pauli_expectation(reshape(a, {4, 2, 2, 2, 2}), "IXYIZ");
      case 22: return signal::sosfilt(sos, a) + b;
      case 23: return signal::lfilter(taps, tensor({1.0, -0.4}, plane), a);
      case 24: return signal::convolve(a, taps, "same");
      case 25: return narrow(signal::upfirdn(taps, a, {.up = 3, .down = 2}), 1, 2, 16);
      case 26: return signal::hilbert(real(a)) * b;
      case 27: return a * signal::welch(b, {.nperseg = 16}).power;
      case 28: return signal::czt(a) + signal::detrend(b);
      case 29: return signal::waverec(signal::wavedec(a) * b);
      case 30: return sum(finite_difference(a * b), {0});
      case 31: return fft::nufft(a, points);
      case 32: return fft::nufft_adjoint(a, points, {16});
      case 33: return silu(linear(a, matmul(mT(b), b) / 8) / 4);
      case 34: return checkpoint([](const Tensor& u, const Tensor& v) { return sin(u) * v; })(a, b);
      default: return vmap([](const Tensor& row, const Tensor& other) { return row * vdot(other, row); })(a, b);
    }
  }

  unsigned seed_;
  unsigned steps_;
};

/// Runs the job on `backend`, or on `place` if that is a device. Eager values on the CPU are the oracle, and their
/// differences that of the derivatives.
inline void check_features_together(unsigned seed, unsigned steps, const Device& place, const std::string& backend) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  const RandomJob job(seed, steps);
  const Tensor xs = random_tensor(detail::concat(2, RandomJob::shape), DType::complex128, seed, -1, 1);
  const Tensor w = random_tensor(RandomJob::shape, DType::complex128, seed + 1, -1, 1);
  const Tensor way = random_tensor(RandomJob::shape, DType::complex128, seed + 2, -1, 1);
  const auto loss = [job](const Tensor& x, const Tensor& v) { return sum(abs2(job(x, v) - v)); };
  const auto differences = [&](const auto& f) { return (f(xs[0] + 1e-5 * way, w) - f(xs[0] - 1e-5 * way, w)) / 2e-5; };
  const Tensor value = job(xs[0], w);
  const Tensor tangent = differences(job);
  const Tensor slope = differences(loss);
  const Tensor curvature = differences(grad(loss));
  const Tensor gradients = stack({grad(loss)(xs[0], w), grad(loss)(xs[1], w)});

  const auto expect_near = [](const char* what, const Tensor& got, const Tensor& want, double tolerance) {
    ASSERT_EQ(got.shape(), want.shape()) << what;
    EXPECT_LE(amax(abs(got.to(Device()) - want)).item<double>(), tolerance * (1 + amax(abs(want)).item<double>()))
        << what;
  };
  expect_near("gradient", real(vdot(flatten(gradients[0]), flatten(way))), slope, 1e-5);

  const BackendScope scope(backend);
  const Tensor batch = with_layout(xs.to(place), all_layouts[seed % 3]);
  const Tensor x = batch[0];
  const Tensor v = w.to(place);
  const Tensor dx = way.to(place);
  const auto along = [&](const auto& f) {
    return [&, f](const Tensor& at) { return jvp([&](const Tensor& u) { return f(u, v); }, at, dx).tangent; };
  };
  const auto mapped = [&](const Tensor& all) { return vmap(grad(loss), {0, std::nullopt})(all, v); };
  const auto total = [&](const Tensor& all) { return sum(vmap(loss, {0, std::nullopt})(all, v)); };
  const auto compiled_loss = compile(loss);
  expect_near("value", job(x, v), value, 1e-9);
  expect_near("compile", compile(job)(x, v), value, 1e-9);
  expect_near("reassociate", compile(job, {.reassociate = true})(x, v), value, 1e-9);
  expect_near("jvp", along(job)(x), tangent, 1e-5);
  expect_near("grad of compile", grad(compiled_loss)(x, v), gradients[0], 1e-8);
  expect_near("compile of vmap of grad", compile(mapped)(batch), gradients, 1e-8);
  expect_near("grad of vmap", grad(total)(batch), gradients, 1e-8);
  expect_near("compile of jvp of grad", compile(along(grad(loss)))(x), curvature, 1e-4);
  if (place.is_host()) {
    EXPECT_SAME(compile(grad(loss))(x, v), grad(loss)(x, v));
  }
}

}  // namespace argand::test
