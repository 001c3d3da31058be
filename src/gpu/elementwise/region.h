#pragma once

// A region as one kernel. An eager elementwise call is a region too, of one instruction.

#include "argand/backend/fuser.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

/// The statements for one element.
std::string body_of(const backend::Region& region);

/// The launch that gives that body its operands.
Launch launch_of(const Gpu& gpu, const backend::RegionCall& call);

}  // namespace argand::gpu
