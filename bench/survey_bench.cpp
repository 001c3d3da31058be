// The survey group looks for cliffs: common ops at odd sizes, layouts and dtypes, by name, against libtorch.

#include "support/race.h"

namespace argand::bench {
namespace {

using Arguments = std::vector<Value>;

constexpr int64_t side = 512;
constexpr int64_t many = side * side;

// Makes operands of one dtype, each with a seed of its own.
struct Make {
  Tensor operator()(const Dims& shape) { return uniform(shape, dtype, ++seed); }
  Tensor vector() { return (*this)(many); }
  Tensor square() { return (*this)({side, side}); }
  Tensor mask() { return uniform({many}, DType::float32, ++seed) > 0; }
  Tensor positions(const Dims& shape, int64_t size) {
    return ((uniform(shape, DType::float64, ++seed) + 2) / 4 * size).to(DType::int64);
  }

  DType dtype;
  unsigned seed = 0;
};

struct Case {
  std::string op;
  std::string what;
  std::function<Arguments(Make)> arguments;
};

Arguments one_vector(Make x) { return {x.vector()}; }
Arguments two_vectors(Make x) { return {x.vector(), x.vector()}; }
Arguments positive_vector(Make x) { return {abs(x.vector())}; }

void add_cases(std::initializer_list<DType> dtypes, const std::vector<Case>& cases, double tolerance = 1e-3) {
  for (const Case& one : cases) {
    for (const DType dtype : dtypes) {
      const auto prepare = [=] {
        const Arguments args = one.arguments({dtype});
        const auto bound = default_registry().bind("aten::" + one.op, args);
        std::vector<Contender> contenders{{"Argand", [bound] { return bound.op.call(bound.args).tensors()[0]; }}};
        add_libtorch(contenders, bound.op.name(), args);
        return contenders;
      };
      race("survey", one.op + "/" + one.what + (one.what.empty() ? "" : "/") + std::string(to_string(dtype)), prepare,
           tolerance);
    }
  }
}

std::vector<Case> sizes() {
  std::vector<Case> cases;
  for (const int64_t count : {1, 100, 10'001, 1'000'003, 1 << 26}) {
    cases.push_back({"mul", std::to_string(count), [=](Make x) { return Arguments{x(count), x(count)}; }});
    cases.push_back({"sum", std::to_string(count), [=](Make x) { return Arguments{x(count)}; }});
  }
  return cases;
}

std::vector<Case> layouts() {
  std::vector<Case> cases = {{"add", "unaligned",
                              [](Make x) {
                                return Arguments{x(many + 1)[Slice(1, {})], x.vector()};
                              }},
                             {"add", "every third",
                              [](Make x) {
                                return Arguments{x(3 * many)[Slice(0, {}, 3)], x.vector()};
                              }},
                             {"add", "transposed",
                              [](Make x) {
                                return Arguments{x.square(), mT(x.square())};
                              }},
                             {"add", "row",
                              [](Make x) {
                                return Arguments{x.square(), x(side)};
                              }},
                             {"add", "column",
                              [](Make x) {
                                return Arguments{x.square(), x({side, 1})};
                              }},
                             {"add", "short row",
                              [](Make x) {
                                return Arguments{x({many / 4, 3}), x(3)};
                              }},
                             {"add", "short column",
                              [](Make x) {
                                return Arguments{x({many / 4, 3}), x({many / 4, 1})};
                              }},
                             {"add", "float64",
                              [](Make x) {
                                return Arguments{x.vector(), uniform({many}, DType::float64)};
                              }},
                             {"mul", "float32",
                              [](Make x) {
                                return Arguments{x.vector(), uniform({many}, DType::float32)};
                              }},
                             {"mul", "number",
                              [](Make x) {
                                return Arguments{x.vector(), 0.5};
                              }},
                             {"contiguous", "transposed", [](Make x) { return Arguments{mT(x.square())}; }},
                             {"clone", "", one_vector},
                             {"zeros_like", "", one_vector},
                             {"where", "",
                              [](Make x) {
                                return Arguments{x.mask(), x.vector(), x.vector()};
                              }},
                             {"roll", "",
                              [](Make x) {
                                return Arguments{x.square(), Dims{5}, Dims{1}};
                              }},
                             {"constant_pad_nd", "",
                              [](Make x) {
                                return Arguments{x.square(), Dims{3, 3}};
                              }},
                             {"stack", "last",
                              [](Make x) {
                                return Arguments{TensorList{x.vector(), x.vector()}, 1};
                              }},
                             {"index", "",
                              [](Make x) {
                                return Arguments{x.vector(), TensorList{x.positions(many, many)}};
                              }},
                             {"masked_select", "",
                              [](Make x) {
                                return Arguments{x.vector(), x.mask()};
                              }},
                             {"index_add", "", [](Make x) {
                                return Arguments{x.square(), 0, x.positions(side, side), x.square()};
                              }}};
  for (const int64_t dim : {0, 1}) {
    const std::string what = "dim " + std::to_string(dim);
    const auto add = [&](const char* op, const std::function<Arguments(Make)>& make) {
      cases.push_back({op, what, make});
    };
    for (const char* const op : {"sum", "mean", "var", "flip"})
      add(op, [=](Make x) { return Arguments{x.square(), Dims{dim}}; });
    add("cumsum", [=](Make x) { return Arguments{x.square(), dim}; });
    add("linalg_vector_norm", [=](Make x) { return Arguments{x.square(), 2, Dims{dim}}; });
    add("cat", [=](Make x) { return Arguments{TensorList{x.square(), x.square()}, dim}; });
    add("index_select", [=](Make x) { return Arguments{x.square(), dim, x.positions(side, side)}; });
    add("gather", [=](Make x) { return Arguments{x.square(), dim, x.positions({side, side}, side)}; });
    cases.push_back({"sum", what + " of short rows", [=](Make x) { return Arguments{x({many / 4, 3}), Dims{dim}}; }});
  }
  return cases;
}

std::vector<Case> products() {
  return {{"mm", "",
           [](Make x) {
             return Arguments{x({200, 300}), x({300, 250})};
           }},
          {"mm", "small",
           [](Make x) {
             return Arguments{x({8, 8}), x({8, 8})};
           }},
          {"mm", "tall",
           [](Make x) {
             return Arguments{x({8192, 8}), x({8, 8})};
           }},
          {"mm", "deep",
           [](Make x) {
             return Arguments{x({8, 8192}), x({8192, 8})};
           }},
          {"mv", "",
           [](Make x) {
             return Arguments{x.square(), x(side)};
           }},
          {"mv", "transposed",
           [](Make x) {
             return Arguments{mT(x.square()), x(side)};
           }},
          {"outer", "",
           [](Make x) {
             return Arguments{x(side), x(side)};
           }},
          {"einsum", "",
           [](Make x) {
             return Arguments{"bij,bkj->bik", TensorList{x({32, 32, 64}), x({32, 32, 64})}};
           }},
          {"conv1d", "",
           [](Make x) {
             return Arguments{x({1, 1, many / 4}), x({1, 1, 31})};
           }},
          {"conv2d", "", [](Make x) {
             return Arguments{x({2, 16, 48, 48}), x({16, 16, 3, 3})};
           }}};
}

std::vector<Case> real_only() {
  std::vector<Case> cases = {{"lt", "", two_vectors},
                             {"maximum", "", two_vectors},
                             {"div", "", two_vectors},
                             {"atan2", "", two_vectors},
                             {"pow", "",
                              [](Make x) {
                                return Arguments{abs(x.vector()), x.vector()};
                              }},
                             {"clamp", "",
                              [](Make x) {
                                return Arguments{x.vector(), -1, 1};
                              }},
                             {"nonzero", "", [](Make x) { return Arguments{x.mask()}; }},
                             {"topk", "",
                              [](Make x) {
                                return Arguments{x.vector(), 10};
                              }},
                             {"log", "", positive_vector},
                             {"sqrt", "", positive_vector}};
  for (const char* const op :
       {"exp", "sin", "tanh", "sigmoid", "erf", "abs", "round", "max", "argmax", "sort", "median"})
    cases.push_back({op, "", one_vector});
  for (const int64_t dim : {0, 1}) {
    const std::string what = "dim " + std::to_string(dim);
    for (const char* const op : {"softmax", "argmax"})
      cases.push_back({op, what, [=](Make x) { return Arguments{x.square(), dim}; }});
    for (const char* const op : {"amax", "logsumexp"})
      cases.push_back({op, what, [=](Make x) { return Arguments{x.square(), Dims{dim}}; }});
  }
  return cases;
}

const Races races([] {
  for (const auto list : {sizes, layouts, products}) add_cases({DType::float32, DType::complex64}, list());
  add_cases({DType::float32}, real_only());
  add_cases({DType::float16, DType::bfloat16, DType::int32, DType::int64, DType::uint8},
            {{"add", "", two_vectors},
             {"mul", "", two_vectors},
             {"sum", "", one_vector},
             {"to", "float32",
              [](Make x) {
                return Arguments{x.vector(), DType::float32};
              }}},
            1e-2);
  // The streams differ, so only the sizes of the numbers have to agree.
  add_cases({DType::float32, DType::complex64}, {{"randn_like", "", one_vector}, {"rand_like", "", one_vector}}, 3);
});

}  // namespace
}  // namespace argand::bench
