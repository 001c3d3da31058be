// A backend that uses only the public contract: plain loops for some primitives, borrowed kernels for the others, and a
// fuser that interprets its regions.

#include <gmock/gmock.h>

#include <map>

#include "argand/backend/dialect.h"
#include "argand/backend/fuser.h"
#include "argand/backend/primitives.h"
#include "argand/backend/writers.h"
#include "support/arguments.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using backend::Fn;
using testing::ElementsAre;
using testing::HasSubstr;

int64_t own_elements = 0;

template <class T>
T& element(const Tensor& tensor, const Dims& index) {
  T* at = backend::plane_data<T>(tensor);
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) at += index[dim] * tensor.strides()[dim];
  return *at;
}

double apply(Fn fn, double a, double b) {
  return fn == Fn::add ? a + b : fn == Fn::sub ? a - b : fn == Fn::mul ? a * b : a;
}

void arithmetic(const backend::ElementwisePlan& plan, std::span<const Tensor> results) {
  const auto& a = plan.operands[0].to<Tensor>();
  const auto& b = plan.operands[1].to<Tensor>();
  if (plan.compute != DType::float64) {
    const BackendScope host(Backend::host());
    return void(copy_(results[0], plan.fn == Fn::add ? a + b : plan.fn == Fn::sub ? a - b : a * b));
  }
  for_each_index(plan.shape, [&](const Dims& index) {
    element<double>(results[0], index) = apply(plan.fn, element<double>(a, index), element<double>(b, index));
    ++own_elements;
  });
}

void wrap_index(const Tensor& out, const Tensor& index, int64_t size) {
  for_each_index(index.shape(), [&](const Dims& at) {
    const int64_t position = element<int64_t>(index, at);
    if (position < -size || position >= size) throw FromData<IndexError>("an index is out of range");
    element<int64_t>(out, at) = position < 0 ? position + size : position;
  });
}

struct Interpreter final : backend::RegionCode {
  void run(const backend::RegionCall& call) const override {
    const backend::Region& region = call.region;
    std::map<int, double> values;
    for (std::size_t i = 0; i < region.uniforms.size(); ++i) {
      const Value& uniform = call.uniforms[i];
      values[region.uniforms[i]] =
          uniform.is_tensor() ? element<double>(uniform.to<Tensor>(), {}) : uniform.to<double>();
    }
    for_each_index(call.shape, [&](const Dims& index) {
      for (std::size_t i = 0; i < region.loads.size(); ++i)
        values[region.loads[i][0]] = element<double>(call.loads[i], index);
      for (const backend::Instruction& each : region.code)
        values[each.outputs[0]] = apply(each.fn, values[each.inputs[0]], values[each.inputs.back()]);
      for (std::size_t i = 0; i < region.stores.size(); ++i)
        element<double>(call.stores[i], index) = values[region.stores[i][0]];
    });
  }
};

struct ScalarDialect final : backend::Dialect {
  using Names = const std::vector<std::string>&;
  std::string prelude(DType /*real*/) const override { return "using Real = double;\n"; }
  std::string kernel(const std::string& name, const std::string& set_up, const std::string& body,
                     int /*depth*/) const override {
    return "void " + name + "(Real** p, long i) {\n" + set_up + body + "}\n";
  }
  std::string load(const backend::Operand& operand, Names names, bool /*is_mask*/) const override {
    return "Real " + names[0] + " = p[" + std::to_string(operand.slot) + "][i];\n";
  }
  std::string store(const backend::Operand& operand, Names names, bool /*is_mask*/) const override {
    return "p[" + std::to_string(operand.slot) + "][i] = " + names[0] + ";\n";
  }
};

struct InterpretingFuser final : backend::Fuser {
  bool fuses(Fn fn, DType dtype) const override {
    return dtype == DType::float64 && (fn == Fn::add || fn == Fn::sub || fn == Fn::mul || fn == Fn::copy);
  }

  backend::BuiltRegions build(std::span<const backend::Region* const> regions) const override {
    const ScalarDialect dialect;
    backend::Module module(dialect);
    backend::BuiltRegions built;
    for (const backend::Region* const region : regions) {
      backend::KernelPlan plan{.real = DType::float64, .code = region->code};
      int slot = 0;
      for (const backend::Port& load : region->loads) plan.inputs.push_back({load, slot++});
      for (const int uniform : region->uniforms) plan.inputs.push_back({{uniform}, slot++, true});
      for (const backend::Port& store : region->stores) plan.outputs.push_back({store, slot++});
      module.add(*region, plan);
      built.code.push_back(std::make_unique<Interpreter>());
    }
    built.source = module.source();
    return built;
  }
};

const Backend& outside() {
  static const Backend& made = []() -> const Backend& {
    const backend::Writers writers(default_registry(), "outside");
    writers.elementwise(arithmetic, backend::Coverage::primitives, {Fn::add, Fn::sub, Fn::mul});
    writers.real("prims::wrap_index", wrap_index);
    writers.borrow_missing("cpu");
    static const InterpretingFuser fuser;
    backend::attach(Backend::get("outside"), fuser);
    return Backend::get("outside");
  }();
  return made;
}

// The first call of an op that random arguments seldom suit is a fixed one.
std::vector<Value> arguments_for(const OpEntry& op, int call) {
  if (call > 0) return random_arguments(op, call);
  const auto z = [](const Dims& shape) { return random_tensor(shape, DType::complex128); };
  const Tensor volume = z({1, 2, 3, 4, 3});
  const Tensor weight = z({2, 2, 2, 2, 2});
  const Dims one{1, 1, 1};
  const Dims none{0, 0, 0};
  const Tensor sections = tensor({{0.5, 0.25, 0.125, 1.0, -0.5, 0.25}});
  const std::map<std::string, std::vector<Value>> fixed{
      {"argand::signal_sosfilt", {sections, z({2, 5})}},
      {"argand::signal_sosfilt.zi", {sections, z({5}), z({1, 2})}},
      {"argand::signal_sosfilt_zi", {sections}},
      {"argand::signal_sosfiltfilt", {sections, z({12})}},
      {"argand::signal_sosfreqz", {sections, 5}},
      {"aten::batch_norm", {real(volume), Value(), Value(), Value(), Value(), true}},
      {"aten::col2im", {z({4, 4}), Dims{3, 3}, Dims{2, 2}, Dims{1, 1}, Dims{0, 0}, Dims{1, 1}}},
      {"aten::conv3d", {volume, weight}},
      {"aten::conv3d.padding", {volume, weight}},
      {"aten::conv_transpose3d.input", {volume, weight}},
      {"aten::convolution", {volume, weight, Value(), one, none, one, false, none, 1}},
      {"aten::linalg_cond.p_str", {z({3, 3}), "fro"}},
      {"aten::linalg_lu_solve", {z({3, 3}), tensor({2, 3, 3}, DType::int32), z({3, 2})}},
      {"aten::linalg_norm.ord_str", {z({3, 2}), "nuc"}},
      {"prims::qr", {z({3, 2}), "reduced"}}};
  return fixed.contains(op.name()) ? op.schema().bind(fixed.at(op.name()), {}) : random_arguments(op, call);
}

Value outcome_on(const Backend& backend, const OpEntry& op, int call) {
  return outcome_of(backend, op, arguments_for(op, call));
}

// Rounding then decides whether a pivot is exactly zero.
bool solves_with_equal_rows(const OpEntry& op, int call) {
  return op.name().find("solve") != std::string::npos && arguments_for(op, call)[0].to<Tensor>().strides().contains(0);
}

TEST(OutsideBackend, RunsEveryOp) {
  EXPECT_THAT(default_registry().missing_primitives(outside().name()), testing::IsEmpty());
  std::string never_ran;
  for (const OpEntry& op : default_registry()) {
    bool ran = false;
    for (int call = 0; call < calls_per_op(6) || (!ran && call < 3000); ++call) {
      const Value on_cpu = outcome_on(Backend::host(), op, call);
      if (call >= calls_per_op(6) && on_cpu.kind() == Value::Kind::string) continue;
      SCOPED_TRACE(describe_call(op, arguments_for(op, call)));
      const Value got = outcome_on(outside(), op, call);
      ran |= got.kind() != Value::Kind::string;
      // The CPU's complex kernels may round in another way, so the values are compared with the rules' own.
      if (!got.is_scalar() && !solves_with_equal_rows(op, call)) {
        EXPECT_EQ(to_string(got), to_string(on_cpu));
      }
      const Value want = outcome_on(Backend::get("reference"), op, call);
      ASSERT_EQ(to_string(got), to_string(want));
      for (std::size_t i = 0; i < got.tensors().size() && op.name().find("empty") == std::string::npos; ++i)
        EXPECT_SAME(got.tensors()[i], want.tensors()[i]);
    }
    if (!ran) never_ran += op.name() + " ";
  }
  EXPECT_EQ(never_ran, "");
  EXPECT_GT(own_elements, 0);
}

TEST(OutsideBackend, FusesWhatItsFuserTakes) {
  const Tensor z = random_tensor({3, 5}, DType::complex128);
  const Tensor w = random_tensor({5}, DType::complex128, 2);
  const auto function = [](const Tensor& a, const Tensor& b) { return sqrt(abs2(a * b + a)); };
  const Tensor want = function(z, w);
  const BackendScope scope(outside());
  const auto compiled = compile(function);
  own_elements = 0;
  EXPECT_SAME(compiled(z, w), want);
  EXPECT_EQ(own_elements, 0);
  EXPECT_THAT(compiled.passes(z, w).back().graph.ops(), ElementsAre("fused", "prims::sqrt"));
  EXPECT_THAT(compiled.report().source, testing::AllOf(HasSubstr("void kernel0(Real** p"), HasSubstr(" = (v0 * v1);")));
}

TEST(OutsideBackend, ChoosesMethodsByItsOwnTuning) {
  const backend::Writers writers(default_registry(), "tuned");
  writers.borrow_missing("cpu");
  backend::Tuning tuning = backend::tuning_of(Backend::host());
  tuning.fft_point_cost = 0;
  tuning.fft_call_cost = 0;
  const auto takes_fft = [] {
    const BackendScope scope("tuned");
    return explain("argand::signal_convolve", {ones({20}), ones({3})}).find("fft") != std::string::npos;
  };
  backend::attach(Backend::get("tuned"), backend::tuning_of(Backend::host()));
  EXPECT_FALSE(takes_fft());
  backend::attach(Backend::get("tuned"), tuning);
  EXPECT_TRUE(takes_fft());
  EXPECT_ERROR(ValueError, "too small", backend::attach(Backend::get("tuned"), backend::Tuning{}));
}

TEST(Contract, ListsTheComplexKernelsThatNoRuleReplaces) {
  Registry& registry = default_registry();
  const Backend& real_only = Backend::define("real only");
  const std::vector<std::string> all = registry.missing_primitives(real_only.name());
  const auto has_no_default = [](const backend::Primitive& each) {
    return !default_registry().at(each.name).decomposition();
  };
  EXPECT_EQ(std::ssize(all), std::ranges::count_if(backend::primitives(), has_no_default));
  for (const std::string& name : registry.missing_primitives(real_only.name())) {
    registry.register_kernel(name, real_only.name(), [](const Call& call) {
      const BackendScope host(Backend::host());
      return call.op.call(call.args);
    });
  }
  EXPECT_THAT(
      registry.missing_primitives(real_only.name()),
      ElementsAre("prims::cholesky", "prims::eig", "prims::eigh", "prims::lu_factor", "prims::qr", "prims::svd"));
  const BackendScope scope(real_only);
  EXPECT_ERROR(NotImplementedError, "no complex kernel for prims::qr", linalg::qr(eye(2, DType::complex64)));
}

TEST(Contract, LeavesNoCoreOpWithoutARoute) {
  const Backend& empty = Backend::define("empty");
  const std::vector<std::string> listed = default_registry().missing_primitives(empty.name());
  for (const OpEntry& op : default_registry()) {
    const bool has_route = op.route(empty, false).implementation || op.route(empty, true).implementation;
    const bool is_listed = std::ranges::count(listed, op.name()) > 0;
    EXPECT_TRUE(is_listed ? op.is_core() : has_route) << op.name();
  }
  EXPECT_ERROR(ValueError, "no meta function",
               backend::Writers(default_registry(), "empty").real("aten::trace", [](const Tensor&, const Tensor&) {}));
}

}  // namespace

}  // namespace argand::test
