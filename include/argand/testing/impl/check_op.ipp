#include <algorithm>
#include <cmath>
#include <ostream>

#include "argand/complex/rules.h"
#include "argand/core/window.h"
#include "argand/decomp/helpers.h"
#include "argand/dispatch/contract.h"
#include "argand/dispatch/mode.h"
#include "argand/graph/compile.h"
#include "argand/prims/memory.h"
#include "argand/testing/probe.h"

namespace argand {
namespace detail {
namespace {

using Complexes = std::vector<std::complex<double>>;

// The checks' own work is the CPU's, since the backend may be wrong or partial.
struct OnCpu {
  DeviceScope device{Device()};
  BackendScope backend{Backend::host()};
};

template <class F>
std::vector<Value> map_arguments(Args args, F f) {
  const OnCpu on_cpu;
  std::vector<Value> mapped;
  for (const Value& arg : args) mapped.push_back(map_tensors(arg, f));
  return mapped;
}

double epsilon_of(DType dtype) {
  constexpr double epsilons[] = {0x1p-10, 0x1p-7, 0x1p-23, 0x1p-52};
  return is_inexact(dtype) ? epsilons[static_cast<int>(real_dtype(dtype)) - static_cast<int>(DType::float16)] : 0;
}

double largest_finite(const Complexes& values) {
  double largest = 0;
  for (const std::complex<double> value : values)
    largest = std::isfinite(std::abs(value)) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

// What a call gave, and its arguments afterwards.
struct Outcome {
  Value result;
  std::vector<Value> args;
  std::string error;
  bool needs_data = false;
  bool has_no_route = false;
};

class Probe {
 public:
  Probe(const Registry::BoundCall& call, const Device& device, const Invariants& invariants,
        const CheckOpOptions& options, Findings& findings)
      : op_(call.op), device_(device), invariants_(invariants), options_(options), findings_(findings) {
    samples_ = map_arguments(call.args, [&](const Tensor& tensor) {
      check_has_data(tensor, "check_op");
      largest_input_ = std::max(largest_input_, largest_finite(tensor.to_vector<std::complex<double>>()));
      return tensor.to(Device());
    });
  }

  void check_all() {
    const Outcome eager = call_on(samples_);
    if (!eager.error.empty()) return note(findings_.faults, "it throws: " + eager.error);
    check_schema(eager);
    check_meta(eager);
    if (!agree("a second call", call_on(samples_), eager, true)) {
      return op_.purity() == Purity::effect
                 ? note(findings_.skipped, "a second call differs, so no values can be compared")
                 : void(agree("a second call of this pure op", call_on(samples_), eager));
    }
    for (const Layout layout : {Layout::interleaved, Layout::strided})
      agree(fmt::format("the call on {} tensors", layout_names[static_cast<int>(layout)]), call_on(samples_, layout),
            eager);
    agree("the compiled call",
          run(samples_,
              [&](Args args) {
                return BoxedCompiled(boxed_body([&](Args traced) { return op_.call(traced); })).call(args);
              }),
          eager);
    if (op_.purity() == Purity::random) return;  // Each route may have a stream of its own.
    check_other_routes(eager);
    check_real_axis();
    check_linearity();
  }

 private:
  void note(std::vector<std::string>& lines, const std::string& text) const {
    std::string args;
    for (const Value& arg : samples_) args += (args.empty() ? "" : ", ") + to_string(arg);
    lines.push_back(fmt::format("{}({}): {}", op_.name(), args, text));
  }

  // Runs `way` on copies, and takes back the random numbers that it draws.
  template <class F>
  Outcome run(Args args, F way, Layout layout = Layout::planar, bool on_host = false) const {
    const Device device = on_host ? Device() : device_;
    Outcome outcome;
    outcome.args = map_arguments(args, [&](const Tensor& tensor) { return with_layout(tensor.to(device), layout); });
    std::vector<std::pair<Generator, std::uint64_t>> generators{{default_generator(), default_generator().offset()}};
    for (const Value& arg : args) {
      if (arg.kind() == Value::Kind::generator)
        generators.emplace_back(arg.to<Generator>(), arg.to<Generator>().offset());
    }
    try {
      const DeviceScope scope(device);
      outcome.result = way(outcome.args);
    } catch (const std::exception& error) {
      const auto* const own = dynamic_cast<const Error*>(&error);
      outcome.error = own ? own->reason() : error.what();
      outcome.needs_data = dynamic_cast<const NoDataError*>(&error) != nullptr;
      outcome.has_no_route = dynamic_cast<const NotImplementedError*>(&error) != nullptr;
    }
    for (const auto& [generator, offset] : generators) generator.set_offset(offset);
    return outcome;
  }

  Outcome call_on(Args args, Layout layout = Layout::planar) const {
    return run(
        args, [&](Args copies) { return op_.call(copies); }, layout);
  }

  Route route_of(Args args, bool prefer_rule = false) const {
    const DeviceScope scope(device_);
    return op_.route(Backend::current(), is_complex(args), prefer_rule);
  }

  // Empty if there is none.
  std::string difference(const Tensor& got, const Tensor& want, double tolerance) const {
    if (!got.defined() || !want.defined()) return got.defined() == want.defined() ? "" : "is None on one side only";
    if (got.shape() != want.shape() || got.dtype() != want.dtype())
      return fmt::format("is {}, not {}", describe(got), describe(want));
    if (got.is_meta()) return {};
    const auto at = [&](auto x, auto y) { return fmt::format("has {}, not {}", x, y); };
    if (!is_inexact(want.dtype())) {
      const auto xs = got.to_vector<int64_t>();
      const auto ys = want.to_vector<int64_t>();
      const auto [x, y] = std::ranges::mismatch(xs, ys);
      return x == xs.end() ? "" : fmt::format("{}, at element {}", at(*x, *y), x - xs.begin());
    }
    const Complexes xs = got.to_vector<std::complex<double>>();
    const Complexes ys = want.to_vector<std::complex<double>>();
    // The second term is for results that cancel.
    const double slack =
        tolerance * (options_.tolerance.value_or(std::sqrt(epsilon_of(want.dtype()))) * largest_finite(ys) +
                     epsilon_of(want.dtype()) * std::min(largest_input_, 16.0));
    const auto [x, y] = std::ranges::mismatch(xs, ys, [&](std::complex<double> a, std::complex<double> b) {
      const auto is_near = [&](double p, double q) {
        return p == q || std::abs(p - q) <= slack || (std::isnan(p) && std::isnan(q));
      };
      return is_near(a.real(), b.real()) && is_near(a.imag(), b.imag());
    });
    const auto shown = [&](std::complex<double> z) { return want.is_complex() ? Scalar(z) : Scalar(z.real()); };
    return x == xs.end() ? "" : fmt::format("{}, at element {}", at(shown(*x), shown(*y)), x - xs.begin());
  }

  std::string difference(const Value& got, const Value& want, const std::string& what, double tolerance = 1) const {
    const OnCpu on_cpu;
    if (got.is_scalar() && want.is_scalar()) {
      const DType dtype = is_inexact(got.to<Scalar>().dtype()) ? DType::complex64 : DType::int64;
      if (difference(prims::scalar_tensor(got.to<Scalar>(), dtype), prims::scalar_tensor(want.to<Scalar>(), dtype),
                     tolerance)
              .empty())
        return {};
    }
    if (got.tensors().size() != want.tensors().size() || want.tensors().empty())
      return to_string(got) == to_string(want) ? ""
                                               : fmt::format("{} is {}, not {}", what, to_string(got), to_string(want));
    for (std::size_t i = 0; i < want.tensors().size(); ++i) {
      const std::string found = difference(got.tensors()[i], want.tensors()[i], tolerance);
      if (!found.empty())
        return want.is_tensor() ? fmt::format("{} {}", what, found) : fmt::format("tensor {} of {} {}", i, what, found);
    }
    return {};
  }

  Value comparable(const Value& result) const {
    if (!invariants_) return result;
    const OnCpu on_cpu;
    const Value on_host = map_tensors(result, [](const Tensor& tensor) { return tensor.to(Device()); });
    return invariants_({on_host.tensors().begin(), on_host.tensors().end()});
  }

  bool agree(const std::string& way, const Outcome& got, const Outcome& want, bool quietly = false) const {
    if (got.needs_data || got.has_no_route) return note(findings_.skipped, fmt::format("{}: {}", way, got.error)), true;
    std::string found = got.error.empty() ? difference(comparable(got.result), comparable(want.result), "the result")
                                          : "it throws: " + got.error;
    for (std::size_t i = 0; const Parameter& parameter : op_.schema().parameters()) {
      if (found.empty() && parameter.is_written)
        found = difference(got.args[i], want.args[i], "'" + parameter.name + "'");
      ++i;
    }
    if (!found.empty() && !quietly) note(findings_.faults, fmt::format("{} disagrees: {}", way, found));
    return found.empty();
  }

  void check_schema(const Outcome& eager) const {
    for (std::size_t i = 0; const Parameter& parameter : op_.schema().parameters()) {
      const Value& arg = eager.args[i];
      if (!parameter.is_written && !difference(arg, samples_[i], "", 0).empty())
        note(findings_.faults,
             fmt::format("it changes '{}', which the schema must then mark, as in Tensor(a!)", parameter.name));
      for (std::size_t k = 0; const Tensor& result : eager.result.tensors()) {
        if (const Parameter& declared = result_at(op_.schema(), k++);
            result.defined() && overlaps_any(result, {&arg, 1}) &&
            (declared.alias.empty() || declared.alias != parameter.alias))
          note(findings_.faults,
               fmt::format("a result shares the memory of '{}', so the schema must mark both, as in Tensor(a)",
                           parameter.name));
      }
      ++i;
    }
  }

  void check_meta(const Outcome& eager) const {
    std::vector<Value> stand_ins;
    const Outcome meta = run(samples_, [&](Args args) {
      stand_ins = map_arguments(args, to_meta);
      const MetaScope scope;
      return op_.call(stand_ins);
    });
    if (meta.needs_data) return note(findings_.skipped, "the call on meta tensors: " + meta.error);
    std::string found = meta.error.empty() ? "" : "it throws: " + meta.error;
    if (found.empty() && !eager.result.tensors().empty())
      found = difference(map_tensors(meta.result, to_meta), eager.result, "the result");
    for (std::size_t i = 0; found.empty() && i < eager.result.tensors().size(); ++i) {
      const Tensor& made = eager.result.tensors()[i];
      if (made.defined() && overlaps_any(made, eager.args) != overlaps_any(meta.result.tensors()[i], stand_ins))
        found = "only one of them gives a view of an argument";
    }
    if (!found.empty()) note(findings_.faults, "the call on meta tensors disagrees: " + found);
  }

  void check_other_routes(const Outcome& eager) const {
    const auto by_body = [&](const Function& body) {
      return run(samples_, [&](Args args) { return body({op_, args}); });
    };
    const Route taken = route_of(samples_);
    const Route rule = route_of(samples_, true);
    if (taken.is_kernel() && rule.kind == Route::Kind::complex_rule && rule.rule_kind() != RuleKind::error)
      agree("the complex rule", by_body(rule.implementation->function), eager);
    // A complex rule may stand because the decomposition is not right for complex input.
    if (taken.is_kernel() && rule.is_kernel() && op_.decomposition())
      agree("the decomposition", by_body(*op_.decomposition()), eager);
    if (device_.is_host() && &Backend::current() == &Backend::host()) return;
    const BackendScope cpu(Backend::host());
    const Outcome on_cpu = run(
        samples_, [&](Args args) { return op_.call(args); }, Layout::planar, true);
    if (on_cpu.error.empty()) agree("with the CPU's result, this one", eager, on_cpu);
  }

  static Value as_complex(const Value& value) {
    const OnCpu on_cpu;
    if (value.is_scalar()) return value.to<std::complex<double>>();
    return map_tensors(value, [](const Tensor& tensor) {
      return is_inexact(tensor.dtype()) ? tensor.to(complex_dtype(tensor.dtype())) : tensor;
    });
  }

  // Real numbers that come as complex ones give the real result. A function may be NaN for real ones only, as sqrt is.
  void check_real_axis() const {
    std::vector<Value> reals;
    for (const OnCpu on_cpu; const Value& arg : samples_) {
      const Value wide = arg.is_scalar() ? arg : as_complex(arg);  // bfloat16 has no complex dtype of its own.
      reals.push_back(is_complex(wide) ? split_complex_arg(wide).re : wide);
    }
    Outcome want = call_on(reals);
    if (!want.error.empty() || invariants_ || std::ranges::any_of(op_.schema().parameters(), &Parameter::is_written))
      return;
    for (const Tensor& tensor : want.result.tensors()) {
      const auto is_odd = [](std::complex<double> z) { return !std::isfinite(std::abs(z)); };
      if (const OnCpu on_cpu; tensor.defined() && std::ranges::any_of(tensor.to_vector<std::complex<double>>(), is_odd))
        return;
    }
    want.result = as_complex(want.result);
    for (std::size_t i = 0; i < reals.size(); ++i) {
      std::vector<Value> args = reals;
      if (args[i].tensors().empty() || !is_complex(args[i] = as_complex(args[i]))) continue;
      Outcome got = call_on(args);
      got.result = as_complex(got.result);
      if (got.error.empty())
        agree(fmt::format("the {}, for a complex '{}' with no imaginary part,", to_string(route_of(args)),
                          op_.schema().parameters()[i].name),
              got, want);
    }
  }

  // The rules that split a call are right only if a complex factor goes through the op.
  void check_linearity() const {
    std::vector<Value> args = samples_;
    if (!args.empty() && !is_complex(args)) args[0] = as_complex(args[0]);
    const Route route = route_of(args);
    if (route.kind != Route::Kind::complex_rule) return;
    const auto turned = [](const Value& value) -> Value {
      constexpr std::complex factor(0.75, 1.0);
      const OnCpu on_cpu;
      return value.is_scalar() ? value.to<Scalar>() * factor
                               : map_tensors(value, [&](const Tensor& x) { return x.to(Device()) * factor; });
    };
    for (const unsigned operands : linear_operands(route.rule_kind(), {op_, args})) {
      std::vector<Value> plain = args;
      std::vector<Value> others = args;
      for (std::size_t i = 0; i < args.size(); ++i) {
        if (operands >> i & 1U) others[i] = turned(plain[i] = as_complex(args[i]));
      }
      Outcome want = call_on(plain);
      const Outcome got = call_on(others);
      if (!want.error.empty() || !got.error.empty()) continue;
      if (const std::string found = difference(got.result, turned(want.result), "the result"); !found.empty())
        note(findings_.faults, fmt::format("it is not linear, as its {} takes it to be: for operands times 0.75+1j, {}",
                                           to_string(route), found));
    }
  }

  const OpEntry& op_;
  Device device_;
  const Invariants& invariants_;
  const CheckOpOptions& options_;
  Findings& findings_;
  std::vector<Value> samples_;  // On the host.
  double largest_input_ = 0;
};

}  // namespace

Tensor with_layout(const Tensor& tensor, Layout layout) {
  const DeviceScope scope(tensor.device());
  if (layout != Layout::strided) {
    const Tensor planar = copy_(empty(tensor.shape(), tensor.dtype()), tensor);
    return layout == Layout::interleaved && tensor.is_complex() ? as_interleaved(planar) : planar;
  }
  // Column-major, three elements apart, with a gap after each dimension. A stray read finds 77.
  Dims strides = tensor.shape();
  int64_t span = 3;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    strides[dim] = span;
    span = span * std::max<int64_t>(tensor.shape()[dim], 1) + 1;
  }
  constexpr int64_t offset = 5;
  return copy_(as_strided(full({span + offset}, 77, tensor.dtype()), tensor.shape(), strides, offset), tensor);
}

void probe(const Registry::BoundCall& call, const Device& device, const Invariants& invariants,
           const CheckOpOptions& options, Findings& findings) {
  ARGAND_CHECK(options.tolerance.value_or(0) >= 0, ValueError, "the tolerance is {}, but must be 0 or more",
               *options.tolerance);
  Probe(call, device, invariants, options, findings).check_all();
}

}  // namespace detail

Findings check_op(const Registry& registry, std::string_view name, const std::vector<Value>& args,
                  const std::vector<Keyword>& kwargs, const CheckOpOptions& options) {
  const Registry::BoundCall call = registry.bind(name, args, kwargs);
  Device device = DeviceScope::current();
  for (const Value& arg : call.args) {
    for (const Tensor& tensor : arg.tensors())
      device = tensor.defined() && !tensor.device().is_host() ? tensor.device() : device;
  }
  Findings findings;
  detail::probe(call, device, {}, options, findings);
  return findings;
}

std::ostream& operator<<(std::ostream& out, const Findings& findings) {
  for (const std::string& line : findings.faults) out << line << '\n';
  for (const std::string& line : findings.skipped) out << "skipped: " << line << '\n';
  return out;
}

}  // namespace argand
