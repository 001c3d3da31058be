// Sample calls of every primitive.

#include <algorithm>

#include "argand/backend/primitives.h"
#include "argand/core/driver.h"
#include "argand/decomp/helpers.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/arrange.h"
#include "argand/ops/linalg.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
#include "argand/prims/elementwise_row.h"
#include "argand/prims/indexing.h"
#include "argand/prims/linalg.h"
#include "argand/prims/memory.h"
#include "argand/prims/product.h"
#include "argand/prims/random.h"
#include "argand/testing/probe.h"

namespace argand {
namespace detail {
namespace {

struct SampleCall {
  std::string_view name;
  std::vector<Value> args;
  Invariants invariants = {};
};

// Those in one dtype. Some are calls that the op refuses.
class SampleCalls {
 public:
  explicit SampleCalls(DType dtype) : dtype_(dtype) {
    for (const Dims& shape : {Dims{3, 37}, Dims{}, Dims{2, 0}}) add_elementwise(shape);
    add_indexing();
    for (const Dims& batch : {Dims{2}, Dims{0}}) {
      if (dtype >= DType::float32 && dtype == compute_dtype(dtype)) add_factorisations(batch);
    }
  }

  std::vector<SampleCall> calls;

 private:
  Tensor any(const Dims& shape, double low = -3, double high = 3) const {
    if (dtype_ == DType::bool_) return positions(shape, 2).to(dtype_);
    if (is_integer(dtype_)) return prims::randint(shape, {low > 0 ? 1 : -7, 8, generator_}).to(dtype_);
    return prims::uniform(shape, {low, high, dtype_, generator_});
  }
  Tensor positions(const Dims& shape, int64_t count) const { return prims::randint(shape, {0, count, generator_}); }
  void add(const Op& op, std::vector<Value> args, Invariants invariants = {}) {
    calls.push_back({op.name(), std::move(args), std::move(invariants)});
  }

  void add_elementwise(const Dims& shape) {
    for (const ElementwiseOp& op : elementwise_ops()) {
      for (const double low : {-3.0, 0.1}) {  // The second is in the domain of more functions.
        if (op.form != Form::primitive || (low < 0 && shape.size() != 2)) continue;
        SampleCall& call = calls.emplace_back(SampleCall{op.name, {}});
        for (int i = 0; i < row_of(op.fn).operands; ++i) call.args.emplace_back(any(shape, low, low < 0 ? 3 : 0.9));
        if (row_of(op.fn).has(Trait::has_condition)) call.args[0] = positions(shape, 2).to(DType::bool_);
      }
    }
    for (const DType other : all_dtypes) {
      if (!is_complex(other)) add(prims::op::copy_to, {zeros(shape, other), any(shape, 0.1, 100)});
    }
    add(prims::op::uniform, {shape, 1, 2, dtype_, generator_});
    add(prims::op::normal, {shape, 1, 2, dtype_, generator_});
    if (dtype_ == DType::int64) add(prims::op::randint, {shape, -3, 5, generator_});
  }

  void add_indexing() {
    namespace op = prims::op;
    add(op::scalar_tensor, {1, dtype_});
    add(op::iota, {5, 9, -2, dtype_});
    for (const Op* const each : {&op::sum, &op::prod, &op::amax, &op::amin}) {
      for (const Value& dims : {Value(), Value(Dims{1}), Value(Dims{0, 2})})
        add(*each, {any({2, 3, 4}, 0.5, 1.5), dims, {}});
      add(*each, {any({2, 0}), Dims{1}, {}});
    }
    for (const int64_t dim : {0, 1}) {
      const Dims shape = with_entry({4, 5}, dim, 7);
      add(op::gather, {any({4, 5}), dim, positions(shape, 4)});
      for (const bool flag : {false, true}) {
        add(op::scatter_, {any({4, 5}), dim, positions(shape, 4), any(shape), flag});
        add(op::sort, {any({9, 8}), dim, flag, 1, 6});
      }
      for (const char* const fold : {"sum", "prod", "max", "min"}) add(op::scan, {any({4, 5}), dim, fold});
    }
    add(op::wrap_index, {any({9}), 8});
    add(op::nonzero, {any({37})});
    add(op::lu_permutation, {(positions({2, 4}, 5) + 1).to(dtype_), 5});
    for (const int64_t terms : {5, 0}) add(op::bmm, {any({2, 3, terms}), any({2, terms, 4})});
  }

  void add_factorisations(const Dims& batch) {
    namespace op = prims::op;
    const auto matrices = [&](int64_t rows, int64_t columns) { return any(concat(batch, {rows, columns}), -1, 1); };
    const auto adjoint_of = [](const Tensor& a) { return conj(mT(a)); };
    const Tensor square = matrices(4, 4) + 4 * eye(4, dtype_);
    const Tensor definite = matmul(square, adjoint_of(square));
    add(op::cholesky, {definite, true});
    add(op::solve, {flip(square, {-1}), matrices(4, 3), true});
    for (const bool upper : {false, true}) add(op::solve_triangular, {square, matrices(4, 3), upper, upper, true});
    add(op::matrix_exp, {square});
    const auto rebuilt = [](const TensorList& pairs) {
      return TensorList{matmul(pairs[1] * unsqueeze(pairs[0], -2), linalg::inv(pairs[1])), sum(abs2(pairs[1]), {-2})};
    };
    add(op::eig, {square, true}, rebuilt);
    add(op::eigh, {definite, true}, [=](const TensorList& pairs) { return TensorList{pairs[0], rebuilt(pairs)[0]}; });
    for (const Tensor& a : {matrices(5, 3), matrices(3, 5)}) {
      add(op::svdvals, {a});
      add(op::lu_factor, {a, true}, [](const TensorList& factors) {
        const Tensor& lu = factors[0];
        const Tensor lower = narrow(tril(lu, -1), -1, 0, 3) + eye(lu.size(-2), 3, lu.dtype());
        const Tensor rows = expand(unsqueeze(prims::lu_permutation(factors[1], lu.size(-2)), -1), lu.shape());
        return TensorList{prims::scatter_(empty_like(lu), -2, rows, matmul(lower, narrow(triu(lu), -2, 0, 3)), false),
                          factors[2]};
      });
      for (const bool full : {false, true}) {
        add(op::qr, {a, full ? "complete" : "reduced"}, [=](const TensorList& qr) {
          return TensorList{matmul(qr[0], qr[1]), abs(qr[1]), matmul(adjoint_of(qr[0]), qr[0])};
        });
        add(op::svd, {a, full}, [=](const TensorList& usv) {
          const Tensor product = matmul(narrow(usv[0], -1, 0, 3) * unsqueeze(usv[1], -2), narrow(usv[2], -2, 0, 3));
          return TensorList{usv[1], product, matmul(adjoint_of(usv[0]), usv[0]), matmul(usv[2], adjoint_of(usv[2]))};
        });
      }
    }
  }

  DType dtype_;
  Generator generator_{1};
};

// Those that the CPU takes.
std::vector<SampleCall> sample_calls(DType dtype) {
  const DeviceScope host{Device()};
  const BackendScope cpu(Backend::host());
  std::vector<SampleCall> calls = SampleCalls(dtype).calls;
  std::erase_if(calls, [](const SampleCall& call) {
    std::vector<Value> copies;
    for (const Value& arg : call.args) copies.push_back(map_tensors(arg, clone));
    try {
      default_registry().at(call.name).call(copies);
    } catch (const Error&) {
      return true;
    }
    return false;
  });
  return calls;
}

}  // namespace
}  // namespace detail

Findings check_backend(std::string_view name, const CheckOpOptions& options) {
  const Backend& backend = Backend::get(name);
  const Device device = backend.attachments().has_device ? Device(name) : Device();
  const BackendScope scope(device.is_host() ? backend : Backend::host());
  Findings findings;
  for (const std::string& missing : default_registry().missing_primitives(name))
    findings.skipped.push_back(missing + ": it is missing");
  for (const DType dtype : all_dtypes) {
    for (const detail::SampleCall& call : detail::sample_calls(dtype)) {
      const OpEntry& op = default_registry().at(call.name);
      if (op.route(backend, is_complex(call.args)).is_kernel())
        detail::probe({op, call.args}, device, call.invariants, options, findings);
    }
  }
  return findings;
}

}  // namespace argand
