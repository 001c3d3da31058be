// Composites that would be mostly calls on a few elements. Each gives the bits of its decomposition, which any other
// call and every trace still takes.

#include <algorithm>

#include "argand/core/float_mode.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/arrange.h"
#include "argand/ops/reduction.h"
#include "cpu/engine/loop.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"

namespace argand::cpu {
namespace {

// Along the last dimension, a row at a time.
Tensor softmax_of(Args args) {
  const auto& x = args[0].to<Tensor>();
  const DType dtype = x.dtype();
  if ((dtype != DType::float32 && dtype != DType::float64) || !args[2].is_none() || x.dim() == 0) return {};
  const int64_t length = x.size(-1);
  const auto dim = args[1].to<int64_t>();
  if ((dim != -1 && dim != x.dim() - 1) || length > tuning::max_tile || x.numel() > 8 * length ||
      (length < tuning::shortest_run && x.numel() > length))
    return {};
  Tensor out = detail::make_tensor(x.shape(), dtype);
  const auto fold = [&](Fold how, const std::byte* row) {
    alignas(double) std::byte result[sizeof(double)];
    kernel_table().folds[static_cast<int>(how)][static_cast<int>(dtype)].run(row, length, false, result, 1, 0);
    return dtype == DType::float32 ? Scalar(*reinterpret_cast<float*>(result))
                                   : Scalar(*reinterpret_cast<double*>(result));
  };
  const auto apply = [&](Fn fn, std::byte* from, const std::optional<Scalar>& number, std::byte* to) {
    Arrays arrays;
    arrays.add_plane(from, dtype);
    if (number) arrays.add_repeated(*number, dtype);
    arrays.inputs = arrays.count;
    arrays.add_plane(to, dtype);
    const detail::KeepingSubnormals subnormals(!is_short(fn, dtype, 0));
    run_arrays(variants_of(fn, dtype).by_complex_operands[0], arrays, length);
  };
  for (int64_t at = 0; at < x.numel() * element_size(dtype); at += length * element_size(dtype)) {
    std::byte* const from = detail::plane_data(x) + at;
    std::byte* const row = detail::plane_data(out) + at;
    apply(Fn::sub, from, fold(Fold::max, from), row);
    apply(Fn::exp, row, {}, row);
    apply(Fn::div, row, fold(Fold::sum, row), row);
  }
  return out;
}

template <bool upper>
Tensor triangle_of(Args args) {
  const auto& x = args[0].to<Tensor>();
  if (x.dim() < 2) return {};
  const int64_t rows = x.size(-2);
  const int64_t columns = x.size(-1);
  const int64_t diagonal = std::clamp(args[1].to<int64_t>(), -rows, columns);
  const int64_t size = element_size(x.dtype());
  Tensor out = detail::make_tensor(x.shape(), x.dtype());
  std::byte* const first = detail::plane_data(out);
  std::copy_n(detail::plane_data(x), x.numel() * size, first);
  for (int64_t row = 0; row < x.numel() / columns; ++row) {
    const int64_t edge = std::clamp<int64_t>(row % rows + diagonal + int64_t{!upper}, 0, columns);
    std::fill_n(first + (row * columns + (upper ? 0 : edge)) * size, (upper ? edge : columns - edge) * size,
                std::byte{0});
  }
  return out;
}

// `shortcut` gets a small, contiguous and real first argument, and gives an undefined tensor to decline.
void add(const Writers& writers, const Op& op, Tensor (*shortcut)(Args)) {
  const auto body = [shortcut](const Call& call) -> Value {
    const auto& x = call.args[0].to<Tensor>();
    const bool is_small =
        !x.is_meta() && !MetaScope::active() && x.is_contiguous() && x.numel() > 1 && x.numel() <= tuning::small_work;
    const Tensor made = is_small ? shortcut(call.args) : Tensor();
    return made.defined() ? Value(made) : (*call.op.decomposition())(call);
  };
  writers.registry().fill(op, detail::SlotKind::real_kernel, writers.backend(),
                          {.function = body, .is_decomposition = true});
}

}  // namespace

void add_shortcuts(const Writers& writers) {
  add(writers, op::softmax, softmax_of);
  add(writers, op::tril, triangle_of<false>);
  add(writers, op::triu, triangle_of<true>);
}

}  // namespace argand::cpu
