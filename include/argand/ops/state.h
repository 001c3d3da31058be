#pragma once

// Special gates and measurements on a state vector, which has a dimension for each qubit.

#include "argand/ops/random.h"

namespace argand {

namespace ARGAND_PER_MODULE op {
inline constinit Op apply_diagonal_{"argand::apply_diagonal_(Tensor self, Tensor diagonal, int[1] dims) -> Tensor",
                                    "apply_matrix_ of the matrix with this diagonal."};
inline constinit Op apply_controlled_{
    "argand::apply_controlled_(Tensor self, Tensor matrix, int[1] dims, int[1] controls) -> Tensor",
    "apply_matrix_ where the index of each dimension in controls, of size 2, is 1."};
inline constinit Op pauli_expectation{
    "argand::pauli_expectation(Tensor self, str paulis, int[1]? dims=None) -> Tensor",
    "The real <self|P|self>, where P has I, X, Y or Z on each of dims, by default all. self is not normalised."};
inline constinit Op sample_outcomes{
    "argand::sample_outcomes(Tensor self, int shots, *, Generator? generator=None) -> Tensor",
    "The int64 row-major indices of shots elements, each drawn in proportion to abs2(self)."};
}  // namespace op

template <class = void>
Tensor apply_diagonal_(const Tensor& self, const Tensor& diagonal, const Dims& dims) {
  return dispatch(op::apply_diagonal_, self, diagonal, dims);
}
template <class = void>
Tensor apply_controlled_(const Tensor& self, const Tensor& matrix, const Dims& dims, const Dims& controls) {
  return dispatch(op::apply_controlled_, self, matrix, dims, controls);
}
template <class = void>
Tensor pauli_expectation(const Tensor& self, const std::string& paulis, const OptionalDims& dims = {}) {
  return dispatch(op::pauli_expectation, self, paulis, dims);
}
template <class = void>
Tensor sample_outcomes(const Tensor& self, int64_t shots, const GeneratorOptions& options = {}) {
  return dispatch(op::sample_outcomes, self, shots, options.generator);
}

}  // namespace argand
