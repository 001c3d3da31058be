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
  Tensor cube() { return (*this)({64, 64, 64}); }
  Tensor invertible(const Dims& shape) { return (*this)(shape) + 2 * shape.back() * eye(shape.back()); }
  Tensor definite(const Dims& shape) {
    const Tensor root = invertible(shape);
    return matmul(root, conj(mT(root)));
  }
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

// The arguments are made from `x`, and only if the case is selected.
#define ARGAND_CASE(op, what, ...)                                            \
  Case {                                                                      \
    op, what, [=]([[maybe_unused]] Make x) { return Arguments{__VA_ARGS__}; } \
  }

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
    const std::string what = std::to_string(count);
    cases.insert(cases.end(), {ARGAND_CASE("mul", what, x(count), x(count)), ARGAND_CASE("sum", what, x(count))});
  }
  return cases;
}

std::vector<Case> layouts() {
  return {ARGAND_CASE("add", "unaligned", x(many + 1)[Slice(1, {})], x.vector()),
          ARGAND_CASE("add", "every third", x(3 * many)[Slice(0, {}, 3)], x.vector()),
          ARGAND_CASE("add", "transposed", x.square(), mT(x.square())),
          ARGAND_CASE("add", "row", x.square(), x(side)),
          ARGAND_CASE("add", "column", x.square(), x({side, 1})),
          ARGAND_CASE("add", "short row", x({many / 4, 3}), x(3)),
          ARGAND_CASE("add", "short column", x({many / 4, 3}), x({many / 4, 1})),
          ARGAND_CASE("add", "float64", x.vector(), uniform({many}, DType::float64)),
          ARGAND_CASE("mul", "float32", x.vector(), uniform({many}, DType::float32)),
          ARGAND_CASE("mul", "number", x.vector(), 0.5),
          ARGAND_CASE("contiguous", "transposed", mT(x.square())),
          ARGAND_CASE("contiguous", "permuted", permute(x.cube(), {2, 0, 1})),
          ARGAND_CASE("clone", "", x.vector()),
          ARGAND_CASE("zeros_like", "", x.vector()),
          ARGAND_CASE("roll", "", x.square(), Dims{5}, Dims{1}),
          ARGAND_CASE("fft_fftshift", "", x.square()),
          ARGAND_CASE("constant_pad_nd", "", x.square(), Dims{3, 3}),
          ARGAND_CASE("stack", "last", TensorList{x.vector(), x.vector()}, 1),
          ARGAND_CASE("cat", "many", TensorList(256, x(many / 256))),
          ARGAND_CASE("repeat", "", x({64, 64}), Dims{8, 8}),
          ARGAND_CASE("repeat_interleave", "", x(many / 4), 4),
          ARGAND_CASE("tril", "", x.square()),
          ARGAND_CASE("diag_embed", "", x(side))};
}

std::vector<Case> composites() {
  return {ARGAND_CASE("addcmul", "", x.vector(), x.vector(), x.vector()),
          ARGAND_CASE("lerp", "", x.vector(), x.vector(), 0.25),
          ARGAND_CASE("pow", "cube", x.vector(), 3),
          ARGAND_CASE("sinc", "", x.vector()),
          ARGAND_CASE("isclose", "", x.vector(), x.vector()),
          ARGAND_CASE("nan_to_num", "", x.vector()),
          ARGAND_CASE("diff", "", x.vector()),
          ARGAND_CASE("mean", "", x.vector()),
          ARGAND_CASE("mean", "rows of 16", x({many / 16, 16}), Dims{1}),
          ARGAND_CASE("sum", "rows of 32", x({many / 32, 32}), Dims{1}),
          ARGAND_CASE("trapezoid", "", x.vector()),
          ARGAND_CASE("std", "", x.vector()),
          ARGAND_CASE("cumsum", "", x.vector(), 0),
          ARGAND_CASE("count_nonzero", "", x.vector()),
          ARGAND_CASE("linalg_vector_norm", "", x.vector()),
          ARGAND_CASE("linalg_cross", "", x({many / 4, 3}), x({many / 4, 3}))};
}

std::vector<Case> indexing() {
  return {ARGAND_CASE("where", "", x.mask(), x.vector(), x.vector()),
          ARGAND_CASE("masked_fill", "", x.vector(), x.mask(), 0),
          ARGAND_CASE("masked_select", "", x.vector(), x.mask()),
          ARGAND_CASE("index", "", x.vector(), TensorList{x.positions(many, many)}),
          ARGAND_CASE("index_put", "", x.vector(), TensorList{x.positions(many, many)}, x.vector(), true),
          ARGAND_CASE("index_add", "", x.square(), 0, x.positions(side, side), x.square()),
          ARGAND_CASE("scatter_add", "", x.square(), 1, x.positions({side, side}, side), x.square())};
}

std::vector<Case> along_each_dim() {
  std::vector<Case> cases;
  for (const int64_t dim : {0, 1}) {
    const std::string what = "dim " + std::to_string(dim);
    for (const char* const op : {"sum", "mean", "var", "flip"})
      cases.push_back(ARGAND_CASE(op, what, x.square(), Dims{dim}));
    cases.insert(cases.end(),
                 {ARGAND_CASE("cumsum", what, x.square(), dim), ARGAND_CASE("prod", what, 1 + x.square() / side, dim),
                  ARGAND_CASE("linalg_vector_norm", what, x.square(), 2, Dims{dim}),
                  ARGAND_CASE("cat", what, TensorList{x.square(), x.square()}, dim),
                  ARGAND_CASE("index_select", what, x.square(), dim, x.positions(side, side)),
                  ARGAND_CASE("gather", what, x.square(), dim, x.positions({side, side}, side)),
                  ARGAND_CASE("sum", what + " of short rows", x({many / 4, 3}), Dims{dim})});
  }
  return cases;
}

std::vector<Case> products() {
  return {ARGAND_CASE("mm", "", x({200, 300}), x({300, 250})),
          ARGAND_CASE("mm", "small", x({8, 8}), x({8, 8})),
          ARGAND_CASE("mm", "tall", x({8192, 8}), x({8, 8})),
          ARGAND_CASE("mm", "deep", x({8, 8192}), x({8192, 8})),
          ARGAND_CASE("mm", "deep rows", x({8, 8192}), mT(x({8, 8192}))),
          ARGAND_CASE("mm", "deep columns", mT(x({8192, 8})), x({8192, 8})),
          ARGAND_CASE("mm", "deep, 20 by 20", x({20, 8192}), mT(x({20, 8192}))),
          ARGAND_CASE("mv", "", x.square(), x(side)),
          ARGAND_CASE("mv", "transposed", mT(x.square()), x(side)),
          ARGAND_CASE("outer", "", x(side), x(side)),
          ARGAND_CASE("kron", "", x({256, 256}), x({2, 2})),
          ARGAND_CASE("einsum", "", "bij,bkj->bik", TensorList{x({32, 32, 64}), x({32, 32, 64})}),
          ARGAND_CASE("conv1d", "", x({1, 1, many / 4}), x({1, 1, 31})),
          ARGAND_CASE("conv2d", "", x({2, 16, 48, 48}), x({16, 16, 3, 3}))};
}

std::vector<Case> factorisations() {
  std::vector<Case> cases;
  for (const Dims& shape : {Dims{256, 4, 4}, Dims{32, 16, 16}, Dims{1, 96, 96}}) {
    const std::string what = std::to_string(shape[0]) + " of size " + std::to_string(shape[1]);
    for (const char* const op : {"linalg_qr", "linalg_svdvals", "linalg_pinv", "linalg_inv", "linalg_slogdet"})
      cases.push_back(ARGAND_CASE(op, what, x.invertible(shape)));
    for (const char* const op : {"linalg_eigh", "linalg_cholesky"})
      cases.push_back(ARGAND_CASE(op, what, x.definite(shape)));
    cases.push_back(ARGAND_CASE("linalg_matrix_exp", what, x(shape) / 4));
  }
  return cases;
}

std::vector<Case> real_only() {
  std::vector<Case> cases = {ARGAND_CASE("pow", "", abs(x.vector()), x.vector()),
                             ARGAND_CASE("erfinv", "", x.vector() / 2),
                             ARGAND_CASE("digamma", "", x.vector() + 3),
                             ARGAND_CASE("clamp", "", x.vector(), -1, 1),
                             ARGAND_CASE("topk", "", x.vector(), 10),
                             ARGAND_CASE("histc", "", x.positions(many, 100).to(x.dtype)),
                             ARGAND_CASE("bincount", "", x.positions(many, 100)),
                             ARGAND_CASE("searchsorted", "", sort(x(1000)).values, x.vector()),
                             ARGAND_CASE("avg_pool2d", "", x({1, 1, side, side}), Dims{2, 2}),
                             ARGAND_CASE("to", "int16", x.vector(), DType::int16),
                             ARGAND_CASE("any", "", x.vector() > 2),
                             ARGAND_CASE("logical_and", "", x.mask(), x.mask())};
  for (const char* const op : {"nonzero", "sum"}) cases.push_back(ARGAND_CASE(op, "mask", x.mask()));
  for (const char* const op : {"lt", "maximum", "div", "atan2", "hypot", "remainder", "polar"})
    cases.push_back(ARGAND_CASE(op, "", x.vector(), x.vector()));
  for (const char* const op : {"log", "log10", "log1p", "sqrt", "rsqrt"})
    cases.push_back(ARGAND_CASE(op, "", abs(x.vector())));
  for (const char* const op : {"exp", "sin", "tanh", "sigmoid", "erf", "erfc", "abs", "relu", "round", "isnan", "max",
                               "argmax", "sort", "median"})
    cases.push_back(ARGAND_CASE(op, "", x.vector()));
  for (const int64_t dim : {0, 1}) {
    const std::string what = "dim " + std::to_string(dim);
    for (const char* const op : {"softmax", "log_softmax", "argmax", "max", "sort", "cummax"})
      cases.push_back(ARGAND_CASE(op, what, x.square(), dim));
    for (const char* const op : {"amax", "logsumexp"}) cases.push_back(ARGAND_CASE(op, what, x.square(), Dims{dim}));
  }
  return cases;
}

std::vector<Case> other_dtypes() {
  return {ARGAND_CASE("add", "", x.vector(), x.vector()), ARGAND_CASE("mul", "", x.vector(), x.vector()),
          ARGAND_CASE("sum", "", x.vector()), ARGAND_CASE("to", "float32", x.vector(), DType::float32)};
}

std::vector<Case> several_passes() {
  return {ARGAND_CASE("lgamma", "", x.vector() + 3),
          ARGAND_CASE("nansum", "", x.vector()),
          ARGAND_CASE("addr", "", x.square(), x(side), x(side)),
          ARGAND_CASE("floor_divide", "integers", x.positions(many, 1000), 7),
          ARGAND_CASE("softmax", "16", x(16), 0),
          ARGAND_CASE("tril", "4x4", x({4, 4}))};
}

const Races races([] {
  for (const auto list : {sizes, layouts, composites, indexing, along_each_dim, products, factorisations})
    add_cases({DType::float32, DType::complex64}, list());
  add_cases({DType::float32}, real_only());
  add_cases({DType::float16, DType::bfloat16, DType::int32, DType::int64, DType::uint8}, other_dtypes(), 1e-2);
  add_cases({DType::float32}, several_passes());
  // The streams differ, so only the sizes of the numbers have to agree.
  add_cases({DType::float32, DType::complex64},
            {ARGAND_CASE("randn_like", "", x.vector()), ARGAND_CASE("rand_like", "", x.vector())}, 3);
});

#undef ARGAND_CASE

}  // namespace
}  // namespace argand::bench
