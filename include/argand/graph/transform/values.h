#pragma once

// A function as a graph of values, which nothing changes. A transform interprets one by calling ops while another is
// being traced, so transforms nest, compile and run on any device. A type is a dense meta tensor, and an undefined
// tangent or cotangent is zero.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "argand/graph/trace/tracer.h"

namespace argand::detail::transform {

/// Names a value of a graph. 0 stands for an undefined tensor.
using Id = std::size_t;
using Ids = std::vector<Id>;

class Cotangent;

/// What an input is to a linear map.
enum class Role : std::uint8_t { constant, zero, varying };
enum class Linearity : std::uint8_t { nonlinear, affine, linear };
/// What a call does, besides giving its results.
enum class Effects : std::uint8_t { none, checks, draws, any };

/// A function of values. The defaults are for one that is linear in all its inputs together.
class Operation : public std::enable_shared_from_this<Operation> {
 public:
  explicit Operation(TensorList types) : types_(std::move(types)) {}
  virtual ~Operation() = default;

  /// Of its results.
  const TensorList& types() const { return types_; }
  virtual std::string name() const = 0;

  /// With `may_overwrite`, nothing reads the memory of the first input again.
  virtual TensorList run(const TensorList& inputs, bool may_overwrite) const = 0;
  /// Whether the results may share the memory of the inputs.
  virtual bool gives_views() const { return false; }
  virtual Effects effects() const { return Effects::none; }
  /// How many cheap passes it takes to compute it again. None if it is dearer.
  virtual std::optional<int> passes() const { return {}; }

  /// The tangents of the results, in any shapes and dtypes that convert to theirs.
  virtual TensorList tangents(const TensorList& inputs, const TensorList& results, const TensorList& tangents) const;
  /// Whether `tangents` goes on to give shifts and poles. See linearize.ipp.
  virtual bool has_poles() const { return false; }

  /// In the varying inputs.
  virtual Linearity linearity(std::span<const Role> roles) const;
  /// Adds to the totals of the varying inputs. Only the other inputs are given, and only their totals are null.
  virtual void add_adjoint(const TensorList& inputs, const TensorList& cotangents,
                           std::span<Cotangent* const> totals) const = 0;
  virtual bool can_undo() const { return false; }
  /// The first input, from the inputs with the result in its place.
  virtual Tensor undo(const TensorList& /*inputs*/) const { return {}; }

 private:
  TensorList types_;
};

using OperationRef = std::shared_ptr<const Operation>;

struct Step {
  OperationRef operation;
  Ids inputs;
  Ids results = {};
  Device device = {};
  const Backend* backend = nullptr;  ///< If the function chose one.
  bool must_run = false;
  bool is_deferred = false;  ///< Only tangents need it, so it can wait for the backward pass.
  bool is_repeat = false;    ///< It computes again what was not worth keeping.
};

/// While it lives, calls run as those of a step did.
class StepScope {
 public:
  explicit StepScope(const Step& step, bool repeats = false);

 private:
  DeviceScope device_;
  std::optional<BackendScope> backend_;
  std::optional<Override<int64_t>> repetition_;
};

struct ValueGraph {
  Id add_value(Tensor type);
  /// For each step, whether the outputs need it or it must run.
  std::vector<bool> live_steps() const;
  /// A tensor for each value: these inputs, the constants, and the rest undefined.
  TensorList bind(const TensorList& given) const;
  /// Stores the values that the function wrote to captured tensors.
  void store(const TensorList& values) const;
  /// Makes the constants its last inputs, and gives them.
  TensorList lift_constants();

  TensorList types{Tensor()};
  Ids inputs;
  std::vector<std::pair<Id, Tensor>> constants;  ///< What the function captured.
  std::vector<Step> steps;
  Ids outputs;
  std::vector<std::pair<Id, Tensor>> stores;
};

using ListFunction = std::function<TensorList(const TensorList&)>;

/// Traces `function` on stand-ins for tensors like `args`. A read becomes a window on a value, and a write a new value.
ValueGraph functionalize(const ListFunction& function, const TensorList& args);
/// The outputs, each contiguous and in memory of its own. It frees or overwrites a value after its last use.
TensorList run(const ValueGraph& graph, const TensorList& inputs);

/// `args` with these in the place of their tensors. The rest is borrowed.
std::vector<Value> with_tensors(Args args, const TensorList& tensors);
Tensor type_of(const Tensor& tensor);
TensorList gathered(const TensorList& values, const Ids& ids);
TensorList joined(TensorList first, const TensorList& second);
/// The entries from `first` up to `last`, or to the end.
TensorList part_of(const TensorList& list, std::size_t first, std::optional<std::size_t> last = {});
bool any_defined(const TensorList& list);
/// Whether it can have a tangent.
inline bool is_smooth(const Tensor& tensor) { return tensor.defined() && is_inexact(tensor.dtype()); }

/// The sum of two tangents, either of which may be undefined.
Tensor plus(const Tensor& a, const Tensor& b);

}  // namespace argand::detail::transform
