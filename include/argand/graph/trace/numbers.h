#pragma once

// The Scalars of a graph: literals, those that stand for arguments, and those computed from these.

#include <vector>

#include "argand/core/override.h"
#include "argand/core/scalar_origin.h"
#include "argand/dispatch/value.h"

namespace argand::detail {

/// A number that each call computes from earlier ones.
struct DerivedNumber {
  char operation;
  Scalar a;
  Scalar b;
};

/// The position of the argument that a Scalar of a graph stands for, or -1 if it is a literal. The derived numbers
/// follow the arguments.
int parameter_of(const Scalar& number);

/// What the Scalars of a graph are in one call.
class CallNumbers {
 public:
  /// `args` must outlive the uses of `resolve`. Only the first call allocates.
  void bind(const std::vector<DerivedNumber>& derived, Args args);
  Scalar resolve(const Scalar& number) const;

 private:
  Args args_;
  std::vector<Scalar> derived_;
};

/// Compares arguments that are not tensors, numbers by their bits.
bool same_literal(const Value& a, const Value& b);

/// Tags the Scalar arguments of a trace, and learns which of them the function looks at.
class TracedNumbers final : ScalarOrigin::Listener {
 public:
  explicit TracedNumbers(std::vector<Value>& parameters);

  /// A number that is not a live parameter of this trace, or derived from one, becomes a literal.
  void freeze(Value& value) const;
  std::vector<DerivedNumber> derived_numbers() const;

 private:
  void looked_at(const Scalar& number) override;
  std::uint32_t derived(char operation, const Scalar& a, const Scalar& b) override;
  bool is_ours(const Scalar& number) const;
  Scalar frozen(const Scalar& number) const;

  std::size_t parameter_count_;
  std::vector<DerivedNumber> derived_;
  std::vector<bool> looked_at_;  // For the parameters, and then the derived numbers.
  std::uint32_t serial_;
  Override<ScalarOrigin::Listener*> listening_{ScalarOrigin::listener(), this};
};

}  // namespace argand::detail
