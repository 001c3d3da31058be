// A look at the result costs the CPU nothing, so it tries the norm without scaling first.

#include "argand/decomp/norm.h"

#include "argand/dispatch/mode.h"
#include "cpu/kernels.h"

namespace argand::cpu {

namespace {

Tensor norm_kernel(const Tensor& x, const Dims& dims) {
  if (!MetaScope::active()) {
    const Tensor squares = sum(abs2(x), dims, true);
    const double least = squares.dtype() == DType::float32 ? 0x1p-60 : 0x1p-900;
    if (prims::prod(isfinite(squares) & (squares > least), std::nullopt).item<bool>()) return sqrt(squares);
  }
  return detail::euclidean_norm_decomp(x, dims);
}

}  // namespace

// The op has no meta function, so a trace goes through the kernel to the scaled form.
void add_norm_kernels(const Writers& writers) {
  writers.registry().register_kernel(detail::euclidean_norm, writers.backend(), norm_kernel);
  writers.registry().register_complex_kernel(detail::euclidean_norm, writers.backend(), norm_kernel);
}

}  // namespace argand::cpu
