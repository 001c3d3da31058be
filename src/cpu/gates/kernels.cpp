// The kernels of `apply_matrix_`, and of its gradient for the matrix.

#include "cpu/kernels.h"

#include <numeric>

#include "argand/backend/gates.h"
#include "argand/ops/signal.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/widened.h"
#include "cpu/gates/mixing.h"
#include "cpu/product/gemm.h"
#include "cpu/signal/line.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using namespace state_axes;

// An entry of the real matrix [re, -im; im, re].
template <class T>
T real_entry(Matrix<const T> matrix, int64_t order, int64_t row, int64_t column) {
  const Matrix<const T> entry = matrix.at(row < order ? row : row - order, column < order ? column : column - order);
  return (row < order) == (column < order) ? *entry.re : row < order ? -*entry.im : *entry.im;
}

// False if the plan is not possible. A matrix that is real, or diagonal along some dimensions, takes fewer products,
// and its blocks that are identities none.
template <class T>
bool apply_in_registers(const Tensor& state, const Dims& dims, Matrix<const T> matrix, int64_t order) {
  if (order > most_mixed) return false;
  if (matrix.im && std::count(matrix.im, matrix.im + order * order, T{0}) == order * order) matrix.im = nullptr;
  const GateKernels<T> kernels = ARGAND_ACTIVE(gate_kernels<T>());
  const auto is_zero = [&](int64_t row, int64_t column) {
    const Matrix<const T> entry = matrix.at(row, column);
    return *entry.re == 0 && (!entry.im || *entry.im == 0);
  };
  const Axes axes = axes_of(state, dims, detail::diagonal_dims(state.shape(), dims, order, is_zero));
  const MixingPlan plan(with_planes<T>(axes, state, matrix.im ? order : 0), kernels.lanes);
  if (!plan.is_possible()) return false;
  const detail::Scratch weights(plan.blocks().count() * plan.weight_size() * int64_t{sizeof(T)});
  T* starts[most_mixed];
  int64_t blocks = 0;
  for (int64_t i = 0; i < plan.blocks().count(); ++i) {
    const Place block = plan.blocks().at(i);
    T* weight = weights.data<T>() + blocks * plan.weight_size();
    bool is_identity = true;
    plan.for_each_weight([&](int64_t row, int64_t column, int64_t count) {
      const T entry = real_entry(matrix, order, block.index + row, block.index + column);
      is_identity &= entry == (row == column ? 1 : 0);
      weight = std::fill_n(weight, count, entry);
    });
    if (!is_identity) starts[blocks++] = detail::plane_data<T>(state) + block.offset;
  }
  const auto mix = [&](int64_t block, int64_t offset, int64_t count, int64_t step) {
    kernels.mix(plan.mixing<T>(weights.data<T>() + block * plan.weight_size(), plan.is_planar_gate(order)),
                starts[block] + offset, count, step);
  };
  parallel_for(blocks > 0 ? plan.item_count() : 0, blocks * plan.item_cost(), [&](int64_t first, int64_t last) {
    plan.for_each_run(first, last, [&](int64_t offset, int64_t count, int64_t step) {
      if (blocks == 1) return mix(0, offset, count, step);
      for (; count > 0; --count, offset += step) {  // Blocks may share cache lines, so they take turns.
        for (int64_t block = 0; block < blocks; ++block) mix(block, offset, 1, 0);
      }
    });
  });
  return true;
}

// Any dtype, layout and order: copies some vectors into the columns of a tile, multiplies, and copies them back.
template <class T>
void apply_by_tiles(const Tensor& state, const Axes& axes, Matrix<const T> matrix, int64_t order) {
  const Axes rows = axes.only(false);
  const Axes free = axes.only(true);
  const Axis* const best = std::ranges::max_element(
      free, {}, [&](const Axis& axis) { return std::min(axis.size, tuning::long_enough_axis); });
  const Axis along = free.empty() ? no_axis : *best;
  Axes inner;
  Axes outer;
  for (const Axis& axis : free) {
    if (&axis != best) (&axis < best ? inner : outer).add(axis);
  }
  const int64_t columns = std::min(along.size, std::clamp<int64_t>(4096 / order / 48 * 48, 48, 480));
  const int64_t tile_bytes = 4 * order * columns * int64_t{sizeof(T)};
  const int64_t pieces = detail::ceil_div(along.size, columns);
  parallel_for(outer.count() * pieces * inner.count(), order * columns * (1 + order / 8),
               [&](int64_t first, int64_t last) {
                 const detail::Scratch scratch(tile_bytes);
                 T* memory = scratch.data<T>();
                 const Matrix<T> before = take_row(memory, order * columns, state.is_complex()).with_steps(columns, 1);
                 const Matrix<T> after = take_row(memory, order * columns, state.is_complex()).with_steps(columns, 1);
                 for (int64_t item = first; item < last; ++item) {
                   const int64_t piece = item / inner.count();
                   const int64_t start = inner.at(item % inner.count()).offset + outer.at(piece / pieces).offset;
                   const int64_t at = piece % pieces * columns;
                   const int64_t count = std::min(columns, along.size - at);
                   for (int64_t row = 0; row < order; ++row) {
                     const Place place = rows.at(row);
                     Line{state, start + place.offset, along.step.offset}.read(at, count, before.at(place.index, 0));
                   }
                   gemm<T>({.m = order, .n = count, .k = order, .a = matrix, .b = before, .c = after});
                   for (int64_t row = 0; row < order; ++row) {
                     const Place place = rows.at(row);
                     Line{state, start + place.offset, along.step.offset}.write(at, count, after.at(place.index, 0));
                   }
                 }
               },
               {tile_bytes, packed_work_bytes<T>()});
}

void apply(const Tensor& state, const Tensor& /*self*/, const Tensor& matrix, const Dims& dims) {
  if (state.numel() == 0) return;
  detail::visit_float_type(state.dtype(), [&]<class T>(T /*type*/) {
    const Widened copy(matrix, dtype_of<T>, Widened::Use::copy);  // It may be a view of the state.
    const int64_t order = matrix.size(0);
    const Matrix<const T> entries{copy.plane<T>(0), copy.plane<T>(1), order, 1};
    if (real_dtype(state.dtype()) != dtype_of<T> || !apply_in_registers(state, dims, entries, order))
      apply_by_tiles(state, axes_of(state, dims), entries, order);
  });
}

// Only where any matrix would be applied in registers.
backend::Independence independent_vectors(const Call& call, const Tensor& state) {
  const Dims dims = detail::wrap_dims(call.args[2].to<Dims>(), state.dim());
  backend::Independence parts;
  detail::visit_float_type(state.dtype(), [&]<class T>(T /*type*/) {
    const MixingPlan plan(with_planes<T>(axes_of(state, dims), state, call.args[1].to<Tensor>().size(0)),
                          ARGAND_ACTIVE(gate_kernels<T>()).lanes);
    if (real_dtype(state.dtype()) != dtype_of<T> || !plan.is_possible()) return;
    parts.method = plan.order_of_terms();
    for (const int64_t dim : detail::other_dims(dims, state.dim())) parts.cuts.push_back({dim, dim, -1});
  });
  return parts;
}

// The adjoint of `apply_in_registers` in its weights. The items are cut into blocks that do not depend on the threads,
// and short runs are added up in double precision.
template <class T>
bool gradient_in_registers(const Tensor& out, const Tensor& left, const Tensor& right, const Dims& dims) {
  constexpr int64_t most_blocks = 32;
  constexpr int64_t longest_run = 16;
  const auto to_im = [](const Tensor& x) {
    return detail::plane_data<T>(x, int{x.is_complex()}) - detail::plane_data<T>(x);
  };
  if (real_dtype(left.dtype()) != dtype_of<T> || left.numel() == 0 || left.strides() != right.strides() ||
      to_im(left) != to_im(right))
    return false;
  const GateKernels<T> kernels = ARGAND_ACTIVE(gate_kernels<T>());
  const int64_t order = out.size(0);
  const MixingPlan plan(with_planes<T>(axes_of(left, dims), left, order), kernels.lanes);
  if (!plan.is_possible()) return false;
  const int64_t size = plan.weight_size();
  const int64_t block = std::max(detail::ceil_div(plan.item_count(), most_blocks), longest_run);
  const int64_t blocks = detail::ceil_div(plan.item_count(), block);
  const detail::Scratch memory((blocks * size + 2 * order * order) * int64_t{sizeof(double)});
  double* const totals = memory.data<double>();
  std::fill_n(totals, blocks * size + 2 * order * order, 0.0);
  parallel_for(blocks, block * plan.item_cost(), [&](int64_t first, int64_t last) {
    const detail::Scratch sums(size * int64_t{sizeof(T)});
    for (int64_t at = first * block, end = 0; at < std::min(last * block, plan.item_count()); at = end) {
      end = std::min({at + longest_run, (at / block + 1) * block, plan.item_count()});
      std::fill_n(sums.data<T>(), size, T{0});
      plan.for_each_run(at, end, [&](int64_t offset, int64_t count, int64_t step) {
        kernels.correlate(plan.mixing<T>(nullptr, false), detail::plane_data<T>(left) + offset,
                          detail::plane_data<T>(right) + offset, count, step, sums.data<T>());
      });
      double* const total = totals + at / block * size;
      std::transform(total, total + size, sums.data<T>(), total, std::plus());
    }
  });
  for (int64_t i = size; i < blocks * size; i += size)
    std::transform(totals, totals + size, totals + i, totals, std::plus());
  double* const entries = totals + blocks * size;
  plan.for_each_weight([&, total = totals](int64_t row, int64_t column, int64_t count) mutable {
    const bool is_im = (row < order) != (column < order);
    const int64_t entry = (row < order ? row : row - order) * order + (column < order ? column : column - order);
    const double sum = std::reduce(total, total + count);
    entries[is_im ? order * order + entry : entry] += is_im && row < order ? -sum : sum;
    total += count;
  });
  for (int plane = 0; plane < detail::plane_count(out.dtype()); ++plane)
    std::copy_n(entries + plane * order * order, order * order, detail::plane_data<T>(out, plane));
  return true;
}

Value gradient_of_matrix(const Call& call) {
  const auto& out = call.args[0].to<Tensor>();
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) {
    if (!gradient_in_registers<T>(out, call.args[1].to<Tensor>(), call.args[2].to<Tensor>(), call.args[3].to<Dims>()))
      backend::write_by_decomposition(call);
  });
  return {};
}

}  // namespace

void add_gate_kernels(const Writers& writers) {
  writers.real_and_complex(op::apply_matrix_, apply, {.independence = independent_vectors});
  writers.real_and_complex(detail::matrix_gradient, gradient_of_matrix, {.may_decompose = true});
}

}  // namespace argand::cpu
