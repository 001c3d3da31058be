#pragma once

#include "argand/core/override.h"
#include "argand/core/scalar_origin.h"
#include "argand/dispatch/mode.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// What the traces of a thread share.
struct TraceState {
  Mode* tracer = nullptr;  ///< The innermost, of either kind.
  int64_t repetition = 0;  ///< Tells apart the runs of calls that compute something again, so as not to keep it.
  int64_t transforms = 0;  ///< Counts the traces for transforms.
};
TraceState& trace_state();

/// While it lives, ops compute at once, even inside a trace.
struct EagerScope {
  WithoutModes without_modes;
  Override<Mode*> tracer{trace_state().tracer, nullptr};
  Override<ScalarOrigin::Listener*> listener{ScalarOrigin::listener(), nullptr};
};

/// Adds a node to a graph for each kernel that this thread would run. Other modes see none of the calls.
class Tracer : public Mode {
 public:
  explicit Tracer(GraphData& graph) : graph_(graph) {}

  Value handle(const Call& call) override;
  /// A meta tensor as it is, and any other as a window on the buffer that captures it.
  Tensor stand_in(const Tensor& tensor);
  /// Refuses a meta tensor that this trace did not make.
  void check_known(const Tensor& tensor) const;

 private:
  Value record(const Call& call);
  void adopt(const Tensor& tensor);

  GraphData& graph_;
  MetaScope meta_;
  Override<Mode*> innermost_{trace_state().tracer, this};
  const OpEntry* caller_ = nullptr;
  std::unordered_map<const Storage*, Plane> captures_;  // The offsets count bytes.
};

}  // namespace argand::detail
