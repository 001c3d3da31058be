// Every transform, as calls of one op on lines that fit a group. `compile` sees those, and chains them.

#include "gpu/kernels.h"

#include "argand/decomp/fft.h"
#include "argand/ops/operators.h"
#include "argand/ops/shape.h"
#include "gpu/fft/chain.h"
#include "gpu/fft/line.h"

namespace argand::gpu {

namespace {

using detail::concat;
using detail::with_entry;

constinit Op fft_mirror{"argand::_fft_mirror(Tensor self, bool forward) -> Tensor",
                        "From the transform of a real line's pairs to its spectrum, or the other way."};

int64_t mirrored_size(const Tensor& self, bool forward) { return self.size(-1) + (forward ? 1 : -1); }

void write_mirrored(const Tensor& out, const Tensor& self, bool forward) {
  const Gpu& gpu = Gpu::of(out);
  const int64_t points = std::min(out.size(-1), self.size(-1));
  Launch(gpu, out.shape())
      .tensor("out", out)
      .tensor("in", self, with_entry(self.strides(), self.dim() - 1, 0))
      .coordinate("k", out.dim() - 1)
      .table("roots", table_of(gpu, Table::roots, 2 * points, real_dtype(out.dtype())))
      .number("root_bits", root_bits(2 * points), DType::int32)
      .number("points", points)
      .number("given", self.size(-1))
      .number("step", self.stride(-1))
      .run(fmt::format(R"(#define Real {}
  const long own = (k == given ? 0 : k) * step, far = (points - k == given ? 0 : points - k) * step;
  const bool is_real = given > points && k == 0;
  const Real a = in[own], a_im = is_real ? 0 : in_im[own], b = in[far], b_im = is_real ? 0 : in_im[far];
{}  const Real root = c, root_im = c_im;
  {{
    const Real c = root_im, c_im = -root;
{}    *out = re, *out_im = im;
  }}
)",
                       type_name(out.dtype()), root_statements("k", ""), mirror_statements(forward)));
}

Dims last_replaced(const Dims& dims, const Dims& last) { return concat(dims.slice(0, dims.size() - 1), last); }

// Of a result like `x`, with lines of `size`.
Dims strides_like(const Tensor& x, int64_t size) {
  return detail::dense_strides_like(last_replaced(x.shape(), size), x.strides());
}

bool fits_a_group(const Tensor& x, int64_t points) {
  return LinePlan::of(Gpu::of(x), points, real_dtype(x.dtype())).has_value();
}

// Index j1 n2 + j2 goes to k1 + n1 k2, by transforms over j1, a turn by j2 k1, and transforms over j2.
Tensor by_passes(const Tensor& x, const Dims& lengths, const Dims& strides, bool forward, double scale) {
  const int64_t first = lengths[0];
  if (lengths.size() == 1) return dispatch(fft_lines, x, first, first, strides, forward, false, scale, false);
  const Tensor columns = mT(unflatten(x, -1, {first, x.size(-1) / first}));
  const Tensor turned =
      dispatch(fft_lines, columns, first, first, strides_like(columns, first), forward, false, 1.0, true);
  const Dims split = last_replaced(strides, {strides.back(), strides.back() * first});
  return view(mT(by_passes(mT(turned), lengths.slice(1, lengths.size()), split, forward, scale)), x.shape());
}

// Along the last dimension. The inverse takes its passes in reverse, so that it starts on the lines where the forward
// transform ends.
Tensor complex_lines(const Tensor& x, const Dims& strides, bool forward, double scale) {
  const Gpu& gpu = Gpu::of(x);
  const int64_t n = x.size(-1);
  const DType real = real_dtype(x.dtype());
  Dims lengths = passes_of(gpu, n, real);
  if (!forward) std::ranges::reverse(lengths);
  if (!lengths.empty()) return by_passes(x, lengths, strides, forward, scale);
  // Bluestein's. The chirp's spectrum is symmetric, so that of its conjugate is its conjugate.
  const auto table = [&](Table kind) {
    return forward ? table_of(gpu, kind, n, real) : conj(table_of(gpu, kind, n, real));
  };
  const auto transform = [](const Tensor& z, bool way, double factor) {
    return complex_lines(z, strides_like(z, z.size(-1)), way, factor);
  };
  const Tensor chirp = table(Table::chirp);
  const Tensor spectrum = transform(detail::resized_along(x * chirp, -1, chirp_padding(n)), true, 1);
  return narrow(transform(spectrum * table(Table::chirp_spectrum), false, scale), -1, 0, n) * chirp;
}

Tensor from_real_lines(const Tensor& x, int64_t size, const Dims& strides, double scale) {
  const int64_t n = x.size(-1);
  const bool is_paired = n % 2 == 0 && size == n / 2 + 1;
  if (fits_a_group(x, is_paired ? n / 2 : n))
    return dispatch(fft_lines, x, n, size, strides, true, false, scale, false);
  if (!is_paired) return narrow(complex_lines(x, strides_like(x, n), true, scale), -1, 0, size);
  const Tensor pairs = ComplexTensor(slice(x, -1, 0, {}, 2), slice(x, -1, 1, {}, 2));
  return dispatch(fft_mirror, complex_lines(pairs, strides_like(x, n / 2), true, scale), true);
}

Tensor to_real_lines(const Tensor& x, int64_t n, const Dims& strides, double scale) {
  if (fits_a_group(x, n % 2 == 0 ? n / 2 : n)) return dispatch(fft_lines, x, n, n, strides, false, true, scale, false);
  if (n % 2 == 0) {
    const Tensor pairs = complex_lines(dispatch(fft_mirror, x, false), strides_like(x, n / 2), false, scale);
    return flatten(stack({real(pairs), imag(pairs)}, -1), -2);
  }
  // Each missing entry adds the conjugate of what its mirror image does.
  const Tensor weighted = where(arange(x.size(-1)) == 0, real(x), x * 2);
  return real(complex_lines(detail::resized_along(weighted, -1, n), strides_like(x, n), false, scale));
}

// A forward transform goes from the last dimension to the first, and an inverse one back.
Tensor transform(const Tensor& self, const Tensor& model, const Dims& given_dims, int64_t normalization, bool forward) {
  Dims dims = detail::fft_dims(self, given_dims);
  if (self.numel() == 0 || dims.empty())
    return copy_(empty(model.shape(), model.dtype()), self.numel() > 0 ? self : zeros({}));
  const double scale = detail::fft_scale((model.is_complex() ? self : model).shape(), dims, normalization);
  std::sort(dims.begin(), dims.end() - int{self.is_complex() != model.is_complex()});
  if (forward) std::ranges::reverse(dims);
  Tensor x = self.to(compute_dtype(self.dtype()));
  for (const int64_t dim : dims) {
    const bool is_last = dim == dims.back();
    const bool to_real = is_last && !model.is_complex();
    const int64_t size = to_real || !x.is_complex() ? model.size(dim) : x.size(dim);
    const Dims order = concat(detail::other_dims(dim, x.dim()), dim);
    const Dims strides = detail::pick(detail::row_major_strides(with_entry(x.shape(), dim, size)), order);
    const Tensor lines = permute(x, order);
    const double factor = is_last ? scale : 1;
    x = movedim(to_real          ? to_real_lines(lines, size, strides, factor)
                : x.is_complex() ? complex_lines(lines, strides, forward, factor)
                                 : from_real_lines(lines, size, strides, factor),
                -1, dim);
  }
  return contiguous(x.to(model.dtype()));
}

// For the primitives, and for the ops that have a normalisation before their last argument.
Value transform_decomp(const Call& call) {
  const Tensor model = (*call.op.meta_function())(call).to<Tensor>();
  const auto& self = call.args[0].to<Tensor>();
  return transform(self, model, call.args[1].to<Dims>(),
                   call.args.size() == 4 ? call.args[2].to<int64_t>() : detail::fft_unscaled,
                   !self.is_complex() || (model.is_complex() && call.args.back().to<bool>()));
}

void define_line_ops(Registry& registry) {
  registry.register_meta(detail::define_private(registry, fft_lines), [](const Call& call) {
    const LineCall lines(call.args);
    const auto& self = call.args[0].to<Tensor>();
    return Value(detail::make_tensor(last_replaced(self.shape(), lines.size), call.args[3].to<Dims>(),
                                     lines.to_real ? lines.real : complex_dtype(lines.real), true, self.device()));
  });
  registry.register_meta(detail::define_private(registry, fft_mirror), [](const Tensor& self, bool forward) {
    return meta_tensor(last_replaced(self.shape(), mirrored_size(self, forward)), self.dtype());
  });
}

}  // namespace

void add_fft_kernels(const Writers& writers) {
  static std::once_flag defined;
  std::call_once(defined, define_line_ops, writers.registry());
  writers.real_and_complex(std::string(fft_lines.name()), write_lines);
  writers.complex(std::string(fft_mirror.name()), write_mirrored);
  writers.decomposition({prims::op::fft_c2c, prims::op::fft_r2c, prims::op::fft_c2r, detail::scaled_fft_c2c,
                         detail::scaled_fft_r2c, detail::scaled_fft_c2r},
                        transform_decomp);
}

}  // namespace argand::gpu
