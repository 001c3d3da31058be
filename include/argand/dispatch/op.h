#pragma once

#include <array>
#include <atomic>
#include <string>
#include <string_view>

#include "argand/dispatch/backend.h"
#include "argand/dispatch/function.h"
#include "argand/dispatch/schema.h"

// An `Op` remembers its entry. GCC would share an inline variable among all the libraries of a process, even those with
// copies of Argand of their own, and would never unload one that has such a variable.
#ifdef __ELF__
#define ARGAND_PER_MODULE [[gnu::visibility("hidden")]]
#else
#define ARGAND_PER_MODULE
#endif

namespace argand {

class Registry;

namespace backend {
struct Independence;
}

enum class RuleKind : std::uint8_t { simple, binary_linear, binary_nonlinear, error, custom };

/// What `compile` may assume about an op.
enum class Purity : std::uint8_t {
  pure,    ///< It only computes its results, and writes what its schema marks. It may be merged, folded or dropped.
  checks,  ///< The same, but an element can make it throw, so it is never dropped.
  random,  ///< Pure, but it draws from a `Generator`, so every call stays.
  effect,  ///< It may do anything, so every call stays.
};

namespace detail {

struct ElementwiseOp;
struct ElementwisePlan;

const char* name_of(RuleKind kind);

/// What fills one slot of an op.
struct Implementation {
  Function function;
  RuleKind rule_kind = RuleKind::custom;
  bool writes_result = false;     // A kernel that takes the meta function's result, allocated, as its first argument.
  bool may_overwrite = false;     // A writer whose result may be the very memory of its first argument.
  bool takes_conjugates = false;  // A writer that heeds `Call::conjugated`.
  bool may_decompose = false;     // A writer that may leave a call to the decomposition.
  bool is_decomposition = false;  // It stands in the place of a kernel, but only calls other ops.
  bool is_built_in = false;       // So its results need no check.
  // Of a kernel that is the elementwise table's function. That plans its own call, in place of the meta function.
  void (*elementwise)(const ElementwisePlan& plan, std::span<const Tensor> results) = nullptr;
  backend::Independence (*independence)(const Call& call, const Tensor& result) = nullptr;  // Of a writer.
  // Of an adjoint: the op is linear in the arguments whose bits a form has, taken together, while the others stay.
  std::array<unsigned, 2> linear_forms = {};
};

/// A `shared_kernel` serves every backend that has no other route.
enum class SlotKind : std::uint8_t {
  real_kernel,
  complex_kernel,
  shared_kernel,
  meta,
  rule,
  decomposition,
  derivative,
  adjoint
};

using Slot = std::atomic<const Implementation*>;

struct Tables {
  Slot rule{};
  Slot decomposition{};
  Slot derivative{};
  Slot adjoint{};
};

/// The entries and implementations of a registry. They stay, though emptied, for as long as a graph refers to them.
struct RegistryData : Shared {
  const void* copy = this_copy();
  std::atomic<bool> has_ended{false};
};

/// Counts each change that may have outdated a route: a slot that was emptied or replaced, and the end of a registry.
extern std::atomic<int64_t> route_changes;

/// The op that serves a call whose tensors are on two devices. Without one, such a call is an error.
struct Crossing {
  const OpEntry* op = nullptr;
};

struct BackendKernels {
  const Backend* backend = nullptr;
  const BackendKernels* next = nullptr;
  mutable Slot real{};
  mutable Slot complex{};
};

}  // namespace detail

/// Where the lookup order ends for a call.
struct Route {
  enum class Kind : std::uint8_t { none, real_kernel, complex_kernel, complex_rule, decomposition };

  Kind kind = Kind::none;
  const detail::Implementation* implementation = nullptr;

  bool is_kernel() const { return kind == Kind::real_kernel || kind == Kind::complex_kernel; }
  /// `custom` for any route but a complex rule.
  RuleKind rule_kind() const { return implementation ? implementation->rule_kind : RuleKind::custom; }
};

/// As in "complex rule (simple)".
std::string to_string(const Route& route);

struct DefineOptions {
  bool is_private = false;  ///< Neither listed nor callable by name; call it through the entry that `define` gives.
  bool keep_first = false;  ///< If the name is taken, warn and keep the first definition instead of throwing.
  Purity purity = Purity::effect;  ///< A pure op that takes a `Generator` is random.
  const detail::ElementwiseOp* elementwise = nullptr;
};

/// An op in a registry. Another thread's `Registration` may empty a slot at any time, so read each once.
class OpEntry {
 public:
  OpEntry(const Registry& registry, Schema schema, std::string doc, const DefineOptions& options,
          const detail::Tables& shared, detail::RegistryData& data);

  const Registry& registry() const { return registry_; }
  const Schema& schema() const { return schema_; }
  const std::string& name() const { return schema_.name(); }
  const std::string& doc() const { return doc_; }
  bool is_private() const { return is_private_; }
  Purity purity() const { return purity_; }
  /// A core op is one with a meta function. A backend can give it a writer, and a trace then stops at it.
  bool is_core() const { return meta_function() != nullptr; }
  /// Its place in the elementwise table, or null.
  const detail::ElementwiseOp* elementwise() const { return elementwise_; }
  detail::Crossing& crossing() const { return crossing_; }
  /// Keeps the entry in memory after its registry's end.
  detail::Ref<detail::RegistryData> registry_data() const;
  /// The function that checks a call and describes its result, or null.
  const Function* meta_function() const {
    const detail::Implementation* const meta = meta_.load(std::memory_order_acquire);
    return meta ? &meta->function : nullptr;
  }

  /// Its decomposition, or null.
  const Function* decomposition() const;
  /// Not public: its rules for gradients, or null.
  const detail::Implementation* derivative() const { return own_.derivative.load(std::memory_order_acquire); }
  const detail::Implementation* adjoint() const { return own_.adjoint.load(std::memory_order_acquire); }

  Route route(const Backend& backend, bool is_complex, bool prefer_rule = false) const;

  /// The dispatcher. `args` are the arguments in order, of which only the last may be left to their defaults.
  Value call(Args args) const;
  /// Says why a call has no route.
  [[noreturn]] void refuse_no_route(detail::Internal, const Call& call, const Backend& backend, bool is_complex) const;

 private:
  friend class Mode;
  friend class Registry;

  Value enter(Args args) const;
  Value enter_on_device(Args args) const;
  Value enter_with_defaults(Args args) const;
  Value execute(const Call& call) const;

  const Registry& registry_;
  detail::RegistryData& registry_data_;
  mutable std::atomic<bool> is_withdrawn_{false};
  Schema schema_;
  std::string doc_;
  bool is_private_;
  Purity purity_;
  const detail::ElementwiseOp* elementwise_;
  const detail::Tables& shared_;  // Those of all overloads of the name.
  mutable detail::Tables own_;
  mutable detail::Slot meta_{};
  mutable detail::Slot shared_kernel_{};
  mutable detail::Crossing crossing_;
  mutable std::atomic<const detail::BackendKernels*> kernels_{};
};

/// The declaration of an op of the default registry, and the typed way to it: `constinit Op x{schema, doc}`.
class Op {
 public:
  constexpr explicit Op(const char* schema, const char* doc = "") : schema_(schema), doc_(doc) {}

  const char* schema() const { return schema_; }
  const char* doc() const { return doc_; }
  std::string_view name() const;

  const OpEntry& entry() const {
    const OpEntry* const known = entry_.load(std::memory_order_acquire);
    return known ? *known : resolve();
  }

 private:
  const OpEntry& resolve() const;

  const char* schema_;
  const char* doc_;
  mutable std::atomic<const OpEntry*> entry_{};
};

/// Calls an op with all of its arguments, boxed on the stack.
template <class Result = Tensor, class... Ts>
Result dispatch(const OpEntry& op, const Ts&... args) {
  const Value boxed[] = {Value::borrow(args)..., Value()};  // The last keeps the array from being empty.
  return op.call({boxed, sizeof...(Ts)}).template to<Result>();
}

template <class Result = Tensor, class... Ts>
Result dispatch(const Op& op, const Ts&... args) {
  return dispatch<Result>(op.entry(), args...);
}

/// Whether a tensor, a number or a requested dtype among the arguments is complex.
bool is_complex(Args args);
inline bool is_complex(const Value& value) { return is_complex(Args(&value, 1)); }
inline bool is_complex(const Tensor& tensor) { return tensor.is_complex(); }

namespace detail {

/// The most parameters that a schema may have.
inline constexpr std::size_t max_parameters = 24;

/// Runs a kernel that writes its result, with `result` already allocated.
void run_writer(const Function& writer, const Value& result, const Call& call);

}  // namespace detail
}  // namespace argand
