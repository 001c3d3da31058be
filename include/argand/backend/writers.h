#pragma once

// A writer is a kernel that fills a result which the op's meta function has checked and described. So it has nothing
// to check or allocate, and `compile` can point it at planned memory.

#include <span>
#include <string>

#include "argand/backend/independence.h"
#include "argand/core/layout.h"
#include "argand/dispatch/registry.h"
#include "argand/prims/elementwise_plan.h"

namespace argand::backend {

/// The elementwise functions, as in `Fn::add`. prims/elementwise_table.h lists them.
using detail::Fn;
/// A checked elementwise call: `fn` of `count` `operands`, which broadcast to `shape` and are computed in `compute`.
using detail::ElementwisePlan;
/// `plane_data<T>(tensor, plane)` is the first element of plane 0 (re) or 1 (im) of a tensor in the host's memory.
using detail::plane_data;

/// A result has any strides, and any dtype of the plan's kind. It is exactly an operand, or apart from all of them.
using ElementwiseWriter = void (*)(const ElementwisePlan& plan, std::span<const Tensor> results);

/// The operands of a plan that its function takes as complex, as bits. The real ones among them get zeros for im.
unsigned complex_operands_of(const ElementwisePlan& plan);

enum class Coverage : std::uint8_t {
  primitives,  ///< The real `prims::` ops: the operands are tensors of one shape and one dtype.
  all,         ///< Every op of the table, real and complex. An operand may be a number.
};

/// What `compile` may ask of a writer.
struct Abilities {
  bool may_overwrite = false;     ///< Its result may be the very memory of its first argument.
  bool takes_conjugates = false;  ///< It heeds `is_conjugated`.
  bool may_decompose = false;     ///< It may call `write_by_decomposition`, which `prepare` then readies too.
  /// How a call of the op, on meta tensors, may be cut into slabs. These may run on any thread.
  Independence (*independence)(const Call& call, const Tensor& result) = nullptr;
};

/// Whether a writer is to take the conjugate of the op's argument at `position`.
inline bool is_conjugated(const Call& call, int position) { return (call.conjugated >> position & 1U) != 0; }

/// For a writer that leaves some calls to the op's decomposition. `call` is the writer's own, with the result first.
void write_by_decomposition(const Call& call);

/// Registers the kernels of one backend.
class Writers {
 public:
  Writers(Registry& registry, std::string backend) : registry_(registry), backend_(std::move(backend)) {}

  Registry& registry() const { return registry_; }
  const std::string& backend() const { return backend_; }

  /// For core ops. A writer takes the result, a `Tensor` or a `TensorList`, and then the op's arguments. A new result
  /// is planar and row-major; that of an in-place op is its first argument.
  void real(const OpNames& ops, const Function& writer, const Abilities& abilities = {}) const;
  void complex(const OpNames& ops, const Function& writer, const Abilities& abilities = {}) const;
  void real_and_complex(const OpNames& ops, const Function& writer, const Abilities& abilities = {}) const;

  /// In the place of a kernel, a body that calls other ops, for real and complex input. `compile` sees those calls.
  void decomposition(const OpNames& ops, const Function& body) const;

  /// One writer for the elementwise table, or for `only` some of its functions. No other kernel's calls are fused.
  void elementwise(ElementwiseWriter writer, Coverage coverage, const std::vector<Fn>& only = {}) const;

  /// Takes the kernels of the backend `lender` for the primitives that have none yet, those with a default too.
  void borrow_missing(std::string_view lender) const;

 private:
  void add(const OpNames& ops, detail::SlotKind kind, const Function& writer, const Abilities& abilities) const;

  Registry& registry_;
  std::string backend_;
};

}  // namespace argand::backend

namespace argand::detail {

/// While it lives, `write_by_decomposition` on this thread first asks `run`, which gives whether it has done the work.
class ReadyDecomposition {
 public:
  ReadyDecomposition();
  ReadyDecomposition(const ReadyDecomposition&) = delete;
  ReadyDecomposition& operator=(const ReadyDecomposition&) = delete;
  virtual ~ReadyDecomposition();

  virtual bool run(Args args, std::span<const Tensor> results) const = 0;

 private:
  const ReadyDecomposition* outer_;
};

/// Runs a plan whose operands may overlap `results` in any way.
void write_elementwise(backend::ElementwiseWriter writer, ElementwisePlan& plan, std::span<const Tensor> results);

}  // namespace argand::detail
