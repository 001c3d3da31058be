#pragma once

#include <string_view>

#include "argand/dispatch/value.h"

namespace argand::test {

enum class Layout { planar, interleaved, strided };

inline constexpr Layout all_layouts[] = {Layout::planar, Layout::interleaved, Layout::strided};
inline constexpr std::string_view layout_names[] = {"planar", "interleaved", "strided"};

/// A copy with the same elements. `strided` is permuted, with gaps and an offset.
Tensor with_layout(const Tensor& tensor, Layout layout);

using detail::map_tensors;

}  // namespace argand::test
