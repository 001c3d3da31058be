// A user's own derivatives, and the ways to save memory.

#include "support/allocations.h"
#include "support/harness.h"

namespace argand::test {
namespace {

Tensor some(const Dims& shape, unsigned seed = 1) { return random_tensor(shape, DType::complex128, seed); }

// Its kernels read the elements, so only its rules can tell the derivative.
const OpEntry& define_opaque(Registry& registry, const char* schema, const Function& kernel) {
  const OpEntry& op = registry.define(schema);
  registry.register_meta(op.name(), [](const Call& call) { return call.args[0]; });
  registry.register_kernel(op.name(), "cpu", kernel);
  registry.register_complex_kernel(op.name(), "cpu", kernel);
  return op;
}

TEST(OwnRules, AnOpTakesADerivative) {
  Registry registry;
  const OpEntry& op =
      define_opaque(registry, "my::blend(Tensor a, Tensor b, int power) -> Tensor",
                    [](const Tensor& a, const Tensor& b, int64_t power) { return pow(a, power) * conj(b); });
  const auto blend = [&](const Tensor& a, const Tensor& b) { return dispatch(op, a, b, 3); };
  const Tensor at[] = {some({3}), some({3}, 2)};
  EXPECT_ERROR(NotImplementedError, "my::blend has no derivative", gradcheck(blend, at));
  EXPECT_SAME(grad([&](const Tensor& a) { return sum(real(a)) + (abs(blend(a, a))[0] > 1e9); })(at[0]),
              ones_like(at[0]));
  EXPECT_ERROR(TypeError, "must take 5", register_derivative(registry, "my::blend", [](const Tensor& a) { return a; }));

  register_derivative(registry, "my::blend",
                      [](const Tensor& a, const Tensor& b, int64_t power, const Tensor& da, const Tensor& db) {
                        return power * pow(a, power - 1) * conj(b) * da + pow(a, power) * db;
                      });
  EXPECT_ERROR(ValueError, "along tensor 1, the derivative", gradcheck(blend, at));
  const auto gradient = compile(grad([&](const Tensor& b) { return sum(real(blend(at[0], b))); }));
  EXPECT_CLOSE(gradient(at[1]), conj(pow(at[0], 3)));
  register_derivative(registry, "my::blend",
                      [](const Tensor& a, const Tensor& b, int64_t power, const Tensor& da, const Tensor& db) {
                        return mul_(da, power * pow(a, power - 1) * conj(b)) + pow(a, power) * conj(db);
                      },
                      {.replace = true});
  EXPECT_TRUE(gradcheck(blend, at));
  EXPECT_CLOSE(gradient(at[1]), pow(at[0], 3));
}

TEST(OwnRules, ALinearOpTakesAnAdjoint) {
  Registry registry;
  const OpEntry& op = define_opaque(registry, "my::turn(Tensor a, int places) -> Tensor",
                                    [](const Tensor& a, int64_t places) { return roll(a, places) * 1i; });
  const auto turn = [&](const Tensor& a) { return dispatch(op, a, 1); };
  EXPECT_ERROR(ValueError, "register_adjoint", linear_adjoint(turn, some({4})));
  {
    const Registration forgets_conjugate([&] {
      register_adjoint(registry, "my::turn",
                       [&](const Tensor& y, const Tensor&, int64_t places) { return dispatch(op, y, -places); });
    });
    EXPECT_ERROR(ValueError, "an adjoint must make them equal", gradcheck(turn, some({4})));
  }
  register_adjoint(registry, "my::turn",
                   [&](const Tensor& y, const Tensor&, int64_t places) { return -dispatch(op, y, -places); });
  EXPECT_TRUE(gradcheck(turn, some({4})));
  EXPECT_CLOSE(linear_adjoint(turn, some({4}))(turn(some({4}))), some({4}));
  EXPECT_TRUE(gradcheck(grad([&](const Tensor& a) { return sum(abs(turn(a) + a)); }), some({4})));
}

TEST(OwnRules, AnOpWithoutRulesIsOpened) {
  Registry registry;
  const auto body = [](const Tensor& a) { return a * a; };
  const OpEntry& op = define_opaque(registry, "my::square(Tensor a) -> Tensor", body);
  registry.register_decomposition("my::square", body);
  EXPECT_TRUE(gradcheck([&](const Tensor& a) { return dispatch(op, a); }, some({3})));
}

TEST(OwnRules, AFunctionTakesEither) {
  const Tensor x = tensor({0.4, 1.6}, DType::float64);
  const auto passes_through =
      with_derivative([](const Tensor& a) { return round(a); }, [](const Tensor&, const Tensor& da) { return da; });
  EXPECT_SAME(passes_through(x), round(x));
  EXPECT_SAME(grad([&](const Tensor& a) { return sum(square(passes_through(a))); })(x), 2 * round(x));
  EXPECT_SAME(grad([&](const Tensor& a) { return sum(checkpoint(passes_through)(a)); })(x), ones_like(x));

  const auto forgets = with_derivative(sin, [](const Tensor& a, const Tensor&) { return cos(a); });
  EXPECT_ERROR(ValueError, "without a tangent", vjp(forgets, x));
  EXPECT_ERROR(ValueError, "without a tangent", vjp(with_adjoint(clone, [](const Tensor& y) { return y + 1; }), x));
  EXPECT_ERROR(ValueError, "writes to an argument", vjp(with_adjoint(neg_, neg), x));

  const auto scaled = [](const Tensor& a, const Tensor& gains) {
    const Tensor factors = exp(gains);  // It is gone by the backward pass.
    return with_adjoint([&](const Tensor& z) { return z * factors; },
                        [&](const Tensor& y) { return y * conj(factors); })(a);
  };
  EXPECT_TRUE(gradcheck(scaled, {some({3}), some({3}, 2)}));
  const auto wrong = with_adjoint([](const Tensor& a) { return a * 2; }, [](const Tensor& y) { return y * 3; });
  EXPECT_SAME(linear_adjoint(wrong, x)(x), x * 3);
  EXPECT_ERROR(ValueError, "an adjoint must", gradcheck(wrong, x.to(DType::float32)));
  EXPECT_ERROR(ShapeError, "must give the shape", vjp(with_adjoint(clone, [](const Tensor& y) { return sum(y); }), x));
}

// The most that Argand holds at once while `action` runs, beyond what it held before.
int64_t peak_bytes(const std::function<void()>& action) {
  const int64_t limit = cache_limit();
  set_cache_limit(0);
  const int64_t before = held_bytes();
  take_peak_bytes();
  action();
  const int64_t peak = take_peak_bytes();
  set_cache_limit(limit);
  return peak - before;
}

TEST(GradientMemory, ACheckpointKeepsOnlyItsArguments) {
  const Tensor field = some({1 << 15});
  const Tensor phases = random_tensor({1 << 15}, DType::float64, 2);
  const auto loss_by = [&](bool keeps_all) {
    return [=](const Tensor& start, const Tensor& dispersion) {
      const Tensor turn = exp(dispersion * 1i);
      const auto ten_steps = [&](Tensor z) {
        for (int step = 0; step < 10; ++step) z = fft::ifft(fft::fft(z * exp(abs2(z) * 0.001i)) * turn);
        return z;
      };
      Tensor z = start;
      for (int run = 0; run < 10; ++run) z = keeps_all ? ten_steps(z) : checkpoint(ten_steps)(z);
      return sum(abs2(z - field));
    };
  };
  const int64_t state = 16 * field.numel();
  TensorList want;
  TensorList got;
  EXPECT_GT(peak_bytes([&] { want = grad(loss_by(true), {0, 1})(field, phases); }), 200 * state);
  EXPECT_LT(peak_bytes([&] { got = grad(loss_by(false), {0, 1})(field, phases); }), 70 * state);
  for (const int i : {0, 1}) EXPECT_CLOSE(got[i], want[i], {1e3, 100});
  EXPECT_LT(peak_bytes([&] { got = compile(grad(loss_by(false), {0, 1}))(field, phases); }), 70 * state);
  EXPECT_CLOSE(got[1], want[1], {1e3, 100});
  const auto nested = [](const Tensor& z) {
    return sum(abs2(checkpoint([&](const Tensor& a) { return checkpoint(sin)(a * z); })(z)));
  };
  EXPECT_TRUE(gradcheck(grad(nested), some({3})));
}

TEST(GradientMemory, ACheckpointWritesAsItsFunctionDoes) {
  const auto f = [](const Tensor& z) {
    const Tensor state = clone(z);
    checkpoint([](const Tensor& part) { sin_(part); })(state[0]);
    const Tensor again = checkpoint([](const Tensor& all) { return square_(all); })(state);
    return state + exp_(again);
  };
  const Tensor z = some({2, 3}) * 0.3;
  const Tensor state = square(stack({sin(z[0]), z[1]}));
  EXPECT_SAME(f(z), state + exp(state));
  EXPECT_SAME(functionalize(f)(z), f(z));
  EXPECT_TRUE(gradcheck(f, z));
}

TEST(GradientMemory, CheapValuesAreComputedAgain) {
  const Tensor x = some({1 << 15});
  const auto loss = [](const Tensor& z) {
    Tensor total = zeros({}, DType::float64);
    for (int term = 0; term < 40; ++term) total = total + sum(abs2(z * term + 1));
    return total;
  };
  Tensor got;
  EXPECT_LT(peak_bytes([&] { got = value_and_grad(loss)(x).gradient; }), 8 * 16 * x.numel());
  EXPECT_CLOSE(got, 2 * (20540 * x + 780), {64, 1e4});
  EXPECT_LT(peak_bytes([&] { got = compile(value_and_grad(loss))(x).gradient; }), 8 * 16 * x.numel());
}

TEST(Gates, TheGradientOfTheMatrixIsRightInEachLayoutAndOnAnyThreads) {
  const Dims shape{3, 2, 8, 2, 64, 2, 2, 2, 2};
  for (const DType dtype : usual_dtypes) {
    for (const Dims& dims : {Dims{8}, Dims{1}, Dims{0}, Dims{7, 3}, Dims{6, 8, 5}, Dims{2, 1}, Dims{4}}) {
      const Layout layout = all_layouts[(dims[0] + static_cast<int>(dtype)) % 3];
      const Tensor left = with_layout(random_tensor(shape, dtype), layout);
      const Tensor right = with_layout(random_tensor(shape, dtype, 2), layout);
      const Dims others = detail::other_dims(dims, shape.size());
      const Tensor got = dispatch(detail::matrix_gradient, left, right, dims);
      const auto moved = [&](const Tensor& x) {
        return reshape(permute(x, detail::concat(dims, others)), {got.size(0), -1});
      };
      EXPECT_CLOSE(got, mm(moved(left), mH(moved(right))), {32, 300});
      const ThreadCount threads(3);
      EXPECT_SAME(dispatch(detail::matrix_gradient, left, right, dims), got);
    }
  }
}

TEST(GradientMemory, UnitaryGatesAreUndone) {
  const Tensor start = some(Dims::filled(17, 2));
  const Tensor fixed = linalg::qr(some({4, 4})).Q;
  const auto loss_by = [&](Tensor (*gate)(const Tensor&, const Tensor&, const Dims&), double gain = 1) {
    return [=](const Tensor& angles) {
      const Tensor state = clone(start);
      for (int64_t i = 0; i < angles.size(0); ++i) {
        const auto [s, c] = sincos(angles[i]);
        gate(state, view(stack({c * gain, s * 1i, s * 1i, c}), {2, 2}), i % 17);
        gate(state, fixed, {i % 17, (i + 5) % 17});
      }
      return sum(abs2(state[0]));
    };
  };
  const Tensor angles = random_tensor({40}, DType::float64);
  const int64_t state = 16 * start.numel();
  Tensor want;
  Tensor got;
  EXPECT_GT(peak_bytes([&] { want = grad(loss_by(apply_matrix_))(angles); }), 39 * state);
  EXPECT_LT(peak_bytes([&] { got = grad(loss_by(apply_unitary_))(angles); }), 8 * state);
  EXPECT_CLOSE(got, want, {1e3, 1e3});
  EXPECT_LT(peak_bytes([&] { got = compile(grad(loss_by(apply_unitary_)))(angles); }), 12 * state);
  EXPECT_CLOSE(got, want, {1e3, 1e3});
  EXPECT_TRUE(gradcheck(grad(loss_by(apply_unitary_)), slice(angles, 0, 0, 3), {.directions = 1}));
  EXPECT_ERROR(ValueError, "is not unitary", grad(loss_by(apply_unitary_, 1.01))(angles));
}

}  // namespace
}  // namespace argand::test
