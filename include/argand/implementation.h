#pragma once

// Argand with no library to link: one file of a program includes this, and the others include argand.h. It needs Eigen
// and fmt.

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error \
    "Argand relies on NaN, infinity and the order of sums; compile the file that includes implementation.h without -ffast-math"
#endif

// The macros of <windows.h>.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small

#include "argand/argand.h"
#include "argand/core/impl/budget.ipp"
#include "argand/core/impl/device.ipp"
#include "argand/core/impl/dims.ipp"
#include "argand/core/impl/dtype.ipp"
#include "argand/core/impl/error.ipp"
#include "argand/core/impl/generator.ipp"
#include "argand/core/impl/memory.ipp"
#include "argand/core/impl/overlap.ipp"
#include "argand/core/impl/print.ipp"
#include "argand/core/impl/scalar.ipp"
#include "argand/core/impl/scratch.ipp"
#include "argand/core/impl/shape.ipp"
#include "argand/core/impl/storage.ipp"
#include "argand/core/impl/system.ipp"
#include "argand/core/impl/tensor.ipp"
#include "argand/core/impl/tensor_or_span.ipp"
#include "argand/core/impl/window.ipp"
#include "argand/dispatch/impl/backend.ipp"
#include "argand/dispatch/impl/contract.ipp"
#include "argand/dispatch/impl/dispatcher.ipp"
#include "argand/dispatch/impl/explain.ipp"
#include "argand/dispatch/impl/registry.ipp"
#include "argand/dispatch/impl/schema.ipp"
#include "argand/dispatch/impl/value.ipp"
#include "argand/header_only/files.ipp"
#include "argand/header_only/registry.ipp"
#include "argand/header_only/streaming.ipp"
#include "argand/prims/impl/elementwise_ops.ipp"
#include "argand/prims/impl/elementwise_plan.ipp"
#include "argand/prims/impl/table.ipp"

// The rest only calls other ops. Optimising it for speed would take GCC a quarter longer.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC push_options
#pragma GCC optimize("Os")
#endif
#include "argand/backend/impl/checks.ipp"
#include "argand/backend/impl/cuda.ipp"
#include "argand/backend/impl/device.ipp"
#include "argand/backend/impl/dialect.ipp"
#include "argand/backend/impl/host.ipp"
#include "argand/backend/impl/primitives.ipp"
#include "argand/backend/impl/region.ipp"
#include "argand/backend/impl/writers.ipp"
#include "argand/complex/impl/by_primitives.ipp"
#include "argand/complex/impl/elementwise.ipp"
#include "argand/complex/impl/linear_rules.ipp"
#include "argand/complex/impl/recipe.ipp"
#include "argand/complex/impl/rules.ipp"
#include "argand/complex/impl/table.ipp"
#include "argand/decomp/impl/destinations.ipp"
#include "argand/decomp/impl/in_place.ipp"
#include "argand/decomp/impl/members.ipp"
#include "argand/decomp/impl/repeats.ipp"
#include "argand/decomp/impl/subscript.ipp"
#include "argand/decomp/impl/table.ipp"
#include "argand/graph/compiler/impl/chained.ipp"
#include "argand/graph/compiler/impl/copies.ipp"
#include "argand/graph/compiler/impl/frame.ipp"
#include "argand/graph/compiler/impl/fuse.ipp"
#include "argand/graph/compiler/impl/fuse_lines.ipp"
#include "argand/graph/compiler/impl/merge_gates.ipp"
#include "argand/graph/compiler/impl/open_region.ipp"
#include "argand/graph/compiler/impl/plan_buffers.ipp"
#include "argand/graph/compiler/impl/program.ipp"
#include "argand/graph/compiler/impl/simplify.ipp"
#include "argand/graph/compiler/impl/slab_loop.ipp"
#include "argand/graph/compiler/impl/slabs.ipp"
#include "argand/graph/derivatives/impl/table.ipp"
#include "argand/graph/impl/adam.ipp"
#include "argand/graph/impl/compile.ipp"
#include "argand/graph/impl/complex_mode.ipp"
#include "argand/graph/impl/custom_gradient.ipp"
#include "argand/graph/impl/gradcheck.ipp"
#include "argand/graph/impl/gradient.ipp"
#include "argand/graph/impl/lbfgs.ipp"
#include "argand/graph/impl/profiler.ipp"
#include "argand/graph/impl/vmap.ipp"
#include "argand/graph/trace/impl/aliasing.ipp"
#include "argand/graph/trace/impl/ir.ipp"
#include "argand/graph/trace/impl/lower.ipp"
#include "argand/graph/trace/impl/numbers.ipp"
#include "argand/graph/trace/impl/print.ipp"
#include "argand/graph/trace/impl/trace.ipp"
#include "argand/graph/trace/impl/tracer.ipp"
#include "argand/graph/transform/impl/blocks.ipp"
#include "argand/graph/transform/impl/linearize.ipp"
#include "argand/graph/transform/impl/memory.ipp"
#include "argand/graph/transform/impl/movement.ipp"
#include "argand/graph/transform/impl/op_call.ipp"
#include "argand/graph/transform/impl/recorder.ipp"
#include "argand/graph/transform/impl/run.ipp"
#include "argand/graph/transform/impl/transpose.ipp"
#include "argand/graph/transform/impl/values.ipp"
#include "argand/graph/transform/impl/window.ipp"
#include "argand/ops/impl/settings.ipp"
#include "argand/signal/design/impl/fir.ipp"
#include "argand/signal/design/impl/iir.ipp"
#include "argand/signal/design/impl/prototypes.ipp"
#include "argand/signal/design/impl/remez.ipp"
#include "argand/signal/design/impl/sections.ipp"
#include "argand/signal/impl/framed.ipp"
#include "argand/signal/impl/iir.ipp"
#include "argand/signal/impl/polyphase.ipp"
#include "argand/signal/impl/rotator.ipp"
#include "argand/signal/impl/stream.ipp"
#include "argand/signal/impl/turns.ipp"
#include "argand/solvers/impl/eigsh.ipp"
#include "argand/solvers/impl/exponential.ipp"
#include "argand/solvers/impl/least_squares.ipp"
#include "argand/solvers/impl/linear.ipp"
#include "argand/solvers/impl/nufft.ipp"
#include "argand/solvers/impl/proximal.ipp"
#include "argand/solvers/impl/space.ipp"
#include "argand/testing/impl/check_backend.ipp"
#include "argand/testing/impl/check_op.ipp"
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC pop_options
#endif

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
