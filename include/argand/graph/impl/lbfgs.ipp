// As in Nocedal and Wright, Numerical Optimization: algorithms 3.5, 3.6 and 7.4.

#include <algorithm>
#include <cmath>
#include <deque>

#include "argand/decomp/helpers.h"
#include "argand/graph/optim.h"
#include "argand/ops/arrange.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail {
namespace lbfgs {

double dot_of(const Tensor& a, const Tensor& b) { return sum(a * b).item<double>(); }

// A point on the line of a search.
struct Trial {
  Tensor point;
  Tensor gradient;
  double loss = 0;
  double step = 0;
  double slope = 0;
};

// The loss, as a function of one real vector that holds all the planes of the parameters.
class Objective {
 public:
  Objective(const Body& evaluate, const TensorList& models) : evaluate_(evaluate), models_(models) {}

  static Tensor packed(std::span<const Tensor> list) {
    TensorList planes;
    for (const Tensor& tensor : list) {
      for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane)
        planes.push_back(in_compute_dtype(flatten(plane_of(tensor, plane))));
    }
    return cat(planes);
  }

  TensorList unpacked(const Tensor& vector) const {
    TensorList list;
    int64_t next = 0;
    for (const Tensor& model : models_) {
      const Tensor& tensor = list.emplace_back(new_empty(model, model.shape()));
      for (int plane = 0; plane < plane_count(model.dtype()); ++plane, next += model.numel())
        plane_of(tensor, plane) = view(narrow(vector, 0, next, model.numel()), model.shape());
    }
    return list;
  }

  Trial at(const Tensor& point) {
    ++evaluations;
    const TensorList results = all_tensors(evaluate_.run(std::vector{Value(unpacked(point))}));
    const auto is_like = [](const Tensor& a, const Tensor& b) {
      return a.shape() == b.shape() && a.is_complex() == b.is_complex();
    };
    ARGAND_CHECK(!results.empty() && std::ranges::equal(std::span(results).subspan(1), models_, is_like), ValueError,
                 "lbfgs: the function gave {}, but must give a loss, or that and a gradient like each parameter",
                 to_string(Value(results)));
    return {point, packed(std::span(results).subspan(1)), results[0].item<double>()};
  }

  int64_t evaluations = 0;

 private:
  const Body& evaluate_;
  const TensorList& models_;
};

// The minimum of the cubic through both, if that is well between them, and otherwise the middle.
double step_between(const Trial& a, const Trial& b) {
  const double width = b.step - a.step;
  const double d1 = a.slope + b.slope - 3 * (b.loss - a.loss) / width;
  const double d2 = std::copysign(std::sqrt(d1 * d1 - a.slope * b.slope), width);
  const double share = 1 - (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
  return a.step + width * (std::isfinite(share) ? std::clamp(share, 0.1, 0.9) : 0.5);
}

// The best point that it found, which is `start` if none was lower.
Trial line_search(Objective& objective, Trial start, const Tensor& direction, double step) {
  constexpr double least_decrease = 1e-4;
  constexpr double most_slope = 0.9;
  constexpr int most_trials = 40;
  start.step = 0;
  start.slope = dot_of(start.gradient, direction);
  Trial low = start;
  std::optional<Trial> high;
  for (int trials = 0; trials < most_trials && start.slope < 0; ++trials) {
    Trial trial = objective.at(add(start.point, direction, {step}));
    trial.step = step;
    trial.slope = dot_of(trial.gradient, direction);
    if (!high && trial.loss == low.loss && trial.slope < most_slope * start.slope) {
      step *= 4;  // It is too short to change the rounded loss.
      continue;
    }
    if (!std::isfinite(trial.loss + trial.slope) || trial.loss > start.loss + least_decrease * step * start.slope ||
        trial.loss >= low.loss) {
      high = trial;
    } else {
      if (std::abs(trial.slope) <= -most_slope * start.slope) return trial;
      if (trial.slope * (high ? high->step - low.step : 1) >= 0) high = low;
      low = trial;
    }
    step = high ? step_between(low, *high) : 4 * step;
  }
  return low;
}

struct Update {
  Tensor move;
  Tensor change;  // Of the gradient.
  double curvature;
};

// Minus the estimate of the inverse Hessian, times the gradient.
Tensor descent(const std::deque<Update>& history, const Tensor& gradient) {
  Tensor direction = -gradient;
  if (history.empty()) return direction;
  std::vector<double> shares(history.size());
  for (std::size_t i = history.size(); i-- > 0;) {
    shares[i] = dot_of(history[i].move, direction) / history[i].curvature;
    sub_(direction, history[i].change, {shares[i]});
  }
  mul_(direction, history.back().curvature / dot_of(history.back().change, history.back().change));
  for (std::size_t i = 0; i < history.size(); ++i)
    add_(direction, history[i].move, {shares[i] - dot_of(history[i].change, direction) / history[i].curvature});
  return direction;
}

}  // namespace lbfgs

optim::LbfgsResult<TensorList> run_lbfgs(const Body& evaluate, const TensorList& start,
                                         const optim::LbfgsOptions& options) {
  using namespace lbfgs;
  ARGAND_CHECK(options.max_iter >= 0 && options.history_size > 0, ValueError,
               "lbfgs: max_iter is {} and history_size {}, but they must be 0 or more and 1 or more", options.max_iter,
               options.history_size);
  check_inexact(joint_dtype(start));
  Objective objective(evaluate, start);
  Trial now = objective.at(Objective::packed(start));
  ARGAND_CHECK(std::isfinite(now.loss) && all(isfinite(now.gradient)).item<bool>(), ValueError,
               "lbfgs: the loss is {} at the start, but it and its gradient must be finite there", now.loss);
  const auto is_flat = [&] { return all(abs(now.gradient) <= options.tolerance_grad).item<bool>(); };
  const double rounding = now.point.dtype() == DType::float64 ? 0x1p-50 : 0x1p-21;
  std::deque<Update> history;
  int64_t iterations = 0;
  bool converged = is_flat();
  while (!converged && iterations < options.max_iter) {
    const double first_step = history.empty() ? 1 / linalg::vector_norm(now.gradient).item<double>() : 1;
    const Tensor direction = descent(history, now.gradient);
    // No search could tell a decrease that is smaller than the rounding of the loss.
    converged = !history.empty() && std::abs(dot_of(now.gradient, direction)) <= rounding * std::abs(now.loss);
    if (converged) break;
    const Trial next = line_search(objective, now, direction, first_step);
    if (next.step == 0) {
      if (history.empty()) break;
      history.clear();  // The estimate has gone wrong, so it starts anew.
      continue;
    }
    ++iterations;
    Update update{next.point - now.point, next.gradient - now.gradient, 0};
    update.curvature = dot_of(update.move, update.change);
    if (update.curvature > 0) history.push_back(update);
    if (std::ssize(history) > options.history_size) history.pop_front();
    const double decrease = std::exchange(now, next).loss - next.loss;
    converged = is_flat() || decrease <= options.tolerance_change * std::abs(now.loss);
  }
  return {objective.unpacked(now.point), now.loss, iterations, objective.evaluations, converged};
}

}  // namespace argand::detail
