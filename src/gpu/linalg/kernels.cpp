// Small systems are solved on the device. Large ones, and the iterative factorisations, go through the host.

#include "gpu/kernels.h"

#include "argand/backend/host.h"
#include "argand/core/check.h"
#include "argand/ops/arrange.h"
#include "argand/ops/copy.h"
#include "argand/ops/elementwise.h"
#include "argand/ops/indexing.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/view.h"
#include "argand/prims/indexing.h"
#include "argand/prims/linalg.h"
#include "gpu/linalg/elimination.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

using backend::MatrixFault;
using detail::concat;

Value on_host(const OpEntry& op, Args args) {
  std::vector<Value> moved;
  for (const Value& arg : args)
    moved.push_back(detail::map_tensors(arg, [](const Tensor& tensor) { return tensor.to(Device()); }));
  return op.call(moved);
}

Value through_host(const Call& call) {
  const Device device = call.args[0].to<Tensor>().device();
  return detail::map_tensors(on_host(call.op, call.args), [&](const Tensor& tensor) { return tensor.to(device); });
}

// A launch over the matrices of a batch, and the columns of the right sides if there are any.
class Elimination {
 public:
  Elimination(const Tensor& a, const Tensor& out, const Tensor& info, const Tensor& b = {})
      : a_(a), launch_(Gpu::of(a), concat(info.shape(), b.defined() ? b.size(-1) : 1)) {
    add("out", out, b.defined());
    add("a", a, false);
    if (b.defined()) add("b", b, true);
    launch_.tensor("info", info, concat(info.strides(), 0)).coordinate("side", info.dim());
  }

  Launch& launch() { return launch_; }

  static bool fits_registers(const Tensor& a, int64_t columns) {
    return a.size(-2) * columns * element_size(a.dtype()) <= tuning::matrix_in_registers;
  }

  void run_in_registers(int64_t columns, const std::string& text) {
    run(fmt::format("  enum {{ rows = {}, width = {}, columns = {} }};\n{}{}", a_.size(-2), a_.size(-1), columns,
                    elimination::in_registers, text));
  }

  void run_in_the_result(const std::string& text) {
    launch_.number("rows", a_.size(-2), DType::int32).number("width", a_.size(-1), DType::int32);
    run("  const int columns = width;\n" + (elimination::in_the_result + text));
  }

 private:
  void add(const std::string& name, const Tensor& matrix, bool by_columns) {
    launch_
        .tensor(name, matrix, concat(matrix.strides().slice(0, matrix.dim() - 2), by_columns ? matrix.stride(-1) : 0))
        .number(name + "_row", matrix.stride(-2))
        .number(name + "_column", matrix.stride(-1));
  }

  void run(const std::string& text) {
    const std::string numbers = fmt::format("typedef {} Real;\n{}", type_name(a_.dtype()),
                                            a_.is_complex() ? elimination::complex_numbers : elimination::real_numbers);
    launch_.definitions(numbers).run(text + "  if (side == 0) *info = status;\n");
  }

  const Tensor& a_;
  Launch launch_;
};

void factor_lu(const Tensor& lu, const Tensor& pivots, const Tensor& info, const Tensor& a) {
  Elimination each(a, lu, info);
  each.launch().tensor("pivots", pivots, pivots.strides()).number("pivot_step", pivots.stride(-1));
  each.run_in_the_result(
      fmt::format("#define KEEP_PIVOT pivots[k * pivot_step] = best + 1\n{}{}", elimination::load, elimination::lu));
}

void substitute(const Tensor& out, const Tensor& info, const Tensor& a, const Tensor& b, bool is_upper, bool is_unit) {
  const auto turned = [&](const Tensor& x, int64_t dim) { return is_upper ? slice(x, dim, {}, {}, -1) : x; };
  const Tensor triangle = turned(turned(a, -2), -1);
  Elimination each(triangle, turned(out, -2), info, turned(b, -2));
  each.launch().number("is_upper", is_upper, DType::int32).number("is_unit", is_unit, DType::int32);
  each.run_in_the_result(elimination::substitute);
}

// The pivots must be in range.
void write_permutation(const Tensor& out, const Tensor& pivots) {
  Launch(Gpu::of(out), detail::with_entry(out.shape(), out.dim() - 1, 1))
      .tensor("out", out, out.strides())
      .tensor("pivots", pivots, pivots.strides())
      .number("rows", out.size(-1))
      .number("steps", pivots.size(-1))
      .number("out_step", out.stride(-1))
      .number("pivot_step", pivots.stride(-1))
      .run(R"(  for (long i = 0; i < rows; ++i) out[i * out_step] = i;
  for (long k = 0; k < steps; ++k) {
    const long other = pivots[k * pivot_step] - 1, row = out[other * out_step];
    out[other * out_step] = out[k * out_step];
    out[k * out_step] = row;
  }
)");
}

void permutation(const Tensor& out, const Tensor& pivots, int64_t rows) {
  const Value args[] = {pivots, rows};
  Launch(Gpu::of(out), pivots.shape())
      .tensor("pivots", pivots)
      .number("rows", rows)
      .run_checked(prims::op::lu_permutation.entry(), args, "  if (*pivots < 1 || *pivots > rows) *failed = check;\n");
  if (out.numel() > 0) write_permutation(out, pivots);
}

void solve(const TensorList& outs, const Tensor& a, const Tensor& b) {
  const int64_t n = a.size(-1);
  if (Elimination::fits_registers(a, n + 1)) {
    return Elimination(a, outs[0], outs[1], b)
        .run_in_registers(n + 1, fmt::format("#define KEEP_PIVOT\n{}{}{}{}", elimination::load, elimination::load_side,
                                             elimination::lu, elimination::solve_side));
  }
  const auto [lu, pivots, info] = prims::lu_factor(a, false);
  const Tensor order = detail::make_tensor(pivots.shape(), DType::int64, false, a.device());
  write_permutation(order, pivots);
  substitute(outs[0], outs[1], lu, prims::gather(b, -2, expand(unsqueeze(order, -1), b.shape())), false, true);
  substitute(outs[0], outs[1], lu, outs[0], true, false);
}

void factor_cholesky(const TensorList& outs, const Tensor& a) {
  Elimination each(a, outs[0], outs[1]);
  const std::string text = fmt::format("{}{}", elimination::load, elimination::cholesky);
  Elimination::fits_registers(a, a.size(-1)) ? each.run_in_registers(a.size(-1), text) : each.run_in_the_result(text);
}

[[noreturn]] void refuse_first_failure(const Tensor& a, const Tensor& info, MatrixFault fault, bool is_upper) {
  const std::vector<int> statuses = info.to_vector<int>();
  const int64_t index = std::ranges::find_if(statuses, [](int status) { return status != 0; }) - statuses.begin();
  Tensor read = reshape(a.to(Device()), {info.numel(), a.size(-2), a.size(-1)})[index];
  if (fault != MatrixFault::singular) read = is_upper ? triu(read) : tril(read);
  backend::refuse_matrix(a, index, all(isfinite(read)).item<bool>() ? fault : MatrixFault::not_finite,
                         statuses[static_cast<std::size_t>(index)]);
}

// The writer of an op whose last result is a status, and whose last argument says whether a failure throws.
Function eliminating(MatrixFault fault, void (*write)(const TensorList& outs, Args args)) {
  return [=](const Call& call) {
    const TensorList outs = call.args[0].to<TensorList>();
    const Args args = call.args.subspan(1);
    const auto& a = args[0].to<Tensor>();
    const Tensor& info = outs.back();
    if (info.numel() == 0) return Value();
    if (outs[0].numel() == 0 || std::max(a.size(-2), a.size(-1)) > tuning::small_matrix) {
      const Value made = on_host(call.op, args);
      for (std::size_t i = 0; i < outs.size(); ++i) copy_(outs[i], made.tensors()[i]);
      return Value();
    }
    write(outs, args);
    if (!args.back().to<bool>()) return Value();
    const bool is_upper = fault == MatrixFault::singular_triangle && args[2].to<bool>();
    Launch(Gpu::of(a), info.shape())
        .tensor("info", info)
        .run_checked([=] { refuse_first_failure(a, info, fault, is_upper); }, "  if (*info) *failed = check;\n");
    return Value();
  };
}

}  // namespace

void add_linalg_kernels(const Writers& writers) {
  namespace op = prims::op;
  writers.real_and_complex(op::lu_factor, eliminating(MatrixFault::singular, [](const TensorList& outs, Args args) {
                             factor_lu(outs[0], outs[1], outs[2], args[0].to<Tensor>());
                           }));
  writers.real_and_complex(op::cholesky, eliminating(MatrixFault::indefinite, [](const TensorList& outs, Args args) {
                             factor_cholesky(outs, args[0].to<Tensor>());
                           }));
  writers.real_and_complex(op::solve, eliminating(MatrixFault::singular, [](const TensorList& outs, Args args) {
                             solve(outs, args[0].to<Tensor>(), args[1].to<Tensor>());
                           }));
  writers.real_and_complex(op::solve_triangular,
                           eliminating(MatrixFault::singular_triangle, [](const TensorList& outs, Args args) {
                             substitute(outs[0], outs[1], args[0].to<Tensor>(), args[1].to<Tensor>(),
                                        args[2].to<bool>(), args[3].to<bool>());
                           }));
  writers.real(op::lu_permutation, permutation);
  writers.decomposition({op::qr, op::eigh, op::eig, op::svd, op::svdvals, op::matrix_exp}, through_host);
}

}  // namespace argand::gpu
