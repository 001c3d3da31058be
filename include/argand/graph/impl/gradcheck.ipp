#include <algorithm>
#include <cmath>

#include "argand/decomp/helpers.h"
#include "argand/graph/custom_gradient.h"
#include "argand/graph/gradient.h"
#include "argand/graph/impl/on_lists.h"
#include "argand/ops/random.h"
#include "argand/ops/reduction.h"

namespace argand::detail {
namespace gradcheck_parts {

Tensor precise(const Tensor& x) { return x.to(Device()).to(DType::complex128); }

// The real inner product of two lists. Tensors that have no derivative are left out.
double inner(const TensorList& a, const TensorList& b) {
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (transform::is_smooth(a[i])) total += sum(real(conj(precise(a[i])) * precise(b[i]))).item<double>();
  }
  return total;
}

double length(const TensorList& list) { return std::sqrt(inner(list, list)); }

// (a - b) / divisor.
TensorList differences(TensorList a, const TensorList& b, double divisor) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (transform::is_smooth(a[i])) a[i] = (precise(a[i]) - precise(b[i])) / divisor;
  }
  return a;
}

}  // namespace gradcheck_parts

bool check_derivatives(const Body& function, Args args, const GradcheckOptions& options) {
  using namespace gradcheck_parts;
  ARGAND_CHECK(options.directions > 0 && options.step.value_or(1) > 0 && options.tolerance.value_or(1) > 0, ValueError,
               "gradcheck: directions, step and tolerance must all be above 0");
  const OnLists on_lists(function, args);
  const TensorList& at = on_lists.tensors;
  const auto pulled = vjp(on_lists, at);
  bool is_double = true;
  for (const Tensor& tensor : transform::joined(at, pulled.value)) {
    if (!transform::is_smooth(tensor)) continue;
    ARGAND_CHECK(tensor.dtype() == compute_dtype(tensor.dtype()), TypeError,
                 "gradcheck: got {}, but differences need single or double precision", describe(tensor));
    is_double &= real_dtype(tensor.dtype()) == DType::float64;
  }
  const double epsilon = is_double ? 0x1p-52 : 0x1p-23;
  const double tolerance = options.tolerance.value_or(is_double ? 1e-6 : 1e-2);
  const Generator generator(1);
  const auto random_like = [&](const Tensor& x) {
    return transform::is_smooth(x) ? randn_like(x, {.generator = generator}) : Tensor();
  };

  for (std::size_t turn = 0; turn < at.size() * static_cast<std::size_t>(options.directions); ++turn) {
    const std::size_t moved = turn % at.size();
    TensorList direction(at.size());
    direction[moved] = random_like(at[moved]);
    const double size = length({at[moved]}) / length({direction[moved]});
    const double step = options.step.value_or(std::cbrt(epsilon) / 4) * (size > 0 ? size : 1);
    const auto value_at = [&](double distance) {
      TensorList point = at;
      point[moved] = at[moved] + direction[moved] * distance;
      return functionalize(on_lists)(point);
    };
    const TensorList tangents = jvp(on_lists, at, direction).tangent;
    const TensorList estimate = differences(value_at(step), value_at(-step), 2 * step);
    const double error = length(differences(estimate, tangents, 1));
    const double noise = 16 * epsilon * length(pulled.value) / step;
    ARGAND_CHECK(error <= tolerance * length(estimate) + noise, ValueError,
                 "gradcheck: along tensor {}, the derivative has norm {:.6g} and the differences {:.6g}, and they are "
                 "{:.3g} apart, but the tolerance is {:g} of that",
                 moved, length(tangents), length(estimate), error, tolerance);

    TensorList cotangents;
    for (const Tensor& result : pulled.value) cotangents.push_back(random_like(result));
    const double forward = inner(tangents, cotangents);
    const double backward = inner({pulled.pull_back(cotangents)[moved]}, {direction[moved]});
    ARGAND_CHECK(std::abs(forward - backward) <= tolerance * length(tangents) + noise, ValueError,
                 "gradcheck: along tensor {}, Re <J v, w> is {:.6g} and Re <v, J^H w> is {:.6g}, but an adjoint must "
                 "make them equal",
                 moved, forward, backward);
  }
  return true;
}

}  // namespace argand::detail
