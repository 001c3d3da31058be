// The path of a call: modes, then the lookup order.

#include <algorithm>
#include <utility>

#include "argand/core/check.h"
#include "argand/core/driver.h"
#include "argand/core/kept.h"
#include "argand/core/layout.h"
#include "argand/core/override.h"
#include "argand/core/print.h"
#include "argand/dispatch/contract.h"
#include "argand/dispatch/mode.h"
#include "argand/dispatch/op.h"

namespace argand {
namespace {

struct CallFrame {
  const Call* call;
  const CallFrame* caller;
  int depth;
};

struct ThreadState {
  const Backend* backend = nullptr;  // Null until the first call, which sets "cpu".
  Mode* modes = nullptr;
  const CallFrame* frame = nullptr;
  bool meta = false;
};

constinit thread_local ThreadState thread_state;

using detail::Override;

struct ArgumentKinds {
  bool is_complex = false;
  bool has_home = false;
};

ArgumentKinds kinds_of(Args args) {
  ArgumentKinds kinds;
  const auto add = [&](const Tensor& tensor) {
    kinds.is_complex |= tensor.is_complex();
    kinds.has_home |= tensor.impl().has_home;
  };
  for (const Value& arg : args) {
    if (arg.is_tensor()) [[likely]] {
      add(arg.to<Tensor>());
      continue;
    }
    if (arg.is_scalar()) kinds.is_complex |= arg.to<Scalar>().is_complex();
    if (arg.kind() == Value::Kind::dtype) kinds.is_complex |= is_complex(arg.to<DType>());
    if (arg.kind() == Value::Kind::numbers) [[unlikely]]
      kinds.is_complex |= std::ranges::any_of(arg.to<std::vector<Scalar>>(), &Scalar::is_complex);
    for (const Tensor& tensor : arg.tensors()) {
      if (tensor.defined()) add(tensor);  // Not the None of a `Tensor?[]`.
    }
  }
  return kinds;
}

// For a call with a tensor that has a home.
[[gnu::noinline]] bool is_meta_call(Args args) {
  bool is_meta = false;
  for (const Value& arg : args) {
    for (const Tensor& tensor : arg.tensors()) {
      if (!tensor.defined()) continue;
      detail::check_at_home(tensor);
      is_meta |= tensor.is_meta();
    }
  }
  return is_meta;
}

bool has_devices() { return detail::newest_driver.load(std::memory_order_relaxed) != nullptr; }

// Where the tensors of a call are. A 0-d tensor on the host goes wherever the others are, unless it is written.
struct Placement {
  Placement(const Schema& schema, Args args) {
    for (std::size_t i = 0; i < args.size(); ++i) {
      for (const Tensor& tensor : args[i].tensors()) {
        if (!tensor.defined()) continue;
        if (tensor.device().is_host() && tensor.dim() == 0 && !schema.parameters()[i].is_written) {
          has_host_numbers = true;
        } else if (!first) {
          first = &tensor;
        } else if (tensor.device() != first->device()) {
          other = &tensor;
        }
      }
    }
  }

  Device device() const {
    if (!first) return has_host_numbers ? Device() : DeviceScope::current();
    return other && first->device().is_host() ? other->device() : first->device();
  }

  const Tensor* first = nullptr;
  const Tensor* other = nullptr;  // One on another device than the first.
  bool has_host_numbers = false;
};

// An op may call itself on simpler arguments, so a cycle shows only as depth. The built-in tables need under 40.
constexpr int max_depth = 200;

[[noreturn]] void refuse_cycle(const CallFrame* frame) {
  while (frame->depth > max_depth / 2) frame = frame->caller;  // The innermost calls may be no part of the cycle.
  const Call& call = *frame->call;
  const std::string& name = call.op.name();
  if (&frame->caller->call->op == &call.op) {
    const Route route = call.op.route(Backend::current(), is_complex(call.args), call.prefer_rule);
    detail::fail<NotImplementedError>("the {} of {} calls its own op without end; {}", to_string(route), name,
                                      route.kind == Route::Kind::complex_rule
                                          ? "a rule must pass it only real arguments, such as re() and im()"
                                          : "call other ops, or give it a case that ends");
  }
  std::string chain = name;
  do {
    frame = frame->caller;
    chain.insert(0, frame->call->op.name() + " -> ");
  } while (frame->caller && &frame->call->op != &call.op);
  detail::fail<NotImplementedError>("these call each other without end; give one of them a kernel: {}", chain);
}

[[gnu::noinline]] Value run_checked(const Function& kernel, const Call& call, const Value& described) {
  const Value made = kernel(call);
  detail::check_against_meta(call.op, made, described);
  return detail::with_own_memory(call, made);
}

Value run_kernel(const detail::Implementation& kernel, const Call& call) {
  const Function* const meta = call.op.meta_function();
  if (kernel.elementwise) return kernel.function(call);
  if (!meta) {
    ARGAND_CHECK(!kernel.writes_result, NotImplementedError,
                 "its writer needs its meta function, which is gone with its Registration; register it again");
    return kernel.function(call);
  }
  Value result = (*meta)(call);
  if (!kernel.writes_result)
    return kernel.is_built_in ? kernel.function(call) : run_checked(kernel.function, call, result);
  for (const Tensor& tensor : result.tensors()) {
    if (tensor.is_meta()) detail::materialize(tensor);
  }
  detail::run_writer(kernel.function, result, call);
  return result;
}

bool can_run_again(const OpEntry& op) {
  return op.purity() <= Purity::checks && std::ranges::none_of(op.schema().parameters(), &Parameter::is_written);
}

Value run_on_meta(const Function& meta, const Call& call) {
  detail::for_each_written(call.op.schema(), call.args, [](const Tensor& tensor) {
    ARGAND_CHECK(tensor.is_meta(), NoDataError,
                 "cannot write a meta result into {}, which has elements; pass to_meta() of it",
                 detail::describe(tensor));
  });
  return meta(call);
}

}  // namespace

void detail::run_writer(const Function& writer, const Value& result, const Call& call) {
  Value args[max_parameters + 1];
  args[0] = Value::borrow(result);
  for (std::size_t i = 0; i < call.args.size(); ++i) args[i + 1] = Value::borrow(call.args[i]);
  writer({.op = call.op, .args = Args(args, call.args.size() + 1), .conjugated = call.conjugated});
}

bool is_complex(Args args) { return kinds_of(args).is_complex; }

Route OpEntry::route(const Backend& backend, bool is_complex, bool prefer_rule) const {
  const auto read = [](const detail::Slot& slot) { return slot.load(std::memory_order_acquire); };
  const auto from_tables = [&](detail::Slot detail::Tables::*table) {
    const detail::Implementation* const own = read(own_.*table);
    return own ? own : read(shared_.*table);
  };
  const detail::BackendKernels* kernels = kernels_.load(std::memory_order_acquire);
  while (kernels && kernels->backend != &backend) kernels = kernels->next;
  const detail::Implementation* const kernel = kernels ? read(is_complex ? kernels->complex : kernels->real) : nullptr;
  if (const auto* const rule = is_complex && (prefer_rule || !kernel) ? from_tables(&detail::Tables::rule) : nullptr) {
    return {Route::Kind::complex_rule, rule};
  }
  const Route::Kind kernel_kind = is_complex ? Route::Kind::complex_kernel : Route::Kind::real_kernel;
  if (kernel) return {kernel->is_decomposition ? Route::Kind::decomposition : kernel_kind, kernel};
  if (const auto* const body = from_tables(&detail::Tables::decomposition)) return {Route::Kind::decomposition, body};
  if (const auto* const shared = read(shared_kernel_)) return {kernel_kind, shared};
  return {};
}

const Function* OpEntry::decomposition() const {
  for (const detail::Tables* const tables : {&std::as_const(own_), &shared_}) {
    if (const auto* const body = tables->decomposition.load(std::memory_order_acquire)) return &body->function;
  }
  return nullptr;
}

[[gnu::cold]] void OpEntry::refuse_no_route(detail::Internal /*tag*/, const Call& call, const Backend& backend,
                                            bool is_complex) const {
  detail::check_copy(registry_data_.copy, "the op");
  ARGAND_CHECK(!is_withdrawn_, NotImplementedError,
               "it is gone, with its Registry or its Registration; define it again");
  // A mistake in the call is the better message.
  if (const Function* const meta = meta_function(); meta && !is_complex) (*meta)(call);
  ARGAND_CHECK(!backend.attachments().has_device, NotImplementedError,
               "{} has no kernel on {}; run it on the host, by way of to(Device(\"cpu\"))", name(), backend.name());
  detail::fail<NotImplementedError>(
      "backend '{}' has no {} kernel for {}, and there is no {}decomposition; register one", backend.name(),
      is_complex ? "complex" : "real", name(), is_complex ? "complex rule or " : "");
}

Value OpEntry::execute(const Call& call) const {
  ThreadState& state = thread_state;
  const CallFrame frame{&call, state.frame, state.frame ? state.frame->depth + 1 : 0};
  if (frame.depth == max_depth) refuse_cycle(&frame);
  const detail::RoundingToNearest rounding(frame.depth == 0);
  const ArgumentKinds kinds = kinds_of(call.args);
  const Override<const CallFrame*> enter(state.frame, &frame);
  const Override<bool> meta(state.meta, state.meta || (kinds.has_home && is_meta_call(call.args)));

  const Backend& backend = state.backend && !has_devices() ? *state.backend : Backend::current();
  const Route found = route(backend, kinds.is_complex, call.prefer_rule);
  const bool lacks_real_route = !found.implementation && !kinds.is_complex;
  if (state.meta && (found.is_kernel() || lacks_real_route)) {
    if (const Function* const describes = meta_function()) return run_on_meta(*describes, call);
  }
  if (found.is_kernel())
    return detail::giving_way([&] { return run_kernel(*found.implementation, call); },
                              [&] { return can_run_again(*this); });
  if (!found.implementation) refuse_no_route({}, call, backend, kinds.is_complex);
  const Function& body = found.implementation->function;
  ARGAND_CHECK(body.arity() < 0 || std::cmp_equal(body.arity(), call.args.size()), TypeError,
               "the {} for all overloads of {} takes {} arguments, but this overload has {}; register it per overload",
               to_string(found), schema_.base_name(), body.arity(), call.args.size());
  return body(call);
}

inline Value OpEntry::enter(Args args) const {
  Mode* const modes = thread_state.modes;
  const Call call{*this, args, false, modes};
  return modes ? modes->offer(call) : execute(call);
}

Value OpEntry::enter_on_device(Args args) const {
  const Placement placement(schema_, args);
  const Device device = placement.device();
  const DeviceScope scope(device);
  const bool moves_numbers = placement.has_host_numbers && !device.is_host();
  if (!placement.other && !moves_numbers) return enter(args);
  if (crossing_.op) return crossing_.op == this ? enter(args) : crossing_.op->call(args);
  ARGAND_CHECK(!placement.other, ValueError,
               "got {} on {} and {} on {}, but they must be on one device; move one with to()",
               detail::describe(*placement.first), placement.first->device().name(), detail::describe(*placement.other),
               placement.other->device().name());
  std::vector<Value> moved;
  for (const Value& arg : args)
    moved.push_back(detail::map_tensors(arg, [&](const Tensor& tensor) { return tensor.to(device); }));
  return enter(moved);
}

// An op may have gained parameters since the caller was written.
[[gnu::cold]] Value OpEntry::enter_with_defaults(Args args) const {
  const std::vector<Parameter>& parameters = schema_.parameters();
  std::vector<Value> all(args.begin(), args.end());
  while (all.size() < parameters.size() && parameters[all.size()].default_value)
    all.push_back(*parameters[all.size()].default_value);
  ARGAND_CHECK(all.size() == parameters.size(), TypeError, "got {} arguments, but needs all {} of {}", args.size(),
               parameters.size(), schema_.text());
  return enter_on_device(all);
}

Value OpEntry::call(Args args) const try {
  if (args.size() != schema_.parameters().size()) return enter_with_defaults(args);
  return has_devices() ? enter_on_device(args) : enter(args);
} catch (Error& error) {
  detail::blame(error, name());
  throw;
}

const char* detail::name_of(RuleKind kind) {
  constexpr const char* names[] = {"simple", "binary-linear", "binary-nonlinear", "error", "custom"};
  return names[static_cast<int>(kind)];
}

std::string to_string(const Route& route) {
  constexpr const char* kinds[] = {"no route", "real kernel", "complex kernel", "complex rule", "decomposition"};
  const std::string kind = kinds[static_cast<int>(route.kind)];
  return route.kind == Route::Kind::complex_rule ? kind + " (" + detail::name_of(route.rule_kind()) + ")" : kind;
}

Mode::Mode() : outer_(std::exchange(thread_state.modes, this)) {}

Mode::~Mode() {
  Mode** link = &thread_state.modes;
  while (*link && *link != this) link = &(*link)->outer_;
  if (*link) *link = outer_;
}

Value Mode::offer(const Call& call) {
  const Override<Mode*> hide(thread_state.modes, outer_);
  return handle(call);
}

Value Mode::pass_on(const Call& call) { return outer_ ? outer_->offer(call) : pass_to_op(call); }

Value Mode::pass_to_op(const Call& call) {
  const Override<Mode*> restore(thread_state.modes, call.modes);
  return call.op.execute(call);
}

Value Mode::pass_to_body(detail::Internal /*tag*/, const Function& body, const Call& call) {
  const Override<Mode*> restore(thread_state.modes, call.modes);
  return body(call);
}

MetaScope::MetaScope() : outer_(std::exchange(thread_state.meta, true)) {}
MetaScope::~MetaScope() { thread_state.meta = outer_; }
bool MetaScope::active() { return thread_state.meta; }

detail::WithoutModes::WithoutModes()
    : modes_(std::exchange(thread_state.modes, nullptr)), meta_(std::exchange(thread_state.meta, false)) {}
detail::WithoutModes::~WithoutModes() {
  thread_state.modes = modes_;
  thread_state.meta = meta_;
}

const Backend& Backend::current() {
  if (const backend::Driver* const driver = DeviceScope::current().driver()) return driver->backend();
  if (!thread_state.backend) thread_state.backend = &host();
  return *thread_state.backend;
}

BackendScope::BackendScope(const Backend& backend) : outer_(thread_state.backend) {
  ARGAND_CHECK(backend.failure().empty(), NotImplementedError, "backend '{}' failed to load: {}", backend.name(),
               backend.failure());
  ARGAND_CHECK(!backend.attachments().has_device, ValueError,
               "backend '{}' is a device's, which its tensors select; use to() or a DeviceScope", backend.name());
  thread_state.backend = &backend;
}

BackendScope::~BackendScope() { thread_state.backend = outer_; }

}  // namespace argand
