#pragma once

// Whole signals, and small matrices on large states.

#include "argand/dispatch/op.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op apply_matrix{
    "argand::apply_matrix(Tensor self, Tensor matrix, int[1] dims) -> Tensor",
    "A square matrix times each vector that dims span, the first of them most significant. It keeps self's dtype."};
inline constinit Op apply_matrix_{"argand::apply_matrix_(Tensor self, Tensor matrix, int[1] dims) -> Tensor",
                                  "apply_matrix in place, in one pass and with no temporary of self's size."};
inline constinit Op apply_unitary_{
    "argand::apply_unitary_(Tensor self, Tensor matrix, int[1] dims) -> Tensor",
    "apply_matrix_ for a unitary matrix. A gradient then undoes a run of these, and keeps no state for each."};
}  // namespace op

inline Tensor apply_matrix(const Tensor& self, const Tensor& matrix, const Dims& dims) {
  return dispatch(op::apply_matrix, self, matrix, dims);
}
inline Tensor apply_matrix_(const Tensor& self, const Tensor& matrix, const Dims& dims) {
  return dispatch(op::apply_matrix_, self, matrix, dims);
}
template <class = void>
Tensor apply_unitary_(const Tensor& self, const Tensor& matrix, const Dims& dims) {
  return dispatch(op::apply_unitary_, self, matrix, dims);
}

}  // namespace argand

namespace argand::signal {

namespace ARGAND_PER_MODULE op {
inline constinit Op convolve{
    "argand::signal_convolve(Tensor self, Tensor other, str mode=\"full\", str method=\"auto\") -> Tensor",
    "The convolution along the last dimension; the others broadcast."};
inline constinit Op correlate{
    "argand::signal_correlate(Tensor self, Tensor other, str mode=\"full\", str method=\"auto\") -> Tensor",
    "The convolution with other reversed and conjugated."};
inline constinit Op unwrap{"argand::signal_unwrap(Tensor self, int dim=-1, float period=6.283185307179586) -> Tensor",
                           "Adds whole periods, so that no step along dim exceeds half of one."};
}  // namespace op

/// As in SciPy, `mode` is "full", "same" or "valid", and `method` is "auto", "direct" or "fft".
inline Tensor convolve(const Tensor& self, const Tensor& other, const std::string& mode = "full",
                       const std::string& method = "auto") {
  return dispatch(op::convolve, self, other, mode, method);
}
inline Tensor correlate(const Tensor& self, const Tensor& other, const std::string& mode = "full",
                        const std::string& method = "auto") {
  return dispatch(op::correlate, self, other, mode, method);
}
inline Tensor unwrap(const Tensor& self, int64_t dim = -1, double period = 6.283185307179586) {
  return dispatch(op::unwrap, self, dim, period);
}

}  // namespace argand::signal

namespace argand::detail {

inline constinit Op direct_convolution{
    "argand::signal_direct(Tensor self, Tensor taps, int start, int length, int up, int down) -> Tensor",
    "length entries of the full convolution, down apart from start, summed directly. self's samples count as up "
    "apart."};
inline constinit Op matrix_gradient{
    "argand::_matrix_gradient(Tensor left, Tensor right, int[] dims) -> Tensor",
    "The sum of l r^H over the vectors that dims span, for complex or real tensors of one shape and dtype."};

inline Tensor convolution_part(const Tensor& self, const Tensor& taps, int64_t start, int64_t length, int64_t up = 1,
                               int64_t down = 1) {
  return dispatch(direct_convolution, self, taps, start, length, up, down);
}

}  // namespace argand::detail
