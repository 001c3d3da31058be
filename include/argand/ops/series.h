#pragma once

// Differences, integrals and covariances of sampled data.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op diff{
    "aten::diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor",
    "The differences of neighbours along dim, taken n times."};
inline constinit Op gradient{
    "aten::gradient.scalarint(Tensor self, *, Scalar? spacing=None, int? dim=None, int edge_order=1) -> Tensor[]",
    "The derivative along dim, or along each: central differences, and one-sided ones of edge_order at the ends."};
inline constinit Op gradient_at{
    "aten::gradient.tensorarray(Tensor self, *, Tensor[] spacing, int[] dim, int edge_order=1) -> Tensor[]",
    "gradient, with a vector of coordinates for each of dim."};
inline constinit Op trapezoid{"aten::trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor",
                              "The integral along dim by the trapezoidal rule, for samples dx apart."};
inline constinit Op trapezoid_at{"aten::trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor",
                                 "The integral along dim by the trapezoidal rule, for samples at x."};
inline constinit Op cumulative_trapezoid{
    "aten::cumulative_trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor",
    "trapezoid up to each sample but the first."};
inline constinit Op cumulative_trapezoid_at{"aten::cumulative_trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor",
                                            "trapezoid up to each sample but the first."};
inline constinit Op cov{
    "aten::cov(Tensor self, *, int correction=1, Tensor? fweights=None, Tensor? aweights=None) -> Tensor",
    "The covariances of the rows, with the second of a pair conjugated."};
inline constinit Op corrcoef{"aten::corrcoef(Tensor self) -> Tensor", "The correlation coefficients of the rows."};
}  // namespace op

struct GradientOptions {
  std::optional<Scalar> spacing = {};
  std::optional<int64_t> dim = {};
  int64_t edge_order = 1;
};

struct GradientAtOptions {
  TensorList spacing;  ///< The coordinates along each of `dim`.
  Dims dim;
  int64_t edge_order = 1;
};

struct TrapezoidOptions {
  Scalar dx = 1;
  int64_t dim = -1;
};

struct DimOptions {
  int64_t dim = -1;
};

struct CovOptions {
  int64_t correction = 1;
  std::optional<Tensor> fweights = {};  ///< How often each column was observed.
  std::optional<Tensor> aweights = {};  ///< How much each column counts.
};

inline Tensor diff(const Tensor& self, int64_t n = 1, int64_t dim = -1, const std::optional<Tensor>& prepend = {},
                   const std::optional<Tensor>& append = {}) {
  return dispatch(op::diff, self, n, dim, prepend, append);
}
inline TensorList gradient(const Tensor& self, const GradientOptions& options = {}) {
  return dispatch<TensorList>(op::gradient, self, options.spacing, options.dim, options.edge_order);
}
inline Tensor trapezoid(const Tensor& y, const TrapezoidOptions& options = {}) {
  return dispatch(op::trapezoid, y, options.dx, options.dim);
}
inline Tensor trapezoid(const Tensor& y, const Tensor& x, const DimOptions& options = {}) {
  return dispatch(op::trapezoid_at, y, x, options.dim);
}
inline Tensor cumulative_trapezoid(const Tensor& y, const TrapezoidOptions& options = {}) {
  return dispatch(op::cumulative_trapezoid, y, options.dx, options.dim);
}
inline Tensor cumulative_trapezoid(const Tensor& y, const Tensor& x, const DimOptions& options = {}) {
  return dispatch(op::cumulative_trapezoid_at, y, x, options.dim);
}
inline Tensor cov(const Tensor& self, const CovOptions& options = {}) {
  return dispatch(op::cov, self, options.correction, options.fweights, options.aweights);
}
inline Tensor corrcoef(const Tensor& self) { return dispatch(op::corrcoef, self); }
template <class = void>  // A template loses a tie, so options without a spacing mean an even one.
TensorList gradient(const Tensor& self, const GradientAtOptions& options) {
  return dispatch<TensorList>(op::gradient_at, self, options.spacing, options.dim, options.edge_order);
}

}  // namespace argand
