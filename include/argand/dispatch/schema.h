#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/value.h"

namespace argand {

/// How a result relates to the first argument.
enum class ReturnKind : std::uint8_t {
  fresh,     ///< New memory.
  view,      ///< It may share the argument's memory. Written `-> Tensor(a)`.
  in_place,  ///< The argument itself, changed. Written `-> Tensor(a!)`, or by ending the name with `_`.
};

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
    generator
  };

  std::string name;
  Type type = Type::tensor;
  bool optional = false;
  bool keyword_only = false;
  int64_t repeat = 1;  ///< The N of `int[N]`: how many entries one integer stands for.
  std::optional<Value> default_value;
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
  ReturnKind return_kind() const { return return_kind_; }

  /// Every argument in order, with defaults filled in. Throws TypeError if the call does not fit.
  std::vector<Value> bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const;

 private:
  std::string text_;
  std::string name_;
  std::vector<Parameter> parameters_;
  ReturnKind return_kind_ = ReturnKind::fresh;
};

namespace detail {

/// Throws ValueError unless `name` is `namespace::name[.overload]`.
void check_op_name(std::string_view name);

}  // namespace detail
}  // namespace argand
