// The kernels of the products. Every one reads its operands as `matmul` does.

#include "cpu/kernels.h"

#include <algorithm>

#include "argand/ops/product.h"
#include "argand/prims/product.h"
#include "cpu/engine/nest.h"
#include "cpu/engine/tuning.h"
#include "cpu/engine/widened.h"
#include "cpu/product/gemm.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

// Integers wrap, so the low bits of these sums serve every width, and bool takes whether a count is 0.
void gemm(const Product<std::uint64_t>& p, const Batch& batch) {
  parallel_for(batch.count * p.m, p.n * p.k, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      const auto a = p.a.shifted(i / p.m * batch.a_step).at(i % p.m, 0);
      const auto b = p.b.shifted(i / p.m * batch.b_step);
      const auto c = p.c.shifted(i / p.m * batch.c_step).at(i % p.m, 0);
      if (p.n == 1) {  // The sum then stays in a register.
        std::uint64_t total = 0;
        for (int64_t term = 0; term < p.k; ++term) total += *a.at(0, term).re * *b.at(term, 0).re;
        *c.re = total;
        continue;
      }
      for (int64_t column = 0; column < p.n; ++column) *c.at(0, column).re = 0;
      for (int64_t term = 0; term < p.k; ++term) {
        const std::uint64_t x = *a.at(0, term).re;
        for (int64_t column = 0; column < p.n; ++column) *c.at(0, column).re += x * *b.at(term, column).re;
      }
    }
  });
}

// The last dimensions of an operand as a matrix. A vector lacks either rows or columns.
template <class T>
Matrix<T> matrix_of(const Widened& operand, bool has_rows, bool has_columns) {
  const Dims& strides = operand.strides();
  return {operand.plane<T>(0), operand.plane<T>(1), has_rows ? strides[strides.size() - 1 - int{has_columns}] : 0,
          has_columns ? strides.back() : 0};
}

// The stride of the batch dimension that is `back` places before the matrix; 0 where it is broadcast.
int64_t batch_stride(const Widened& operand, int64_t back) {
  const int64_t dim = operand.shape().size() - 2 - back;
  return dim >= 0 && operand.shape()[dim] != 1 ? operand.strides()[dim] : 0;
}

struct Variant {
  bool conjugate_a = false;
  bool conjugate_b = false;
  bool three_multiplications = false;
};

template <class T>
void multiply_as(DType plane, const Tensor& out, const Tensor& left, const Tensor& right, Variant variant) {
  const Widened a(left, plane);
  const Widened b(right, plane);
  const Widened c(out, plane, Widened::Use::result);
  const bool has_rows = left.dim() > 1;
  const bool has_columns = right.dim() > 1;
  const Product<T> product{.m = has_rows ? left.size(-2) : 1,
                           .n = has_columns ? right.size(-1) : 1,
                           .k = left.size(-1),
                           .a = matrix_of<const T>(a, has_rows, true),
                           .b = matrix_of<const T>(b, true, has_columns),
                           .c = matrix_of<T>(c, has_rows, has_columns),
                           .conjugate_a = variant.conjugate_a,
                           .conjugate_b = variant.conjugate_b,
                           .three_multiplications = variant.three_multiplications};
  Nest<3> loop;
  const int64_t rank = out.dim() - int{has_rows} - int{has_columns};
  for (int64_t dim = 0; dim < rank; ++dim)
    loop.add(out.shape()[dim], {batch_stride(a, rank - dim), batch_stride(b, rank - dim), c.strides()[dim]});
  const int inner = loop.inner();
  const Batch batch{loop.size(inner), loop.step(inner, 0), loop.step(inner, 1), loop.step(inner, 2)};
  loop.set_block(inner, batch.count);
  const auto run = [&](int64_t first, int64_t last) {
    for (auto at = loop.at(first); first < last; ++first, at.advance()) {
      Product<T> part = product;
      part.a = part.a.shifted(at.offset(0));
      part.b = part.b.shifted(at.offset(1));
      part.c = part.c.shifted(at.offset(2));
      gemm(part, batch);
    }
  };
  if (loop.count() == 1 || loop.count() < usable_threads()) {
    run(0, loop.count());  // Leaves the threads to `gemm`.
  } else {
    const int64_t entries = std::min(out.numel() / loop.count(), tuning::thread_work);
    parallel_for(loop.count(), 50 + entries * std::min(product.k, tuning::thread_work) / 8, run);
  }
  c.store();
}

void multiply(const Tensor& out, const Tensor& a, const Tensor& b, Variant variant) {
  if (out.numel() == 0) return;
  if (!is_inexact(out.dtype())) return multiply_as<std::uint64_t>(DType::int64, out, a, b, variant);
  detail::visit_float_type(out.dtype(), [&]<class T>(T /*type*/) { multiply_as<T>(dtype_of<T>, out, a, b, variant); });
}

Function writer_for(Variant variant) {
  return [variant](const Call& call) {
    Variant asked = variant;
    asked.conjugate_a ^= backend::is_conjugated(call, 0);
    asked.conjugate_b ^= backend::is_conjugated(call, 1);
    multiply(call.args[0].to<Tensor>(), call.args[1].to<Tensor>(), call.args[2].to<Tensor>(), asked);
    return Value();
  };
}

}  // namespace

void add_product_kernels(const Writers& writers) {
  const auto add = [&](const OpNames& ops, const Function& writer) {
    writers.real(ops, writer);
    writers.complex(ops, writer, {.takes_conjugates = true});
  };
  writers.real(prims::op::bmm, writer_for({}));
  add({op::mm, op::bmm, op::mv, op::dot, op::matmul}, writer_for({}));
  add(op::vdot, writer_for({.conjugate_a = true}));
  add(op::matmul_3m, writer_for({.three_multiplications = true}));
}

}  // namespace argand::cpu
