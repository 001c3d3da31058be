// Reductions and scans, as passes in which a work item folds a few elements. Their order depends only on the shape, so
// every run gives the same bits.

#include "gpu/kernels.h"

#include "argand/ops/copy.h"
#include "argand/prims/indexing.h"
#include "argand/prims/meta/reduction.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

using detail::with_entry;

// Shortens `dim` to one entry for each work item, laid out as the input is.
Tensor new_totals(const Tensor& input, int64_t dim, DType dtype) {
  const Dims shape = with_entry(input.shape(), dim, detail::ceil_div(input.size(dim), tuning::folded_at_once));
  return detail::make_tensor(shape, detail::dense_strides_like(shape, input.strides()), dtype, false, input.device());
}

// An item takes every parts-th element, so that neighbouring items read neighbouring memory. The elements count as
// values of `dtype`.
void fold_pass(Fn fn, const Tensor& totals, const Tensor& input, int64_t dim, DType dtype) {
  const DType wide = compute_dtype(dtype);
  const auto read = [&](const char* element) {
    return converted(converted(element, input.dtype(), dtype), dtype, wide);
  };
  Launch(Gpu::of(input), totals.shape())
      .tensor("in", input, input.strides())
      .tensor("out", totals)
      .coordinate("part", dim)
      .number("parts", totals.size(dim))
      .number("length", input.size(dim))
      .number("step", input.strides()[dim])
      .run(fmt::format(R"(  {0} total = {1};
  for (long i = parts; part + i < length; i += parts) {{
    const {0} next = {2};
    total = {3};
  }}
  *out = {4};
)",
                       type_name(wide), read("*in"), read("in[i * step]"), expression(fn, wide, "total", "next"),
                       converted("total", wide, totals.dtype())));
}

template <Fn fn>
void reduce(const Tensor& out, const Tensor& input, const OptionalDims& given, std::optional<DType> /*dtype*/) {
  if (input.numel() == 0) return void(fill_(out, fn == Fn::mul ? 1 : 0));
  Dims dims = detail::reduced_dims(input, given);
  Dims strides = out.strides();
  for (const int64_t dim : dims) strides.insert(dim, 0);
  Dims shape = input.shape();
  for (const int64_t dim : dims) shape[dim] = 1;
  const Tensor result = detail::make_view(out, shape, strides);
  if (input.shape() == shape) return void(copy_(result, input));
  // The longest first, which leaves the least for the later passes.
  std::ranges::stable_sort(dims, std::greater(), [&](int64_t dim) { return input.size(dim); });
  Tensor rest = input;
  DType dtype = out.dtype();
  for (const int64_t dim : dims) {
    while (rest.size(dim) > 1) {
      const bool is_last = rest.size(dim) <= tuning::folded_at_once && with_entry(rest.shape(), dim, 1) == shape;
      const Tensor totals =
          is_last && !detail::may_overlap(out, rest) ? result : new_totals(rest, dim, compute_dtype(dtype));
      fold_pass(fn, totals, rest, dim, dtype);
      rest = totals;
      dtype = compute_dtype(dtype);
    }
  }
  if (!rest.is_same(result)) copy_(result, rest);
}

// Scans the totals of runs of elements, and then each run from the total of those before it.
void scan_in(Fn fn, DType wide, const Tensor& out, const Tensor& a, int64_t dim) {
  const Tensor totals = new_totals(a, dim, wide);
  const auto by_runs = [&](const Tensor& tensor) {
    return with_entry(tensor.strides(), dim, tensor.strides()[dim] * tuning::folded_at_once);
  };
  const auto pass = [&](const Tensor& to, const Dims& strides, int64_t step, const Tensor& before, bool carries) {
    const std::string combined = expression(fn, wide, "total", "next");
    Launch(Gpu::of(a), totals.shape())
        .tensor("in", a, by_runs(a))
        .tensor("out", to, strides)
        .tensor("before", before)
        .coordinate("part", dim)
        .number("length", a.size(dim))
        .number("in_step", a.strides()[dim])
        .number("out_step", step)
        .number("back", carries ? before.strides()[dim] : 0)
        .run(fmt::format(R"(  const bool carries = back != 0 && part > 0;
  {0} total = carries ? before[-back] : 0;
  for (long i = 0; i < {1} && part * {1} + i < length; ++i) {{
    const {0} next = in[i * in_step];
    total = i > 0 || carries ? ({0})({2}) : next;
    out[i * out_step] = total;
  }}
)",
                         type_name(wide), tuning::folded_at_once, combined));
  };
  const bool has_runs = totals.size(dim) > 1;
  if (has_runs) {
    pass(totals, totals.strides(), 0, totals, false);
    scan_in(fn, wide, totals, totals, dim);
  }
  pass(out, by_runs(out), out.strides()[dim], totals, has_runs);
}

void scan(const Tensor& out, const Tensor& a, int64_t dim, const std::string& fold) {
  if (a.numel() == 0) return;
  const Fn fn = fold == "sum" ? Fn::add : fold == "prod" ? Fn::mul : fold == "max" ? Fn::maximum : Fn::minimum;
  const bool widens = a.dtype() == DType::float32 && (fn == Fn::add || fn == Fn::mul) && Gpu::of(a).has_float64();
  scan_in(fn, widens ? DType::float64 : a.dtype(), out, a, detail::wrap_dim(dim, a.dim()));
}

}  // namespace

void add_reduction_kernels(const Writers& writers) {
  writers.real(prims::op::sum, &reduce<Fn::add>);
  writers.real(prims::op::prod, &reduce<Fn::mul>);
  writers.real(prims::op::amax, &reduce<Fn::maximum>);
  writers.real(prims::op::amin, &reduce<Fn::minimum>);
  writers.real(prims::op::scan, scan);
}

}  // namespace argand::gpu
