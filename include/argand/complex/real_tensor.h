#pragma once

// A released path.

#include "argand/complex/by_primitives.h"
#include "argand/ops/view.h"
#include "argand/prims/elementwise.h"
#include "argand/prims/memory.h"
