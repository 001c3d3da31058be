#pragma once

// What a shared Argand exports: all that the public headers declare. Each of its files starts with this one.

#pragma GCC visibility push(default)
#include "argand/argand.h"
#include "argand/backend/device.h"
#include "argand/backend/dialect.h"
#include "argand/backend/fuser.h"
#include "argand/backend/host.h"
#include "argand/backend/primitives.h"
#include "argand/backend/random.h"
#include "argand/backend/writers.h"
#include "argand/core/check.h"
#include "argand/io/npy_parts.h"
#pragma GCC visibility pop
