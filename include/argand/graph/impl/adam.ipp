#include <cmath>

#include "argand/decomp/helpers.h"
#include "argand/graph/optim.h"

namespace argand::optim {

Adam::Adam(const TensorList& parameters, const AdamOptions& options) : options_(options) {
  const auto is_decay = [](double beta) { return beta >= 0 && beta < 1; };
  ARGAND_CHECK(is_decay(options.beta1) && is_decay(options.beta2), ValueError,
               "Adam: beta1 is {} and beta2 {}, but each must be from 0 up to but not including 1", options.beta1,
               options.beta2);
  ARGAND_CHECK(options.lr >= 0 && options.eps >= 0 && options.weight_decay >= 0, ValueError,
               "Adam: lr is {}, eps {} and weight_decay {}, but each must be 0 or more", options.lr, options.eps,
               options.weight_decay);
  for (const Tensor& parameter : parameters) {
    ARGAND_CHECK(is_inexact(parameter.dtype()), TypeError,
                 "Adam: got {}, but a parameter must be floating point or complex", detail::describe(parameter));
    detail::check_writable(parameter);
    const DType wide = compute_dtype(parameter.dtype());
    states_.push_back({parameter, zeros_like(parameter, wide), zeros_like(parameter, real_dtype(wide)),
                       new_zeros(parameter, {}, real_dtype(wide))});
  }
}

void Adam::step(const TensorList& gradients, const std::optional<Scalar>& lr) const {
  ARGAND_CHECK(gradients.size() == states_.size(), ValueError, "Adam: got {} gradients, but has {} parameters",
               gradients.size(), states_.size());
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Tensor& parameter = states_[i].parameter;
    ARGAND_CHECK(gradients[i].shape() == parameter.shape() && gradients[i].device() == parameter.device() &&
                     gradients[i].is_complex() == parameter.is_complex(),
                 ValueError, "Adam: gradient {} is {} on {}, but must be like its parameter, {} on {}", i,
                 detail::describe(gradients[i]), gradients[i].device().name(), detail::describe(parameter),
                 parameter.device().name());
  }
  const Scalar rate = lr.value_or(options_.lr);
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const State& state = states_[i];
    const Tensor gradient = gradients[i].to(state.mean.dtype());
    add_(state.steps, 1);
    add_(state.mean, (gradient - state.mean) * (1 - options_.beta1));
    add_(state.mean_square, (abs2(gradient) - state.mean_square) * (1 - options_.beta2));
    const auto weight_so_far = [&](double beta) { return -expm1(state.steps * std::log(beta)); };
    const Tensor spread = sqrt(state.mean_square / weight_so_far(options_.beta2)) + options_.eps;
    const Tensor change = state.mean * (rate / weight_so_far(options_.beta1) / spread);
    sub_(state.parameter,
         options_.weight_decay > 0 ? change + state.parameter * (rate * options_.weight_decay) : change);
  }
}

}  // namespace argand::optim
