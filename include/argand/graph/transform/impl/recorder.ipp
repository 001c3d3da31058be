#include <algorithm>

#include "argand/decomp/transfer.h"
#include "argand/dispatch/contract.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/op_call.h"
#include "argand/graph/transform/recorder.h"
#include "argand/ops/shape.h"
#include "argand/prims/indexing.h"

namespace argand::detail::transform {
namespace {

bool has_smooth(const Value& value) { return std::ranges::any_of(value.tensors(), is_smooth); }

// Whether the output of `graph` is the same whatever its inputs are.
bool is_fixed(const ValueGraph& graph) {
  std::vector<bool> varies(graph.types.size());
  for (const Id id : graph.inputs) varies[id] = id != 0;
  for (const Step& step : graph.steps) {
    const bool may_vary = step.operation->effects() >= Effects::draws ||
                          std::ranges::any_of(step.inputs, [&](Id id) { return varies[id]; });
    for (const Id id : step.results) varies[id] = id != 0 && may_vary;
  }
  return !varies[graph.outputs[0]];
}

}  // namespace

Recorder::Recorder(ValueGraph& graph)
    : graph_(graph), memory_(graph, [this](OperationRef operation, Ids inputs) {
        return append(std::move(operation), std::move(inputs), false).results[0];
      }) {
  std::vector<Value> no_parameters;
  if (!outer_listener_) numbers_.emplace(no_parameters);
  ++trace_state().transforms;
}

Recorder* Recorder::active() { return dynamic_cast<Recorder*>(trace_state().tracer); }

const Step& Recorder::append(OperationRef operation, Ids inputs, bool must_run) {
  Step step{.operation = std::move(operation),
            .inputs = std::move(inputs),
            .device = DeviceScope::current(),
            .backend = &current_host_backend() == backend_ ? nullptr : &current_host_backend(),
            .must_run = must_run && !defers,
            .is_deferred = defers,
            .is_repeat = trace_state().repetition != outer_.repetition};
  for (const Tensor& type : step.operation->types()) step.results.push_back(graph_.add_value(type));
  return graph_.steps.emplace_back(std::move(step));
}

TensorList Recorder::record(const OperationRef& operation, const TensorList& inputs, bool must_run) {
  Ids ids;
  for (const Tensor& input : inputs) ids.push_back(memory_.read(input));
  TensorList results;
  for (const Id id : append(operation, std::move(ids), must_run).results) results.push_back(memory_.stand_in(id));
  return results;
}

Value Recorder::handle(const Call& call) {
  const OpEntry& entry = call.op;
  if (&entry == &op::copy_.entry() || &entry == &prims::op::copy_to.entry() || &entry == &copy_across_.entry()) {
    if (entry.is_core()) (*entry.meta_function())(call);
    if (!entry.is_core()) source_for(call.args[0].to<Tensor>(), call.args[1].to<Tensor>());
    return record_copy(call.args[0].to<Tensor>(), call.args[1].to<Tensor>());
  }
  if (&entry == &prims::op::nonzero.entry() || &entry == &op::item.entry()) return look_at_elements(call);
  if (&entry == &op::detach.entry()) return memory_.detached(call.args[0].to<Tensor>());
  const bool has_rules = entry.derivative() || entry.adjoint();
  if (!has_rules && !entry.is_core()) return open(call);

  for_each_written(entry.schema(), call.args, check_writable);
  std::vector<Value> args;
  for (std::size_t i = 0; const Parameter& parameter : entry.schema().parameters()) {
    const Value& arg = call.args[i++];
    args.push_back(parameter.is_written ? map_tensors(arg, to_meta) : Value::borrow(arg));
  }
  const Value described = [&] {
    const Override<Mode*> unseen(trace_state().tracer, nullptr);
    return pass_to_op({entry, args, false, nullptr});
  }();
  const bool is_opened = !has_rules && entry.decomposition() && std::ranges::any_of(args, has_smooth) &&
                         (has_smooth(described) || entry.schema().results().empty());
  return is_opened ? open(call) : record_call(call, args, described);
}

Value Recorder::record_copy(const Tensor& destination, const Tensor& source) {
  const Id value = memory_.read(source);
  memory_.write(destination,
                has_type(source, destination) ? value : append(conversion(destination), {value}, false).results[0]);
  return destination;
}

Value Recorder::record_call(const Call& call, Args traced, const Value& described) {
  const Schema& schema = call.op.schema();
  ARGAND_CHECK(!described.tensors().empty() || schema.results().empty(), NoDataError,
               "it has no meta function that describes its results as tensors, so it cannot be traced");
  TensorList inputs;
  for (const Value& arg : call.args) inputs.insert(inputs.end(), arg.tensors().begin(), arg.tensors().end());
  const TensorList outputs = emit(op_call(call, described), inputs);

  auto next = outputs.begin();
  TensorList written;
  for_each_written(schema, call.args, [&](const Tensor& tensor) {
    memory_.write(tensor, memory_.read(*next++));
    written.push_back(tensor);
  });
  TensorList copies;
  for_each_written(schema, traced, [&](const Tensor& tensor) { copies.push_back(tensor); });
  TensorList results;
  for (const Tensor& tensor : described.tensors()) {
    const Parameter& declared = result_at(schema, results.size());
    if (declared.is_written) {
      const auto same = std::ranges::find_if(copies, [&](const Tensor& copy) { return same_window(copy, tensor); });
      results.push_back(written[same == copies.end() ? 0 : static_cast<std::size_t>(same - copies.begin())]);
      continue;
    }
    results.push_back(*next++);
    // It is a value of its own here, so a write would not reach the tensor that it views.
    if (!declared.alias.empty() && tensor.defined()) results.back().impl().planes[0].storage->read_only = true;
  }
  return results.empty() ? Value() : described.is_tensor() ? Value(results[0]) : Value(results);
}

Value Recorder::open(const Call& call) {
  std::vector<std::pair<Tensor, Tensor>> captured;
  for_each_written(call.op.schema(), call.args, [&](const Tensor& tensor) {
    if (memory_.is_captured(tensor)) captured.emplace_back(tensor, own_handle(tensor));
  });
  const Function* const body = call.op.decomposition();
  const bool passes_kernel =
      body && (call.op.is_core() || call.op.route(Backend::current(), is_complex(call.args)).is_kernel());
  Value result = passes_kernel ? pass_to_body({}, *body, call) : pass_to_op(call);
  for (const auto& [handle, before] : captured) {
    if (same_window(handle, before)) continue;
    rebind(handle, before);
    fail<ValueError>("a traced function cannot change the shape of the captured {}; make it inside", describe(before));
  }
  for (const Tensor& tensor : result.tensors()) {
    if (call.op.schema().return_kind() == ReturnKind::fresh && tensor.defined() && tensor.is_meta() &&
        !overlaps_any(tensor, call.args))
      memory_.adopt(tensor);
  }
  return result;
}

// Elements that do not depend on the arguments can be computed now, outside of the trace.
Value Recorder::look_at_elements(const Call& call) {
  const auto& tensor = call.args[0].to<Tensor>();
  std::optional<ValueGraph> so_far;
  if (memory_.knows(tensor) || (tensor.is_complex() && memory_.knows(plane_of(tensor, 1)))) {
    const Id value = memory_.read(tensor);
    so_far.emplace(graph_).outputs = {value};
    for (Step& step : so_far->steps) step.must_run = false;
    ARGAND_CHECK(is_fixed(*so_far), NoDataError,
                 "it looks at the elements of {}, which depend on the arguments or on random numbers",
                 describe(graph_.types[value]));
  }
  struct Pause {
    std::optional<MetaScope>& meta;
    ~Pause() { meta.emplace(); }
  } const pause{meta_};
  meta_.reset();
  const Override<Mode*> tracer(trace_state().tracer, outer_.tracer);
  const Override<ScalarOrigin::Listener*> listener(ScalarOrigin::listener(), outer_listener_);
  return dispatch<Value>(call.op, so_far ? run(*so_far, {})[0] : tensor);
}

TensorList emit(const OperationRef& operation, const TensorList& inputs) {
  return Recorder::active()->record(operation, inputs, operation->effects() != Effects::none);
}

TensorList replay(const Step& step, const TensorList& inputs) {
  return Recorder::active()->record(step.operation, inputs, step.must_run);
}

ValueGraph functionalize(const ListFunction& function, const TensorList& args) {
  ValueGraph graph;
  {
    Recorder recorder(graph);
    TensorList stand_ins;
    for (const Tensor& arg : args)
      stand_ins.push_back(recorder.memory().stand_in(graph.inputs.emplace_back(graph.add_value(type_of(arg)))));
    for (const Tensor& result : function(stand_ins)) graph.outputs.push_back(recorder.memory().read(result));
    recorder.memory().finish();
  }
  const bool has_elements = !MetaScope::active() && std::ranges::none_of(args, [](const Tensor& arg) {
    return arg.defined() && arg.is_meta();
  });
  for (const auto& [id, constant] : graph.constants) {
    ARGAND_CHECK(!has_elements || !constant.is_meta(), ValueError,
                 "the function uses {}, a meta tensor from outside it, as a tensor that an earlier trace made is; make "
                 "what it keeps before the call",
                 describe(constant));
  }
  // Steps may read a constant after the stores have changed it.
  for (auto& [id, constant] : graph.constants) {
    if (std::ranges::any_of(graph.stores,
                            [&, &read = constant](const auto& store) { return may_overlap(read, store.second); }))
      constant = clone(constant);
  }
  return graph;
}

}  // namespace argand::detail::transform
