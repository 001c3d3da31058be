#pragma once

#include <iosfwd>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "argand/core/generator.h"
#include "argand/core/tensor.h"

namespace argand {
namespace detail {

template <class T>
concept Optional = std::derived_from<T, std::optional<typename T::value_type>>;

/// A struct of nothing but tensors: the several results of an op.
template <class T>
concept TensorStruct = std::is_aggregate_v<T> && std::is_class_v<T> && !std::is_empty_v<T>;

/// A `float[]` or a `Scalar[]`.
template <class T>
concept NumberList = std::same_as<T, std::vector<typename T::value_type>> &&
    std::convertible_to<typename T::value_type, Scalar> && !std::integral<typename T::value_type>;

}  // namespace detail

/// An argument or a result of any op. Several results are a list of tensors.
class Value {
 public:
  enum class Kind : std::uint8_t { none, scalar, dtype, tensor, ints, tensors, string, generator, numbers };

  Value() : object_(nullptr) {}
  Value(std::nullopt_t /*none*/) : Value() {}
  template <std::convertible_to<Scalar> T>
  Value(const T& number) : scalar_(number), kind_(Kind::scalar) {}
  Value(DType dtype) : dtype_(dtype), kind_(Kind::dtype) {}
  Value(Tensor tensor) : tensor_(std::move(tensor)), kind_(Kind::tensor), owns_(true) {}
  Value(const Dims& ints) : Value(Kind::ints, new Dims(ints), true) {}
  Value(std::initializer_list<detail::AnyInteger> ints) : Value(Dims(ints)) {}
  template <detail::NumberList T>
  Value(const T& numbers) : Value(list_of({numbers.begin(), numbers.end()})) {}
  /// `{0.5, 2}`. Braces around integers alone give `Dims`, which a call by name also takes for a list of numbers.
  template <std::convertible_to<Scalar>... Ts>
  requires(sizeof...(Ts) > 1) Value(const Ts&... numbers) : Value(list_of({numbers...})) {}
  Value(TensorList tensors);
  Value(std::initializer_list<Tensor> tensors) : Value(TensorList(tensors)) {}
  Value(std::string text);
  Value(const char* text) : Value(std::string(text)) {}
  Value(const Device& device) : Value(device.name()) {}
  Value(const Generator& generator) : Value(Kind::generator, new Generator(generator), true) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  /// A copy always owns its contents, so a borrowed argument can be kept by copying it.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(Value other) noexcept;
  ~Value() {
    if (owns_) release();
  }

  /// Refers to `value`, which must outlive the result, without copying it.
  template <class T>
  static Value borrow(const T& value) {
    if constexpr (detail::Optional<T>) {
      return value ? borrow(*value) : Value();
    } else if constexpr (std::derived_from<T, Tensor>) {
      return {Borrowed{}, static_cast<const Tensor&>(value)};
    } else if constexpr (std::same_as<T, Value>) {
      return {Borrowed{}, value};
    } else if constexpr (kind_for<T>() >= Kind::ints && !detail::NumberList<T>) {
      return {kind_for<T>(), &value, false};
    } else {
      return Value(value);
    }
  }

  Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == Kind::none; }
  bool is_tensor() const { return kind_ == Kind::tensor; }
  bool is_scalar() const { return kind_ == Kind::scalar; }

  /// The contents as a `T`: a tensor, list, string, dtype, `Scalar`, number or result struct, or an optional
  /// one. Throws TypeError if the value is of another kind.
  template <class T>
  decltype(auto) to() const& {
    if constexpr (std::same_as<T, Value>) {
      return (*this);
    } else if constexpr (detail::Optional<T>) {
      return is_none() ? T() : T(to<typename T::value_type>());
    } else if constexpr (std::same_as<T, Tensor>) {
      return (expect(Kind::tensor).tensor_);
    } else if constexpr (std::derived_from<T, Tensor>) {
      return T(expect(Kind::tensor).tensor_);
    } else if constexpr (std::same_as<T, Scalar>) {
      return (expect(Kind::scalar).scalar_);
    } else if constexpr (std::same_as<T, DType>) {
      return DType(expect(Kind::dtype).dtype_);
    } else if constexpr (std::same_as<T, std::string_view>) {
      return T(*static_cast<const std::string*>(expect(Kind::string).object_));
    } else if constexpr (detail::NumberList<T> && !std::same_as<T, std::vector<Scalar>>) {
      T list;
      for (const Scalar& number : *static_cast<const std::vector<Scalar>*>(expect(Kind::numbers).object_))
        list.push_back(number.to<typename T::value_type>());
      return list;
    } else if constexpr (kind_for<T>() >= Kind::ints) {
      return *static_cast<const T*>(expect(kind_for<T>()).object_);
    } else if constexpr (detail::TensorStruct<T>) {
      return to_struct<T>(std::make_index_sequence<sizeof(T) / sizeof(Tensor)>());
    } else {
      return expect(Kind::scalar).scalar_.template to<T>();
    }
  }

  /// A temporary gives its contents by value, so that no reference dangles.
  template <class T>
  T to() && {
    if constexpr (std::same_as<T, Tensor>) {
      if (is_tensor() && std::exchange(owns_, false)) return std::move(tensor_);
    }
    return to<T>();
  }

  /// The tensor or tensors in this value; none for other kinds.
  std::span<const Tensor> tensors() const {
    if (is_tensor()) return {&tensor_, 1};
    if (kind_ == Kind::tensors) return *static_cast<const TensorList*>(object_);
    return {};
  }

 private:
  struct Borrowed {};

  Value(Kind kind, const void* object, bool owns) : object_(object), kind_(kind), owns_(owns) {}
  Value(Borrowed /*tag*/, const Tensor& tensor)
      : tensor_(detail::Ref<detail::TensorImpl>(tensor.impl_.get())), kind_(Kind::tensor) {}
  Value(Borrowed /*tag*/, const Value& other) noexcept;

  template <class T>
  static constexpr Kind kind_for() {
    if (std::same_as<T, Dims>) return Kind::ints;
    if (std::same_as<T, TensorList>) return Kind::tensors;
    if (std::same_as<T, std::string>) return Kind::string;
    if (detail::NumberList<T>) return Kind::numbers;
    return std::same_as<T, Generator> ? Kind::generator : Kind::none;
  }

  template <class T, std::size_t... I>
  T to_struct(std::index_sequence<I...> /*members*/) const {
    const TensorList& list = expect_tensors(sizeof...(I));
    return T{list[I]...};
  }

  static Value list_of(std::vector<Scalar> numbers);

  const Value& expect(Kind kind) const {
    if (kind_ != kind) refuse(kind);
    return *this;
  }
  const TensorList& expect_tensors(std::size_t count) const;
  [[noreturn]] void refuse(Kind wanted) const;
  void release() noexcept;

  union {
    Scalar scalar_;
    DType dtype_;
    Tensor tensor_;
    const void* object_;
  };
  Kind kind_ = Kind::none;
  bool owns_ = false;
};

/// All the arguments of a call, in the order of its schema.
using Args = std::span<const Value>;

namespace detail {

/// As in "a list of integers".
const char* name_of(Value::Kind kind);

/// `value` with `f` applied to each tensor in it.
template <class F>
Value map_tensors(const Value& value, F f) {
  if (value.is_tensor()) return f(value.to<Tensor>());
  if (value.kind() != Value::Kind::tensors) return value;
  TensorList list;
  for (const Tensor& tensor : value.tensors()) list.push_back(tensor.defined() ? f(tensor) : tensor);
  return list;
}

}  // namespace detail

/// A one-line summary, in which a tensor shows as its dtype and shape.
std::string to_string(const Value& value);
/// As `to_string`, but a tensor shows its elements.
std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace argand
