#pragma once

// The hook through which `compile` reaches a backend. One without a fuser runs its graphs node by node.

#include "argand/graph/compile.h"
#include "argand/graph/trace/ir.h"

namespace argand::detail {

/// A region, ready to run.
class RegionCode {
 public:
  virtual ~RegionCode() = default;
  /// `node` is one of the region's, with tensors that have memory and Scalars that have their values.
  virtual void run(const Node& node) const = 0;
};

class Fuser {
 public:
  /// The most planes that a region may load and store.
  static constexpr std::size_t max_planes = 64;

  static const Fuser* of(const Backend& backend) { return backend.fuser_.load(std::memory_order_acquire); }
  void attach_to(const Backend& backend) const { backend.fuser_.store(this, std::memory_order_release); }

  /// The operands that the kernel for `plan` takes as complex. Those that are real get zeros for im.
  virtual unsigned complex_operands(const ElementwisePlan& plan) const = 0;
  /// Whether `node` is a reduction that can take its input straight from a region.
  virtual bool can_end_region(const Node& node) const = 0;
  /// The code of each region.
  virtual std::vector<std::unique_ptr<RegionCode>> build(std::span<const Region* const> regions,
                                                         CompileReport& report) const = 0;
  /// Runs an elementwise call that is in no region, because it can throw.
  virtual void run_alone(const ElementwisePlan& plan, std::span<const Tensor> outputs) const = 0;

 protected:
  ~Fuser() = default;
};

}  // namespace argand::detail
