#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/value.h"

namespace argand {

/// How the results relate to the arguments. `Schema::results` tells it for each.
enum class ReturnKind : std::uint8_t {
  fresh,     ///< New memory.
  view,      ///< It may share an argument's memory. Written `-> Tensor(a)`.
  in_place,  ///< An argument itself, changed. Written `-> Tensor(a!)`, or by ending the name with `_`.
};

/// A parameter, or a result.
struct Parameter {
  enum class Type : std::uint8_t {
    tensor,
    tensors,
    optional_tensors,
    scalar,
    integer,
    floating,
    boolean,
    ints,
    string,
    dtype,
    generator,
    floats,
    scalars
  };

  std::string name;
  Type type = Type::tensor;
  bool optional = false;
  bool keyword_only = false;
  int64_t repeat = 1;  ///< The N of `int[N]`: how many entries one integer stands for.
  std::optional<Value> default_value;
  std::string alias =
      {};  ///< The `a` of `Tensor(a)`. A result may share the memory of the parameter that has the same.
  bool is_written = false;  ///< `Tensor(a!)`, or the first parameter and result of an op whose name ends with `_`.
};

struct Keyword {
  std::string name;
  Value value;
};

/// An op's signature in PyTorch's notation: `aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor`.
class Schema {
 public:
  /// Parses `text`. A ValueError points at the place that is malformed.
  explicit Schema(std::string_view text);

  const std::string& text() const { return text_; }
  /// `namespace::name[.overload]`.
  const std::string& name() const { return name_; }
  /// `namespace::name`.
  std::string_view base_name() const { return std::string_view(name_).substr(0, name_.find('.')); }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  /// Their names may be empty.
  const std::vector<Parameter>& results() const { return results_; }
  ReturnKind return_kind() const { return return_kind_; }

  /// Every argument in order, with defaults filled in. Throws TypeError if the call does not fit.
  std::vector<Value> bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const;

 private:
  friend class Registry;

  /// The same, or else none, with the cause in `reason` unless that is null.
  std::optional<std::vector<Value>> try_bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs,
                                             std::string* reason) const;

  std::string text_;
  std::string name_;
  std::vector<Parameter> parameters_;
  std::vector<Parameter> results_;
  ReturnKind return_kind_ = ReturnKind::fresh;
};

namespace detail {

/// Throws ValueError unless `name` is `namespace::name[.overload]`.
void check_op_name(std::string_view name);

/// The kind of value that an argument or a result of this type is.
Value::Kind kind_of(Parameter::Type type);

/// The result that tensor number `index` of a call's value belongs to. In a list of them, the last counts.
inline const Parameter& result_at(const Schema& schema, std::size_t index) {
  return index < schema.results().size() ? schema.results()[index] : schema.results().back();
}

/// Calls `f` with each tensor that a call may write.
template <class F>
void for_each_written(const Schema& schema, Args args, F f) {
  for (std::size_t i = 0; i < args.size(); ++i) {
    for (const Tensor& tensor : args[i].tensors()) {
      if (schema.parameters()[i].is_written && tensor.defined()) f(tensor);
    }
  }
}

}  // namespace detail
}  // namespace argand
