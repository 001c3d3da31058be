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
template <class T, class Operand>
Matrix<T> matrix_of(const Operand& operand, bool has_rows, bool has_columns) {
  const Dims& strides = operand.strides();
  return {operand.template plane<T>(0), operand.template plane<T>(1),
          has_rows ? strides[strides.size() - 1 - int{has_columns}] : 0, has_columns ? strides.back() : 0};
}

// The stride of the batch dimension that is `back` places before the matrix; 0 where it is broadcast.
template <class Operand>
int64_t batch_stride(const Operand& operand, int64_t back) {
  const int64_t dim = operand.shape().size() - 2 - back;
  return dim >= 0 && operand.shape()[dim] != 1 ? operand.strides()[dim] : 0;
}

struct Variant {
  bool conjugate_a = false;
  bool conjugate_b = false;
  bool three_multiplications = false;
};

Variant with_conjugates_of(const Call& call, Variant variant) {
  variant.conjugate_a ^= backend::is_conjugated(call, 0);
  variant.conjugate_b ^= backend::is_conjugated(call, 1);
  return variant;
}

// A call as batches of products: one for each block of `loop`.
template <class T>
struct Products {
  template <class Operand>
  Products(const Operand& a, const Operand& b, const Operand& c, Variant variant) {
    const bool has_rows = a.shape().size() > 1;
    const bool has_columns = b.shape().size() > 1;
    first = {.m = has_rows ? a.shape()[a.shape().size() - 2] : 1,
             .n = has_columns ? b.shape().back() : 1,
             .k = a.shape().back(),
             .a = matrix_of<const T>(a, has_rows, true),
             .b = matrix_of<const T>(b, true, has_columns),
             .c = matrix_of<T>(c, has_rows, has_columns),
             .conjugate_a = variant.conjugate_a,
             .conjugate_b = variant.conjugate_b,
             .three_multiplications = variant.three_multiplications};
    const int64_t rank = c.shape().size() - int{has_rows} - int{has_columns};
    for (int64_t dim = 0; dim < rank; ++dim)
      loop.add(c.shape()[dim], {batch_stride(a, rank - dim), batch_stride(b, rank - dim), c.strides()[dim]});
    const int inner = loop.inner();
    batch = {loop.size(inner), loop.step(inner, 0), loop.step(inner, 1), loop.step(inner, 2)};
    loop.set_block(inner, batch.count);
  }

  Product<T> first;
  Batch batch;
  Nest<3> loop;
};

template <class T>
void multiply_as(DType plane, const Tensor& out, const Tensor& left, const Tensor& right, Variant variant) {
  const Widened a(left, plane);
  const Widened b(right, plane);
  const Widened c(out, plane, Widened::Use::result);
  const Products<T> products(a, b, c, variant);
  const Product<T>& product = products.first;
  const Nest<3>& loop = products.loop;
  const auto run = [&](int64_t first, int64_t last) {
    for (auto at = loop.at(first); first < last; ++first, at.advance()) {
      Product<T> part = product;
      part.a = part.a.shifted(at.offset(0));
      part.b = part.b.shifted(at.offset(1));
      part.c = part.c.shifted(at.offset(2));
      gemm(part, products.batch);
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

// A meta tensor as an operand, with addresses that only tell how its planes lie.
struct Outline {
  const Dims& shape() const { return tensor.shape(); }
  const Dims& strides() const { return tensor.strides(); }
  template <class T>
  T* plane(int index) const {
    if (index > 0 && !tensor.is_complex()) return nullptr;
    return reinterpret_cast<T*>(marks) + index * (detail::has_paired_planes(tensor) ? 1 : 2);
  }

  const Tensor& tensor;
  mutable double marks[3] = {};
};

// By the batch, and by rows.
backend::Independence independent_products(const Call& call, const Tensor& out) {
  const auto& a = call.args[0].to<Tensor>();
  const auto& b = call.args[1].to<Tensor>();
  const DType plane = real_dtype(out.dtype());
  if (!is_inexact(plane) || plane != compute_dtype(plane) || plane != real_dtype(a.dtype()) ||
      plane != real_dtype(b.dtype()))
    return {.cuts = {}, .method = {int64_t{call.conjugated}}};  // It runs on copies, whose layout is not known here.
  backend::Independence parts;
  const int64_t rank = out.dim() - int{a.dim() > 1} - int{b.dim() > 1};
  for (int64_t dim = 0; dim < rank; ++dim) {
    const auto own = [&](const Tensor& operand) {
      const int64_t at = operand.dim() - 2 - (rank - dim);
      return at >= 0 && operand.shape()[at] > 1 ? at : -1;
    };
    if (own(b) >= 0 || b.numel() <= tuning::largest_repacked) parts.cuts.push_back({dim, own(a), own(b)});
  }
  if (a.dim() > 1 && b.numel() <= tuning::largest_repacked) parts.cuts.push_back({rank, a.dim() - 2, -1});
  detail::visit_float_type(plane, [&]<class T>(T /*type*/) {
    const Outline operands[] = {{a}, {b}, {out}};
    const Products<T> products(operands[0], operands[1], operands[2], with_conjugates_of(call, {}));
    parts.method.push_back(gemm_method(products.first, products.batch));
  });
  return parts;
}

Function writer_for(Variant variant) {
  return [variant](const Call& call) {
    multiply(call.args[0].to<Tensor>(), call.args[1].to<Tensor>(), call.args[2].to<Tensor>(),
             with_conjugates_of(call, variant));
    return Value();
  };
}

}  // namespace

void add_product_kernels(const Writers& writers) {
  const auto add = [&](const OpNames& ops, const Function& writer, decltype(&independent_products) independence) {
    writers.real(ops, writer, {.independence = independence});
    writers.complex(ops, writer, {.takes_conjugates = true, .independence = independence});
  };
  writers.real(prims::op::bmm, writer_for({}), {.independence = independent_products});
  add({op::mm, op::bmm, op::mv, op::dot, op::matmul}, writer_for({}), independent_products);
  add(op::vdot, writer_for({.conjugate_a = true}), nullptr);
  add(op::matmul_3m, writer_for({.three_multiplications = true}), nullptr);
}

}  // namespace argand::cpu
