// A team folds a run of terms: each member a few, and then the members' totals in a tree. If there are several runs,
// their totals are folded in turn. The order depends only on shapes and strides, so every run gives the same bits.

#include "gpu/reduce/fold.h"

#include <bit>
#include <limits>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/decomp/reduction.h"
#include "argand/ops/copy.h"
#include "argand/prims/meta/reduction.h"
#include "gpu/kernels.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

using detail::ceil_div;
using detail::concat;
using detail::pick;

int64_t power_of_two_over(int64_t count) { return static_cast<int64_t>(std::bit_ceil(std::uint64_t(count))); }

Scalar identity_of(Fn fn, DType dtype) {
  if (fn == Fn::add || fn == Fn::mul) return fn == Fn::add ? -0.0 : 1.0;
  if (is_inexact(dtype)) return std::numeric_limits<double>::infinity() * (fn == Fn::maximum ? -1 : 1);
  if (dtype == DType::bool_ || dtype == DType::uint8) return fn == Fn::maximum ? 0 : dtype == DType::bool_ ? 1 : 255;
  const int64_t largest = std::numeric_limits<int64_t>::max() >> (64 - 8 * element_size(dtype));
  return fn == Fn::maximum ? -largest - 1 : largest;
}

// The terms count as values of `dtype`.
std::string body_for(Fn fn, const Terms& terms, DType dtype, DType stored, int64_t group_size) {
  const DType wide = compute_dtype(real_dtype(dtype));
  const auto each = [&](const std::string& statement) {
    return fmt::format(fmt::runtime(statement), 0, "") +
           (is_complex(dtype) ? fmt::format(fmt::runtime(statement), 1, "_im") : "");
  };
  const auto add = [&](const std::string& value) {
    return each(fmt::format("next = {}; total{{0}} = {}; ", value, expression(fn, wide, "total{0}", "next")));
  };
  return fmt::format(
      R"(  SHARED {wide} totals[{planes}][{group_size}];
  {wide} next, total0 = identity, total1 = identity;
  const long end = min(first + run_length, count);
  _Pragma("unroll 4") for (long at = first + member; at < end; at += team_size) {{
    WALK(start + (at - first) * term_step)
    {given} term0, term1;
{terms}    {add_term}
  }}
  {share}
  BARRIER;
  if (member < 16) {{
    for (int other = 16; member + other < team_size; other += 16) {{ {add_other}}}
    {share}
  }}
  BARRIER;
  if (is_live && member == 0) {{
    for (int other = 1; other < 16 && other < team_size; ++other) {{ {add_other}}}
    {store}
  }}
)",
      fmt::arg("wide", type_name(wide)), fmt::arg("planes", detail::plane_count(dtype)),
      fmt::arg("group_size", group_size), fmt::arg("given", type_name(terms.dtype)), fmt::arg("terms", terms.text),
      fmt::arg("add_term",
               add(converted(converted("term{0}", terms.dtype, real_dtype(dtype)), real_dtype(dtype), wide))),
      fmt::arg("share", each("totals[{0}][lane()] = total{0}; ")),
      fmt::arg("add_other", add("totals[{0}][lane() + other * team_step]")),
      fmt::arg("store", each("*out{1} = " + converted("total{0}", wide, real_dtype(stored)) + "; ")));
}

// The dimensions by their place in memory. Those of `inner` are kept, and lie inside all that are folded.
struct Nesting {
  Nesting(const Terms& terms, const Dims& dims) {
    Dims order = Dims::range(0, terms.shape.size());
    const auto reach = [&](int64_t dim) {
      const bool repeats = terms.strides[dim] == 0 || terms.shape[dim] == 1;
      return repeats ? std::numeric_limits<int64_t>::max() : std::abs(terms.strides[dim]);
    };
    std::ranges::sort(order, std::greater(), [&](int64_t dim) { return std::pair(reach(dim), -dim); });
    for (const int64_t dim : order) {
      if (dims.contains(dim)) outer = concat(outer, std::exchange(inner, {}));
      (dims.contains(dim) ? folded : inner).push_back(dim);
    }
  }

  Dims outer;
  Dims folded;
  Dims inner;
};

Value reduce(const Call& call) {
  const Folding folding = *folding_of({call.op, call.args.subspan(1)});
  const auto& out = call.args[0].to<Tensor>();
  const auto& input = call.args[1].to<Tensor>();
  if (input.numel() == 0) return fill_(out, folding.fn == Fn::mul ? 1 : 0), Value();
  fold(folding, out, input.is_complex() == out.is_complex() ? input : input.to(out.dtype()));
  return {};
}

}  // namespace

std::optional<Folding> folding_of(const Call& call) {
  const std::pair<const Op*, Fn> primitives[] = {{&prims::op::sum, Fn::add},
                                                 {&prims::op::prod, Fn::mul},
                                                 {&prims::op::amax, Fn::maximum},
                                                 {&prims::op::amin, Fn::minimum}};
  for (const auto& [op, fn] : primitives) {
    if (&call.op == &op->entry())
      return Folding{fn, detail::reduced_dims(call.args[0].to<Tensor>(), call.args[1].to<OptionalDims>())};
  }
  if (&call.op == &op::sum.entry()) return Folding{Fn::add, Dims::range(0, call.args[0].to<Tensor>().dim())};
  if (&call.op != &op::sum_dims.entry()) return {};
  return Folding{Fn::add, detail::dims_or_all(call.args[0].to<Tensor>(), call.args[1].to<OptionalDims>())};
}

void fold(const Folding& folding, const Tensor& out, const Terms& terms) {
  const Gpu& gpu = Gpu::of(out);
  const auto [outer, folded, inner] = Nesting(terms, folding.dims);
  const int64_t count = detail::checked_numel(pick(terms.shape, folded));
  const int64_t side_by_side = detail::checked_numel(pick(terms.shape, inner));
  const int64_t team_size =
      std::min(std::max<int64_t>(gpu.group_size() / power_of_two_over(std::min<int64_t>(side_by_side, 32)), 1),
               power_of_two_over(ceil_div(count, 8)));
  const int64_t run_length = team_size * tuning::folded_at_once;
  const int64_t runs = ceil_div(count, run_length);

  const auto with_runs = [&, &before = outer, &after = inner](const Dims& values, int64_t entry) {
    return concat(concat(pick(values, before), entry), pick(values, after));
  };
  Dims strides = out.strides();
  for (int64_t dim = 0; strides.size() < terms.shape.size(); ++dim) {
    if (folding.dims.contains(dim)) strides.insert(dim, 0);
  }
  const Tensor result = detail::make_view(out, with_runs(terms.shape, 1), with_runs(strides, 0));
  const Dims shape = with_runs(terms.shape, runs);
  const bool is_last = runs == 1 && !terms.may_overlap_result;
  const Tensor totals = is_last ? result : detail::make_tensor(shape, compute_dtype(out.dtype()), false, out.device());
  Dims starts = detail::row_major_strides(with_runs(terms.shape, count));
  starts[outer.size()] *= run_length;

  const DType wide = compute_dtype(real_dtype(out.dtype()));
  Launch launch(gpu, shape);
  launch.index("start", starts)
      .index("first", detail::with_entry(Dims::filled(shape.size(), 0), outer.size(), run_length))
      .tensor("out", totals)
      .number("count", count)
      .number("run_length", run_length)
      .number("term_step", side_by_side)
      .number("identity", identity_of(folding.fn, wide), wide)
      .teams({team_size, gpu.group_size() / team_size, side_by_side > 1, false})
      .inner(terms.shape, concat(concat(outer, folded), inner));
  terms.add_operands(launch);
  launch.run(body_for(folding.fn, terms, out.dtype(), totals.dtype(), gpu.group_size()));
  if (is_last) return;
  if (totals.dtype() == out.dtype()) return fold({folding.fn, outer.size()}, result, totals);
  const Tensor unrounded = detail::make_tensor(result.shape(), totals.dtype(), false, out.device());
  fold({folding.fn, outer.size()}, unrounded, totals);
  copy_(result, unrounded);
}

void fold(const Folding& folding, const Tensor& out, const Tensor& input) {
  fold(folding, out,
       {input.shape(), input.strides(), real_dtype(input.dtype()),
        input.is_complex() ? "    term0 = *in, term1 = *in_im;\n" : "    term0 = *in;\n",
        [&](Launch& launch) { launch.tensor("in", input); }, detail::may_overlap(out, input)});
}

void add_reduction_kernels(const Writers& writers) {
  writers.real({prims::op::sum, prims::op::prod, prims::op::amax, prims::op::amin}, reduce);
  writers.complex({op::sum, op::sum_dims}, reduce);
}

}  // namespace argand::gpu
