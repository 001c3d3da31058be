// Reductions whose terms are computed on the way, and never stored whole. They run unscaled, and leave the rare input
// that needs scaling to the op's decomposition.

#include "argand/decomp/totals.h"

#include <algorithm>

#include "argand/decomp/softmax.h"
#include "cpu/elementwise/cost.h"
#include "cpu/engine/range_watch.h"
#include "cpu/engine/scratch.h"
#include "cpu/kernels.h"
#include "cpu/reduce/reduce.h"
#include "cpu/reduce/reducing.h"

namespace argand::cpu {
namespace {

using detail::plane_count;
using detail::plane_data;

// The operands of a sum's terms: the tensor, and then some that have one number for each result.
class Terms {
 public:
  Terms(const Tensor& x, const Dims& dims)
      : x_(x),
        dims_(dims),
        dtype_(real_dtype(compute_dtype(x.dtype()))),
        dense_(detail::dense_strides_like(x.shape(), x.strides())) {
    for (int plane = 0; plane < plane_count(x.dtype()); ++plane) streams_[count_++] = stream_of(x, plane, dtype_);
    streams_[0].paired = detail::has_paired_planes(x);
  }

  void add(std::byte* plane, DType stored, const Dims& strides) {
    Dims& own = strides_[count_] = strides;
    for (const int64_t dim : dims_) own[dim] = 0;
    streams_[count_++] = {plane, &x_.shape(), &own, stored, dtype_};
  }

  // Sums each output of `kernel`, which heeds `Tile::repeated`, into one of `results`.
  void sum(Kernel kernel, std::span<std::byte* const> results, int64_t cost) {
    std::fill_n(streams_ + count_, results.size(), Stream{nullptr, &x_.shape(), &dense_, dtype_, dtype_});
    reduce(Fold::sum, results, dtype_,
           {x_.shape(), {streams_, count_ + results.size()}, count_, kernel, cost, nullptr, true}, dims_);
  }

 private:
  static constexpr std::size_t capacity = 7;

  const Tensor& x_;
  const Dims& dims_;
  DType dtype_;
  Dims dense_;
  Dims strides_[capacity];
  Stream streams_[capacity];
  std::size_t count_ = 0;
};

// Gives false if a square that matters has left the range.
template <class T>
bool sum_squares(const Tensor& out, const Tensor& x, const Dims& dims, bool about_mean, double divisor, bool root) {
  const RangeWatch watch;
  const auto planes = static_cast<std::size_t>(plane_count(x.dtype()));
  const int64_t cost = cost_of(Fn::sub, x.dtype());
  const Scratch memory(about_mean ? 2 * out.numel() * int64_t{sizeof(T)} : 0);
  Terms terms(x, dims);
  if (about_mean) {
    std::byte* const means[] = {memory.data(), memory.data() + out.numel() * int64_t{sizeof(T)}};
    for (int plane = 0; plane < plane_count(x.dtype()); ++plane)
      terms.add(plane_data(x, plane), real_dtype(x.dtype()), x.strides());
    terms.sum(variants_of(Fn::sub, out.dtype()).by_complex_operands[x.is_complex() ? 3 : 0], {means, planes}, cost);
    for (std::byte* const mean : std::span(means, planes)) {
      divide_array(mean, out.dtype(), out.numel(), static_cast<double>(detail::count_over(x, dims)));
      terms.add(mean, out.dtype(), out.strides());
    }
  }
  std::byte* const result = plane_data(out);
  terms.sum(about_mean ? kernel_table().terms[static_cast<int>(out.dtype())].squared_deviation[planes - 1]
                       : variants_of(Fn::abs2, out.dtype()).by_complex_operands[planes - 1],
            {&result, 1}, cost);
  divide_array(result, out.dtype(), out.numel(), divisor);
  const std::span totals(plane_data<T>(out), static_cast<std::size_t>(out.numel()));
  const auto is_tiny = [](T total) { return total < T(sizeof(T) == sizeof(float) ? 0x1p-100 : 0x1p-960); };
  if (watch.saw(RangeWatch::overflow) || (watch.saw(RangeWatch::underflow) && std::ranges::any_of(totals, is_tiny)))
    return false;
  for (T& total : root ? totals : totals.first(0)) total = std::sqrt(total);
  return true;
}

Value sum_of_squares_kernel(const Call& call) {
  const auto& out = call.args[0].to<Tensor>();
  const auto& x = call.args[1].to<Tensor>();
  const auto plain = out.dtype() == DType::float32 ? sum_squares<float> : sum_squares<double>;
  if (x.numel() <= out.numel() || !plain(out, x, call.args[2].to<Dims>(), call.args[3].to<bool>(),
                                         call.args[4].to<double>(), call.args[5].to<bool>()))
    write_by_decomposition(call);
  return {};
}

Value exponential_excess_kernel(const Call& call) {
  const auto& out = call.args[0].to<Tensor>();
  const auto& x = call.args[1].to<Tensor>();
  const auto& peak = call.args[2].to<Tensor>();
  if (x.numel() <= out.numel()) return write_by_decomposition(call), Value();
  const Dims dims = call.args[3].to<Dims>();
  const Scratch ties(out.numel() * element_size(out.dtype()));
  Terms terms(x, dims);
  terms.add(plane_data(peak), peak.dtype(), peak.strides());
  std::byte* const results[] = {plane_data(out), ties.data()};
  terms.sum(kernel_table().terms[static_cast<int>(x.dtype())].exponential_and_tie, results,
            cost_of(Fn::exp, x.dtype()));
  detail::visit_float_type(x.dtype(), [&]<class T>(T /*type*/) {
    T* const totals = plane_data<T>(out);
    for (int64_t i = 0, count = out.numel(); i < count; ++i) totals[i] += ties.data<T>()[i] - 1;
  });
  return {};
}

// Multiplies halves onto each other, as the complex rule of `prims::prod` does.
void multiply_complex(const Tensor& out, const Tensor& z, const Dims& dims) {
  const DType dtype = real_dtype(z.dtype());
  const int64_t size = element_size(dtype);
  const Kernel multiply = variants_of(Fn::mul, dtype).by_complex_operands[3];
  const Scratch memory(z.numel() * size);
  Dims shape = z.shape();
  Dims strides = z.strides();
  std::byte* from[] = {plane_data(z), plane_data(z, 1)};
  std::byte* const to[] = {memory.data(), memory.data() + z.numel() / 2 * size};
  std::optional<Dims> packed;
  for (const int64_t dim : dims) {
    for (; shape[dim] > 1; shape[dim] /= 2) {
      if (!packed) packed = detail::dense_strides_like(detail::with_entry(shape, dim, shape[dim] / 2), strides);
      const auto onto = [&](std::byte* const* left, const Dims& steps, int64_t right, int64_t count) {
        const Dims box = detail::with_entry(shape, dim, count);
        const bool paired = from[0] != to[0] && detail::has_paired_planes(z);
        const int64_t offset = right * strides[dim] * size;
        const Stream streams[] = {{left[0], &box, &steps, dtype, dtype, paired && left == from},
                                  {left[1], &box, &steps, dtype, dtype},
                                  {from[0] + offset, &box, &strides, dtype, dtype, paired},
                                  {from[1] + offset, &box, &strides, dtype, dtype},
                                  {to[0], &box, &*packed, dtype, dtype},
                                  {to[1], &box, &*packed, dtype, dtype}};
        run_loop({box, streams, 4, multiply, cost_of(Fn::mul, z.dtype())});
      };
      onto(from, strides, shape[dim] / 2, shape[dim] / 2);
      if (shape[dim] % 2 != 0) onto(to, *packed, shape[dim] - 1, 1);
      std::ranges::copy(to, from);
      strides = *packed;
    }
  }
  const Dims row_major = detail::row_major_strides(shape);
  const Stream streams[] = {{from[0], &shape, &strides, dtype, dtype},
                            {from[1], &shape, &strides, dtype, dtype},
                            {plane_data(out), &shape, &row_major, dtype, dtype},
                            {plane_data(out, 1), &shape, &row_major, dtype, dtype}};
  run_loop({shape, streams, 2, nullptr});
}

Value complex_product_kernel(const Call& call) {
  const RangeWatch watch;
  multiply_complex(call.args[0].to<Tensor>(), call.args[1].to<Tensor>(), call.args[2].to<Dims>());
  if (watch.saw(RangeWatch::either)) write_by_decomposition(call);
  return {};
}

}  // namespace

void add_total_kernels(const Writers& writers) {
  writers.real_and_complex(detail::sum_of_squares, sum_of_squares_kernel);
  writers.real(detail::exponential_excess, exponential_excess_kernel);
  writers.complex(detail::product_in_range, complex_product_kernel);
}

}  // namespace argand::cpu
