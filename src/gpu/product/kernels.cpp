// Matrix products: by tiles in shared memory, or where a side is short, as sums of products.

#include "gpu/kernels.h"

#include "argand/core/check.h"
#include "argand/core/window.h"
#include "argand/ops/copy.h"
#include "argand/ops/product.h"
#include "argand/prims/meta/product.h"
#include "gpu/reduce/fold.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

using detail::ceil_div;
using detail::concat;
using detail::with_entry;

// A matrix of a product, over [batch..., rows, columns, terms].
struct Operand {
  Parts element(const std::string& name, const std::string& index, DType wide) const {
    const Parts z = element_of(name, index, tensor.dtype(), wide);
    return is_conjugated ? conjugate(z) : z;
  }
  int64_t stride(int64_t from_last) const { return strides[strides.size() + from_last]; }

  const Tensor& tensor;
  Dims strides;
  bool is_conjugated = false;
};

struct Product {
  int64_t size(int64_t from_last) const { return shape[shape.size() + from_last]; }
  Dims batch() const { return shape.slice(0, shape.size() - 3); }
  DType wide() const { return is_inexact(out.dtype()) ? real_dtype(compute_dtype(out.dtype())) : DType::int64; }

  Dims shape;
  Tensor out;  // [batch..., rows, columns]
  Operand a;
  Operand b;
};

// A work item for each result.
void directly(const Product& p) {
  const Parts total{"total", "total_im"};
  const int64_t rank = p.out.dim();
  Launch(Gpu::of(p.out), p.out.shape())
      .tensor("out", p.out)
      .tensor("a", p.a.tensor, p.a.strides.slice(0, rank))
      .tensor("b", p.b.tensor, p.b.strides.slice(0, rank))
      .number("terms", p.size(-1))
      .number("a_step", p.a.stride(-1))
      .number("b_step", p.b.stride(-1))
      .run(fmt::format("  {} total = 0, total_im = 0;\n  for (long k = 0; k < terms; ++k) {{ {}}}\n  {}\n",
                       type_name(p.wide()),
                       add_product(total, p.a.element("a", "k * a_step", p.wide()),
                                   p.b.element("b", "k * b_step", p.wide()), p.wide()),
                       store_element("out", "0", p.out.dtype(), total, p.wide())));
}

// Calls `write` with where totals go unrounded, and rounds them once.
void in_wide_dtype(const Product& p, const std::function<void(const Tensor&)>& write) {
  const DType dtype = p.out.is_complex() ? complex_dtype(p.wide()) : p.wide();
  if (dtype == p.out.dtype()) return write(p.out);
  const Tensor totals = detail::make_tensor(p.out.shape(), dtype, false, p.out.device());
  write(totals);
  copy_(p.out, totals);
}

// It walks the memory of the larger operand.
void by_folding(const Product& p) {
  const std::string text =
      "    term0 = term1 = 0; " +
      add_product({"term0", "term1"}, p.a.element("a", "0", p.wide()), p.b.element("b", "0", p.wide()), p.wide()) +
      '\n';
  const auto add = [&](Launch& launch) {
    launch.tensor("a", p.a.tensor, p.a.strides).tensor("b", p.b.tensor, p.b.strides);
  };
  in_wide_dtype(p, [&](const Tensor& totals) {
    fold({Fn::add, p.shape.size() - 1}, totals,
         {p.shape, (p.size(-3) >= p.size(-2) ? p.a : p.b).strides, p.wide(), text, add, false});
  });
}

constexpr int64_t tile_side = 64;
constexpr int64_t tile_team = 256;  // So each has 4 by 4 results.

std::string tile_body(const Product& p, DType stored) {
  const DType wide = p.wide();
  const auto parts = [](const Operand& operand, const std::string& name, const char* index) {
    return Parts{name + index, operand.tensor.is_complex() ? name + "_im" + index : ""};
  };
  std::string declare;
  std::string fetch;
  for (const std::string name : {"a", "b"}) {
    const Operand& operand = name == "a" ? p.a : p.b;
    declare += for_each_plane(operand.tensor.dtype(),
                              "  SHARED Real " + name + "_tile{0}[DEPTH][68] __attribute__((aligned(16)));\n");
    const Parts from = operand.element(name, fmt::format("i * {0}_across + (done + k) * {0}_along", name), wide);
    // Neighbouring members read along whichever way is nearer in memory.
    fetch += fmt::format(R"(    UNROLL for (int piece = 0; piece < DEPTH / 4; ++piece) {{
      const int e = member + piece * 256, i = {0}_by_terms ? e / DEPTH : e % 64, k = {0}_by_terms ? e % DEPTH : e / 64;
      const bool is_inside = {0}_first + i < {0}_count && done + k < left;
      {0}_tile[k][i] = is_inside ? {1} : 0;{2}
    }}
)",
                         name, from.re,
                         from.im.empty() ? "" : fmt::format(" {}_tile_im[k][i] = is_inside ? {} : 0;", name, from.im));
  }
  const Parts total{"total[i][j]", "total_im[i][j]"};
  return fmt::format(
      R"(#define Real {}
#define DEPTH {}
#define EACH_RESULT UNROLL for (int i = 0; i < 4; ++i) UNROLL for (int j = 0; j < 4; ++j)
{}  const int row = member / 16 * 4, column = member % 16 * 4;
  const long left = min(terms - first_term, run_length);
  Real total[4][4], total_im[4][4];
  EACH_RESULT total[i][j] = total_im[i][j] = 0;
  for (long done = 0; done < left; done += DEPTH) {{
{}    BARRIER;
    UNROLL for (int k = 0; k < DEPTH; ++k) EACH_RESULT {{ {}}}
    BARRIER;
  }}
  EACH_RESULT if (is_live && a_first + row + i < a_count && b_first + column + j < b_count) {{ {}}}
)",
      type_name(wide), 64 / element_size(wide), declare, fetch,
      add_product(total, parts(p.a, "a_tile", "[k][row + i]"), parts(p.b, "b_tile", "[k][column + j]"), wide),
      store_element("out", "(row + i) * out_row + (column + j) * out_column", stored, total, wide));
}

// `totals` is [batch..., rows, columns, runs of terms].
void write_tiles(const Product& p, const Tensor& totals, int64_t run_length) {
  const int64_t rows = p.shape.size() - 3;
  const auto by_tiles = [&](Dims strides, int64_t run) {
    strides[rows] *= tile_side;
    strides[rows + 1] *= tile_side;
    strides[rows + 2] *= run;
    return strides;
  };
  const auto along = [&](int64_t dim) { return by_tiles(with_entry(Dims::filled(rows + 3, 0), dim, 1), run_length); };
  Launch launch(Gpu::of(totals),
                concat(p.batch(), {ceil_div(p.size(-3), tile_side), ceil_div(p.size(-2), tile_side), totals.size(-1)}));
  launch.tensor("out", totals, by_tiles(totals.strides(), 1))
      .index("first_term", along(rows + 2))
      .number("out_row", totals.stride(-3))
      .number("out_column", totals.stride(-2))
      .number("terms", p.size(-1))
      .number("run_length", run_length);
  for (const int64_t side : {-3, -2}) {
    const Operand& operand = side == -3 ? p.a : p.b;
    const std::string name = side == -3 ? "a" : "b";
    launch.tensor(name, operand.tensor, by_tiles(operand.strides, run_length))
        .index(name + "_first", along(rows + 3 + side))
        .number(name + "_count", p.size(side))
        .number(name + "_across", operand.stride(side))
        .number(name + "_along", operand.stride(-1))
        .number(name + "_by_terms", std::abs(operand.stride(-1)) < std::abs(operand.stride(side)), DType::int32);
  }
  launch.teams({tile_team, 1, false}).run(tile_body(p, totals.dtype()));
}

void by_tiles(const Product& p) {
  constexpr int64_t shortest_run = 512;
  const int64_t tiles =
      detail::checked_numel(p.batch()) * ceil_div(p.size(-3), tile_side) * ceil_div(p.size(-2), tile_side);
  const int64_t run_length = std::max(ceil_div(p.size(-1), ceil_div(tuning::busy_groups, tiles)), shortest_run);
  const Dims shape = concat(p.out.shape(), ceil_div(p.size(-1), run_length));
  if (shape.back() == 1) return write_tiles(p, detail::make_view(p.out, shape, concat(p.out.strides(), 0)), run_length);
  in_wide_dtype(p, [&](const Tensor& totals) {
    const Tensor runs = detail::make_tensor(shape, concat(detail::row_major_strides(totals.shape()), totals.numel()),
                                            totals.dtype(), false, totals.device());
    write_tiles(p, runs, run_length);
    fold({Fn::add, totals.dim()}, totals, runs);
  });
}

void multiply(const Tensor& out, const Tensor& a, const Tensor& b, bool conjugates_a, bool conjugates_b) {
  if (out.numel() == 0 || a.size(-1) == 0) return void(fill_(out, 0));
  const Dims batch = broadcast_shapes(detail::batch_shape(a), detail::batch_shape(b));
  const auto over_batch = [&](const Tensor& x) {
    const Dims matrix = x.shape().slice(std::max<int64_t>(x.dim() - 2, 0), x.dim());
    return detail::broadcast_view(x, concat(batch, matrix)).strides().slice(0, batch.size());
  };
  const Dims sides = concat(batch, {a.dim() > 1 ? a.size(-2) : 1, b.dim() > 1 ? b.size(-1) : 1});
  const Product p{
      concat(sides, a.size(-1)),
      detail::make_view(out, sides, *detail::view_strides(out.shape(), out.strides(), sides)),
      {a, concat(over_batch(a), {a.dim() > 1 ? a.stride(-2) : 0, 0, a.stride(-1)}), conjugates_a},
      {b, concat(over_batch(b), {0, b.dim() > 1 ? b.stride(-1) : 0, b.stride(b.dim() > 1 ? -2 : 0)}), conjugates_b}};
  if (std::min(p.size(-3), p.size(-2)) >= tuning::least_tiled_side &&
      Gpu::of(out).hardware().largest_group >= tile_team)
    return by_tiles(p);
  p.size(-1) <= tuning::folded_at_once ? directly(p) : by_folding(p);
}

Value product(const Call& call) {
  multiply(call.args[0].to<Tensor>(), call.args[1].to<Tensor>(), call.args[2].to<Tensor>(),
           backend::is_conjugated(call, 0) != (&call.op == &op::vdot.entry()), backend::is_conjugated(call, 1));
  return {};
}

}  // namespace

void add_product_kernels(const Writers& writers) {
  const OpNames ops{prims::op::bmm, op::mm, op::bmm, op::mv, op::dot, op::vdot, op::matmul};
  writers.real(ops, product);
  writers.complex(ops, product, {.takes_conjugates = true});
}

}  // namespace argand::gpu
