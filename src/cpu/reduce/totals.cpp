// Reductions whose terms are computed on the way, and never stored whole. They run unscaled, and leave the rare input
// that needs scaling to the op's decomposition.

#include "argand/decomp/totals.h"

#include <algorithm>
#include <array>

#include "argand/core/scratch.h"
#include "argand/decomp/softmax.h"
#include "cpu/elementwise/cost.h"
#include "cpu/engine/range_watch.h"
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
  void sum(Kernel kernel, Results results, int64_t cost) {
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

// Sums of squares, with a number for each result in row-major order.
template <class T>
class Squares {
 public:
  Squares(const Tensor& out, const Tensor& x, const Dims& dims)
      : out_(out), x_(x), dims_(dims), count_(static_cast<double>(detail::count_over(x, dims))) {}

  void about_zero() const {
    Terms(x_, dims_).sum(variants_of(Fn::abs2, dtype).by_complex_operands[planes_ - 1], array_of(plane_data<T>(out_)),
                         cost());
  }

  // The mean is rounded, which matters where the spread is tiny beside it. Those results are found again, from the
  // differences to their first element.
  void about_mean() const {
    const int64_t size = out_.numel();
    const detail::Scratch memory(5 * size * int64_t{sizeof(T)});
    T* const totals = plane_data<T>(out_);
    T* const means = memory.data<T>();
    T* const offsets = means + 2 * size;
    T* const careful = means + 4 * size;
    std::byte* const mean_planes[] = {bytes(means), bytes(means + size)};
    reduce(Fold::sum, {mean_planes, planes_}, dtype, x_, dims_);
    divide_array(bytes(means), dtype, size * plane_count(x_.dtype()), count_);
    Terms about(x_, dims_);
    add_planes(about, means);
    about.sum(kernels().squared_distance[planes_ - 1], array_of(totals), cost());

    const T share = static_cast<T>(count_) * 256 * std::numeric_limits<T>::epsilon();
    const T* const means_im = means + (x_.is_complex() ? size : 0);
    const auto is_close = [&](int64_t i) {
      return totals[i] < share * (means[i] * means[i] + means_im[i] * means_im[i]);
    };
    int any_is_close = 0;
    for (int64_t i = 0; i < size; ++i) any_is_close |= int{is_close(i)};
    if (any_is_close == 0) return;
    Terms shifted(x_, dims_);
    for (int plane = 0; plane < plane_count(x_.dtype()); ++plane)
      shifted.add(plane_data(x_, plane), real_dtype(x_.dtype()), x_.strides());
    std::byte* const offset_planes[] = {bytes(offsets), bytes(offsets + size)};
    shifted.sum(variants_of(Fn::sub, dtype).by_complex_operands[x_.is_complex() ? 3 : 0], {offset_planes, planes_},
                cost());
    divide_array(bytes(offsets), dtype, size * plane_count(x_.dtype()), count_);
    add_planes(shifted, offsets);
    shifted.sum(kernels().squared_deviation[planes_ - 1], array_of(careful), cost());
    for (int64_t i = 0; i < size; ++i) totals[i] = is_close(i) ? careful[i] : totals[i];
  }

 private:
  static constexpr DType dtype = dtype_of<T>;

  static std::byte* bytes(T* array) { return reinterpret_cast<std::byte*>(array); }
  static std::array<std::byte*, 1> array_of(T* plane) { return {bytes(plane)}; }
  static const TermKernels& kernels() { return kernel_table().terms[static_cast<int>(dtype)]; }
  int64_t cost() const { return cost_of(Fn::sub, x_.dtype()); }

  void add_planes(Terms& terms, T* first) const {
    for (int plane = 0; plane < plane_count(x_.dtype()); ++plane)
      terms.add(bytes(first + plane * out_.numel()), dtype, out_.strides());
  }

  const Tensor& out_;
  const Tensor& x_;
  const Dims& dims_;
  double count_;
  std::size_t planes_ = x_.is_complex() ? 2 : 1;
};

// Gives false if a square that matters has left the range.
template <class T>
bool sum_squares(const Tensor& out, const Tensor& x, const Dims& dims, bool about_mean, double divisor, bool root) {
  const RangeWatch watch;
  const Squares<T> squares(out, x, dims);
  about_mean ? squares.about_mean() : squares.about_zero();
  divide_array(plane_data(out), out.dtype(), out.numel(), divisor);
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
  const detail::Scratch ties(out.numel() * element_size(out.dtype()));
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

Value sum_of_numbers_kernel(const Call& call) {
  const auto& out = call.args[0].to<Tensor>();
  const auto& x = call.args[1].to<Tensor>();
  if (x.numel() <= out.numel()) return write_by_decomposition(call), Value();
  const Dims dims = call.args[2].to<Dims>();
  std::byte* const results[] = {plane_data(out)};
  Terms(x, dims).sum(kernel_table().terms[static_cast<int>(x.dtype())].nan_to_zero, results, 1);
  return {};
}

// Multiplies halves onto each other, as the complex rule of `prims::prod` does.
void multiply_complex(const Tensor& out, const Tensor& z, const Dims& dims) {
  const DType dtype = real_dtype(z.dtype());
  const int64_t size = element_size(dtype);
  const Kernel multiply = variants_of(Fn::mul, dtype).by_complex_operands[3];
  const detail::Scratch larger(z.numel() * size);
  const detail::Scratch smaller(z.numel() / 2 * size);
  std::byte* buffers[] = {larger.data(), smaller.data()};
  Dims shape = z.shape();
  Dims strides = z.strides();
  std::byte* from[] = {plane_data(z), plane_data(z, 1)};
  bool paired = detail::has_paired_planes(z);
  for (const int64_t dim : dims) {
    while (shape[dim] > 1) {
      const int64_t length = std::exchange(shape[dim], shape[dim] / 2);
      const Dims packed = detail::dense_strides_like(shape, strides);
      std::byte* const to[] = {buffers[0], buffers[0] + detail::checked_numel(shape) * size};
      const auto onto = [&](std::byte* const* left, const Dims& steps, int64_t right, int64_t count) {
        const Dims box = detail::with_entry(shape, dim, count);
        const int64_t offset = right * strides[dim] * size;
        const Stream streams[] = {{left[0], &box, &steps, dtype, dtype, paired && left == from},
                                  {left[1], &box, &steps, dtype, dtype},
                                  {from[0] + offset, &box, &strides, dtype, dtype, paired},
                                  {from[1] + offset, &box, &strides, dtype, dtype},
                                  {to[0], &box, &packed, dtype, dtype},
                                  {to[1], &box, &packed, dtype, dtype}};
        run_loop({box, streams, 4, multiply, cost_of(Fn::mul, z.dtype())});
      };
      onto(from, strides, length / 2, length / 2);
      if (length % 2 != 0) onto(to, packed, length - 1, 1);
      std::ranges::copy(to, from);
      std::swap(buffers[0], buffers[1]);
      strides = packed;
      paired = false;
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
  writers.real_and_complex(detail::sum_of_squares, sum_of_squares_kernel, {.may_decompose = true});
  writers.real(detail::exponential_excess, exponential_excess_kernel, {.may_decompose = true});
  writers.real(detail::sum_of_numbers, sum_of_numbers_kernel, {.may_decompose = true});
  writers.complex(detail::product_in_range, complex_product_kernel, {.may_decompose = true});
}

}  // namespace argand::cpu
