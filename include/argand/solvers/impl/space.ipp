#include "argand/dispatch/mode.h"
#include "argand/ops/arrange.h"
#include "argand/ops/linalg.h"
#include "argand/ops/random.h"
#include "argand/solvers/space.h"

namespace argand::detail::solvers {

Space::Space(const char* solver, const Tensor& like, bool over_reals, const Spread* spread)
    : solver_(solver),
      shape_(like.shape()),
      dtype_(like.dtype()),
      device_(like.device()),
      over_reals_(over_reals),
      spread_(spread) {
  ARGAND_CHECK(!MetaScope::active(), NoDataError,
               "{} reads its residuals, so it cannot be traced; compile the function that it is given", solver);
  ARGAND_CHECK(is_inexact(dtype_) && compute_dtype(dtype_) == dtype_, TypeError,
               "{} got a vector of {}, but needs single or double precision; convert it with to()", solver, dtype_);
  const auto share = [over_reals](In w, In v) {
    return over_reals || !w.is_complex() ? real_dot(v, w) : sum(conj(v) * w);
  };
  first_share_ = share;
  next_share_ = [share](In w, In v, In weight, In next) { return share(sub_(w, v * weight), next); };
  squares_left_ = [](In w, In v, In weight) { return sum(abs2(sub_(w, v * weight))); };
}

Tensor Space::zeros() const {
  const DeviceScope scope(device_);
  return argand::zeros(shape_, dtype_);
}

Tensor Space::random() {
  const DeviceScope scope(device_);
  return spread_ ? spread_->randn(generator_, dtype_) : randn(shape_, {.generator = generator_, .dtype = dtype_});
}

Tensor Space::member(In given, const char* name) const {
  ARGAND_CHECK(given.defined(), TypeError, "{}: {} is an undefined tensor, but must be a vector", solver_, name);
  ARGAND_CHECK(given.shape() == shape_, ShapeError, "{}: {} has shape {}, but the vectors have {}", solver_, name,
               given.shape(), shape_);
  ARGAND_CHECK(is_complex(dtype_) || !given.is_complex(), TypeError,
               "{}: {} is {}, but the vectors are {}; start from complex ones", solver_, name, given.dtype(), dtype_);
  return given.to(dtype_);
}

Tensor Space::copy_of(In given, const char* name) const {
  return copy_(make_tensor(shape_, dtype_, false, device_), member(given, name));
}

double Space::finite(double value) const {
  ARGAND_CHECK(std::isfinite(value), LinAlgError,
               "{} met {}: an input or a function's result is not finite, or the iteration has left the range of {}",
               solver_, value, dtype_);
  return value;
}

double Space::norm(In x) const { return finite((spread_ ? spread_->norm(x) : linalg::vector_norm(x)).item<double>()); }

double Space::norm(In x, In squares) const {
  const auto all = total(squares).item<double>();
  return all > 1e-25 && all < 1e30 ? std::sqrt(all) : norm(x);
}

std::vector<Number> Space::orthogonalise(In w, std::span<const Tensor> basis) const {
  if (basis.empty()) return {norm(w)};
  TensorList shares{total(first_share_(w, basis[0]))};
  for (std::size_t i = 1; i < basis.size(); ++i)
    shares.push_back(total(next_share_(w, basis[i - 1], shares.back(), basis[i])));
  const double left = norm(w, squares_left_(w, basis.back(), shares.back()));
  std::vector<Number> all = stack(shares).to_vector<Number>();
  all.emplace_back(left);
  return all;
}

Tensor Space::combine(std::span<const Tensor> vectors, std::span<const Number> weights) const {
  Tensor result = zeros();
  for (std::size_t i = 0; i < weights.size(); ++i) add_(result, vectors[i], {scalar(weights[i])});
  return result;
}

Iterations::Iterations(const Space& space, std::optional<int64_t> most, const linalg::Callback& callback)
    : most_(most.value_or(10 * space.dimension())), callback_(callback) {
  ARGAND_CHECK(most_ >= 0, ValueError, "{}: maxiter is {}, but must be 0 or more", space.solver(), most_);
}

double checked_tolerance(const char* solver, const char* name, double value) {
  ARGAND_CHECK(value >= 0 && std::isfinite(value), ValueError, "{}: {} is {}, but must be finite, and 0 or more",
               solver, name, value);
  return value;
}

}  // namespace argand::detail::solvers
