#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

namespace argand::bench {

/// Eigen's array expression for the chain of that name, on four inputs. "residual" writes one float.
void eigen_chain(std::string_view name, const std::complex<float>* const* inputs, void* out, std::int64_t count);

}  // namespace argand::bench
