#pragma once

#include "argand/graph/transform/movement.h"

namespace argand::detail::transform {

/// The role of each value, if some inputs vary. Only with `finds_zeros` is any that is defined known to be zero.
std::vector<Role> roles_in(const ValueGraph& graph, const std::function<bool(std::size_t)>& varies, bool finds_zeros);
std::vector<Role> roles_of(const Step& step, const std::vector<Role>& roles);

/// Reverse mode, for a graph that is linear in some of its inputs. It adds its steps to the graph that is being traced.
class Transposition {
 public:
  /// Runs the forward pass on `constants`, which has an undefined tensor for each linear input. A constant term is an
  /// error if `is_strict`.
  Transposition(const ValueGraph& graph, const TensorList& constants, bool is_strict);

  /// For each value, what the forward pass gave.
  const TensorList& values() const { return values_; }
  /// From a cotangent for each output to one for each input.
  TensorList pull_back(const TensorList& cotangents);

 private:
  // Where the backward pass gets a value from.
  enum class Source : std::uint8_t { kept, computed, repeated, undone };

  void choose_sources();
  const Tensor& fetch(Id id);
  void check_undone() const;

  const ValueGraph& graph_;
  bool is_strict_;
  std::vector<const Step*> steps_;  // The live ones.
  std::vector<Role> roles_;
  std::vector<const Step*> producers_;
  std::vector<const Step*> undoers_;  // A step whose first input the value is, and that can be undone.
  std::vector<Source> sources_;
  TensorList values_;
  TensorList fetched_;
};

}  // namespace argand::detail::transform
