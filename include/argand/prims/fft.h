#pragma once

// Discrete Fourier transforms over the dimensions `dim`. None of them normalises.

#include "argand/dispatch/op.h"

namespace argand::prims {

namespace ARGAND_PER_MODULE op {
inline constinit Op fft_c2c{"prims::fft_c2c(Tensor self, *, int[] dim, bool forward) -> Tensor",
                            "The forward or inverse transform of a complex tensor."};
inline constinit Op fft_r2c{"prims::fft_r2c(Tensor self, *, int[] dim, bool onesided) -> Tensor",
                            "The forward transform of a real tensor; if onesided, n / 2 + 1 entries of the last dim."};
inline constinit Op fft_c2r{"prims::fft_c2r(Tensor self, *, int[] dim, int last_dim_size) -> Tensor",
                            "The real inverse of a one-sided transform, whose last dim had last_dim_size entries."};
}  // namespace op

struct FftC2COptions {
  Dims dim;
  bool forward = true;
};

struct FftR2COptions {
  Dims dim;
  bool onesided = true;
};

struct FftC2ROptions {
  Dims dim;
  int64_t last_dim_size = 0;
};

inline Tensor fft_c2c(const Tensor& self, const FftC2COptions& options) {
  return dispatch(op::fft_c2c, self, options.dim, options.forward);
}
inline Tensor fft_r2c(const Tensor& self, const FftR2COptions& options) {
  return dispatch(op::fft_r2c, self, options.dim, options.onesided);
}
inline Tensor fft_c2r(const Tensor& self, const FftC2ROptions& options) {
  return dispatch(op::fft_c2r, self, options.dim, options.last_dim_size);
}

}  // namespace argand::prims
