#pragma once

#include "cpu/engine/matrix.h"
#include "cpu/linalg/outcome.h"

namespace argand::cpu::linalg {

/// The eigenvalues of any square matrix and, unless `vectors` is null, eigenvectors of norm 1. Both are complex.
/// For float and double.
template <class T>
Outcome factor_general(Matrix<T> input, int64_t n, Matrix<T> values, Matrix<T> vectors);

}  // namespace argand::cpu::linalg
