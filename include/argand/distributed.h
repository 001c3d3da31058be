#pragma once

// Tensors that are split over the ranks of an MPI communicator. It is all headers, so it takes the program's own MPI.
// Every rank of a group calls each function, in one order and with the same arguments. What throws on one rank throws
// on all.

#include "argand/argand.h"
#include "argand/dist/creation.h"
#include "argand/dist/fft.h"
#include "argand/dist/files.h"
#include "argand/dist/map.h"
#include "argand/dist/movement.h"
#include "argand/dist/random.h"
#include "argand/dist/reduction.h"
#include "argand/dist/solvers.h"
#include "argand/dist/state.h"
