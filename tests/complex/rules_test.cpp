#include "support/harness.h"

namespace argand::test {
namespace {

// A registry whose kernels refuse complex input and count their calls.
struct Rules : testing::Test {
  void define(const std::string& schema, const Function& body) {
    registry.register_kernel(registry.define(schema).name(), "cpu", [this, body](const Call& call) {
      EXPECT_FALSE(is_complex(call.args));
      ++calls;
      return body(call);
    });
  }

  Tensor run(const std::string& name, const std::vector<Value>& args, const std::vector<Keyword>& keywords = {}) {
    calls = 0;
    return registry.call(name, args, keywords).to<Tensor>();
  }

  Registry registry;
  int calls = 0;
  Tensor z = tensor({1.0 + 2i, 3.0 - 1i});
  Tensor w = tensor({3.0 + 4i, 2i});
  Tensor x = tensor({2.0, -1.0});
};

TEST_F(Rules, SimpleRunsOnEachPlane) {
  define("t::ends(Tensor self, Tensor gain, *, ScalarType? dtype=None) -> (Tensor, Tensor)",
         [](const Tensor& self, const Tensor& gain, std::optional<DType> dtype) {
           const Tensor scaled = (self * gain).to(dtype.value_or(self.dtype()));
           return TensorList{scaled[0], scaled[1]};
         });
  register_simple(registry, "t::ends");
  const auto ends = registry.call("t::ends", {z, x}, {{"dtype", DType::complex128}}).to<TensorList>();
  EXPECT_SAME(ends.at(0), tensor(2.0 + 4i, DType::complex128));
  EXPECT_SAME(ends.at(1), tensor(-3.0 + 1i, DType::complex128));
  EXPECT_ERROR(TypeError, "would drop the imaginary parts",
               registry.call("t::ends", {z, x}, {{"dtype", DType::float32}}));
}

TEST_F(Rules, BinaryLinearMultipliesAComplexAlphaIn) {
  define("t::axpy(Tensor self, Tensor other, Scalar alpha=1) -> Tensor",
         [](const Tensor& a, const Tensor& b, const Scalar& alpha) { return a + b * alpha; });
  register_binary_linear(registry, "t::axpy");
  EXPECT_SAME(run("t::axpy", {z, w, 2}), tensor({7.0 + 10i, 3.0 + 3i}));
  EXPECT_SAME(run("t::axpy", {x, w, 1i}), tensor({-2.0 + 3i, -3.0 + 0i}));
  EXPECT_EQ(calls, 2);
}

TEST_F(Rules, BinaryNonlinearSparesRealOperandsAndAddsTheBiasOnce) {
  define(
      "t::affine(Tensor a, Tensor b, Tensor? bias=None) -> Tensor",
      [](const Tensor& a, const Tensor& b, const std::optional<Tensor>& bias) { return bias ? a * b + *bias : a * b; });
  register_binary_nonlinear(registry, "t::affine");
  EXPECT_SAME(run("t::affine", {z, w, z}), tensor({-4.0 + 12i, 5.0 + 5i}));
  EXPECT_EQ(calls, 4);
  EXPECT_SAME(run("t::affine", {x.to(DType::float64), z}), tensor({2.0 + 4i, -3.0 + 1i}, DType::complex128));
  EXPECT_EQ(calls, 2);
  EXPECT_SAME(run("t::affine", {z, x, x}), tensor({4.0 + 4i, -4.0 + 1i}));
  EXPECT_SAME(run("t::affine", {x, x, z}), tensor({5.0 + 2i, 4.0 - 1i}));
}

TEST_F(Rules, InPlaceFormsDeriveFromTheFunctionalOne) {
  define("t::times(Tensor self, Tensor other) -> Tensor", [](const Tensor& a, const Tensor& b) { return a * b; });
  registry.define("t::times_(Tensor self, Tensor other) -> Tensor");
  EXPECT_ERROR(ValueError, "use register_in_place", register_binary_nonlinear(registry, "t::times_"));
  register_binary_nonlinear(registry, "t::times");
  register_in_place(registry, "t::times_");
  EXPECT_TRUE(run("t::times_", {z, z}).is_same(z));
  EXPECT_SAME(z, tensor({-3.0 + 4i, 8.0 - 6i}));
  EXPECT_ERROR(TypeError, "cannot hold", run("t::times_", {x, z}));
  EXPECT_SAME(x, tensor({2.0, -1.0}));
}

TEST_F(Rules, ErrorsAndHelpers) {
  define("t::f(Tensor self) -> Tensor", [](const Tensor& a) { return a; });
  EXPECT_FALSE(lookup_complex(registry, "t::f"));
  register_error<ValueError>(registry, "t::f", "it needs {a} real one");
  EXPECT_TRUE(lookup_complex(registry, "t::f"));
  EXPECT_ERROR(ValueError, "t::f: got complex input, but it needs {a} real one", run("t::f", {z}));
  EXPECT_SAME(split_complex_arg(z).im.to<Tensor>(), tensor({2.0, -1.0}));
  EXPECT_SAME(split_complex_arg(x).im.to<Tensor>(), zeros({2}));
  EXPECT_EQ(split_complex_arg(1.0 + 2i).im.to<double>(), 2);
  EXPECT_EQ(split_complex_arg(DType::complex32).re.to<DType>(), DType::float16);
  EXPECT_EQ(promote_tensors({x.to(DType::float64), z})[0].dtype(), DType::complex128);
}

// A built-in op of a kind makes the very calls that an op of one's own does.
TEST_F(Rules, BuiltInOpsGoThroughTheKindThatTheyName) {
  struct Counter : Mode {
    Value handle(const Call& call) override {
      count += int{call.op.name() == name && !is_complex(call.args)};
      return pass_on(call);
    }
    std::string name;
    int count = 0;
  };
  const auto expect = [](const std::string& name, const std::vector<Value>& args, RuleKind kind, int real_calls) {
    const BackendScope scope("reference");
    EXPECT_EQ(default_registry().at(name).route(Backend::current(), true).rule_kind(), kind) << name;
    Counter counter;
    counter.name = name;
    call(name, args);
    EXPECT_EQ(counter.count, real_calls) << name;
  };
  expect("aten::neg", {z}, RuleKind::simple, 2);
  expect("aten::add.Tensor", {z, w}, RuleKind::binary_linear, 2);
  expect("aten::sub.Scalar", {z, 1i}, RuleKind::binary_linear, 2);
  expect("aten::mul.Tensor", {z, w}, RuleKind::binary_nonlinear, 4);
  expect("aten::mul.Tensor", {z, x}, RuleKind::binary_nonlinear, 2);
  expect("prims::mul", {z, w}, RuleKind::binary_nonlinear, 4);
  EXPECT_ERROR(TypeError, "a primitive needs one dtype", prims::mul(z, x));
}

TEST_F(Rules, KindsPromoteAndRoundAsTheKernelsDo) {
  unsigned seed = 0;
  for (const DType first : complex_dtypes) {
    for (const DType second : all_dtypes) {
      const Tensor a = mT(random_tensor({7, 3}, first, ++seed));
      const Tensor b = random_tensor(seed % 2 == 0 ? Dims{} : Dims{7}, second, seed + 1000);
      const auto results = [&] {
        return TensorList{a + b,
                          b - a,
                          a * b,
                          b * a,
                          b * (0.1 + 0.3i),
                          b + (0.1 + 0.3i),
                          add(a, b, {0.3 - 0.7i}),
                          sub(a, 0.1 + 0.9i, 0.3 - 0.7i),
                          -a};
      };
      const TensorList want = results();
      const BackendScope scope("reference");
      const TensorList got = results();
      for (std::size_t i = 0; i < want.size(); ++i) {
        EXPECT_SAME(got[i], want[i]) << first << " with " << second << ", result " << i;
        EXPECT_EQ(got[i].strides(), want[i].strides());
      }
    }
  }
}

TEST_F(Rules, SolveAndInvertOverRealKernels) {
  const BackendScope scope("reference");
  EXPECT_EQ(prims::op::solve.entry().route(Backend::current(), true).kind, Route::Kind::complex_rule);
  // The determinant is 4 + 4i - 6i, so by the adjugate the inverse is this over 4 - 2i.
  const Tensor a = tensor({{1.0 + 1i, 2}, {3i, 4}}, DType::complex128);
  EXPECT_CLOSE(linalg::inv(a), tensor({{4, -2}, {-3i, 1.0 + 1i}}, DType::complex128) / (4.0 - 2i), {8});
  const Tensor both = stack({a, tensor({{1, 1i}, {1i, -1}}, DType::complex128)});
  const auto [solution, info] = linalg::solve_ex(both, tensor({3.0 + 1i, 4.0 + 3i}));
  EXPECT_CLOSE(solution[0], ones({2}, DType::complex128), {8});
  EXPECT_TRUE(all(isnan(solution[1])).item<bool>());
  EXPECT_SAME(info, tensor({0, 2}, DType::int32));
  EXPECT_ERROR(LinAlgError, "linalg_inv: the matrix at batch index [1] is singular: pivot 2 is zero",
               linalg::inv(both));
  EXPECT_ERROR(LinAlgError, "the matrix contains NaN", linalg::inv(a * nan));
}

// The faults below are tried over 67 repeats, which meet the vector body and the tail, in every layout and backend.
void each_way(const std::function<void(const std::function<Tensor(const detail::Literal&)>&)>& body) {
  for (const char* const backend : {"cpu", "reference"}) {
    for (const Layout layout : all_layouts) {
      const BackendScope scope(backend);
      body([&](const detail::Literal& values) {
        return with_layout(expand(tensor(values, DType::complex64), detail::concat(67, values.shape)), layout);
      });
    }
  }
}

TEST(Aliasing, InPlaceOpsReadTheirInputsFirst) {
  each_way([](const auto& make) {
    const Tensor x = make({1.0 + 2i, 3.0 - 1i});
    const Tensor y = clone(x);
    EXPECT_TRUE(mul_(x, make({3.0 + 4i, 2i})).is_same(x));
    EXPECT_SAME(x, make({-5.0 + 10i, 2.0 + 6i}));
    EXPECT_SAME(mul_(y, y), make({-3.0 + 4i, 8.0 - 6i}));
    const Tensor a = make({{1, 2i}, {3, 4.0 + 1i}});
    EXPECT_SAME(add_(a, mT(a)), make({{2, 3.0 + 2i}, {3.0 + 2i, 8.0 + 2i}}));
    const ComplexTensor z = make({2.0 + 3i});
    EXPECT_SAME(mul_(z, z.re()), make({4.0 + 6i}));
    EXPECT_SAME(copy_(z, ComplexTensor(z.im(), z.re())), make({6.0 + 4i}));
    EXPECT_SAME(abs2_(z), make({52}));
  });
  for (const DType dtype : all_dtypes) {
    if (dtype == DType::bool_) continue;
    const Tensor x = arange(100).to(dtype);
    x[Slice(1, {})] = x[Slice({}, -1)];
    EXPECT_SAME(x[Slice(1, {})], arange(99).to(dtype));
  }
}

TEST(Aliasing, ConjugatesShareNothing) {
  each_way([](const auto& make) {
    const Tensor a = make({2.0 + 3i});
    const Tensor b = conj(a);
    EXPECT_SAME(imag(clone(b)), real(make({-3})));
    EXPECT_SAME(add_(b, a), make({4}));
    fill_(conj(real(a)), 0);
    EXPECT_SAME(a, make({2.0 + 3i}));
  });
}

TEST(Range, NothingOverflowsOnTheWay) {
  each_way([](const auto& make) {
    EXPECT_CLOSE(make({0, 3e-30 + 4e-30i, 3e25 + 4e25i}) / make({2e-35, 1e-30 + 2e-30i, 1e25 + 2e25i}),
                 make({0, 2.2 - 0.4i, 2.2 - 0.4i}));
    const Tensor z = make({1e20 + 3e20i, 0.1 + 0.7i});
    EXPECT_SAME(z / z, make({1, 1}));
    EXPECT_SAME(sqrt(make({std::complex(-9.0, 0.0), std::complex(-9.0, -0.0)})),
                make({std::complex(0.0, 3.0), std::complex(0.0, -3.0)}));
    EXPECT_SAME(pow(make({0, 0}), make({2.0 + 3i, 0})), make({0, 1}));
    EXPECT_SAME(abs(make({std::complex(nan, inf)})), real(make({inf})));
    EXPECT_SAME(make({{1.0 + 1i, 2}, {3, 4i}}) + make({{10}, {20i}}), make({{11.0 + 1i, 12}, {3.0 + 20i, 24i}}));
  });
}

}  // namespace
}  // namespace argand::test
