// The path of a call: modes, then the lookup order.

#include <utility>

#include "argand/core/check.h"
#include "argand/core/driver.h"
#include "argand/core/kept.h"
#include "argand/core/layout.h"
#include "argand/core/override.h"
#include "argand/core/print.h"
#include "argand/dispatch/mode.h"
#include "argand/dispatch/op.h"

namespace argand {
namespace {

struct CallFrame {
  const OpEntry* op;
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
  bool is_meta = false;
};

ArgumentKinds kinds_of(Args args) {
  ArgumentKinds kinds;
  const auto add = [&](const Tensor& tensor) {
    kinds.is_complex |= tensor.is_complex();
    kinds.is_meta |= tensor.is_meta();
  };
  for (const Value& arg : args) {
    if (arg.is_tensor()) [[likely]] {
      add(arg.to<Tensor>());
      continue;
    }
    if (arg.is_scalar()) kinds.is_complex |= arg.to<Scalar>().is_complex();
    if (arg.kind() == Value::Kind::dtype) kinds.is_complex |= is_complex(arg.to<DType>());
    for (const Tensor& tensor : arg.tensors()) {
      if (tensor.defined()) add(tensor);  // Not the None of a `Tensor?[]`.
    }
  }
  return kinds;
}

bool has_devices() { return detail::newest_driver.load(std::memory_order_relaxed) != nullptr; }

// Where the tensors of a call are. A 0-d tensor on the host goes wherever the others are, unless it is written.
struct Placement {
  Placement(Args args, bool writes_first) {
    for (const Value& arg : args) {
      for (const Tensor& tensor : arg.tensors()) {
        if (!tensor.defined()) continue;
        if (tensor.device().is_host() && tensor.dim() == 0 && !(writes_first && &arg == args.data())) {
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

[[noreturn]] void refuse_cycle(const CallFrame& frame) {
  std::string chain = frame.op->name();
  for (const CallFrame* caller = frame.caller; caller; caller = caller->caller) {
    chain.insert(0, caller->op->name() + " -> ");
    if (caller->op == frame.op) break;
  }
  detail::fail<NotImplementedError>(
      "calls nest {} deep, so the decompositions form a cycle; give one of these a kernel: {}", max_depth, chain);
}

Value run_kernel(const detail::Implementation& kernel, const Call& call) {
  const Function* const meta = call.op.meta_function();
  if (kernel.elementwise || !meta) return kernel.function(call);
  Value result = (*meta)(call);
  if (!kernel.writes_result) return kernel.function(call);
  if (call.op.schema().return_kind() == ReturnKind::fresh) {
    for (const Tensor& tensor : result.tensors()) detail::materialize(tensor);
  }
  detail::run_writer(kernel.function, result, call);
  return result;
}

bool can_run_again(const OpEntry& op) {
  return op.purity() <= Purity::checks && op.schema().return_kind() != ReturnKind::in_place;
}

Value run_on_meta(const Function& meta, const Call& call) {
  ARGAND_CHECK(call.op.schema().return_kind() != ReturnKind::in_place || call.args[0].to<Tensor>().is_meta(),
               NoDataError, "cannot write a meta result into {}, which has elements; pass to_meta() of it",
               to_string(call.args[0]));
  return meta(call);
}

}  // namespace

void detail::refuse_on_device(const Backend& backend, const OpEntry& op) {
  ARGAND_CHECK(!backend.attachments().has_device, NotImplementedError,
               "{} has no kernel on {}; run it on the host, by way of to(Device(\"cpu\"))", op.name(), backend.name());
}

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
  if (kernel) return {kernel_kind, kernel};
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

Value OpEntry::execute(const Call& call) const {
  ThreadState& state = thread_state;
  const CallFrame frame{this, state.frame, state.frame ? state.frame->depth + 1 : 0};
  if (frame.depth == max_depth) refuse_cycle(frame);
  const detail::RoundingToNearest rounding(frame.depth == 0);
  const ArgumentKinds kinds = kinds_of(call.args);
  const Override<const CallFrame*> enter(state.frame, &frame);
  const Override<bool> meta(state.meta, state.meta || kinds.is_meta);

  const Backend& backend = state.backend && !has_devices() ? *state.backend : Backend::current();
  const Route found = route(backend, kinds.is_complex, call.prefer_rule);
  const bool lacks_real_route = !found.implementation && !kinds.is_complex;
  if (state.meta && meta_function() && (found.is_kernel() || lacks_real_route))
    return run_on_meta(*meta_function(), call);
  if (found.is_kernel())
    return detail::giving_way([&] { return run_kernel(*found.implementation, call); },
                              [&] { return can_run_again(*this); });
  if (lacks_real_route && meta_function()) (*meta_function())(call);  // A mistake in the call is the better message.
  if (!found.implementation) detail::refuse_on_device(backend, *this);
  ARGAND_CHECK(found.implementation, NotImplementedError,
               "backend '{}' has no {} kernel for {}, and there is no {}decomposition; register one", backend.name(),
               kinds.is_complex ? "complex" : "real", name(), kinds.is_complex ? "complex rule or " : "");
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
  const Placement placement(args, schema_.return_kind() == ReturnKind::in_place);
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

std::string to_string(const Route& route) {
  constexpr const char* kinds[] = {"no route", "real kernel", "complex kernel", "complex rule", "decomposition"};
  constexpr const char* rules[] = {"simple", "binary-linear", "binary-nonlinear", "error", "custom"};
  const std::string kind = kinds[static_cast<int>(route.kind)];
  return route.kind == Route::Kind::complex_rule ? kind + " (" + rules[static_cast<int>(route.rule_kind())] + ")"
                                                 : kind;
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

MetaScope::MetaScope() : outer_(std::exchange(thread_state.meta, true)) {}
MetaScope::~MetaScope() { thread_state.meta = outer_; }
bool MetaScope::active() { return thread_state.meta; }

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
