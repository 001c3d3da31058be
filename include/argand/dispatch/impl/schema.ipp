#include <algorithm>
#include <charconv>

#include "argand/core/check.h"
#include "argand/dispatch/op.h"
#include "argand/dispatch/schema.h"

namespace argand {
namespace {

using Type = Parameter::Type;

struct TypeName {
  std::string_view name;
  Type type;
};

constexpr TypeName type_names[] = {
    {"Tensor", Type::tensor},    {"Tensor[]", Type::tensors},   {"Tensor?[]", Type::optional_tensors},
    {"Scalar", Type::scalar},    {"int", Type::integer},        {"float", Type::floating},
    {"bool", Type::boolean},     {"int[]", Type::ints},         {"str", Type::string},
    {"ScalarType", Type::dtype}, {"Generator", Type::generator}};

std::string_view name_of(Type type) { return type_names[static_cast<int>(type)].name; }

// `value` as the parameter's type, if it can stand for one.
std::optional<Value> coerce(const Parameter& parameter, const Value& value) {
  const auto when = [&](bool fits) { return fits ? std::optional<Value>(std::in_place, value) : std::nullopt; };
  const auto made = [](Value converted) { return std::optional<Value>(std::in_place, std::move(converted)); };
  const auto is_number = [&](DType dtype) { return value.is_scalar() && value.to<Scalar>().dtype() == dtype; };
  if (value.is_none()) return when(parameter.optional);
  switch (parameter.type) {
    case Type::tensor: return when(value.is_tensor());
    case Type::scalar: return when(value.is_scalar());
    case Type::integer: return when(is_number(DType::int64));
    case Type::floating: return is_number(DType::int64) ? made(value.to<double>()) : when(is_number(DType::float64));
    case Type::boolean: return when(is_number(DType::bool_));
    case Type::string: return when(value.kind() == Value::Kind::string);
    case Type::dtype: return when(value.kind() == Value::Kind::dtype);
    case Type::generator: return when(value.kind() == Value::Kind::generator);
    case Type::ints:
      if (is_number(DType::int64)) return made(Dims::filled(parameter.repeat, value.to<int64_t>()));
      return when(value.kind() == Value::Kind::ints);
    default:
      if (value.kind() == Value::Kind::ints && value.to<Dims>().empty()) return made(TensorList());
      return when(value.kind() == Value::Kind::tensors);
  }
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  std::string op_name() {
    std::string name(identifier("a namespace, as in dsp::smooth"));
    expect("::");
    name += "::" + std::string(identifier("a name"));
    if (!take(".")) return name;
    const std::string_view overload = identifier("an overload name");
    if (overload == "default") refuse("no .default: the default overload has no suffix");
    return name + "." + std::string(overload);
  }

  std::vector<Parameter> parameters() {
    std::vector<Parameter> list;
    bool keyword_only = false;
    expect("(");
    if (token(")")) return list;
    do {
      if (!keyword_only && token("*")) {
        keyword_only = true;
        continue;
      }
      Parameter next = parameter();
      next.keyword_only = keyword_only;
      if (std::ranges::count(list, next.name, &Parameter::name) > 0) refuse("a parameter name that is not taken");
      if (list.size() == detail::max_parameters) refuse(fmt::format("at most {} parameters", detail::max_parameters));
      list.push_back(std::move(next));
    } while (token(","));
    expect(")");
    return list;
  }

  ReturnKind results() {
    skip_spaces();
    expect("->");
    annotation_ = ReturnKind::fresh;
    if (!token("(")) {
      type();
    } else if (!token(")")) {
      do {
        type();
        skip_spaces();
        word();
      } while (token(","));
      expect(")");
    }
    skip_spaces();
    return annotation_;
  }

  void expect_end() {
    if (at_ != text_.size()) refuse("the end");
  }

 private:
  Parameter parameter() {
    Parameter result = type();
    skip_spaces();
    result.name = identifier("a parameter name");
    if (token("=")) {
      result.default_value = coerce(result, literal());
      if (!result.default_value) refuse(fmt::format("a default of type {}", name_of(result.type)));
    }
    return result;
  }

  Parameter type() {
    Parameter result;
    skip_spaces();
    const std::size_t start = at_;
    std::string name(word());
    if (take("(")) {
      identifier("an alias name, as in Tensor(a)");
      annotation_ = take("!") ? ReturnKind::in_place : ReturnKind::view;
      expect(")");
    }
    if (take("?[]")) {
      name += "?[]";
    } else if (take("[")) {
      if (!take("]")) {
        result.repeat = integer();
        if (result.repeat < 1 || result.repeat > max_rank) refuse("a length from 1 to 64");
        expect("]");
      }
      name += "[]";
    }
    result.optional = take("?");
    const auto* const known = std::ranges::find(type_names, name, &TypeName::name);
    if (known == std::end(type_names)) {
      at_ = start;
      refuse("a type: Tensor, Tensor[], Scalar, int, int[], float, bool, str, ScalarType or Generator");
    }
    result.type = known->type;
    return result;
  }

  Value literal() {
    if (token("None")) return {};
    if (take("True")) return true;
    if (take("False")) return false;
    if (take("\"")) {
      const std::size_t start = at_;
      at_ = std::min(text_.find('"', at_), text_.size());
      expect("\"");
      return std::string(text_.substr(start, at_ - 1 - start));
    }
    if (!take("[")) return number();
    Dims list;
    if (token("]")) return list;
    do {
      list.push_back(integer());
    } while (token(","));
    expect("]");
    return list;
  }

  Scalar number() {
    skip_spaces();
    const char* const first = text_.data() + at_;
    int64_t whole = 0;
    double real = 0;
    const auto as_whole = std::from_chars(first, text_.data() + text_.size(), whole);
    const auto as_real = std::from_chars(first, text_.data() + text_.size(), real);
    if (as_real.ec != std::errc()) refuse("a number, None, True, False, a string or a list");
    at_ += static_cast<std::size_t>(as_real.ptr - first);
    return as_whole.ec == std::errc() && as_whole.ptr == as_real.ptr ? Scalar(whole) : Scalar(real);
  }

  int64_t integer() {
    const Scalar value = number();
    if (value.dtype() != DType::int64) refuse("an integer");
    return value.to<int64_t>();
  }

  std::string_view word() {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const std::size_t start = at_;
    while (at_ < text_.size() && (is_letter(text_[at_]) || (at_ > start && is_digit(text_[at_])))) ++at_;
    return text_.substr(start, at_ - start);
  }

  std::string_view identifier(std::string_view what) {
    const std::string_view found = word();
    if (found.empty()) refuse(what);
    return found;
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size()); }

  bool take(std::string_view expected) {
    const bool found = text_.substr(at_).starts_with(expected);
    if (found) at_ += expected.size();
    return found;
  }

  bool token(std::string_view expected) {
    skip_spaces();
    return take(expected);
  }

  void expect(std::string_view expected) {
    if (!take(expected)) refuse(fmt::format("'{}'", expected));
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    detail::fail<ValueError>("malformed op name or schema: expected {}\n  {}\n  {}^", expected, text_,
                             std::string(at_, ' '));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  ReturnKind annotation_ = ReturnKind::fresh;
};

}  // namespace

Schema::Schema(std::string_view text) : text_(text) {
  Parser parser(text);
  name_ = parser.op_name();
  parameters_ = parser.parameters();
  return_kind_ = parser.results();
  parser.expect_end();
  if (base_name().ends_with('_')) return_kind_ = ReturnKind::in_place;
  ARGAND_CHECK(return_kind_ != ReturnKind::in_place || (!parameters_.empty() && parameters_[0].type == Type::tensor),
               ValueError, "{} works in place, so its first parameter must be a Tensor", text);
}

std::vector<Value> Schema::bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const {
  const auto positional = static_cast<std::size_t>(std::ranges::count(parameters_, false, &Parameter::keyword_only));
  ARGAND_CHECK(args.size() <= positional, TypeError, "got {} positional arguments, but takes at most {}", args.size(),
               positional);
  std::vector<const Value*> given(parameters_.size());
  for (std::size_t i = 0; i < args.size(); ++i) given[i] = &args[i];
  for (const Keyword& keyword : kwargs) {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(parameters_, keyword.name, &Parameter::name) - parameters_.begin());
    ARGAND_CHECK(position < given.size(), TypeError, "has no parameter '{}'", keyword.name);
    ARGAND_CHECK(!given[position], TypeError, "got '{}' twice", keyword.name);
    given[position] = &keyword.value;
  }
  std::vector<Value> bound;
  bound.reserve(given.size());
  for (const Parameter& parameter : parameters_) {
    const Value* const value = given[bound.size()];
    ARGAND_CHECK(value || parameter.default_value, TypeError, "'{}' is missing", parameter.name);
    std::optional<Value> fitted = value ? coerce(parameter, *value) : parameter.default_value;
    ARGAND_CHECK(fitted, TypeError, "'{}' must be {}, but got {}", parameter.name, name_of(parameter.type),
                 to_string(*value));
    bound.push_back(std::move(*fitted));
  }
  return bound;
}

void detail::check_op_name(std::string_view name) {
  Parser parser(name);
  parser.op_name();
  parser.expect_end();
}

}  // namespace argand
