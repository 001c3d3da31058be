// libtorch as a peer. Ops have the same names and arguments there, so one bridge serves them all.

#include "support/race.h"

#ifdef ARGAND_BENCH_LIBTORCH

#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/mul.h>
#include <c10/core/InferenceMode.h>

#ifdef ARGAND_BENCH_OPENBLAS
#include <cblas.h>
#endif

#include <algorithm>

namespace argand::bench {
namespace {

// In the order of DType.
constexpr at::ScalarType torch_dtypes[] = {
    at::kBool,     at::kByte,  at::kChar,   at::kShort,       at::kInt,          at::kLong,         at::kHalf,
    at::kBFloat16, at::kFloat, at::kDouble, at::kComplexHalf, at::kComplexFloat, at::kComplexDouble};

std::vector<int64_t> list_of(const Dims& dims) { return {dims.begin(), dims.end()}; }

// The same window on an interleaved copy of as much memory as the tensor spans.
at::Tensor to_torch(const Tensor& tensor) {
  Dims strides = tensor.strides();
  for (int64_t& stride : strides) stride /= detail::has_paired_planes(tensor) ? 2 : 1;
  const int64_t offset = tensor.storage_offset() % 16;
  const Dims span{offset + detail::extent_of(tensor.shape(), strides).last};
  const Tensor memory =
      tensor.is_complex() ? Tensor(as_interleaved(empty(span, tensor.dtype()))) : empty(span, tensor.dtype());
  Dims steps = strides;
  for (int64_t& step : steps) step *= memory.stride(0);
  const Tensor window = copy_(detail::make_view(memory, tensor.shape(), steps, offset * memory.stride(0)), tensor);
  return at::from_blob(
      detail::plane_data(window), list_of(tensor.shape()), list_of(strides), [memory](void* /*data*/) {},
      at::dtype(torch_dtypes[static_cast<int>(tensor.dtype())]));
}

Tensor from_torch(const at::Tensor& given) {
  const at::Tensor dense = given.resolve_conj().contiguous();
  const auto dtype = static_cast<DType>(std::ranges::find(torch_dtypes, dense.scalar_type()) - torch_dtypes);
  return clone(detail::borrow_blob(dense.data_ptr(), dtype, true, dense.sizes().vec(), {}, {}));
}

c10::IValue to_torch(const Value& value, const c10::Argument& parameter) {
  switch (value.kind()) {
    case Value::Kind::tensor: return to_torch(value.to<Tensor>());
    case Value::Kind::ints: return list_of(value.to<Dims>());
    case Value::Kind::string: return value.to<std::string>();
    case Value::Kind::dtype: return torch_dtypes[static_cast<int>(value.to<DType>())];
    case Value::Kind::scalar:
      if (value.to<Scalar>().dtype() == DType::bool_) return value.to<bool>();
      return value.to<Scalar>().dtype() == DType::int64 ? c10::IValue(value.to<int64_t>()) : value.to<double>();
    case Value::Kind::tensors: {
      c10::impl::GenericList list(parameter.type()->containedType(0));
      for (const Tensor& tensor : value.tensors()) list.push_back(tensor.defined() ? to_torch(tensor) : c10::IValue());
      return list;
    }
    default: return {};
  }
}

}  // namespace

void set_peer_threads() {
  at::set_num_threads(num_threads());
#ifdef ARGAND_BENCH_OPENBLAS
  openblas_set_num_threads(num_threads());  // It is linked first, so it is libtorch's BLAS too.
#endif
}

void add_libtorch(std::vector<Contender>& contenders, const std::string& op, const std::vector<Value>& args) {
  static const c10::InferenceMode no_autograd;
  set_peer_threads();
  const std::size_t dot = std::min(op.find('.'), op.size());
  const c10::OperatorHandle handle = c10::Dispatcher::singleton().findSchemaOrThrow(
      op.substr(0, dot).c_str(), op.c_str() + std::min(dot + 1, op.size()));
  std::vector<c10::IValue> stack;
  for (const c10::Argument& parameter : handle.schema().arguments())
    stack.push_back(stack.size() < args.size() ? to_torch(args[stack.size()], parameter)
                                               : parameter.default_value().value());
  std::function<at::Tensor()> call = [=] {
    std::vector<c10::IValue> used = stack;
    handle.callBoxed(used);
    return used[0].toTensor();
  };
  // The race of call overheads must not charge libtorch for boxing.
  if (op == "aten::mul.Tensor") call = [a = stack[0].toTensor(), b = stack[1].toTensor()] { return at::mul(a, b); };
  contenders.push_back({"libtorch", [=] { return from_torch(call()); }, true, [=] { call(); }});
}

}  // namespace argand::bench

#else

void argand::bench::set_peer_threads() {}
void argand::bench::add_libtorch(std::vector<Contender>& /*contenders*/, const std::string& /*op*/,
                                 const std::vector<Value>& /*args*/) {}

#endif
