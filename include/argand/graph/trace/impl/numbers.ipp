#include <algorithm>
#include <atomic>
#include <bit>

#include "argand/graph/trace/numbers.h"

namespace argand::detail {

namespace {

constexpr std::uint32_t tagged_positions = 4096;
constinit std::atomic<std::uint32_t> trace_count{0};

// The tag of the Scalar argument at `position`, in the trace numbered `serial`.
std::uint32_t tag_for(std::uint32_t serial, std::size_t position) {
  // Past the last position a number has no tag, and so is frozen.
  return position + 1 < tagged_positions
             ? (serial * tagged_positions + static_cast<std::uint32_t>(position) + 1) * ScalarOrigin::step
             : 0;
}

}  // namespace

int parameter_of(const Scalar& number) {
  return static_cast<int>(ScalarOrigin::of(number) / ScalarOrigin::step % tagged_positions) - 1;
}

void CallNumbers::bind(const std::vector<DerivedNumber>& derived, Args args) {
  args_ = args;
  derived_.clear();
  for (const auto& [operation, a, b] : derived)
    derived_.push_back(ScalarOrigin::combine(operation, resolve(a), resolve(b)));
}

Scalar CallNumbers::resolve(const Scalar& number) const {
  if (parameter_of(number) < 0) return number;
  const auto position = static_cast<std::size_t>(parameter_of(number));
  const Scalar& whole = position < args_.size() ? args_[position].to<Scalar>() : derived_[position - args_.size()];
  const std::uint32_t part = ScalarOrigin::of(number) % ScalarOrigin::step;
  return part == 0 ? whole : part == 1 ? whole.real() : whole.imag();
}

bool same_literal(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Value::Kind::dtype: return a.to<DType>() == b.to<DType>();
    case Value::Kind::ints: return a.to<Dims>() == b.to<Dims>();
    case Value::Kind::string: return a.to<std::string>() == b.to<std::string>();
    case Value::Kind::generator: return a.to<Generator>().is_same(b.to<Generator>());
    case Value::Kind::numbers:
      return std::ranges::equal(a.to<std::vector<Scalar>>(), b.to<std::vector<Scalar>>(), same_literal);
    case Value::Kind::scalar: break;
    default: return true;
  }
  const auto bits = [](const Scalar& part) {
    return is_inexact(part.dtype()) ? std::bit_cast<int64_t>(part.to<double>()) : part.to<int64_t>();
  };
  const auto& x = a.to<Scalar>();
  const auto& y = b.to<Scalar>();
  return x.dtype() == y.dtype() && bits(x.real()) == bits(y.real()) && bits(x.imag()) == bits(y.imag());
}

TracedNumbers::TracedNumbers(std::vector<Value>& parameters)
    : parameter_count_(parameters.size()), looked_at_(parameters.size()), serial_(++trace_count) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].is_scalar()) parameters[i] = ScalarOrigin::with(parameters[i].to<Scalar>(), tag_for(serial_, i));
  }
}

Scalar TracedNumbers::frozen(const Scalar& number) const {
  const bool is_live = is_ours(number) && !looked_at_[static_cast<std::size_t>(parameter_of(number))];
  return is_live ? number : ScalarOrigin::with(number, 0);
}

void TracedNumbers::freeze(Value& value) const {
  if (value.is_scalar()) value = frozen(value.to<Scalar>());
}

std::vector<DerivedNumber> TracedNumbers::derived_numbers() const {
  std::vector<DerivedNumber> numbers;
  for (const auto& [operation, a, b] : derived_) numbers.push_back({operation, frozen(a), frozen(b)});
  return numbers;
}

bool TracedNumbers::is_ours(const Scalar& number) const {
  const auto position = static_cast<std::size_t>(parameter_of(number));
  return position < looked_at_.size() && ScalarOrigin::of(number) - tag_for(serial_, position) < ScalarOrigin::step;
}

void TracedNumbers::looked_at(const Scalar& number) {
  if (parameter_of(frozen(number)) < 0) return;
  const auto position = static_cast<std::size_t>(parameter_of(number));
  looked_at_[position] = true;
  if (position < parameter_count_) return;
  looked_at(derived_[position - parameter_count_].a);
  looked_at(derived_[position - parameter_count_].b);
}

std::uint32_t TracedNumbers::derived(char operation, const Scalar& a, const Scalar& b) {
  const auto same = [](const Scalar& x, const Scalar& y) {
    return ScalarOrigin::of(x) == ScalarOrigin::of(y) &&
           same_literal(ScalarOrigin::with(x, 0), ScalarOrigin::with(y, 0));
  };
  const auto known = std::ranges::find_if(derived_, [&](const DerivedNumber& number) {
    return number.operation == operation && same(number.a, a) && same(number.b, b);
  });
  const std::uint32_t tag = tag_for(serial_, parameter_count_ + static_cast<std::size_t>(known - derived_.begin()));
  if (tag == 0) {
    looked_at(a);
    looked_at(b);
  } else if (known == derived_.end()) {
    derived_.push_back({operation, a, b});
    looked_at_.push_back(false);
  }
  return tag;
}

}  // namespace argand::detail
