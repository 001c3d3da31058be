#include <algorithm>
#include <charconv>
#include <locale>
#include <sstream>
#include <tuple>

#include "argand/core/check.h"
#include "argand/dispatch/op.h"
#include "argand/dispatch/schema.h"

namespace argand {
namespace {

using Type = Parameter::Type;

struct TypeName {
  std::string_view name;
  Type type;
  Value::Kind kind;
};

// In the order of `Type`.
constexpr TypeName type_names[] = {{"Tensor", Type::tensor, Value::Kind::tensor},
                                   {"Tensor[]", Type::tensors, Value::Kind::tensors},
                                   {"Tensor?[]", Type::optional_tensors, Value::Kind::tensors},
                                   {"Scalar", Type::scalar, Value::Kind::scalar},
                                   {"int", Type::integer, Value::Kind::scalar},
                                   {"float", Type::floating, Value::Kind::scalar},
                                   {"bool", Type::boolean, Value::Kind::scalar},
                                   {"int[]", Type::ints, Value::Kind::ints},
                                   {"str", Type::string, Value::Kind::string},
                                   {"ScalarType", Type::dtype, Value::Kind::dtype},
                                   {"Generator", Type::generator, Value::Kind::generator},
                                   {"float[]", Type::floats, Value::Kind::numbers},
                                   {"Scalar[]", Type::scalars, Value::Kind::numbers}};

// Also by the names that PyTorch's schemas use.
std::optional<DType> dtype_named(std::string_view name) {
  constexpr std::pair<std::string_view, DType> others[] = {
      {"short", DType::int16},      {"int", DType::int32},         {"long", DType::int64},
      {"half", DType::float16},     {"float", DType::float32},     {"double", DType::float64},
      {"cfloat", DType::complex64}, {"cdouble", DType::complex128}};
  for (const auto& [other, dtype] : others) {
    if (name == other) return dtype;
  }
  for (const DType dtype : all_dtypes) {
    if (name == to_string(dtype)) return dtype;
  }
  return {};
}

std::optional<Value> coerce_to_numbers(const Parameter& parameter, const Value& value) {
  std::vector<Scalar> list;
  if (value.is_scalar()) {
    list.assign(static_cast<std::size_t>(parameter.repeat), value.to<Scalar>());
  } else if (value.kind() == Value::Kind::ints) {
    list.assign(value.to<Dims>().begin(), value.to<Dims>().end());
  } else if (value.kind() == Value::Kind::numbers) {
    list = value.to<std::vector<Scalar>>();
  } else {
    return {};
  }
  if (parameter.type == Type::floats) {
    if (std::ranges::any_of(list, &Scalar::is_complex)) return {};
    for (Scalar& number : list) number = number.to<double>();
  }
  return std::optional<Value>(std::in_place, list);
}

std::string_view name_of(Type type) { return type_names[static_cast<int>(type)].name; }

// `value` as the parameter's type, if it can stand for one.
std::optional<Value> coerce(const Parameter& parameter, const Value& value) {
  const auto when = [&](bool fits) { return fits ? std::optional<Value>(std::in_place, value) : std::nullopt; };
  const auto made = [](Value converted) { return std::optional<Value>(std::in_place, std::move(converted)); };
  const auto is_number = [&](DType dtype) { return value.is_scalar() && value.to<Scalar>().dtype() == dtype; };
  if (value.is_none()) return when(parameter.optional);
  switch (parameter.type) {
    case Type::integer: return when(is_number(DType::int64));
    case Type::floating: return is_number(DType::int64) ? made(value.to<double>()) : when(is_number(DType::float64));
    case Type::boolean: return when(is_number(DType::bool_));
    case Type::floats:
    case Type::scalars: return coerce_to_numbers(parameter, value);
    case Type::dtype:
      if (const auto named = value.kind() == Value::Kind::string ? dtype_named(value.to<std::string>()) : std::nullopt)
        return made(*named);
      break;
    case Type::ints:
      if (is_number(DType::int64)) return made(Dims::filled(parameter.repeat, value.to<int64_t>()));
      break;
    case Type::tensors:
    case Type::optional_tensors:
      if (value.kind() == Value::Kind::ints && value.to<Dims>().empty()) return made(TensorList());
      break;
    default: break;
  }
  return when(value.kind() == detail::kind_of(parameter.type));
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

  std::vector<Parameter> results() {
    skip_spaces();
    expect("->");
    std::vector<Parameter> list;
    if (!token("(")) {
      list.push_back(type());
    } else if (!token(")")) {
      do {
        list.push_back(type());
        skip_spaces();
        list.back().name = word();
      } while (token(","));
      expect(")");
    }
    skip_spaces();
    return list;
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
      result.default_value = coerce(result, literal(result.type));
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
      result.alias = identifier("an alias name, as in Tensor(a)");
      result.is_written = take("!");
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
      refuse(
          "a type: Tensor, Tensor[], Scalar, Scalar[], int, int[], float, float[], bool, str, ScalarType or Generator");
    }
    result.type = known->type;
    return result;
  }

  Value literal(Type type) {
    if (token("None")) return {};
    if (take("True")) return true;
    if (take("False")) return false;
    if (take("\"")) {
      const std::size_t start = at_;
      at_ = std::min(text_.find('"', at_), text_.size());
      expect("\"");
      return std::string(text_.substr(start, at_ - 1 - start));
    }
    if (type == Type::dtype) return std::string(word());
    if (!take("[")) return number();
    if (token("]")) return Dims();
    Dims integers;
    std::vector<Scalar> numbers;
    do {
      type == Type::ints ? integers.push_back(integer()) : numbers.push_back(number());
    } while (token(","));
    expect("]");
    return type == Type::ints ? Value(integers) : Value(numbers);
  }

  Scalar number() {
    skip_spaces();
    const std::string_view digits = text_.substr(at_, text_.find_first_of(",)] \t\n", at_) - at_);
    const auto taken = [&](const Scalar& value) { return at_ += digits.size(), value; };
    int64_t whole = 0;
    if (const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), whole);
        error == std::errc() && end == digits.data() + digits.size())
      return taken(whole);
    using Limits = std::numeric_limits<double>;
    if (digits == "inf" || digits == "-inf") return taken(digits == "inf" ? Limits::infinity() : -Limits::infinity());
    if (digits == "nan") return taken(Limits::quiet_NaN());
    std::istringstream stream{std::string(digits)};  // libc++ has no from_chars for double.
    stream.imbue(std::locale::classic());
    double real = 0;
    if (!(stream >> real) || !stream.eof()) refuse("a number, None, True, False, a string or a list");
    return taken(real);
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
};

}  // namespace

Schema::Schema(std::string_view text) : text_(text) {
  Parser parser(text);
  name_ = parser.op_name();
  parameters_ = parser.parameters();
  results_ = parser.results();
  parser.expect_end();
  const auto link_to_first = [&](Parameter* result, bool writes) {
    const bool has_tensor = !parameters_.empty() && parameters_[0].type == Type::tensor;
    ARGAND_CHECK(has_tensor || !writes, ValueError, "{} works in place, so its first parameter must be a Tensor", text);
    if (!has_tensor) return;
    Parameter& first = parameters_[0];
    if (first.alias.empty()) first.alias = first.name;
    first.is_written |= writes;
    if (result) std::tie(result->alias, result->is_written) = std::pair(first.alias, writes);
  };
  for (Parameter& result : results_) {
    if (result.alias.empty()) continue;
    const auto source = std::ranges::find(parameters_, result.alias, &Parameter::alias);
    if (source == parameters_.end()) {
      link_to_first(&result, result.is_written);
    } else {
      source->is_written |= result.is_written;
    }
    return_kind_ = std::max(return_kind_, result.is_written ? ReturnKind::in_place : ReturnKind::view);
  }
  if (base_name().ends_with('_')) {
    const bool gives_self = !results_.empty() && results_[0].type == Type::tensor && results_[0].alias.empty();
    link_to_first(gives_self ? results_.data() : nullptr, true);
    return_kind_ = ReturnKind::in_place;
  }
}

std::optional<std::vector<Value>> Schema::try_bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs,
                                                   std::string* reason) const {
  const auto refuse = [&](auto why) {
    if (reason) *reason = why();
    return std::nullopt;
  };
  const auto positional = static_cast<std::size_t>(std::ranges::count(parameters_, false, &Parameter::keyword_only));
  if (args.size() > positional)
    return refuse(
        [&] { return fmt::format("got {} positional arguments, but takes at most {}", args.size(), positional); });
  const Value* given[detail::max_parameters] = {};
  for (std::size_t i = 0; i < args.size(); ++i) given[i] = &args[i];
  for (const Keyword& keyword : kwargs) {
    const auto named = std::ranges::find(parameters_, keyword.name, &Parameter::name);
    if (named == parameters_.end()) return refuse([&] { return fmt::format("has no parameter '{}'", keyword.name); });
    if (std::exchange(given[named - parameters_.begin()], &keyword.value))
      return refuse([&] { return fmt::format("got '{}' twice", keyword.name); });
  }
  std::vector<Value> bound;
  bound.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) {
    const Value* const value = given[bound.size()];
    std::optional<Value> fitted = value ? coerce(parameter, *value) : parameter.default_value;
    if (!fitted) {
      return refuse([&] {
        return value ? fmt::format("'{}' must be {}, but got {}", parameter.name, name_of(parameter.type),
                                   to_string(*value))
                     : fmt::format("'{}' is missing", parameter.name);
      });
    }
    bound.push_back(std::move(*fitted));
  }
  return bound;
}

std::vector<Value> Schema::bind(const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const {
  std::string reason;
  std::optional<std::vector<Value>> bound = try_bind(args, kwargs, &reason);
  if (!bound) throw TypeError(reason);
  return std::move(*bound);
}

Value::Kind detail::kind_of(Parameter::Type type) { return type_names[static_cast<int>(type)].kind; }

void detail::check_op_name(std::string_view name) {
  Parser parser(name);
  parser.op_name();
  parser.expect_end();
}

}  // namespace argand
