#include <ostream>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/core/scalar_origin.h"
#include "argand/dispatch/value.h"

namespace argand {
namespace {

// Calls `f` with the typed pointer of a kind that lives outside the value.
template <class F>
void visit_object(Value::Kind kind, const void* object, F f) {
  if (kind == Value::Kind::ints) f(static_cast<const Dims*>(object));
  if (kind == Value::Kind::tensors) f(static_cast<const TensorList*>(object));
  if (kind == Value::Kind::string) f(static_cast<const std::string*>(object));
  if (kind == Value::Kind::generator) f(static_cast<const Generator*>(object));
  if (kind == Value::Kind::numbers) f(static_cast<const std::vector<Scalar>*>(object));
}

}  // namespace

Value::Value(TensorList tensors) : Value(Kind::tensors, new TensorList(std::move(tensors)), true) {}
Value::Value(std::string text) : Value(Kind::string, new std::string(std::move(text)), true) {}

Value Value::list_of(std::vector<Scalar> numbers) {
  for (Scalar& number : numbers) {
    number.to<bool>();  // A trace does not follow a number into a list, so this ties the graph to its value.
    number = detail::ScalarOrigin::with(number, 0);
  }
  return {Kind::numbers, new std::vector<Scalar>(std::move(numbers)), true};
}

Value::Value(Borrowed /*tag*/, const Value& other) noexcept : kind_(other.kind_) {
  switch (kind_) {
    case Kind::scalar: new (&scalar_) Scalar(other.scalar_); break;
    case Kind::dtype: dtype_ = other.dtype_; break;
    case Kind::tensor: new (&tensor_) Tensor(detail::Ref<detail::TensorImpl>(other.tensor_.impl_.get())); break;
    default: object_ = other.object_;
  }
}

Value::Value(const Value& other) : Value(Borrowed{}, other) {
  if (is_tensor()) new (&tensor_) Tensor(other.tensor_);
  if (kind_ >= Kind::ints) visit_object(kind_, object_, [&]<class T>(const T* object) { object_ = new T(*object); });
  owns_ = kind_ >= Kind::tensor;
}

Value::Value(Value&& other) noexcept : Value(Borrowed{}, other) {
  owns_ = std::exchange(other.owns_, false);
  other.kind_ = Kind::none;
  other.object_ = nullptr;
}

Value& Value::operator=(Value other) noexcept {
  this->~Value();
  new (this) Value(std::move(other));
  return *this;
}

void Value::release() noexcept {
  if (is_tensor()) return tensor_.~Tensor();
  visit_object(kind_, object_, [](const auto* object) { delete object; });
}

const char* detail::name_of(Value::Kind kind) {
  constexpr const char* kinds[] = {"None",     "a number",           "a dtype",
                                   "a tensor", "a list of integers", "a list of tensors",
                                   "a string", "a generator",        "a list of numbers"};
  return kinds[static_cast<int>(kind)];
}

void Value::refuse(Kind wanted) const {
  detail::fail<TypeError>("expected {}, but got {}", detail::name_of(wanted), to_string(*this));
}

const TensorList& Value::expect_tensors(std::size_t count) const {
  const auto& list = to<TensorList>();
  ARGAND_CHECK(list.size() == count, TypeError, "expected {} tensors, but got {}", count, to_string(*this));
  return list;
}

std::string to_string(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::none: return "None";
    case Value::Kind::scalar: return to_string(value.to<Scalar>());
    case Value::Kind::dtype: return to_string(value.to<DType>());
    case Value::Kind::tensor: return detail::describe(value.to<Tensor>());
    case Value::Kind::ints: return to_string(value.to<Dims>());
    case Value::Kind::string: return '"' + value.to<std::string>() + '"';
    case Value::Kind::generator: return fmt::format("Generator({})", value.to<Generator>().seed());
    case Value::Kind::tensors:
    case Value::Kind::numbers: break;
  }
  std::string text = "[";
  for (const Tensor& tensor : value.tensors()) text += (text.size() > 1 ? ", " : "") + detail::describe(tensor);
  if (value.kind() == Value::Kind::numbers) {
    for (const Scalar& number : value.to<std::vector<Scalar>>())
      text += (text.size() > 1 ? ", " : "") + to_string(number);
  }
  return text + "]";
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  if (value.tensors().empty()) return out << to_string(value);
  const char* separator = "";
  for (const Tensor& tensor : value.tensors()) out << std::exchange(separator, "\n") << tensor;
  return out;
}

}  // namespace argand
