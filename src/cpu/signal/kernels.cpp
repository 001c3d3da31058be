// The kernels of `apply_matrix_`, of its gradient for the matrix, of direct convolution and of feedback.

#include "cpu/kernels.h"

#include <numeric>

#include "argand/ops/filter.h"
#include "argand/ops/signal.h"
#include "argand/signal/loops.h"
#include "cpu/elementwise/copy.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/widened.h"
#include "cpu/product/gemm.h"
#include "cpu/signal/line.h"
#include "cpu/signal/median.h"
#include "cpu/signal/mixing.h"
#include "cpu/signal/resample.h"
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

// False if the plan is not possible.
template <class T>
bool apply_in_registers(const Tensor& state, const Axes& axes, Matrix<const T> matrix, int64_t order) {
  const SignalKernels<T> kernels = ARGAND_ACTIVE(signal_kernels<T>());
  const MixingPlan plan(with_planes<T>(axes, state, matrix.im ? order : 0), kernels.lanes);
  if (!plan.is_possible()) return false;
  const detail::Scratch weights(plan.weight_size() * int64_t{sizeof(T)});
  T* weight = weights.data<T>();
  plan.for_each_weight([&](int64_t row, int64_t column, int64_t count) {
    weight = std::fill_n(weight, count, real_entry(matrix, order, row, column));
  });
  const Mixing<T> mixing = plan.mixing<T>(weights.data<T>(), matrix.im && order == 2 && plan.has_planar_pairs());
  T* const data = detail::plane_data<T>(state);
  parallel_for(plan.item_count(), plan.item_cost(), [&](int64_t first, int64_t last) {
    plan.for_each_run(first, last, [&](int64_t offset, int64_t count, int64_t step) {
      kernels.mix(mixing, data + offset, count, step);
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
    const Axes axes = axes_of(state, dims);
    if (real_dtype(state.dtype()) != dtype_of<T> || !apply_in_registers(state, axes, entries, order))
      apply_by_tiles(state, axes, entries, order);
  });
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
  const SignalKernels<T> kernels = ARGAND_ACTIVE(signal_kernels<T>());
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

void convolve(const Tensor& out, const Tensor& self, const Tensor& taps, int64_t start, int64_t length, int64_t up,
              int64_t down) {
  if (std::max(up, down) > 1 && resample_by_segments(out, self, taps, {up, down, start})) return;
  up == 1 ? detail::filter({out, self, taps, start, length, down}) : resample_whole(out, self, taps, {up, down, start});
}

void cascade(const TensorList& outs, const Tensor& x, const Tensor& b, const Tensor& a, const Tensor& state) {
  copy_elements(outs[1], state);
  detail::recur({outs[0], x, b, a, outs[1]});
}

void all_pole(const Tensor& out, const Tensor& x, const Tensor& a) { detail::recur({out, x, {}, a, {}}); }

}  // namespace

void add_signal_kernels(const Writers& writers) {
  writers.real_and_complex(op::apply_matrix_, apply);
  writers.real_and_complex(detail::matrix_gradient, gradient_of_matrix, {.may_decompose = true});
  writers.real_and_complex(detail::direct_convolution, convolve);
  writers.real_and_complex(detail::cascade, cascade);
  writers.real_and_complex(detail::all_pole, all_pole);
  writers.real(detail::running_median, running_median);
}

}  // namespace argand::cpu
