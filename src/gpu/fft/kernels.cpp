// The complex transform, as a pass over memory for each radix. The real ones follow from it by their rules.

#include "gpu/kernels.h"

#include <bit>

#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/ops/operators.h"
#include "argand/ops/view.h"
#include "argand/prims/meta/fft.h"
#include "gpu/fft/butterfly.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"
#include "math/roots.h"

namespace argand::gpu {

namespace {

using detail::with_entry;

enum class Table { roots, chirp, chirp_spectrum };

// A table of `count` complex numbers. The host makes it in double precision, and rounds once.
Tensor table(const Tensor& model, Table kind, int64_t n, int64_t count,
             const std::function<std::complex<double>(int64_t)>& entry) {
  const int64_t key = 8 * n + 2 * static_cast<int64_t>(kind) + int64_t{model.dtype() == DType::complex128};
  return Gpu::of(model).table(key, [&] {
    const BackendScope host(Backend::host());
    const Tensor values = detail::make_tensor({count}, DType::complex128);
    for (int64_t i = 0; i < count; ++i) {
      const std::complex<double> value = entry(i);
      backend::plane_data<double>(values, 0)[i] = value.real();
      backend::plane_data<double>(values, 1)[i] = value.imag();
    }
    return (kind == Table::chirp_spectrum ? prims::fft_c2c(values, {0}) / count : values).to(model.dtype());
  });
}

// The roots of one order, whose own tables are made only if one is asked for.
class LazyRoots {
 public:
  explicit LazyRoots(int64_t n) : n_(n) {}

  std::complex<double> operator()(int64_t k) {
    if (!roots_) roots_.emplace(n_);
    return (*roots_)(k);
  }

 private:
  int64_t n_;
  std::optional<math::Roots<double>> roots_;
};

Tensor new_like(const Tensor& x) {
  return detail::make_tensor(x.shape(), detail::dense_strides_like(x.shape(), x.strides()), x.dtype(), false,
                             x.device());
}

// None if the length has a prime factor without a butterfly.
Dims radices_of(int64_t n) {
  Dims radices;
  for (const int64_t radix : tuning::radices) {
    for (; n % radix == 0; n /= radix) radices.push_back(radix);
  }
  return n > 1 ? Dims() : radices.empty() ? Dims{1} : radices;
}

// Joins `radix` transforms of length `done` into one. Its index space splits `dim` into the group and the place in it.
void pass(const Tensor& out, const Tensor& in, const Tensor& roots, int64_t dim, int64_t done, int64_t radix,
          double scale) {
  const int64_t groups = in.size(dim) / (done * radix);
  const auto split = [&](const Dims& values, int64_t group, int64_t place) {
    return detail::concat(with_entry(values, dim, group), place);
  };
  const int64_t from = in.strides()[dim];
  const int64_t to = out.strides()[dim];
  const Dims none = Dims::filled(in.dim(), 0);
  const DType real = real_dtype(in.dtype());
  Launch(Gpu::of(in), split(in.shape(), groups, done))
      .tensor("in", in, split(in.strides(), done * from, from))
      .tensor("out", out, split(out.strides(), done * radix * to, to))
      .tensor("roots", roots, split(none, 0, 0))
      .index("turn", split(none, 0, groups))
      .number("in_step", groups * done * from)
      .number("out_step", done * to)
      .number("scale", scale, real)
      .run(pass_body(radix, real));
}

Tensor by_chirps(const Tensor& x, int64_t dim, double scale);

// The forward transform along one dimension. It ends in `wanted`, if that is given and can take it.
Tensor transform_along(Tensor x, int64_t dim, double scale, const Tensor& wanted = {}) {
  const int64_t n = x.size(dim);
  const Dims radices = radices_of(n);
  if (radices.empty()) return by_chirps(x, dim, scale);
  LazyRoots root(n);
  const Tensor roots = table(x, Table::roots, n, n, std::ref(root));
  for (int64_t done = 1; const int64_t radix : radices) {
    const bool is_last = done * radix == n;
    const bool ends_there =
        is_last && wanted.defined() && wanted.dtype() == x.dtype() && !detail::may_overlap(wanted, x);
    const Tensor next = ends_there ? wanted : new_like(x);
    pass(next, x, roots, dim, done, radix, is_last ? scale : 1);
    x = next;
    done *= radix;
  }
  return x;
}

// The inverse transform is the forward one with re and im exchanged, before and after.
Tensor exchanged(const Tensor& z) {
  return detail::make_tensor(z.shape(), z.strides(), z.dtype(), z.impl().planes[1], z.impl().planes[0]);
}

// Bluestein's: with c(j) = exp(-pi i j^2 / n), it is c times the convolution of c x with conj(c).
Tensor by_chirps(const Tensor& x, int64_t dim, double scale) {
  const int64_t n = x.size(dim);
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * n - 1)));
  LazyRoots root(2 * n);
  const auto chirp_at = [&](int64_t j) { return root(static_cast<int64_t>(__int128_t{j} * j % (2 * n))); };
  const auto filter_at = [&](int64_t j) {
    return std::min(j, padded - j) < n ? std::conj(chirp_at(std::min(j, padded - j))) : 0;
  };
  const auto along_dim = [&](const Tensor& line) {
    return view(line, with_entry(Dims::filled(x.dim(), 1), dim, line.numel()));
  };
  const Tensor chirp = along_dim(table(x, Table::chirp, n, n, chirp_at));
  const Tensor signal = new_zeros(x, with_entry(x.shape(), dim, padded));
  copy_(narrow(signal, dim, 0, n), x * chirp);
  const Tensor spectrum =
      transform_along(signal, dim, 1) * along_dim(table(x, Table::chirp_spectrum, n, padded, filter_at));
  return narrow(exchanged(transform_along(exchanged(spectrum), dim, scale)), dim, 0, n) * chirp;
}

void c2c(const Tensor& given_out, const Tensor& self, const Dims& given_dims, int64_t normalization, bool forward) {
  if (self.numel() == 0) return;
  const Dims dims = detail::fft_dims(self, given_dims);
  const Tensor out = forward ? given_out : exchanged(given_out);
  Tensor x = (forward ? self : exchanged(self)).to(compute_dtype(self.dtype()));
  for (const int64_t dim : dims)
    x = dim == dims.back() ? transform_along(x, dim, detail::fft_scale(self.shape(), dims, normalization), out)
                           : transform_along(x, dim, 1);
  if (!x.is_same(out)) copy_(out, x);
}

}  // namespace

void add_fft_kernels(const Writers& writers) {
  writers.complex(detail::scaled_fft_c2c, c2c);
  writers.complex(prims::op::fft_c2c, [](const Tensor& out, const Tensor& self, const Dims& dims, bool forward) {
    c2c(out, self, dims, detail::fft_unscaled, forward);
  });
}

}  // namespace argand::gpu
