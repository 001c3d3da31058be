#pragma once

#include "argand/dispatch/mode.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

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
  const OpEntry* caller_ = nullptr;
  std::unordered_map<const Storage*, Plane> captures_;  // The offsets count bytes.
};

}  // namespace argand::detail
