#include "cpu/reduce/reducing.h"

#include "argand/decomp/totals.h"
#include "cpu/engine/range_watch.h"
#include "cpu/kernels.h"
#include "cpu/reduce/reduce.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

template <class Source>
bool run_watched(const Reducing& reducing, const Tensor& out, const Source& source) {
  std::byte* const planes[] = {detail::plane_data(out), detail::plane_data(out, int{out.is_complex()})};
  const Results results(planes, out.is_complex() ? 2U : 1U);
  std::optional<RangeWatch> watch;
  if (reducing.hazards != 0) watch.emplace();
  reduce(reducing.fold, results, real_dtype(out.dtype()), source, reducing.dims);
  if (!watch) return true;
  if (watch->saw(reducing.hazards)) return false;
  for (std::byte* const plane : results) divide_array(plane, out.dtype(), out.numel(), reducing.divisor);
  return true;
}

Value reduction_kernel(const Call& call) {
  const Reducing reducing = *reducing_of(call.op, call.args.subspan(1));
  if (!reducing.run(call.args[0].to<Tensor>(), call.args[1].to<Tensor>())) write_by_decomposition(call);
  return {};
}

backend::Independence independent_results(const Call& call, const Tensor& out) {
  const Reducing reducing = *reducing_of(call.op, call.args);
  const auto& input = call.args[0].to<Tensor>();
  return backend::Independence::beside(reducing.dims, input.dim(), out.dim(),
                                       order_of_folds(reducing.fold, out.dtype(), input, reducing.dims));
}

}  // namespace

void divide_array(std::byte* array, DType dtype, int64_t count, double divisor) {
  if (divisor == 1) return;
  detail::visit_float_type(dtype, [&]<class T>(T /*type*/) {
    parallel_for(count, 1,
                 [values = reinterpret_cast<T*>(array), by = static_cast<T>(divisor)](int64_t at, int64_t end) {
                   for (; at < end; ++at) values[at] /= by;
                 });
  });
}

bool Reducing::run(const Tensor& out, const Tensor& input) const { return run_watched(*this, out, input); }
bool Reducing::run(const Tensor& out, const Loop& producer) const { return run_watched(*this, out, producer); }

std::optional<Reducing> reducing_of(const OpEntry& op, Args args) {
  const Op* const primitives[] = {&prims::op::sum, &prims::op::prod, &prims::op::amax, &prims::op::amin};
  for (const Fold fold : {Fold::sum, Fold::prod, Fold::max, Fold::min}) {
    if (&op == &primitives[static_cast<int>(fold)]->entry())
      return Reducing{fold, detail::reduced_dims(args[0].to<Tensor>(), args[1].to<OptionalDims>())};
  }
  if (&op == &op::sum.entry()) return Reducing{Fold::sum, Dims::range(0, args[0].to<Tensor>().dim())};
  if (&op == &op::sum_dims.entry())
    return Reducing{Fold::sum, detail::dims_or_all(args[0].to<Tensor>(), args[1].to<OptionalDims>())};
  if (&op == &detail::divided_sum.entry())
    return Reducing{Fold::sum, args[1].to<Dims>(), RangeWatch::overflow, args[4].to<double>()};
  if (&op == &detail::product_in_range.entry() && !is_complex(args[0]))
    return Reducing{Fold::prod, args[1].to<Dims>(), RangeWatch::either};
  return {};
}

void add_reduction_kernels(const Writers& writers) {
  writers.real({prims::op::sum, prims::op::prod, prims::op::amax, prims::op::amin}, reduction_kernel,
               {.independence = independent_results});
  writers.complex({op::sum, op::sum_dims}, reduction_kernel, {.independence = independent_results});
  writers.real_and_complex(detail::divided_sum, reduction_kernel, {.may_decompose = true});
  writers.real(detail::product_in_range, reduction_kernel, {.may_decompose = true});
}

}  // namespace argand::cpu
