// The entries, and how they meet each other, `compile`, `vmap` and writes.

#include "support/harness.h"

namespace argand::test {
namespace {

Tensor reals(const detail::Literal& values) { return tensor(values, DType::float64); }
Tensor some(const Dims& shape, unsigned seed = 1) { return random_tensor(shape, DType::complex128, seed); }

constexpr Tolerance closely{256, 10};

TEST(Transforms, ALeastSquaresGradientIsTheAdjointOfTheResidual) {
  const Tensor maps = some({3, 6, 8}, 2);
  const Tensor mask = random_tensor({6, 8}, DType::float64, 3) > 0;
  const Tensor data = some({3, 6, 8}, 4);
  const Tensor image = some({6, 8});
  const auto encode = [&](const Tensor& x) { return mask * fft::fft2(maps * x); };
  const auto decode = [&](const Tensor& y) { return sum(conj(maps) * fft::ifft2(mask * y), 0) * 48; };
  const auto loss = [&](const Tensor& x) { return sum(abs2(encode(x) - data)); };
  const Tensor want = 2 * decode(encode(image) - data);
  const Tolerance tolerance{256, 1e3};

  EXPECT_CLOSE(grad(loss)(image), want, tolerance);
  const auto [value, gradient] = compile(value_and_grad(loss))(image);
  EXPECT_CLOSE(value, loss(image));
  EXPECT_SAME(gradient, grad(loss)(image));
  EXPECT_CLOSE(compile([&](const Tensor& x) { return x - 0.1 * grad(loss)(x); })(image), image - 0.1 * want, tolerance);
  EXPECT_CLOSE(jvp(encode, image, conj(image)).tangent, encode(conj(image)));
  EXPECT_CLOSE(vjp(encode, image).pull_back(data), decode(data), tolerance);
  EXPECT_CLOSE(linear_adjoint(encode, image)(data), decode(data), tolerance);
  EXPECT_CLOSE(compile(linear_adjoint(encode, to_meta(image)))(data), decode(data), tolerance);
  EXPECT_CLOSE(linear_adjoint(linear_adjoint(encode, image), data)(image), encode(image), tolerance);
  EXPECT_TRUE(grad(loss)(to_meta(image)).is_meta());
  for (const char* const name : {"reference", "eigen"}) {
    const BackendScope scope(name);
    EXPECT_CLOSE(grad(loss)(image), want, tolerance);
  }
}

TEST(Transforms, TakeSeveralArgumentsAndLists) {
  const Tensor a = reals({1, 2});
  const Tensor b = reals({3, 4});
  const auto f = [](const Tensor& x, double scale, const Tensor& y) { return sum(x * x * y) * scale; };
  const auto [da, db] = grad(f, {0, 2})(a, 2, b);
  EXPECT_SAME(da, reals({12, 32}));
  EXPECT_SAME(db, reals({2, 8}));
  EXPECT_SAME(grad(f, 2)(a, 2, b), db);
  const auto both = compile(value_and_grad(f, {2, 0}))(a, 2, b);
  EXPECT_SAME(both.value, reals(38));
  EXPECT_SAME(both.gradient[1], da);
  EXPECT_SAME(grad(f, {0, 2})(a, 1, a)[0], reals({2, 8}));

  const auto of_list = [](const TensorList& list) { return sum(list[0] * list[1]); };
  const TensorList gradients = compile(value_and_grad(of_list))({a, b, a}).gradient;
  EXPECT_SAME(gradients[0], b);
  EXPECT_SAME(gradients[2], zeros_like(a));

  const auto pair = [](const auto& x, const auto& y) { return std::pair(x * y, argmax(x)); };
  EXPECT_SAME(jvp(pair, {a, b}, {b, a}).tangent.first, reals({10, 20}));
  EXPECT_SAME(vjp(pair, a, b).pull_back({a, Tensor()})[1], reals({1, 4}));
  EXPECT_SAME(grad([](const ComplexTensor& z) { return sum(z.im()); })(some({1})), tensor({1i}, DType::complex128));
}

TEST(Transforms, PassOtherArgumentsAsTheyAre) {
  const Tensor x = reals({1, 2});
  EXPECT_SAME(grad([](const Tensor& a, double scale = 3) { return sum(a) * scale; })(x), reals({3, 3}));
  int calls = 0;
  EXPECT_SAME(grad([](const Tensor& a, int& count) { return sum(a) * ++count; })(x, calls), reals({1, 1}));
  EXPECT_EQ(calls, 1);
  const auto of_list = [](const TensorList& list) { return sum(list[0] * list[1]); };
  EXPECT_SAME(grad(of_list)({x, x * 2})[0], x * 2);
  EXPECT_SAME(jvp(of_list, {x, x}, {x, x}).tangent, reals(10));
}

TEST(Transforms, ANumberStaysAnArgumentUnderCompile) {
  const auto gradient = compile(grad([](const Tensor& x, const Scalar& scale) { return sum(sin(x * scale) / scale); }));
  for (const double scale : {0.5, 2., 3.}) EXPECT_CLOSE(gradient(reals({1, 2}), scale), cos(reals({1, 2}) * scale));
  EXPECT_EQ(gradient.report().traces, 1);
}

TEST(Transforms, Nest) {
  const auto inner_is_apart = [](const Tensor& x) { return x * grad([&](const Tensor& y) { return x + y; })(x); };
  EXPECT_SAME(grad(inner_is_apart)(reals(1)), reals(1));
  const auto fourth = [](const Tensor& x) { return pow(x, 4); };
  EXPECT_CLOSE(grad(grad(grad(fourth)))(reals(2)), reals(48));

  const Tensor m = some({3, 3}, 2);
  const auto energy = [&](const Tensor& z) { return sum(abs2(mv(m, z))); };
  const Tensor v = some({3}, 3);
  const Tensor want = 2 * mv(mH(m), mv(m, v));
  EXPECT_CLOSE(jvp(grad(energy), some({3}), v).tangent, want, closely);
  EXPECT_CLOSE(grad([&](const Tensor& z) { return jvp(energy, z, v).tangent; })(some({3})), want, closely);
  EXPECT_CLOSE(grad(compile(energy))(v), want, closely);
}

TEST(Transforms, MeetVmap) {
  const Tensor rows = some({300, 2});
  const auto loss = [](const Tensor& z) { return sum(abs2(z)); };
  EXPECT_CLOSE(vmap(grad(loss))(rows), 2 * rows);
  EXPECT_CLOSE(vmap(value_and_grad(loss), 1, -1)(rows).gradient, 2 * rows);
  EXPECT_CLOSE(grad([&](const Tensor& z) { return sum(vmap(loss)(z)); })(rows), 2 * rows);
}

TEST(Transforms, GiveResultsOfTheirOwn) {
  const Tensor x = reals({{1, 2}, {3, 4}});
  const auto [da, db] = grad([](const Tensor& a, const Tensor& b) { return sum(exp(a + b)); }, {0, 1})(mT(x), x);
  EXPECT_TRUE(da.is_contiguous() && !detail::may_overlap(da, db));
  const auto [value, pull_back] = vjp([](const Tensor& a) { return exp_(a) * a; }, x);
  EXPECT_SAME(x, reals({{1, 2}, {3, 4}}));
  const Tensor want = 2 * value;
  zero_(x);
  zero_(value);
  for (int call = 0; call < 2; ++call) EXPECT_CLOSE(pull_back(ones_like(x)), want);
  EXPECT_EQ(grad([](const Tensor& a) { return sum(sin(a)); })(x.to(DType::float16)).dtype(), DType::float16);
}

TEST(Transforms, WriteToCapturedTensorsOnce) {
  const Tensor state = reals({1, 2, 3});
  const auto loss = [&](const Tensor& x) {
    const Tensor before = x * state[1];
    state[1] += x;
    return before * state[1];
  };
  EXPECT_SAME(grad(loss)(reals(5)), reals(24));
  EXPECT_SAME(state, reals({1, 7, 3}));
  const auto pulled = vjp(loss, reals(1));
  EXPECT_SAME(pulled.pull_back(reals(1)), reals(63));
  EXPECT_SAME(compile(grad(loss))(reals(1)), reals(80));
  EXPECT_SAME(state, reals({1, 9, 3}));
  EXPECT_ERROR(ValueError, "shape of the captured",
               grad([&](const Tensor& x) { return unsqueeze_(state, 0), x; })(reals(1)));
  EXPECT_EQ(state.dim(), 1);
}

TEST(Transforms, DrawAsTheFunctionWould) {
  const Tensor x = ones({50}, DType::float64);
  manual_seed(3);
  const Tensor kept = dropout(x, 0.5, true);
  const Tensor next = rand({2});
  const auto drop = [](const Tensor& a) { return dropout(a, 0.5, true); };
  manual_seed(3);
  EXPECT_SAME(grad([&](const Tensor& a) { return sum(checkpoint(drop)(a)); })(x), kept);
  EXPECT_SAME(rand({2}), next);
  EXPECT_ERROR(ValueError, "another map at each call", linear_adjoint(drop, x));
}

TEST(Transforms, LookOnlyAtWhatIsFixed) {
  const Tensor x = reals({1, 2, 3});
  const Tensor weights = reals({0, 5, 7});
  EXPECT_SAME(grad([&](const Tensor& a) { return sum(a[weights > 0]) * weights[1].item<double>(); })(x),
              reals({0, 5, 5}));
  EXPECT_ERROR(NoDataError, "depend on the arguments",
               grad([](const Tensor& a) { return sum(a) * a[0].item<double>(); })(x));
  EXPECT_ERROR(NoDataError, "choose with where()", grad([](const Tensor& a) { return sum(a[a > 1]); })(x));
  EXPECT_ERROR(NoDataError, "is traced", grad([](const Tensor& a) { return sum(a) * a.to_vector<double>()[0]; })(x));
  EXPECT_SAME(grad([](const Tensor& a) { return sum(a * detach(a)); })(x), x);
  const auto after_a_write = [](const Tensor& a) {
    const Tensor view = detach(a);
    return sum(view * mul_(a, 2));
  };
  EXPECT_SAME(grad(after_a_write)(x), 4 * x);
  EXPECT_SAME(
      grad([](const Tensor& a) { return grad([&](const Tensor& b) { return b * a * detach(a); })(a); })(reals(3)),
      reals(3));
  EXPECT_ERROR(ValueError, "clone() it first", grad([](const Tensor& a) { return sum(detach(a) += a); })(x));
  Tensor kept;
  const auto keeps = grad([&](const Tensor& a) { return sum(a * (kept.defined() ? kept : kept = arange(3))); });
  keeps(x);
  EXPECT_ERROR(ValueError, "an earlier trace", keeps(x));
}

TEST(Transforms, RefuseWhatHasNoDerivative) {
  const Tensor x = reals({1, 2});
  const auto total = [](const Tensor& a) { return sum(a); };
  EXPECT_ERROR(TypeError, "a loss must be real", grad(total)(some({2})));
  EXPECT_ERROR(ShapeError, "a loss is one number", grad(exp)(x));
  EXPECT_ERROR(TypeError, "only floating-point and complex", grad(total)(arange(2)));
  EXPECT_ERROR(IndexError, "has 1 arguments", grad(total, 1)(x));
  EXPECT_ERROR(ValueError, "only once", grad(total, {0, 0})(x));
  EXPECT_ERROR(TypeError, "not a Tensor", grad([](double, const Tensor& a) { return a; })(1, x));
  EXPECT_ERROR(ShapeError, "must have the shape", jvp(total, x, reals(1)));
  EXPECT_ERROR(TypeError, "must be real", vjp(total, x).pull_back(some({})));
  EXPECT_ERROR(NotImplementedError, "first argument", grad([&](const Tensor& a) { return sum(igamma(a, x)); })(x));
  EXPECT_ERROR(IndexError, "5", grad([](const Tensor& a) { return sum(take(a, tensor({5}))); })(x));
}

TEST(Transforms, OnlyALinearFunctionHasAnAdjoint) {
  using Map = std::function<Tensor(const Tensor&)>;
  const Tensor x = some({4, 6});
  for (const Map& nonlinear : std::initializer_list<Map>{
           square, abs, [](const Tensor& z) { return z * z; }, [](const Tensor& z) { return 1 / z; },
           [](const Tensor& z) { return z * (real(z) > 0); }, [](const Tensor& z) { return cumprod(z, 0); },
           [](const Tensor& z) { return real(z).to(DType::int32) * 1.0; }, checkpoint(exp)})
    EXPECT_ERROR(ValueError, "is not linear in", linear_adjoint(nonlinear, x));
  for (const Map& affine :
       std::initializer_list<Map>{[](const Tensor& z) { return z + 1; }, [&](const Tensor& z) { return z - x; },
                                  [&](const Tensor&) { return x; },
                                  [](const Tensor& z) {
                                    return constant_pad_nd(z, {1, 1}, 2);
                                  },
                                  [&](const Tensor& z) { return where(real(x) > 0, z, 1); }})
    EXPECT_ERROR(ValueError, "constant term", linear_adjoint(affine, x));

  for (const Map& linear :
       std::initializer_list<Map>{conj, imag, [](const Tensor& z) { return fft::irfft2(z); },
                                  [](const Tensor& z) { return fft::rfft(real(z), 9); },
                                  [](const Tensor& z) {
                                    return constant_pad_nd(z, {1, -2}) + 0;
                                  },
                                  [&](const Tensor& z) { return z[real(x) > 0]; },
                                  [&](const Tensor& z) { return zeros_like(z) * x + where(real(x) > 0, z, 0); },
                                  [](const Tensor& z) { return diff(cumsum(z, 0), 2) - mean(z); },
                                  [](const Tensor& z) { return unfold(z, 1, 3, 1); },
                                  [&](const Tensor& z) { return linalg::solve(slice(x, 1, 2), z); },
                                  [&](const Tensor& z) { return signal::convolve(z, x[0]); },
                                  [&](const Tensor& z) {
                                    return conv1d(z, view(x, {2, 4, 3}));
                                  },
                                  [](const Tensor& z) { return roll(triu(z), {2}, {1}); },
                                  [](const Tensor& z) {
                                    return index_add(zeros_like(z), 0, tensor({1, 1, 0, 3}), z);
                                  },
                                  [](const Tensor& z) { return stft(z, 4, {.hop_length = 1}); }}) {
    const Tensor y = random_tensor(linear(x).shape(), linear(x).dtype(), 5);
    EXPECT_CLOSE(sum(real(conj(x) * linear_adjoint(linear, x)(y))), sum(real(conj(linear(x)) * y)), {256, 100});
  }
}

// A random row of views of one tensor and its planes, and of writes between them.
Tensor scrambled(const Tensor& given, unsigned seed) {
  std::mt19937 bits(seed);
  const auto below = [&](int64_t count) { return static_cast<int64_t>(bits()) % count; };
  const Tensor z = seed % 3 == 0   ? Tensor(as_interleaved(given))
                   : seed % 3 == 1 ? clone(given)
                                   : Tensor(complex(real(given) * 1, imag(given)));
  const auto any_view = [&](int64_t kind) {
    Tensor whole = kind == 0 ? z : below(2) == 0 ? real(z) : imag(z);
    switch (below(7)) {
      case 0: return slice(slice(whole, 0, below(3), {}, 1 + below(2)), 1, below(4));
      case 1: return view(whole, {-1})[Slice(below(9), {}, 1 + below(5))];
      case 2: return diagonal(whole, below(3));
      case 3: return mT(whole)[Slice({}, {}, -1)];
      case 4: return view(whole, {2, 4, 3})[{Slice(), below(4)}];
      case 5: return whole[below(4)];
      default: return whole;
    }
  };
  Tensor total = zeros({}, DType::complex128);
  for (int step = 0; step < 8; ++step) {
    const int64_t kind = below(2);
    const Tensor target = any_view(kind);
    const Tensor source = flatten(any_view(kind));
    const Tensor values = view(slice(tile(source, {24}), 0, 0, target.numel()), target.shape());
    const int64_t how = below(4);
    how == 0   ? copy_(target, values * 0.5)
    : how == 1 ? add_(target, values)
    : how == 2 ? mul_(target, source[0] * 0.3)
               : zero_(target);
    total = total + sum(square(unfold(view(z, {-1}), 0, 5, 1 + below(3))[below(3)])) + sum(any_view(0));
  }
  return z + total * 0.1;
}

TEST(Transforms, FollowViewsAndWrites) {
  const Tensor x = some({4, 6});
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const auto f = [&](const Tensor& z) { return scrambled(z, seed); };
    EXPECT_CLOSE(functionalize(f)(x), f(x), closely);
    EXPECT_TRUE(gradcheck(f, x, {.directions = 1}));
    const auto loss = [&](const Tensor& z) { return sum(abs2(f(z))); };
    if (seed < 4) {
      EXPECT_SAME(compile(grad(loss))(x), grad(loss)(x));
    }
  }
}

}  // namespace
}  // namespace argand::test
