#pragma once

// The instruction set that this copy of a simd/ file is for. The build defines ARGAND_TARGET as its name.

#include <hwy/highway.h>

#include "cpu/engine/isa.h"

namespace argand::cpu::ARGAND_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr Isa target = Isa::ARGAND_TARGET;

// Missing one flag makes Highway fall back silently.
static_assert(target != Isa::avx2 || HWY_TARGET == HWY_AVX2);
static_assert(target != Isa::avx512 || HWY_TARGET == HWY_AVX3);

/// The tag of a full vector.
template <class T>
using Full = hn::ScalableTag<T>;

template <class T>
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Full<T>()));

}  // namespace argand::cpu::ARGAND_TARGET
