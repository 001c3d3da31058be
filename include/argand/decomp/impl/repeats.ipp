#include <algorithm>
#include <bit>

#include "argand/decomp/repeats.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/indexing.h"
#include "argand/ops/product.h"
#include "argand/ops/shape.h"

namespace argand::detail {
namespace {

Tensor distinct_of(const Tensor& x) {
  const Distinct part(x.shape(), x.strides());
  return make_view(x, part.shape, part.strides, part.shift);
}

// From a function of `distinct_of(x)` to that of x.
Tensor spread_like(const Tensor& x, const Tensor& mapped) {
  const Distinct part(x.shape(), x.strides());
  return make_view(contiguous(mapped), x.shape(), part.spread_strides, part.spread_shift);
}

const Tensor* first_inflated(Args args) {
  for (const Value& arg : args) {
    for (const Tensor& tensor : arg.tensors()) {
      if (tensor.defined() && is_inflated(tensor)) return &tensor;
    }
  }
  return nullptr;
}

bool is_one_number(const Tensor& x) { return x.numel() > 0 && Distinct(x.shape(), x.strides()).count == 1; }

class OnDistinct final : public Mode {
 public:
  Value handle(const Call& call) override {
    const bool maps =
        (call.op.elementwise() && call.op.purity() == Purity::pure) || call.op.name() == op::to_dtype.name();
    const Tensor* model = maps ? first_inflated(call.args) : nullptr;
    for (const Value& arg : model ? call.args : Args()) {
      if (arg.is_tensor() && is_one_number(*model) && is_inflated(arg.to<Tensor>())) model = &arg.to<Tensor>();
    }
    if (!model) return pass_on(call);
    const Distinct part(model->shape(), model->strides());
    std::vector<Value> args(call.args.begin(), call.args.end());
    for (Value& arg : args) {
      if (!arg.is_tensor() || arg.to<Tensor>().dim() == 0) continue;
      const Tensor x = arg.to<Tensor>();
      if (is_one_number(x) && broadcast_shapes(x.shape(), model->shape()) == model->shape()) {
        arg = make_view(x, part.shape, Dims::filled(part.shape.size(), 0));
      } else if (x.shape() == model->shape() &&
                 Distinct(x.shape(), x.strides()).spread_strides == part.spread_strides) {
        arg = distinct_of(x);
      } else {
        return pass_on(call);
      }
    }
    const Value result = call.op.call(args);
    if (call.op.schema().return_kind() == ReturnKind::in_place) return call.args[0];
    return map_tensors(result, [&](const Tensor& mapped) { return spread_like(*model, mapped); });
  }
};

Value run_on_distinct(const Function& body, const Call& call) {
  const Value result = [&] {
    const OnDistinct mode;
    return body(call);
  }();
  return map_tensors(result, [](const Tensor& x) { return is_inflated(x) ? clone(x) : x; });
}

const Value* argument_called(const Call& call, std::initializer_list<std::string_view> names) {
  const std::vector<Parameter>& parameters = call.op.schema().parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (std::ranges::count(names, parameters[i].name) > 0) return &call.args[i];
  }
  return nullptr;
}

// `back` is negative. The results are joined there, or later if `joined_after` dimensions behind it have been dropped.
Value run_in_two(const Call& call, std::size_t operands, int64_t back, int64_t size, int64_t rank,
                 int64_t joined_after) {
  const auto half = [&](int64_t first, int64_t last) {
    std::vector<Value> args(call.args.begin(), call.args.end());
    for (Value& arg : std::span(args).first(operands)) {
      const Tensor x = arg.to<Tensor>();
      if (x.dim() >= -back && x.size(back) != 1) arg = slice(x, back, first, last);
    }
    return call.op.call(args);
  };
  const Value front = half(0, cut_of(size));
  const Value rest = half(cut_of(size), size);
  const Value* const keepdim = argument_called(call, {"keepdim"});
  const Tensor* next = rest.tensors().data();
  return map_tensors(front, [&](const Tensor& part) {
    const bool keeps = keepdim ? keepdim->to<bool>() : part.dim() == rank;
    return cat({part, *next++}, keeps ? back : back + joined_after);
  });
}

void add_pieces(std::vector<TensorList>& pieces, const TensorList& operands) {
  if (std::ranges::none_of(operands, is_inflated)) return pieces.push_back(operands);
  int64_t dim = 0;
  while (operands[0].size(dim) == 1) ++dim;
  const int64_t size = operands[0].size(dim);
  for (const auto& [first, last] : {std::pair(int64_t{0}, cut_of(size)), {cut_of(size), size}}) {
    TensorList part;
    for (const Tensor& x : operands) part.push_back(slice(x, dim, first, last));
    add_pieces(pieces, part);
  }
}

}  // namespace

Tensor read_as(const Tensor& x, DType dtype) {
  return x.dtype() != dtype && is_inflated(x) ? spread_like(x, distinct_of(x).to(dtype)) : x.to(dtype);
}

int64_t cut_of(int64_t size) { return static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(size - 1))); }

std::vector<TensorList> pieces_of(const TensorList& operands) {
  std::vector<TensorList> pieces;
  add_pieces(pieces, operands);
  return pieces;
}

Tally::Tally(const Tensor& x) : values(flatten(is_inflated(x) ? distinct_of(x) : x)) {
  if (values.numel() == x.numel()) return;
  counts = zeros(values.shape(), DType::int64);
  const Tensor one = ones({}, DType::int64);
  const Tensor places = spread_like(x, arange(values.numel()));
  for (const TensorList& piece : pieces_of({places}))
    index_add_(counts, 0, flatten(piece[0]), expand(one, {piece[0].numel()}));
  values = where(counts > 0, values, make_view(x, {1}, {0}));
}

Function on_distinct(Function body) {
  return [body = std::move(body)](const Call& call) {
    return first_inflated(call.args) ? run_on_distinct(body, call) : body(call);
  };
}

Dims named_dims(const Call& call, int64_t rank) {
  const Value* const given = argument_called(call, {"dim", "dims"});
  const Dims dims = !given || given->is_none() ? Dims()
                    : given->is_scalar()       ? Dims(given->to<int64_t>())
                                               : given->to<Dims>();
  return dims.empty() ? Dims::range(0, rank) : wrap_dims(dims, rank);
}

Function by_slabs(Function body, std::size_t operands, JoinedDims joined) {
  return [=](const Call& call) {
    const Args cut = call.args.first(operands);
    if (!first_inflated(cut)) return body(call);
    int64_t rank = 0;
    for (const Value& arg : cut) rank = std::max(rank, arg.to<Tensor>().dim());
    const Dims together = joined(call, rank);
    Dims shape = Dims::filled(rank, 1);
    for (const Value& arg : cut) {
      Dims own = concat(Dims::filled(rank - arg.to<Tensor>().dim(), 1), arg.to<Tensor>().shape());
      for (const int64_t dim : together) own[dim] = 1;
      shape = broadcast_shapes(shape, own);
    }
    const int64_t dim = std::ranges::max_element(shape) - shape.begin();
    if (shape[dim] <= 1) return run_on_distinct(body, call);
    return run_in_two(call, operands, dim - rank, shape[dim], rank,
                      std::ranges::count_if(together, [&](int64_t other) { return other > dim; }));
  };
}

Tensor grouped_product(const Tensor& a, const Tensor& b, int64_t batch, int64_t terms) {
  const int64_t rows_end = a.dim() - terms;
  const auto count = [](const Tensor& x, int64_t first, int64_t last) {
    return checked_numel(x.shape().slice(first, last));
  };
  const Dims left{count(a, 0, batch), count(a, batch, rows_end), count(a, rows_end, a.dim())};
  const Dims right{left[0], left[2], count(b, batch + terms, b.dim())};
  const auto is_written_out = [](const Tensor& x, const Dims& shape) {
    return is_inflated(x) && !view_strides(x.shape(), x.strides(), shape);
  };
  const bool cuts_a = terms > 0 && is_written_out(a, left);
  if (!cuts_a && (terms == 0 || !is_written_out(b, right))) {
    const Tensor x = reshape(a, left);
    const Tensor y = reshape(b, right);
    return reshape(terms == 0 ? x * y : bmm(x, y),
                   concat(a.shape().slice(0, rows_end), b.shape().slice(batch + terms, b.dim())));
  }
  // The longest dimension of that operand is cut. These are its places in a, b and the result, or -1.
  const Dims& shape = (cuts_a ? a : b).shape();
  const int64_t dim = std::ranges::max_element(shape) - shape.begin();
  const int64_t term = dim - (cuts_a ? rows_end : batch);
  const Dims places = dim < batch    ? Dims{dim, dim, dim}
                      : term < 0     ? Dims{dim, -1, dim}
                      : term < terms ? Dims{rows_end + term, batch + term, -1}
                                     : Dims{-1, dim, rows_end + term - terms};
  const auto half = [&](int64_t first, int64_t last) {
    return grouped_product(places[0] < 0 ? a : slice(a, places[0], first, last),
                           places[1] < 0 ? b : slice(b, places[1], first, last), batch, terms);
  };
  const Tensor front = half(0, cut_of(shape[dim]));
  const Tensor rest = half(cut_of(shape[dim]), shape[dim]);
  return places[2] < 0 ? front + rest : cat({front, rest}, places[2]);
}

}  // namespace argand::detail
