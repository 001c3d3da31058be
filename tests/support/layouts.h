#pragma once

#include "argand/testing/probe.h"

namespace argand::test {

using detail::all_layouts;
using detail::Layout;
using detail::layout_names;
using detail::map_tensors;
using detail::with_layout;

}  // namespace argand::test
