// The factorisations of the batched group, and the large group.

#include <algorithm>
#include <complex>

#ifdef ARGAND_BENCH_LAPACK
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>
#endif

#include "linalg_peer.h"
#include "machine_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

// Random matrices need real pivoting, but the worst of a batch loses several digits.
constexpr double tolerance = 1e-2;

Tensor positive_definite(const Tensor& a) { return matmul(a, mH(a)) + a.size(-1) * eye(a.size(-1)); }

std::vector<Contender> batched(Task task, int size) {
  using Complex = std::complex<float>;
  constexpr int count = 4096;
  const Tensor random = uniform({count, size, size}, DType::complex64, 1);
  const Tensor a = task == Task::cholesky ? positive_definite(random) : random;
  const Tensor b = uniform({count, size, 1}, DType::complex64, 2);
  const Tensor result = as_interleaved(zeros_like(task == Task::solve ? b : a));
  const auto argand = [=] {
    return task == Task::solve ? linalg::solve(a, b) : task == Task::inv ? linalg::inv(a) : linalg::cholesky(a);
  };
  const auto eigen = [=, x = as_interleaved(a), y = as_interleaved(b)] {
    eigen_batch(task, x.data<Complex>(), y.data<Complex>(), result.data<Complex>(), count, size);
    return result;
  };
  std::vector<Contender> contenders{{"Argand", argand}, {eigen_name(), eigen}};
  add_libtorch(contenders,
               task == Task::solve ? "aten::linalg_solve"
               : task == Task::inv ? "aten::linalg_inv"
                                   : "aten::linalg_cholesky",
               task == Task::solve ? std::vector<Value>{a, b} : std::vector<Value>{a});
  return contenders;
}

enum class Large { solve, cholesky, qr, eigh, svd };

constexpr int n = 512;

// Each gives a result that is unique, or that has LAPACK's signs.
Tensor run_argand(Large task, const Tensor& a, const Tensor& b) {
  switch (task) {
    case Large::solve: return linalg::solve(a, b);
    case Large::cholesky: return linalg::cholesky(a);
    case Large::qr: return linalg::qr(a).Q;
    case Large::eigh: return linalg::eigh(a).eigenvalues;
    default: return linalg::svd(a).S;
  }
}

#ifdef ARGAND_BENCH_LAPACK

// The divide-and-conquer drivers are LAPACK's fastest. They all overwrite their input, so each run copies it.
template <class T, auto gesv, auto potrf, auto geqrf, auto orgqr, auto syevd, auto gesdd>
Contender lapack(Large task, const Tensor& matrix, const Tensor& vector) {
  using Real = decltype(std::abs(T{}));
  constexpr int order = LAPACK_COL_MAJOR;
  LAPACKE_set_nancheck(0);
  const std::vector<T> columns = mT(task == Large::cholesky ? tril(matrix) : matrix).to_vector<T>();
  const std::vector<T> right_side = vector.to_vector<T>();
  return {"OpenBLAS",
          [=, a = columns, u = columns, vh = columns, b = right_side, values = std::vector<Real>(n),
           pivots = std::vector<lapack_int>(n)]() mutable -> Tensor {
            std::ranges::copy(columns, a.begin());
            switch (task) {
              case Large::solve:
                std::ranges::copy(right_side, b.begin());
                gesv(order, n, 1, a.data(), n, pivots.data(), b.data(), n);
                return from_blob(b.data(), {n});
              case Large::cholesky: potrf(order, 'L', n, a.data(), n); return mT(from_blob(a.data(), {n, n}));
              case Large::qr:
                geqrf(order, n, n, a.data(), n, b.data());
                std::ranges::copy(a, u.begin());  // R is a result too.
                orgqr(order, n, n, n, a.data(), n, b.data());
                return mT(from_blob(a.data(), {n, n}));
              case Large::eigh: syevd(order, 'V', 'L', n, a.data(), n, values.data()); break;
              case Large::svd: gesdd(order, 'A', n, n, a.data(), n, values.data(), u.data(), n, vh.data(), n); break;
            }
            return from_blob(values.data(), {n});
          }};
}

#define ARGAND_LAPACK(T, x, orgqr, syevd)                                                                      \
  lapack<T, LAPACKE_##x##gesv, LAPACKE_##x##potrf, LAPACKE_##x##geqrf, LAPACKE_##x##orgqr, LAPACKE_##x##syevd, \
         LAPACKE_##x##gesdd>

Contender lapack_for(Large task, const Tensor& a, const Tensor& b) {
  switch (a.dtype()) {
    case DType::float32: return ARGAND_LAPACK(float, s, orgqr, syevd)(task, a, b);
    case DType::float64: return ARGAND_LAPACK(double, d, orgqr, syevd)(task, a, b);
    case DType::complex64: return ARGAND_LAPACK(std::complex<float>, c, ungqr, heevd)(task, a, b);
    default: return ARGAND_LAPACK(std::complex<double>, z, ungqr, heevd)(task, a, b);
  }
}

#endif

std::vector<Contender> large(Large task, DType dtype) {
  const Tensor random = uniform({n, n}, dtype, 1);
  const Tensor a = task == Large::cholesky || task == Large::eigh ? positive_definite(random) : random;
  const Tensor b = uniform({n}, dtype, 2);
  std::vector<Contender> contenders{{"Argand", [=] { return run_argand(task, a, b); }}};
#ifdef ARGAND_BENCH_LAPACK
  contenders.push_back(lapack_for(task, a, b));
#endif
  return contenders;
}

const Races races([] {
  const std::pair<Task, std::string> tasks[] = {
      {Task::solve, "solve"}, {Task::inv, "inv"}, {Task::cholesky, "cholesky"}};
  for (const auto& task : tasks) {
    for (const int size : {4, 8}) {
      const std::string side = std::to_string(size);
      race(
          "batched", task.second + "/" + side + "x" + side, [=] { return batched(task.first, size); }, tolerance);
    }
  }
  const std::pair<Large, std::string> large_tasks[] = {{Large::solve, "solve"},
                                                       {Large::cholesky, "cholesky"},
                                                       {Large::qr, "qr"},
                                                       {Large::eigh, "eigh"},
                                                       {Large::svd, "svd"}};
  for (const auto& task : large_tasks) {
    for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128})
      race(
          "large", task.second + "/512/" + to_string(dtype), [=] { return large(task.first, dtype); }, tolerance);
  }
});

}  // namespace
}  // namespace argand::bench
