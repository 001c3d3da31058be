#pragma once

#include <complex>

namespace argand::bench {

enum class Task { solve, inv, cholesky };

/// One task on `count` row-major matrices of size 4 or 8, which is fixed at compile time, as Eigen likes it. `b` holds
/// a right side for each.
void eigen_batch(Task task, const std::complex<float>* a, const std::complex<float>* b, std::complex<float>* result,
                 int count, int size);

}  // namespace argand::bench
