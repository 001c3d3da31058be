#include <mutex>

#include "argand/decomp/nufft/transform.h"
#include "argand/graph/trace/tracer.h"
#include "argand/solvers/nufft.h"

namespace argand::detail {
namespace {

struct NufftState : Shared {
  // What `make` gives, once for each precision. It is computed at once even inside a trace, which would otherwise
  // compute it at each call. Points that are themselves traced have no such value.
  template <class Make>
  TensorList kept(TensorList (&slots)[2], DType dtype, const Make& make) const {
    if (points.is_meta() || (roots.defined() && roots.is_meta())) return make();
    const std::lock_guard lock(mutex);
    TensorList& slot = slots[real_dtype(dtype) == DType::float64 ? 1 : 0];
    if (slot.empty()) {
      const EagerScope eager;
      slot = make();
    }
    return slot;
  }

  // Checks an operand, and gives the dtype of its result.
  DType dtype_for(const Tensor& x, bool adjoint) const try {
    ARGAND_CHECK(x.device() == points.device(), ValueError,
                 "got {} on {}, but the plan is on {}; make it from points on the data's device", describe(x),
                 x.device().name(), points.device().name());
    return planned_nufft_meta(x, points, {}, shape, adjoint).dtype();
  } catch (Error& error) {
    blame(error, "Nufft");
    throw;
  }

  Tensor transform(const Tensor& x, bool adjoint) const {
    const DType dtype = dtype_for(x, adjoint);
    const double tolerance = nufft_tolerance(eps, dtype);
    const TensorList plan = kept(plans, dtype, [&] { return plan_nufft(points, shape, tolerance, dtype).list(); });
    const auto weighted = [&](const Tensor& y) { return roots.defined() ? y * roots.to(real_dtype(dtype)) : y; };
    return adjoint ? dispatch(planned_nufft, weighted(x), points, plan, shape, true)
                   : weighted(dispatch(planned_nufft, x, points, plan, shape, false));
  }

  // The spectrum of the Toeplitz matrix, as part of a circulant one. It is real, as that is Hermitian.
  Tensor toeplitz_spectrum(const Dims& doubled, DType dtype) const {
    const DeviceScope scope(points.device());
    const Tensor values = weights.defined() ? weights.to(dtype) : ones({points.size(0)}, dtype);
    // As exact as can be, since errors could make eigenvalues negative.
    const Tensor taps = unplanned_nufft(values, points, doubled, least_nufft_tolerance(dtype), true);
    return contiguous(real(fft::fftn(fft::ifftshift(taps), {.norm = "forward"})));
  }

  Tensor points;
  Tensor weights;  // If there are any,
  Tensor roots;    // and their square roots.
  Dims shape;
  std::optional<double> eps;
  mutable std::mutex mutex;
  mutable TensorList plans[2];
  mutable TensorList spectra[2];
};

const NufftState& nufft_state(const Ref<Shared>& state) {
  ARGAND_CHECK(state.get(), ValueError, "this Nufft has been moved from; assign another to it first");
  return static_cast<const NufftState&>(*state.get());
}

}  // namespace
}  // namespace argand::detail

namespace argand::fft {

Nufft::Nufft(const Tensor& points, const Dims& shape, const NufftPlanOptions& options) try
    : state_(new detail::NufftState) {
  auto& state = static_cast<detail::NufftState&>(*state_.get());
  detail::check_modes(points, shape);
  detail::nufft_tolerance(options.eps, DType::complex128);
  detail::check_finite_points(points.to(DType::float64));
  state.points = clone(points);
  state.shape = shape;
  state.eps = options.eps;
  if (!options.weights) return;
  const Tensor& weights = *options.weights;
  ARGAND_CHECK(!weights.is_complex(), TypeError, "weights is {}, but must be real", detail::describe(weights));
  ARGAND_CHECK(weights.shape() == Dims{points.size(0)}, ShapeError,
               "weights is {}, but must be a vector, with one for each of the {} points", detail::describe(weights),
               points.size(0));
  prims::check(isfinite(weights) & (weights >= 0), "weights has {value} at {index}, but must be finite, and 0 or more",
               {.value = weights});
  state.weights = clone(weights.to(points.device()));
  state.roots = sqrt(state.weights);
} catch (Error& error) {
  detail::blame(error, "Nufft");
}

Tensor Nufft::operator()(const Tensor& x) const { return detail::nufft_state(state_).transform(x, false); }

Tensor Nufft::adjoint(const Tensor& y) const { return detail::nufft_state(state_).transform(y, true); }

Tensor Nufft::normal(const Tensor& x) const {
  using namespace detail;
  const NufftState& state = nufft_state(state_);
  const DType dtype = state.dtype_for(x, false);
  Dims doubled = state.shape;
  for (int64_t& size : doubled) size = smooth_size(2 * size);
  const Tensor spectrum = state.kept(
      state.spectra, dtype, [&] { return TensorList{state.toeplitz_spectrum(doubled, compute_dtype(dtype))}; })[0];
  const Tensor grid = modes_to_grid(
      reshape(x.to(compute_dtype(dtype)), concat(x.numel() / checked_numel(state.shape), state.shape)), doubled);
  return view(grid_to_modes(mul_(grid, spectrum), state.shape), x.shape()).to(dtype);
}

}  // namespace argand::fft
