#pragma once

#include "argand/prims/elementwise_plan.h"
#include "cpu/engine/kernel_table.h"

namespace argand::cpu {

/// Roughly nanoseconds per four elements, for deciding when threads pay.
int64_t cost_of(detail::Fn fn, DType dtype);

/// The kernel of a planned call, and the operands that it takes as complex.
detail::Variants<Kernel>::Found kernel_for(const detail::ElementwisePlan& plan);

/// Computes a planned call into `outputs`, which may overlap the operands in any way.
void run_elementwise(const detail::ElementwisePlan& plan, std::span<const Tensor> outputs, bool fresh);

/// Copies `source`, broadcast and converted, into `destination`, as if it were read first.
void copy_elements(const Tensor& destination, const Tensor& source);

}  // namespace argand::cpu
