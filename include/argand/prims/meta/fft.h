#pragma once

#include <cmath>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/prims/fft.h"
#include "argand/prims/meta/define.h"

namespace argand::detail {

// The primitives with a normalisation, which a kernel can apply on the way and so save a pass.
inline constinit Op scaled_fft_c2c{"aten::_fft_c2c(Tensor self, int[] dim, int normalization, bool forward) -> Tensor",
                                   "prims::fft_c2c over 1, sqrt(n) or n, for a normalization of 0, 1 or 2."};
inline constinit Op fft_in_place{"aten::_fft_c2c_(Tensor self, int[] dim, int normalization, bool forward) -> Tensor",
                                 "_fft_c2c in place, for a tensor that the caller has made."};
inline constinit Op scaled_fft_r2c{"aten::_fft_r2c(Tensor self, int[] dim, int normalization, bool onesided) -> Tensor",
                                   "prims::fft_r2c over 1, sqrt(n) or n, for a normalization of 0, 1 or 2."};
inline constinit Op scaled_fft_c2r{
    "aten::_fft_c2r(Tensor self, int[] dim, int normalization, int last_dim_size) -> Tensor",
    "prims::fft_c2r over 1, sqrt(n) or n, for a normalization of 0, 1 or 2."};

inline constexpr int64_t fft_unscaled = 0;
inline constexpr int64_t fft_by_root_n = 1;
inline constexpr int64_t fft_by_n = 2;

using FftNorm = std::optional<std::string_view>;

inline int64_t fft_normalization(FftNorm norm, bool is_forward) {
  const std::string_view name = norm.value_or("backward");
  if (name == "ortho") return fft_by_root_n;
  ARGAND_CHECK(name == "forward" || name == "backward", ValueError,
               "norm is '{}', but must be 'backward', 'forward' or 'ortho'", name);
  return (name == "forward") == is_forward ? fft_by_n : fft_unscaled;
}

/// The factor of a normalisation, for a signal of `shape`.
inline double fft_scale(const Dims& shape, const Dims& dims, int64_t normalization) {
  if (normalization == fft_unscaled) return 1;
  double count = 1;
  for (const int64_t dim : dims) count *= static_cast<double>(shape[dim]);
  return 1 / (normalization == fft_by_n ? count : std::sqrt(count));
}

inline Dims fft_dims(const Tensor& self, const Dims& dim) {
  ARGAND_CHECK(self.dim() > 0 || dim.empty(), IndexError, "a 0-d tensor has no dimension {} to transform", dim[0]);
  return wrap_dims(dim, self.dim());
}

inline void check_fft_length(int64_t length, int64_t dim) {
  ARGAND_CHECK(length > 0, ShapeError, "the transform along dimension {} has length {}, but needs 1 or more", dim,
               length);
}

inline Dims checked_fft_dims(const Tensor& self, const Dims& dim, bool halves) {
  ARGAND_CHECK(!halves || !dim.empty(), ValueError, "dim is empty, but a one-sided transform needs one to halve");
  Dims dims = fft_dims(self, dim);
  for (const int64_t each : dims) check_fft_length(self.shape()[each], each);
  return dims;
}

inline Tensor fft_c2c_meta(const Tensor& self, const Dims& dim, bool /*forward*/) {
  ARGAND_CHECK(self.is_complex(), TypeError, "got {}, but needs a complex tensor; fft::fftn takes any", self.dtype());
  checked_fft_dims(self, dim, false);
  return meta_tensor(self.shape(), self.dtype());
}

inline Tensor fft_r2c_meta(const Tensor& self, const Dims& dim, bool onesided) {
  ARGAND_CHECK(is_floating_point(self.dtype()), TypeError,
               "got {}, but needs a real floating-point tensor; fft::fftn takes any", self.dtype());
  const Dims dims = checked_fft_dims(self, dim, onesided);
  Dims shape = self.shape();
  if (onesided) shape[dims.back()] = shape[dims.back()] / 2 + 1;
  return meta_tensor(shape, complex_dtype(self.dtype()));
}

inline Tensor fft_c2r_meta(const Tensor& self, const Dims& dim, int64_t last_dim_size) {
  ARGAND_CHECK(self.is_complex(), TypeError, "got {}, but needs a complex tensor; fft::irfftn takes any", self.dtype());
  const int64_t last = checked_fft_dims(self, dim, true).back();
  check_fft_length(last_dim_size, last);
  ARGAND_CHECK(self.shape()[last] == last_dim_size / 2 + 1, ShapeError,
               "a signal of length {} needs {} entries along dimension {}, but the shape is {}; fft::irfftn pads and "
               "trims",
               last_dim_size, last_dim_size / 2 + 1, last, self.shape());
  return meta_tensor(with_entry(self.shape(), last, last_dim_size), real_dtype(self.dtype()));
}

template <auto Meta, class Last>
Tensor scaled_fft_meta(const Tensor& self, const Dims& dim, int64_t normalization, Last last) {
  ARGAND_CHECK(normalization >= fft_unscaled && normalization <= fft_by_n, ValueError,
               "normalization is {}, but must be 0, 1 or 2", normalization);
  return Meta(self, dim, last);
}

inline void add_fft_primitives(Registry& registry) {
  define_core(registry, prims::op::fft_c2c, fft_c2c_meta);
  define_core(registry, prims::op::fft_r2c, fft_r2c_meta);
  define_core(registry, prims::op::fft_c2r, fft_c2r_meta);
  define_core(registry, scaled_fft_c2c, &scaled_fft_meta<fft_c2c_meta, bool>);
  define_core(registry, scaled_fft_r2c, &scaled_fft_meta<fft_r2c_meta, bool>);
  define_core(registry, scaled_fft_c2r, &scaled_fft_meta<fft_c2r_meta, int64_t>);
}

}  // namespace argand::detail
