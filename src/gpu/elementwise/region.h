#pragma once

// A region as statements of a kernel. An eager elementwise call is a region too, of one instruction.

#include "argand/backend/fuser.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

/// The text for a plane of a region's load or store of that number.
using PortText = std::function<std::string(std::size_t port, std::size_t plane)>;

/// The statements for one element. Uniform i is called `uniform` and i.
std::string statements_of(const backend::Region& region, const PortText& load, const PortText& store,
                          std::string_view uniform = "uniform");
void add_uniforms(Launch& launch, const backend::Region& region, Args uniforms, std::string_view name = "uniform");

/// The same where the loads are those of `add_loads`, and the stores are the elements of `out` and a number, or else
/// the variables `term` and a number.
std::string body_of(const backend::Region& region, bool gives_terms = false);
void add_loads(Launch& launch, const backend::RegionCall& call);

/// The launch that gives that body its operands.
Launch launch_of(const Gpu& gpu, const backend::RegionCall& call);

}  // namespace argand::gpu
