#pragma once

#include "argand/backend/fuser.h"
#include "cpu/fusion/stages.h"
#include "jit/library.h"

namespace argand::cpu {

/// `stages` as one more kernel of the loop engine. `library` holds the generated ones.
std::unique_ptr<backend::RegionCode> region_code(Stages stages, std::shared_ptr<const jit::Library> library);

}  // namespace argand::cpu
