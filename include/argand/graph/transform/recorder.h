#pragma once

#include "argand/graph/transform/memory.h"

namespace argand::detail::transform {

/// Adds a step to a graph for each call that has a derivative, or that it cannot open. Other modes see none of the
/// calls.
class Recorder final : public Mode {
 public:
  explicit Recorder(ValueGraph& graph);

  /// This thread's innermost tracer, if it is one of these.
  static Recorder* active();

  Value handle(const Call& call) override;
  TensorList record(const OperationRef& operation, const TensorList& inputs, bool must_run);

  Memory& memory() { return memory_; }
  std::size_t step_count() const { return graph_.steps.size(); }

  bool defers = false;  ///< Marks the steps as `is_deferred`.

 private:
  const Step& append(OperationRef operation, Ids inputs, bool must_run);
  Value record_copy(const Tensor& destination, const Tensor& source);
  Value record_call(const Call& call, Args traced, const Value& described);
  Value open(const Call& call);
  Value look_at_elements(const Call& call);

  ValueGraph& graph_;
  Memory memory_;
  const Backend* backend_ = &current_host_backend();
  const TraceState outer_ = trace_state();
  ScalarOrigin::Listener* const outer_listener_ = ScalarOrigin::listener();
  Override<Mode*> innermost_{trace_state().tracer, this};
  std::optional<MetaScope> meta_{std::in_place};
  std::optional<TracedNumbers> numbers_;  // With a listener, no element can be read.
};

/// Adds a step to the graph that is being traced.
TensorList emit(const OperationRef& operation, const TensorList& inputs);
/// The same for a step of another graph.
TensorList replay(const Step& step, const TensorList& inputs);

}  // namespace argand::detail::transform
