#include <algorithm>
#include <cmath>

#include "argand/core/check.h"
#include "argand/core/window.h"
#include "argand/dispatch/contract.h"
#include "argand/dispatch/registry.h"

namespace argand::detail {
namespace {

std::string_view results_text(const Schema& schema) {
  return std::string_view(schema.text()).substr(schema.text().rfind("->"));
}

// Whether the results are just arguments that the op writes, which a body then need not give back.
bool gives_its_arguments(const Schema& schema) {
  return std::ranges::all_of(schema.results(), [](const Parameter& result) {
    return result.is_written && result.type == Parameter::Type::tensor;
  });
}

Value written_results(const Call& call) {
  const std::vector<Parameter>& parameters = call.op.schema().parameters();
  TensorList list;
  for (const Parameter& result : call.op.schema().results()) {
    const auto source = std::ranges::find(parameters, result.alias, &Parameter::alias);
    list.push_back(call.args[static_cast<std::size_t>(source - parameters.begin())].to<Tensor>());
  }
  return list.size() == 1 ? Value(list[0]) : Value(list);
}

bool can_give(Value::Kind kind, const Schema& schema) {
  const std::vector<Parameter>& results = schema.results();
  if (results.size() == 1)
    return kind == kind_of(results[0].type) || (kind == Value::Kind::none && results[0].optional);
  const bool are_numbers =
      std::ranges::all_of(results, [](const Parameter& result) { return kind_of(result.type) == Value::Kind::scalar; });
  return kind == Value::Kind::tensors || (are_numbers && (kind == Value::Kind::ints || kind == Value::Kind::numbers));
}

bool is_whole(const Scalar& number) {
  return !is_inexact(number.dtype()) ||
         (number.imag() == 0 && std::abs(number.real().to<double>()) < 0x1p63 && number == number.real().to<int64_t>());
}

bool fits_results(const Value& value, const Schema& schema) {
  if (!can_give(value.kind(), schema)) return false;
  const std::vector<Parameter>& results = schema.results();
  const std::span<const Tensor> tensors = value.tensors();
  const bool has_list = std::ranges::any_of(
      results, [](const Parameter& result) { return kind_of(result.type) == Value::Kind::tensors; });
  if (value.kind() == Value::Kind::tensors && !has_list && tensors.size() != results.size()) return false;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].defined() && !has_list && !results[i].optional) return false;
  }
  const Parameter::Type type = results[0].type;
  return !value.is_scalar() || (type != Parameter::Type::integer && type != Parameter::Type::boolean) ||
         is_whole(value.to<Scalar>());
}

// `result` with `f(tensor, declared, earlier)` in the place of each tensor.
template <class F>
Value map_results(const Schema& schema, const Value& result, F f) {
  TensorList mapped;
  for (const Tensor& tensor : result.tensors())
    mapped.push_back(tensor.defined() ? f(tensor, result_at(schema, mapped.size()), Value::borrow(mapped)) : tensor);
  return mapped.empty() ? result : result.is_tensor() ? Value(mapped[0]) : Value(mapped);
}

// A meta function may give any tensor that looks like a result, such as its argument, but a trace takes a storage for
// a buffer. Only a result with an alias stays on that of an argument.
Value as_described(const Call& call, const Value& result) {
  return map_results(call.op.schema(), result, [&](const Tensor& tensor, const Parameter& declared, const Value&) {
    const bool is_argument = overlaps_any(tensor, call.args);
    if (!declared.alias.empty() && (is_argument || tensor.numel() == 0)) return tensor;
    const bool keeps_layout = !is_argument && !tensor.is_read_only() && (is_dense(tensor) || tensor.is_interleaved());
    return keeps_layout ? to_meta(tensor) : make_tensor(tensor.shape(), tensor.dtype(), true, tensor.device());
  });
}

class Guard final : public Callable {
 public:
  Guard(const Implementation& implementation, SlotKind kind)
      : body_(implementation.function), kind_(kind), is_writer_(implementation.writes_result) {
    arity = body_.impl().arity;
    result = body_.impl().result;
    parameters = body_.impl().parameters;
  }

  Value run(const Call& call) const override {
    Value made = run_body(call);
    const Schema& schema = call.op.schema();
    if (kind_ >= SlotKind::derivative) return made;
    if (is_writer_ || schema.results().empty()) return {};
    if (made.is_none() && gives_its_arguments(schema)) return written_results(call);
    if (made.is_none() && kind_ == SlotKind::meta) return made;  // It only checks.
    ARGAND_CHECK(fits_results(made, schema), TypeError, "the {} of {} gave {}, but its schema says {}", name_of(kind_),
                 call.op.name(), to_string(made), results_text(schema));
    return kind_ == SlotKind::meta ? as_described(call, made) : made;
  }

  void withdraw() {
    if (state_.fetch_or(withdrawn) == 0) body_ = {};
  }

 private:
  static constexpr int64_t withdrawn = 1;
  static constexpr int64_t running = 2;

  Value run_body(const Call& call) const {
    int64_t state = state_;
    do {
      ARGAND_CHECK((state & withdrawn) == 0, NotImplementedError,
                   "its {} is gone, with its Registry or its Registration; register it again", name_of(kind_));
    } while (!state_.compare_exchange_weak(state, state + running));
    struct Leave {
      const Guard& guard;
      ~Leave() {
        if ((guard.state_ -= running) == withdrawn) guard.body_ = {};
      }
    } const leave{*this};
    return body_(call);
  }

  mutable Function body_;
  mutable std::atomic<int64_t> state_{0};
  SlotKind kind_;
  bool is_writer_;
};

}  // namespace

Callable::Callable(KindOfType gives, std::initializer_list<KindOfType> takes)
    : arity(std::ssize(takes)), result(gives), parameters(takes) {}

void check_fits(const Call& call, std::size_t position, const Scalar& lowest, const Scalar& highest) {
  const auto& number = call.args[position].to<Scalar>();
  const bool is_floating = is_inexact(highest.dtype());
  const auto lies_within = [&]<class T>(T value) { return value >= lowest.to<T>() && value <= highest.to<T>(); };
  if (is_floating ? !std::isfinite(number.to<double>()) || lies_within(number.to<double>())
                  : is_whole(number) && lies_within(number.to<int64_t>()))
    return;
  const std::vector<Parameter>& parameters = call.op.schema().parameters();
  const std::size_t from_end = call.args.size() - position;  // A writer has its result first.
  fail<TypeError>("'{}' is {}, but the body of {} takes it as a C++ type that holds only {}numbers from {} to {}",
                  from_end <= parameters.size() ? parameters[parameters.size() - from_end].name : "", number,
                  call.op.name(), is_floating ? "" : "whole ", lowest, highest);
}

const char* name_of(SlotKind kind) {
  constexpr const char* names[] = {"real kernel",  "complex kernel", "shared kernel", "meta function",
                                   "complex rule", "decomposition",  "derivative",    "adjoint"};
  return names[static_cast<int>(kind)];
}

std::string signature_fault(const Implementation& implementation, SlotKind kind, const Schema& schema) {
  const Callable& body = implementation.function.impl();
  if (body.arity < 0) return {};
  const std::vector<Parameter>& parameters = schema.parameters();
  const int64_t first = implementation.writes_result ? 1 : 0;
  if (body.arity - first != std::ssize(parameters)) {
    return fmt::format("the {} takes {} arguments, but must take all {} of {}", name_of(kind), body.arity - first,
                       parameters.size(), schema.text());
  }
  auto taken = body.parameters.begin() + first;
  for (const Parameter& parameter : parameters) {
    if (const KindOfType type = *taken++; type && *type != kind_of(parameter.type)) {
      return fmt::format("the {} takes {} for '{}', which is {} in {}", name_of(kind), name_of(*type), parameter.name,
                         name_of(kind_of(parameter.type)), schema.text());
    }
  }
  if (implementation.writes_result || !body.result || schema.results().empty() || can_give(*body.result, schema))
    return {};
  if (*body.result == Value::Kind::none && (kind == SlotKind::meta || gives_its_arguments(schema))) return {};
  return fmt::format("the {} gives {}, but must give the results of {}", name_of(kind),
                     *body.result == Value::Kind::none ? "nothing" : name_of(*body.result), schema.text());
}

Function guarded(const Implementation& implementation, SlotKind kind) {
  return Function(Ref<Callable>(new Guard(implementation, kind)));
}

void withdraw(const Function& guarded) { static_cast<Guard&>(guarded.impl()).withdraw(); }

void check_against_meta(const OpEntry& op, const Value& made, const Value& described) {
  if (described.tensors().empty()) return;
  const auto agree_in = [&](auto property) {
    return std::ranges::equal(made.tensors(), described.tensors(), [&](const Tensor& a, const Tensor& b) {
      return a.defined() == b.defined() && (!a.defined() || (a.*property)() == (b.*property)());
    });
  };
  const auto both = [&] {
    return fmt::format("the kernel of {} gave {}, but its meta function {}", op.name(), to_string(made),
                       to_string(described));
  };
  ARGAND_CHECK(agree_in(&Tensor::shape), ShapeError, "{}; they must agree", both());
  ARGAND_CHECK(agree_in(&Tensor::dtype), TypeError, "{}; they must agree", both());
  ARGAND_CHECK(agree_in(&Tensor::device), ValueError, "{}, on another device; they must agree", both());
}

bool overlaps_any(const Tensor& tensor, Args values) {
  return std::ranges::any_of(values, [&](const Value& value) {
    return std::ranges::any_of(value.tensors(),
                               [&](const Tensor& other) { return other.defined() && may_overlap(tensor, other); });
  });
}

Value with_own_memory(const Call& call, const Value& result) {
  return map_results(
      call.op.schema(), result, [&](const Tensor& tensor, const Parameter& declared, const Value& earlier) {
        const bool is_shared =
            declared.alias.empty() && (overlaps_any(tensor, call.args) || overlaps_any(tensor, {&earlier, 1}));
        return is_shared ? argand::call("aten::clone", {tensor}).to<Tensor>() : tensor;
      });
}

}  // namespace argand::detail
