#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

namespace argand::bench {

/// Writes to `out`, whose elements are real if the function's result is.
template <class T>
using EigenLoop = void (*)(const std::complex<T>* a, const std::complex<T>* b, void* out, std::int64_t count);

/// Eigen's array expression for the op of that name.
template <class T>
EigenLoop<T> eigen_loop(std::string_view name);

}  // namespace argand::bench
