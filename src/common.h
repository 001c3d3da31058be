#pragma once

// What most sources include, to be compiled once.

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <unordered_map>

#include "argand/backend/writers.h"
#include "argand/core/check.h"
