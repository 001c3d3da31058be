#pragma once

// Optimisers. A complex parameter is a point of the plane, so no result depends on the choice of its real axis.

#include "argand/graph/gradient.h"

namespace argand::optim {

struct AdamOptions {
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double weight_decay = 0;  ///< Decoupled, as in AdamW.
};

/// Adam, with one second moment, |g|^2, for both parts of a complex number. Its state is tensors, which copies share,
/// so `compile` can trace a step.
class Adam {
 public:
  explicit Adam(const TensorList& parameters, const AdamOptions& options = {});
  explicit Adam(const Tensor& parameter, const AdamOptions& options = {}) : Adam(TensorList{parameter}, options) {}

  /// Moves the parameters, in place. `lr` takes the place of the option, for a schedule.
  void step(const TensorList& gradients, const std::optional<Scalar>& lr = {}) const;
  void step(const Tensor& gradient, const std::optional<Scalar>& lr = {}) const { step(TensorList{gradient}, lr); }

 private:
  struct State {
    Tensor parameter;
    Tensor mean;
    Tensor mean_square;
    Tensor steps;
  };

  AdamOptions options_;
  std::vector<State> states_;
};

struct LbfgsOptions {
  int64_t max_iter = 100;
  int64_t history_size = 10;
  double tolerance_grad = 1e-7;  ///< It has converged when no part of the gradient is larger,
  double tolerance_change =
      1e-9;  ///< or when an iteration takes no more than this share off the loss, or only rounding.
};

template <class P>
struct LbfgsResult {
  P parameters;
  double loss = 0;
  int64_t iterations = 0;
  int64_t evaluations = 0;
  bool converged = false;  ///< False if it ran out of iterations, or the line search found no lower loss.
};

}  // namespace argand::optim

namespace argand::detail {

/// `evaluate` takes one list, and gives the loss and then the gradients.
optim::LbfgsResult<TensorList> run_lbfgs(const Body& evaluate, const TensorList& start,
                                         const optim::LbfgsOptions& options);

template <class P, class F>
optim::LbfgsResult<P> lbfgs_from(F& function, const P& start, const optim::LbfgsOptions& options) {
  const BoxedBody evaluate([&](Args args) {
    P point = from_tensors<P>(args[0].tensors());
    if constexpr (std::derived_from<ResultOf<F, P>, Tensor>) {
      return Value(run_with_gradients(body_on(function, point), tensor_arguments(point), {0}, true));
    } else {
      return box_result<ResultOf<F, P>>(function(point));
    }
  });
  const auto found = run_lbfgs(evaluate, all_tensors(start), options);
  return {from_tensors<P>(found.parameters), found.loss, found.iterations, found.evaluations, found.converged};
}

}  // namespace argand::detail

namespace argand::optim {

/// Minimises by L-BFGS, with a line search for the strong Wolfe conditions. `function` gives the loss, or the loss and
/// its gradient, as `compile(value_and_grad(loss))` does.
template <class F>
LbfgsResult<Tensor> lbfgs(F&& function, const Tensor& start, const LbfgsOptions& options = {}) {
  return detail::lbfgs_from<Tensor>(function, start, options);
}
/// For a function of a list.
template <class F>
LbfgsResult<TensorList> lbfgs(F&& function, const TensorList& start, const LbfgsOptions& options = {}) {
  return detail::lbfgs_from<TensorList>(function, start, options);
}

}  // namespace argand::optim
