#include "support/arguments.h"

#include <cstdlib>
#include <numeric>
#include <sstream>

#include "support/harness.h"

namespace argand::test {

namespace {

using Type = Parameter::Type;

// The arguments of one call. Most tensors share a shape and a dtype, so that many calls get past their checks.
class Arguments {
 public:
  Arguments(const std::vector<std::string>& words, unsigned seed)
      : words_(words), bits_(seed), shape_(any_shape()), dtype_(any_dtype()) {}

  Value of(const Parameter& parameter) {
    if (parameter.default_value && one_in(2)) return *parameter.default_value;
    if (parameter.optional && one_in(3)) return {};
    switch (parameter.type) {
      case Type::tensor: return any_tensor(is_index(parameter));
      case Type::tensors:
      case Type::optional_tensors: return any_tensors(parameter.type == Type::optional_tensors);
      case Type::scalar: return any_scalar();
      case Type::integer: return any_integer();
      case Type::floating: return any_real();
      case Type::boolean: return one_in(2);
      case Type::ints: return any_integers();
      case Type::floats:
      case Type::scalars: return {any_real(), any_real()};
      case Type::string: return pick(words_);
      case Type::dtype: return any_dtype();
      case Type::generator: break;
    }
    return Generator(bits_());
  }

 private:
  static bool is_index(const Parameter& parameter) {
    return parameter.name.starts_with("ind") || parameter.name.ends_with("pivots");
  }

  bool one_in(unsigned count) { return bits_() % count == 0; }
  int64_t below(int64_t count) { return static_cast<int64_t>(bits_()) % count; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[bits_() % choices.size()];
  }

  // The extremes are sizes that must be refused, not ones that would fill the memory.
  int64_t any_integer() {
    using Limits = std::numeric_limits<int64_t>;
    if (one_in(12)) return pick<int64_t>({Limits::max(), Limits::min(), Limits::max() / 2, Limits::min() / 2 + 1});
    return one_in(2) ? below(3) : below(11) - 4;
  }
  double any_real() { return pick<double>({0, -0.0, 0.5, 1, -1, 2, 2.5, -3, 1e300, -1e300, inf, -inf, nan}); }
  Scalar any_scalar() {
    if (one_in(2)) return any_integer();
    if (one_in(8)) return one_in(2);
    const double re = any_real();
    return one_in(4) ? Scalar(std::complex(re, any_real())) : Scalar(re);
  }
  Dims any_integers() {
    if (one_in(5)) return shape_;
    Dims list;
    for (int64_t count = one_in(2) ? 1 + below(2) : below(5); count > 0; --count) list.push_back(any_integer());
    return list;
  }
  DType any_dtype() {
    return one_in(2) ? pick(usual_dtypes) : static_cast<DType>(below(static_cast<int64_t>(DType::complex128) + 1));
  }
  Dims any_shape() {
    Dims shape;
    const int64_t side = one_in(3) ? below(5) : -1;
    for (int64_t rank = below(5); rank > 0; --rank) shape.push_back(side >= 0 ? side : one_in(12) ? 17 : below(5));
    return shape;
  }

  Tensor any_tensor(bool is_index) {
    const Dims shape = one_in(3) ? any_shape() : shape_;
    const DType dtype = one_in(5) ? any_dtype() : is_index ? DType::int64 : dtype_;
    Tensor tensor = random_tensor(shape, dtype, bits_(), one_in(2) ? 0 : -4, 4);
    if (one_in(8) && tensor.numel() > 0 && (is_inexact(dtype) || dtype == DType::int64))
      reshape(tensor, {-1})[below(tensor.numel())] = is_inexact(dtype) ? Scalar(any_real()) : Scalar(any_integer());
    tensor = with_layout(tensor, all_layouts[below(3)]);
    if (tensor.dim() == 0 || tensor.numel() == 0 || !one_in(6)) return tensor;
    return one_in(2) ? tensor[Slice({}, {}, -1)] : expand(tensor[0], shape);
  }
  TensorList any_tensors(bool are_indices) {
    TensorList list;
    for (int64_t count = below(4); count > 0; --count)
      list.push_back(are_indices && one_in(3) ? Tensor() : any_tensor(are_indices));
    return list;
  }

  const std::vector<std::string>& words_;
  std::mt19937 bits_;
  Dims shape_;
  DType dtype_;
};

// What a string argument may be: the quoted words of the op's schema and doc line, and some that fit nothing.
std::vector<std::string> words_for(const OpEntry& op) {
  std::vector<std::string> words = {"", "{}%s", "ortho", "ij,jk->ik", "...i,...i", "ii"};
  std::istringstream text(op.schema().text() + op.doc());
  for (std::string before, word; std::getline(text, before, '"') && std::getline(text, word, '"');)
    words.insert(words.end(), 4, word);
  return words;
}

}  // namespace

std::vector<Value> random_arguments(const OpEntry& op, int call) {
  const std::vector<std::string> words = words_for(op);
  const auto first_seed = std::accumulate(op.name().begin(), op.name().end(), 0U,
                                          [](unsigned hash, char c) { return hash * 31 + static_cast<unsigned>(c); });
  Arguments random(words, first_seed + static_cast<unsigned>(call));
  std::vector<Value> args;
  for (const Parameter& parameter : op.schema().parameters()) args.push_back(random.of(parameter));
  return args;
}

int calls_per_op(int usual) {
  const char* const requested = std::getenv("ARGAND_TEST_CALLS");
  return std::max(usual, requested ? std::atoi(requested) : 0);
}

Value outcome_of(const Backend& backend, const OpEntry& op, const std::vector<Value>& args) {
  const BackendScope scope(backend);
  manual_seed(1);
  try {
    return op.call(args);
  } catch (const NotImplementedError& error) {
    return error.reason();
  } catch (const Error&) {
    return "refused";
  }
}

std::string describe_call(const OpEntry& op, const std::vector<Value>& args) {
  std::string text = op.name();
  for (const Value& arg : args) text += " " + to_string(arg);
  return text;
}

}  // namespace argand::test
