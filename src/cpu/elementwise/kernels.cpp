// From a planned elementwise call to the loop engine.

#include "cpu/elementwise/kernels.h"

#include <atomic>
#include <cstring>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "cpu/engine/loop.h"
#include "cpu/engine/tuning.h"
#include "cpu/kernels.h"

namespace argand::cpu {
namespace {

using detail::ElementwisePlan;
using detail::Form;

// The streams of one call, and the memory of its constants.
class Streams {
 public:
  void add(const Tensor& tensor, DType computed, bool as_complex) {
    const detail::TensorImpl& impl = tensor.impl();
    const DType stored = real_dtype(impl.dtype);
    direct_ &= stored == computed;
    streams_[count_++] = {detail::plane_data(tensor), &impl.shape, &impl.strides, stored, computed};
    if (!as_complex) return;
    if (!is_complex(impl.dtype)) return add(0, computed);
    streams_[count_ - 1].paired = !impl.is_contiguous && detail::has_paired_planes(tensor);
    streams_[count_++] = {detail::plane_data(tensor, 1), &impl.shape, &impl.strides, stored, computed};
  }

  void add_im(const Tensor& tensor, DType computed) { streams_[count_++] = stream_of(tensor, 1, computed); }

  void add(const Scalar& number, DType computed) {
    direct_ = false;
    detail::write_element(constants_[count_], computed, number);
    streams_[count_] = {constants_[count_], nullptr, nullptr, computed, computed};
    ++count_;
  }

  std::span<const Stream> all() const { return {streams_, count_}; }
  /// Whether no stream needs converting or repeating.
  bool direct() const { return direct_; }

 private:
  static constexpr std::size_t capacity = 8;

  Stream streams_[capacity];
  alignas(double) std::byte constants_[capacity][sizeof(double)];
  std::size_t count_ = 0;
  bool direct_ = true;
};

const detail::Variants<Kernel>& variants_of(Fn fn, DType dtype) {
  return kernel_table().elementwise[static_cast<int>(fn)][static_cast<int>(real_dtype(dtype))];
}

Tensor private_copy(const Tensor& tensor) {
  Tensor copy = detail::make_tensor(tensor.shape(), tensor.dtype());
  copy_elements(copy, tensor);
  return copy;
}

// It runs before the division, so that an in-place op that throws has changed nothing.
void check_divisor(const Value& divisor, DType dtype) {
  std::atomic<bool> has_zero = divisor.is_scalar() && divisor.to<int64_t>() == 0;
  if (divisor.is_tensor()) {
    const Kernel find_zero = detail::visit_plane_type(dtype, []<class T>(T /*type*/) -> Kernel {
      return [](const Tile& tile) {
        bool found = false;
        for (int64_t i = 0; i < tile.count; ++i) found |= reinterpret_cast<const T*>(tile.planes[0])[i] == 0;
        if (found) *static_cast<std::atomic<bool>*>(const_cast<void*>(tile.context)) = true;
      };
    });
    inspect(divisor.to<Tensor>(), dtype, find_zero, &has_zero);
  }
  ARGAND_CHECK(!has_zero, FromData<ValueError>,
               "integer division by zero; convert to floating point to get inf or NaN");
}

// The commonest call needs no plan: small contiguous operands of one shape and one dtype, which is also the one that
// it computes in and gives. Any other call gets an undefined tensor.
Tensor run_if_plain(Fn fn, std::size_t count, Args args) {
  const detail::TensorImpl& model = args[0].to<Tensor>().impl();
  const DType real = real_dtype(model.dtype);
  const bool has_im = is_complex(model.dtype);
  if (model.numel == 0 || model.numel > tuning::small_work || real < DType::float32) return {};
  if (args.size() > count && (args[count].to<Scalar>().dtype() != DType::int64 || args[count].to<int64_t>() != 1))
    return {};
  const Kernel kernel = variants_of(fn, real).by_complex_operands[has_im ? (1U << count) - 1 : 0];
  std::byte* planes[8];
  std::size_t used = 0;
  const auto add = [&](const Tensor& tensor) {
    planes[used++] = detail::plane_data(tensor);
    if (has_im) planes[used++] = detail::plane_data(tensor, 1);
  };
  for (const Value& arg : args.first(count)) {
    const detail::TensorImpl& operand = arg.to<Tensor>().impl();
    if (!kernel || operand.dtype != model.dtype || !operand.is_contiguous || operand.shape != model.shape) return {};
    add(arg.to<Tensor>());
  }
  Tensor result = detail::make_tensor(model.shape, model.dtype);
  const std::size_t inputs = used;
  add(result);
  run_arrays(kernel, {planes, used}, inputs, real, model.numel);
  return result;
}

bool may_be_plain(const detail::ElementwiseOp& op) {
  const detail::Typing typing = detail::row_of(op.fn).typing;
  return op.form == Form::tensor && typing.gives == detail::Typing::Gives::same && op.fn != Fn::where &&
         op.fn != Fn::sincos;
}

}  // namespace

int64_t cost_of(Fn fn, DType dtype) {
  const detail::Typing::Takes takes = detail::row_of(fn).typing.takes;
  const bool is_heavy =
      takes == detail::Typing::Takes::floating || fn == Fn::pow || fn == Fn::fmod || fn == Fn::remainder;
  return ((is_heavy ? 8 : 1) * element_size(dtype) + 3) / 4;
}

detail::Variants<Kernel>::Found kernel_for(const ElementwisePlan& plan) {
  const auto found = variants_of(plan.fn, plan.compute).find(plan.complex_operands);
  ARGAND_CHECK(found.body, NotImplementedError, "the CPU has no kernel for {}", plan.compute);
  return found;
}

void run_elementwise(const ElementwisePlan& plan, std::span<const Tensor> outputs, bool fresh) {
  const int64_t numel = outputs[0].numel();
  if (numel == 0) return;
  if (is_integer(plan.compute) && (plan.fn == Fn::div || plan.fn == Fn::fmod || plan.fn == Fn::remainder)) {
    check_divisor(plan.operands[1], plan.compute);
  }
  const auto [kernel, complex_operands] = kernel_for(plan);
  Streams streams;
  Tensor copies[detail::max_operands];
  for (int i = 0; i < plan.count; ++i) {
    const DType computed = plan.operand_dtype(i, false);
    const bool as_complex = (complex_operands >> i & 1U) != 0;
    if (plan.operands[i].is_scalar()) {
      const auto& number = plan.operands[i].to<Scalar>();
      streams.add(number.real(), computed);
      if (as_complex) streams.add(number.imag(), computed);
      continue;
    }
    const auto& tensor = plan.operands[i].to<Tensor>();
    if (!fresh && detail::write_clobbers(outputs[0], tensor)) copies[i] = private_copy(tensor);
    streams.add(copies[i].defined() ? copies[i] : tensor, computed, as_complex);
  }
  const std::size_t inputs = streams.all().size();
  for (const Tensor& output : outputs) {
    streams.add(output, plan.result == DType::bool_ ? DType::bool_ : real_dtype(plan.compute), is_complex(plan.result));
  }
  if (numel <= tuning::small_work && plan.uniform && streams.direct() && outputs[0].is_contiguous()) {
    return run_contiguous({plan.shape, streams.all(), inputs, kernel}, numel);
  }
  const bool takes_repeats =
      kernel_table()
          .takes_repeats[static_cast<int>(plan.fn)][static_cast<int>(real_dtype(plan.compute))][complex_operands];
  Loop loop{plan.shape, streams.all(), inputs, kernel, cost_of(plan.fn, plan.compute), nullptr, takes_repeats};
  loop.bypasses_cache = fresh && numel * element_size(plan.result) >= tuning::too_large_to_cache;
  run_loop(loop);
}

void copy_elements(const Tensor& destination, const Tensor& source) {
  const DType dtype = destination.dtype();
  if (destination.numel() == 0) return;
  if (destination.numel() <= tuning::small_work && source.dtype() == dtype && destination.is_contiguous() &&
      source.is_contiguous() && source.numel() == destination.numel() && !detail::may_overlap(destination, source)) {
    const auto bytes = static_cast<std::size_t>(source.numel() * detail::plane_size(dtype));
    for (int plane = 0; plane < detail::plane_count(dtype); ++plane)
      std::memcpy(detail::plane_data(destination, plane), detail::plane_data(source, plane), bytes);
    return;
  }
  // Without a kernel for both planes at once, writing re must not change the source of im.
  const bool by_plane = dtype == DType::complex32;
  if (by_plane ? detail::may_overlap(destination, source) : detail::write_clobbers(destination, source)) {
    return copy_elements(destination, private_copy(source));
  }
  const bool both_planes = is_complex(dtype) && !by_plane;
  const auto run = [&](const Streams& streams, Kernel kernel) {
    const std::size_t inputs = streams.all().size() - (both_planes ? 2 : 1);
    run_loop({destination.shape(), streams.all(), inputs, kernel, cost_of(Fn::copy, dtype)});
  };
  Streams streams;
  if (dtype == DType::bool_ && source.is_complex()) {
    const DType wide = real_dtype(compute_dtype(source.dtype()));
    streams.add(source, wide, true);
    streams.add(0, wide);
    streams.add(0, wide);
    streams.add(destination, dtype, false);
    return run(streams, variants_of(Fn::ne, wide).by_complex_operands[3]);
  }
  streams.add(source, real_dtype(dtype), both_planes);
  streams.add(destination, real_dtype(dtype), both_planes);
  const Kernel copy = variants_of(Fn::copy, dtype).by_complex_operands[both_planes ? 1 : 0];
  if (!by_plane) return run(streams, detail::may_overlap(destination, source) ? copy : nullptr);
  Streams im;
  source.is_complex() ? im.add_im(source, DType::float16) : im.add(0, DType::float16);
  im.add_im(destination, DType::float16);
  run(streams, copy);
  run(im, copy);
}

void add_elementwise_kernels(Registry& registry) {
  for (const detail::ElementwiseOp& op : detail::elementwise_ops()) {
    const auto plain_operands = static_cast<std::size_t>(may_be_plain(op) ? detail::row_of(op.fn).operands : 0);
    const Function kernel = [fn = op.fn, form = op.form, in_place = op.in_place(), plain_operands](const Call& call) {
      if (Tensor plain = plain_operands > 0 ? run_if_plain(fn, plain_operands, call.args) : Tensor(); plain.defined())
        return Value(std::move(plain));
      const ElementwisePlan plan(fn, form, call.args);
      Value result = in_place ? call.args[0] : plan.new_result(false);
      // A real result stored in a complex tensor leaves it no imaginary part.
      const bool clears_im = in_place && !is_complex(plan.result) && is_complex(result);
      if (clears_im) {
        const Value real = plan.new_result(false);
        run_elementwise(plan, real.tensors(), true);
        copy_elements(result.to<Tensor>(), real.to<Tensor>());
      } else {
        run_elementwise(plan, result.tensors(), !in_place);
      }
      return result;
    };
    const detail::Implementation implementation{.function = kernel, .checks_arguments = true};
    registry.fill(op.name, detail::SlotKind::real_kernel, "cpu", implementation);
    if (op.form == Form::primitive) {
      registry.fill(op.name, detail::SlotKind::real_kernel, "reference", implementation);
    } else if (variants_of(op.fn, DType::float32).takes_complex()) {
      registry.fill(op.name, detail::SlotKind::complex_kernel, "cpu", implementation);
    }
  }
}

}  // namespace argand::cpu
