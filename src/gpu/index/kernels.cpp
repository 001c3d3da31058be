// Kernels that read and write by position, and the check on elements.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/decomp/mask.h"
#include "argand/ops/order.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

using detail::with_entry;

constexpr const char* check_position = R"(  const long position = *index;
  if (position < lowest || position >= size) {
    *failed = check;
    return;
  }
)";

Launch over_positions(const Tensor& index, int64_t lowest, int64_t size) {
  Launch launch(Gpu::of(index), index.shape());
  launch.number("lowest", lowest).number("size", size);
  return launch;
}

void gather(const Tensor& out, const Tensor& a, int64_t given_dim, const Tensor& index) {
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  const Value args[] = {a, dim, index};
  over_positions(index, 0, a.size(dim))
      .tensor("out", out)
      .tensor("index", index)
      .tensor("a", a, with_entry(a.strides(), dim, 0))
      .number("step", a.strides()[dim])
      .run_checked(prims::op::gather.entry(), args,
                   check_position + for_each_plane(a.dtype(), "  *out{0} = a{0}[position * step];\n"));
}

void wrap_index(const Tensor& out, const Tensor& index, int64_t size) {
  const Value args[] = {index, size};
  over_positions(index, -size, size)
      .tensor("out", out)
      .tensor("index", index)
      .run_checked(prims::op::wrap_index.entry(), args,
                   check_position + std::string("  *out = position < 0 ? position + size : position;\n"));
}

// Repeated positions are taken in order, which gives the CPU's result. A work item has a whole line, or where lines are
// long and few, all of one position, once they are sorted.
void scatter(const Tensor& a, const Tensor& /*a*/, int64_t given_dim, const Tensor& given_index,
             const Tensor& given_src, bool accumulate) {
  if (given_index.numel() == 0) return;
  const int64_t dim = detail::wrap_dim(given_dim, a.dim());
  const Value args[] = {a, dim, given_index, given_src, accumulate};
  over_positions(given_index, 0, a.size(dim))
      .tensor("index", given_index)
      .run_checked(prims::op::scatter_.entry(), args, check_position);
  const auto apart = [&](const Tensor& input) { return detail::may_overlap(a, input) ? clone(input) : input; };
  const Tensor index = apart(given_index);
  const Tensor src = apart(given_src);
  const DType dtype = real_dtype(a.dtype());
  const DType wide = compute_dtype(dtype);
  const bool sorts = index.size(dim) > tuning::longest_serial_scatter &&
                     index.numel() / index.size(dim) < tuning::busy_groups * tuning::group_size;
  const auto [positions, order] = sorts ? sort(index, dim) : ValuesAndIndices{index, index};
  const std::string target = "a{0}[positions[i * position_step] * a_step]";
  const std::string given = sorts ? "src{0}[order[i * order_step] * src_step]" : "src{0}[i * src_step]";
  const std::string sum =
      '(' + expression(Fn::add, wide, converted(target, dtype, wide), converted(given, dtype, wide)) + ')';
  const char* const loop = sorts ? R"(  if (at > 0 && positions[-position_step] == *positions) return;
  for (long i = 0; at + i < length && positions[i * position_step] == *positions; ++i) {
)"
                                 : "  for (long i = 0; i < length; ++i) {\n";
  Launch(Gpu::of(a), sorts ? index.shape() : with_entry(index.shape(), dim, 1))
      .tensor("positions", positions)
      .tensor("order", order)
      .tensor("a", a, with_entry(a.strides(), dim, 0))
      .tensor("src", src, with_entry(src.strides(), dim, 0))
      .coordinate("at", dim)
      .number("a_step", a.strides()[dim])
      .number("position_step", positions.strides()[dim])
      .number("order_step", order.strides()[dim])
      .number("src_step", src.strides()[dim])
      .number("length", index.size(dim))
      .run(loop +
           for_each_plane(a.dtype(),
                          "    " + target + " = " + (accumulate ? converted(sum, wide, dtype) : given) + ";\n") +
           "  }\n");
}

void masked_copy(const Tensor& self, const Tensor& /*self*/, const Tensor& mask, const Tensor& src) {
  Launch(Gpu::of(self), self.shape())
      .tensor("self", self)
      .tensor("mask", mask)
      .tensor("src", src)
      .run(for_each_plane(self.dtype(), "  if (*mask) *self{0} = *src{0};\n"));
}

Tensor nonzero(const Tensor& a) {
  if (a.numel() == 0) return new_empty(a, {0}, DType::int64);
  const Tensor counts = prims::scan(a.to(DType::int64), 0, "sum");
  Tensor out = new_empty(counts, {detail::make_view(counts, {}, {}, a.numel() - 1).item<int64_t>()});
  Launch(Gpu::of(a), a.shape())
      .tensor("count", counts)
      .tensor("a", a)
      .tensor("out", out, {0})
      .coordinate("position", 0)
      .run("  if (*a) out[*count - 1] = position;\n");
  return out;
}

Value check(const Call& call) {
  const auto& condition = call.args[0].to<Tensor>();
  Launch(Gpu::of(condition), condition.shape())
      .tensor("condition", condition)
      .run_checked(call.op, call.args, "  if (!*condition) *failed = check;\n");
  return {};
}

}  // namespace

void add_indexing_kernels(const Writers& writers) {
  writers.real_and_complex(prims::op::gather, gather);
  writers.real_and_complex(prims::op::scatter_, scatter);
  writers.real_and_complex(detail::masked_copy_, masked_copy);
  writers.real(prims::op::wrap_index, wrap_index);
  writers.registry().register_kernel(prims::op::nonzero, writers.backend(), nonzero);
  writers.registry().register_kernel(prims::op::check, writers.backend(), check);
  writers.registry().register_complex_kernel(prims::op::check, writers.backend(), check);
}

}  // namespace argand::gpu
