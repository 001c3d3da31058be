// The kernels that eliminate: LU, Cholesky and the solvers. Each gives a status for every matrix.

#include <atomic>

#include "argand/core/float_mode.h"
#include "argand/prims/linalg.h"
#include "cpu/engine/nest.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"
#include "cpu/linalg/elimination.h"
#include "cpu/linalg/stack.h"

namespace argand::cpu {
namespace linalg {
namespace {

// Leaves L and U in `factors`, and gives the status.
template <class T>
int32_t lu_of(const Problems<T>& p, int64_t index, Matrix<T> factors, int32_t* pivots) {
  const int64_t steps = std::min(p.rows, p.columns);
  copy(p.a[index], factors, p.rows, p.columns);
  factor_lu(factors, p.rows, p.columns, pivots);
  if (const int32_t failed = first_unusable_pivot(factors, steps)) return failed;
  // Only in a square matrix does every NaN reach a pivot.
  return p.rows == p.columns || std::isfinite(largest_part(factors, p.rows, p.columns)) ? 0 : int32_t(steps);
}

template <class T>
bool one_by_one(const Problems<T>& p) {
  const int64_t n = p.rows;
  const bool factorises = p.method != Method::solve_triangular;
  const Workspace<T> factors(n, factorises ? p.columns : 0, p.a.first.im);
  const Buffer<int32_t> pivots(n);
  bool succeeded = true;
  int32_t status = 0;
  for (int64_t i = 0; i < p.count; ++i) {
    const Matrix<T> result = p.result[i];
    copy(p.b[i], result, n, p.right_sides);
    switch (p.method) {
      case Method::lu:
        status = lu_of<T>(p, i, factors, pivots.data());
        copy(factors, result, n, p.columns);
        for (int64_t k = 0; k < std::min(n, p.columns); ++k) *p.pivots[i].at(k, 0).re = pivots[k] + 1;
        break;
      case Method::cholesky:
        copy(p.a[i], factors, n, n);
        status = factor_cholesky(factors, n, n);
        keep_lower(factors, n);
        status == 0 ? copy(factors, result, n, n) : fill_nan(result, n, n);
        break;
      case Method::solve:
        if (i == 0 || p.a.step != 0) status = lu_of<T>(p, i, factors, pivots.data());  // A broadcast one is reused.
        if (status != 0 || p.right_sides == 0) break;
        exchange_rows(result, p.right_sides, pivots.data(), 0, n);
        solve_triangular(factors, result, n, p.right_sides, {.unit = true});
        solve_triangular(factors, result, n, p.right_sides, {.upper = true});
        break;
      case Method::solve_triangular:
        status = p.triangle.unit ? 0 : first_unusable_pivot(p.a[i], n);
        if (status == 0) solve_triangular(p.a[i], result, n, p.right_sides, p.triangle);
        break;
    }
    if (status != 0) fill_nan(result, n, p.right_sides);
    *p.info[i].re = status;
    succeeded &= status == 0;
  }
  return succeeded;
}

// The tensors of a call. Those that the method lacks are undefined.
struct Operands {
  Method method;
  Tensor a;
  Tensor result;
  Tensor info;
  Tensor b = {};
  Tensor pivots = {};
  Triangle triangle = {};
};

// Gives whether all succeed. Which algorithm runs depends on the matrices' shape alone, so a batch changes no bit.
template <class T>
bool solve_batch(const Operands& call) {
  const Stack<T> a(call.a);
  const Stack<T> b(call.b.defined() ? call.b : call.a);
  const Stack<T> result(call.result);
  const Stack<int32_t> info(call.info, 0);
  const Stack<int32_t> pivots(call.pivots.defined() ? call.pivots : call.info, int{call.pivots.defined()});
  Nest<5> loop;
  for (int64_t dim = 0; dim < call.info.dim(); ++dim)
    loop.add(call.a.size(dim),
             {a.stride(dim), b.stride(dim), result.stride(dim), pivots.stride(dim), info.stride(dim)});
  const int64_t run = loop.size(loop.inner());
  loop.set_block(loop.inner(), run);
  const auto step = [&](std::size_t operand) { return loop.step(loop.inner(), operand); };

  const int64_t rows = call.a.size(-2);
  const int64_t columns = call.a.size(-1);
  const int64_t right_sides = call.b.defined() ? call.b.size(-1) : 0;
  const bool is_small = rows == columns && rows > 0 && std::max(rows, right_sides) <= tuning::small_matrix;
  const int64_t group = is_small ? kernels<T>().lanes : 1;
  const int64_t groups = detail::ceil_div(run, group);  // In each run of the innermost dimension.
  const int64_t cost = cost_of(call.a, 4) * std::min(1 + right_sides / (rows + 1), tuning::thread_work);
  std::atomic<bool> succeeded = true;
  parallel_for(loop.count() * groups, cost, [&](int64_t first, int64_t last) {
    const Buffer<T> work(is_small ? 2 * rows * (rows + right_sides) * group : 0);
    while (first < last) {
      const int64_t start = first % groups * group;
      const int64_t taken = std::min(last - first, groups - first % groups);
      const int64_t i = first / groups * run + start;
      const Problems<T> problems{.method = call.method,
                                 .triangle = call.triangle,
                                 .count = std::min(taken * group, run - start),
                                 .rows = rows,
                                 .columns = columns,
                                 .right_sides = right_sides,
                                 .a = {a[i], step(0)},
                                 .b = {b[i], step(1)},
                                 .result = {result[i], step(2)},
                                 .pivots = {pivots[i], step(3)},
                                 .info = {info[i], step(4)}};
      if (!(is_small ? kernels<T>().across_batch(problems, work.data()) : one_by_one(problems))) succeeded = false;
      first += taken;
    }
  });
  return succeeded;
}

// Whether the part of `a` that the method reads is finite.
template <class T>
bool is_finite(const Operands& call, Matrix<T> a) {
  const int64_t n = call.a.size(-2);
  if (call.method == Method::lu || call.method == Method::solve)
    return std::isfinite(largest_part(a, n, call.a.size(-1)));
  if (call.triangle.upper) a = a.transposed();
  for (int64_t k = 0; k < n; ++k) {
    if (std::isinf(largest_part(a.at(k, k), n - k, 1))) return false;
  }
  return true;
}

[[noreturn]] void refuse_first_failure(const Operands& call) {
  const Stack<int32_t> info(call.info, 0);
  int64_t index = 0;
  while (*info[index].re == 0) ++index;
  const int32_t pivot = *info[index].re;
  if (!detail::visit_float_type(call.a.dtype(), [&]<class T>(T) { return is_finite(call, Stack<T>(call.a)[index]); }))
    refuse_matrix(call.a, index, MatrixFault::not_finite);
  if (call.method == Method::cholesky) refuse_matrix(call.a, index, MatrixFault::indefinite, pivot);
  refuse_matrix(call.a, index,
                call.method == Method::solve_triangular ? MatrixFault::singular_triangle : MatrixFault::singular,
                pivot);
}

void run(const Operands& call, bool check_errors) {
  if (call.info.numel() == 0) return;
  const detail::KeepingSubnormals subnormals;
  const bool succeeded = detail::visit_float_type(call.a.dtype(), [&]<class T>(T) { return solve_batch<T>(call); });
  if (check_errors && !succeeded) refuse_first_failure(call);
}

void write_permutation(const Tensor& out, const Tensor& pivots, int64_t rows) {
  const Stack<int32_t> from(pivots, 1);
  const Stack<int64_t> to(out, 1);
  for (int64_t i = 0; i * rows < out.numel(); ++i) {
    const Matrix<int32_t> exchanges = from[i];
    const Matrix<int64_t> order = to[i];
    for (int64_t row = 0; row < rows; ++row) *order.at(row, 0).re = row;
    for (int64_t k = 0; k < pivots.shape().back(); ++k) {
      const int32_t pivot = *exchanges.at(k, 0).re;
      ARGAND_CHECK(pivot >= 1 && pivot <= rows, FromData<IndexError>,
                   "got the pivot {}, but pivots count rows from 1 to {}, as lu_factor gives them", pivot, rows);
      std::swap(*order.at(k, 0).re, *order.at(pivot - 1, 0).re);
    }
  }
}

}  // namespace
}  // namespace linalg

void add_solver_kernels(const Writers& writers) {
  using linalg::Method;
  writers.real_and_complex(prims::op::lu_factor, [](const TensorList& out, const Tensor& a, bool check_errors) {
    linalg::run({.method = Method::lu, .a = a, .result = out[0], .info = out[2], .pivots = out[1]}, check_errors);
  });
  writers.real_and_complex(prims::op::cholesky, [](const TensorList& out, const Tensor& a, bool check_errors) {
    linalg::run({Method::cholesky, a, out[0], out[1]}, check_errors);
  });
  writers.real_and_complex(prims::op::solve,
                           [](const TensorList& out, const Tensor& a, const Tensor& b, bool check_errors) {
                             linalg::run({Method::solve, a, out[0], out[1], b}, check_errors);
                           });
  writers.real_and_complex(prims::op::solve_triangular, [](const TensorList& out, const Tensor& a, const Tensor& b,
                                                           bool upper, bool unitriangular, bool check_errors) {
    linalg::run({Method::solve_triangular, a, out[0], out[1], b, {}, {upper, unitriangular}}, check_errors);
  });
  writers.real(prims::op::lu_permutation, linalg::write_permutation);
}

}  // namespace argand::cpu
