#pragma once

// A chain as one kernel, in which a team has a line. An eager transform is a chain of one step.

#include "argand/backend/chain.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

std::optional<detail::LineOp> line_op_of(const Call& call);

std::string body_of(const Gpu& gpu, const detail::Chain& chain);

/// The launch that gives that body its operands.
Launch launch_of(const Gpu& gpu, const detail::Chain& chain, std::span<const Tensor> loads, Args uniforms,
                 std::span<const Tensor> stores);

/// The writer of `fft_lines`.
Value write_lines(const Call& call);

}  // namespace argand::gpu
