// The kernels that take one matrix at a time: QR, the eigenproblems, the SVD and the exponential.

#include <mutex>

#include "argand/core/float_mode.h"
#include "argand/prims/linalg.h"
#include "cpu/kernels.h"
#include "cpu/linalg/eig.h"
#include "cpu/linalg/exponential.h"
#include "cpu/linalg/stack.h"
#include "cpu/linalg/unitary.h"

namespace argand::cpu {
namespace linalg {
namespace {

// Calls `factor(matrix, index)` for each matrix of `a`. The first that fails is reported, whatever the threads.
template <class Factorise>
void for_each_matrix(const Tensor& a, const Factorise& factor) {
  const detail::KeepingSubnormals subnormals;
  std::mutex mutex;
  std::pair failure(matrix_count(a), Outcome::success);
  parallel_for(matrix_count(a), cost_of(a, 0.5), [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      const Outcome outcome =
          detail::visit_float_type(a.dtype(), [&]<class T>(T /*type*/) { return factor(Stack<T>(a)[i], i); });
      if (outcome == Outcome::success) continue;
      const std::lock_guard lock(mutex);
      failure = std::min(failure, std::pair(i, outcome));
      return;
    }
  });
  if (failure.second == Outcome::success) return;
  refuse_matrix(a, failure.first,
                failure.second == Outcome::not_finite ? MatrixFault::not_finite : MatrixFault::not_converged);
}

// An item of a result that may have been left empty, in which case it is null.
template <class T>
Matrix<T> item(const Tensor& result, int64_t index, int item_rank = 2) {
  return result.numel() > 0 ? Stack<T>(result, item_rank)[index] : Matrix<T>();
}

void write_qr(const TensorList& out, const Tensor& a, const std::string& /*mode*/) {
  if (out[0].numel() == 0 && out[1].numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    factor_qr(matrix, a.size(-2), a.size(-1), out[1].size(-2), item<T>(out[0], i), item<T>(out[1], i));
    return Outcome::success;
  });
}

void write_eigh(const TensorList& out, const Tensor& a, bool /*compute_v*/) {
  if (a.numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    return factor_hermitian(matrix, a.size(-1), item<T>(out[0], i, 1), item<T>(out[1], i));
  });
}

void write_eig(const TensorList& out, const Tensor& a, bool /*compute_v*/) {
  if (a.numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    return factor_general(matrix, a.size(-1), item<T>(out[0], i, 1), item<T>(out[1], i));
  });
}

void write_svd(const TensorList& out, const Tensor& a, bool full_matrices) {
  if (out[0].numel() == 0 && out[1].numel() == 0 && out[2].numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    return factor_svd(matrix, a.size(-2), a.size(-1), full_matrices, item<T>(out[0], i), item<T>(out[1], i, 1),
                      item<T>(out[2], i));
  });
}

void write_svdvals(const Tensor& out, const Tensor& a) {
  if (out.numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    return factor_svd(matrix, a.size(-2), a.size(-1), false, Matrix<T>(), item<T>(out, i, 1), Matrix<T>());
  });
}

void write_matrix_exp(const Tensor& out, const Tensor& a) {
  if (a.numel() == 0) return;
  for_each_matrix(a, [&]<class T>(Matrix<T> matrix, int64_t i) {
    Exponential<T>(matrix, a.size(-1)).store(item<T>(out, i));
    return Outcome::success;
  });
}

}  // namespace
}  // namespace linalg

void add_factorisation_kernels(const Writers& writers) {
  writers.real_and_complex(prims::op::qr, linalg::write_qr);
  writers.real_and_complex(prims::op::eigh, linalg::write_eigh);
  writers.real_and_complex(prims::op::eig, linalg::write_eig);
  writers.real_and_complex(prims::op::svd, linalg::write_svd);
  writers.real_and_complex(prims::op::svdvals, linalg::write_svdvals);
  writers.real_and_complex(prims::op::matrix_exp, linalg::write_matrix_exp);
}

}  // namespace argand::cpu
