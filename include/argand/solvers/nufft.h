#pragma once

#include "argand/ops/nufft.h"

namespace argand::fft {

struct NufftPlanOptions {
  std::optional<double> eps = {};
  /// One for each point, as from `nufft_density`. Both directions get their square roots, and so stay adjoints.
  std::optional<Tensor> weights = {};
};

/// `nufft` and its adjoint for fixed points, which it sorts once, at the first call in each precision. Threads may
/// share it, and copies share that work.
class Nufft {
 public:
  /// Copies the points. `shape` is that of the modes.
  Nufft(const Tensor& points, const Dims& shape, const NufftPlanOptions& options = {});

  /// From [batch..., shape...] to [batch..., count].
  Tensor operator()(const Tensor& x) const;
  Tensor adjoint(const Tensor& y) const;
  /// `adjoint((*this)(x))` as a convolution, by FFTs of twice the size. Its time does not depend on the points.
  Tensor normal(const Tensor& x) const;

 private:
  detail::Ref<detail::Shared> state_;
};

}  // namespace argand::fft
