#include <atomic>
#include <bit>

#include "argand/graph/trace/numbers.h"

namespace argand::detail {

namespace {

constexpr std::uint32_t tagged_positions = 1024;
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

Scalar resolve(const Scalar& number, Args args) {
  const int position = parameter_of(number);
  if (position < 0) return number;
  const auto& whole = args[static_cast<std::size_t>(position)].to<Scalar>();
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

TracedNumbers::TracedNumbers(std::vector<Value>& parameters) : looked_at_(parameters.size()), serial_(++trace_count) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].is_scalar()) parameters[i] = ScalarOrigin::with(parameters[i].to<Scalar>(), tag_for(serial_, i));
  }
}

void TracedNumbers::freeze(Value& value) const {
  if (!value.is_scalar()) return;
  const auto& number = value.to<Scalar>();
  if (!is_ours(number) || looked_at_[static_cast<std::size_t>(parameter_of(number))])
    value = ScalarOrigin::with(number, 0);
}

bool TracedNumbers::is_ours(const Scalar& number) const {
  const auto position = static_cast<std::size_t>(parameter_of(number));
  return position < looked_at_.size() && ScalarOrigin::of(number) - tag_for(serial_, position) < ScalarOrigin::step;
}

void TracedNumbers::hear(void* context, std::uint32_t tag) {
  TracedNumbers& self = *static_cast<TracedNumbers*>(context);
  const Scalar number = ScalarOrigin::with(0, tag);
  if (self.is_ours(number)) self.looked_at_[static_cast<std::size_t>(parameter_of(number))] = true;
}

}  // namespace argand::detail
