#pragma once

// The factorisations whose vectors are not unique: a phase, a basis of a repeated value, and the columns that complete
// a basis are free. A rule gives its tangents, and then the shifts and the poles that linearize.ipp explains.

#include "argand/graph/derivatives/solve.h"
#include "argand/graph/transform/linearize.h"

namespace argand::detail::transform {

inline constinit Op free_rotation{"argand::_free_rotation(Tensor tangent, Tensor[] bases, Tensor is_free) -> Tensor[]",
                                  "Zeros like the bases, for their tangents. The adjoint checks that the loss ignores "
                                  "the rotations of all their first "
                                  "columns that is_free marks, and those of the other columns of each."};

/// `tangents` with that check. The first is defined.
inline TensorList with_free_rotations(TensorList tangents, const TensorList& bases, const Tensor& is_free) {
  const auto zeros = dispatch<TensorList>(free_rotation, tangents[0], bases, is_free);
  for (std::size_t i = 0; i < zeros.size(); ++i) tangents[i] = tangents[i] + zeros[i];
  return tangents;
}

/// A rotation is anti-Hermitian, so that part of its cotangent must be no more than rounding.
inline Tensor free_rotation_adjoint(const AdjointCall& call) {
  const Tensor& is_free = call.arg(2);
  const int64_t rank = is_free.size(-1);
  const auto largest = [](const Tensor& x) { return amax(abs(x), {-2, -1}); };
  Tensor together;
  Tensor dependence;
  Tensor size;
  for (std::size_t i = 0; const Tensor& basis : call.arg<TensorList>(1)) {
    const Tensor& cotangent = call.cotangents[i++];
    if (!cotangent.defined()) continue;
    const Tensor product = matmul(mH(basis), cotangent);
    const Tensor rotation = product - mH(product);
    together = plus(together, rotation[{ellipsis, Slice(0, rank), Slice(0, rank)}]);
    if (rank < basis.size(-1))
      dependence = plus(dependence, largest(rotation[{ellipsis, Slice(rank, {}), Slice(rank, {})}]));
    size = plus(size, largest(cotangent));
  }
  require(!(plus(dependence, largest(where(is_free, together, 0))) >
            size * (16 * std::sqrt(working_epsilon(size.dtype())))),
          "the loss depends on the phase of an eigenvector or a singular vector, or on the basis that was picked where "
          "several would do, as for values within 32 epsilons of the largest of each other, so it has no gradient; use "
          "what does not, such as abs(v) or v v^H, or more precision");
  return {};
}

inline constinit Op first_order_only{
    "argand::_first_order_only(Tensor self, Tensor has_pole, bool is_tangent) -> Tensor",
    "A copy of self. Its tangent is an error if has_pole, since poles are of the first order."};

inline Tensor first_order_only_decomp(const Tensor& self, const Tensor& has_pole, bool is_tangent) {
  if (is_tangent)
    require(!has_pole,
            "eigenvectors and singular vectors have no second derivative here, where a value is repeated; move the "
            "matrix a little");
  return clone(self);
}

struct TangentAndPole {
  TangentAndPole operator+(const TangentAndPole& other) const { return {tangent + other.tangent, pole + other.pole}; }
  TangentAndPole map(const auto& linear) const { return {linear(tangent), linear(pole)}; }

  Tensor tangent;
  Tensor pole;
};

/// Eigenvalues or singular values, each moved by e times a shift of its own.
struct Spectrum {
  explicit Spectrum(const Tensor& given)
      : values(given),
        shifts(arange(given.size(-1), 0, -1, real_dtype(given.dtype()))),
        noise(unsqueeze(amax(abs(given), -1, true), -1) * (32 * working_epsilon(given.dtype()))) {}

  /// x[j] + sign x[i], at row i and column j.
  static Tensor pairs_of(const Tensor& x, int sign) { return add(unsqueeze(x, -2), unsqueeze(x, -1), {sign}); }
  Tensor vanishes(int sign) const { return abs(sign == 0 ? unsqueeze(values, -2) : pairs_of(values, sign)) <= noise; }

  /// A matrix over such pairs of values.
  TangentAndPole divide(const Tensor& matrix, int sign) const {
    const auto pairs = [&](const Tensor& x) { return sign == 0 ? unsqueeze(x, -2) : pairs_of(x, sign); };
    const Tensor is_zero = vanishes(sign);
    const Tensor has_pole = is_zero & (pairs(shifts) != 0);
    const Tensor guarded = is_expanding_poles() ? values : dispatch(first_order_only, values, has_pole, false);
    return {where(is_zero, 0, matrix / where(is_zero, 1, pairs(guarded))),
            where(has_pole, matrix / where(has_pole, pairs(shifts), 1), 0)};
  }

  Tensor values;
  Tensor shifts;
  Tensor noise;
};

/// The tangent of all the columns of `basis`, from that of the first ones. The others stay orthogonal to those.
inline Tensor completed(const Tensor& basis, const Tensor& first) {
  const int64_t count = first.size(-1);
  if (count == basis.size(-1)) return first;
  return cat({first, matmul(-slice(basis, -1, 0, count), matmul(mH(first), slice(basis, -1, count)))}, -1);
}

/// Q^H dA R^-1 is the anti-Hermitian Q^H dQ plus dR R^-1, which is upper triangular with a real diagonal.
inline Value qr_derivative(const DerivativeCall& call) {
  const Tensor da = call.tangent(0);
  const bool has_q = call.arg<std::string>(1) != "r";
  const int64_t rank = std::min(da.size(-2), da.size(-1));
  const Tensor basis = has_q ? call.results[0] : prims::qr(call.arg(0), "reduced").Q;
  const Tensor q = slice(basis, -1, 0, rank);
  const Tensor r = slice(call.results[1], -2, 0, rank);
  const Tensor quotient = over_upper(slice(da, -1, 0, rank), slice(r, -1, 0, rank));
  const Tensor both = matmul(mH(q), quotient);
  const Tensor lower = tril(both) * (1 - 0.5 * eye(rank, real_dtype(q.dtype())));
  const Tensor rotation = lower - mH(lower);
  Tensor dq = completed(basis, quotient + matmul(q, rotation - both));
  if (basis.size(-1) > rank) dq = with_free_rotations({dq}, {basis}, zeros({rank, rank}, DType::bool_))[0];
  const Tensor dr = triu(matmul(mH(q), da) - matmul(rotation, r));
  return {has_q ? dq : Tensor(), constant_pad_nd(dr, {0, 0, 0, call.results[1].size(-2) - rank})};
}

/// As in PyTorch, only Hermitian changes of A count.
inline Value eigh_derivative(const DerivativeCall& call) {
  const bool has_vectors = call.arg<bool>(1);
  const Tensor v = has_vectors ? call.results[1] : prims::eigh(call.arg(0), true).eigenvectors;
  const Spectrum spectrum(call.results[0]);
  const Tensor coupling = matmul(mH(v), matmul(hermitian_part(call.tangent(0)), v));
  const Tensor dl = real(linalg::diagonal(coupling));
  if (!has_vectors) return {dl, Tensor(), spectrum.shifts};
  const auto [rotation, pole] = spectrum.divide(coupling, -1);
  const Tensor dv = with_free_rotations({matmul(v, rotation)}, {v}, spectrum.vanishes(-1))[0];
  return {dl, dv, spectrum.shifts, Tensor(), Tensor(), matmul(v, pole)};
}

inline Value eig_derivative(const DerivativeCall& call) {
  const bool has_vectors = call.arg<bool>(1);
  const Tensor v = has_vectors ? call.results[1] : prims::eig(call.arg(0), true).eigenvectors;
  const Spectrum spectrum(call.results[0]);
  const Tensor coupling = prims::solve(v, matmul(call.tangent(0), v), false).result;
  if (!has_vectors) return {linalg::diagonal(coupling), Tensor(), spectrum.shifts};
  const auto [dv, pole] = spectrum.divide(coupling, -1).map([&](const Tensor& mixing) {
    const Tensor change = matmul(v, mixing);
    return change - v * sum(real_product(v, change), -2, true);  // The vectors keep their unit length.
  });
  const Tensor checked = with_free_rotations({dv}, {v}, eye(v.size(-1), DType::bool_))[0];
  return {linalg::diagonal(coupling), checked, spectrum.shifts, Tensor(), Tensor(), pole};
}

/// The Hermitian part of U^H dA V turns U and V together, and the rest turns them against each other.
inline Value svd_derivative(const DerivativeCall& call) {
  const Tensor da = call.tangent(0);
  const Spectrum spectrum(call.results[1]);
  const int64_t rank = spectrum.values.size(-1);
  const TensorList bases{call.results[0], mH(call.results[2])};
  const Tensor u = slice(bases[0], -1, 0, rank);
  const Tensor v = slice(bases[1], -1, 0, rank);
  const Tensor coupling = matmul(mH(u), matmul(da, v));
  const Tensor hermitian = hermitian_part(coupling);
  const TangentAndPole together = spectrum.divide(hermitian, -1);
  const auto change_of = [&](const Tensor& basis, const Tensor& inside, const Tensor& whole) {
    const Tensor own = slice(basis, -1, 0, rank);
    TangentAndPole change = (together + spectrum.divide(inside - hermitian, 1)).map([&](const Tensor& rotation) {
      return matmul(own, rotation);
    });
    if (own.size(-2) > rank) change = change + spectrum.divide(whole - matmul(own, inside), 0);
    return change.map([&](const Tensor& first) { return completed(basis, first); });
  };
  const TangentAndPole du = change_of(bases[0], coupling, matmul(da, v));
  const TangentAndPole dv = change_of(bases[1], mH(coupling), matmul(mH(da), u));
  const TensorList checked = with_free_rotations({du.tangent, dv.tangent}, bases, spectrum.vanishes(-1));
  return {checked[0],      real(linalg::diagonal(coupling)),
          mH(checked[1]),  Tensor(),
          spectrum.shifts, Tensor(),
          du.pole,         Tensor(),
          mH(dv.pole)};
}

inline Value svdvals_derivative(const DerivativeCall& call) {
  const auto [u, s, vh] = prims::svd(call.arg(0), {false});
  return {sum(real_product(u, matmul(call.tangent(0), mH(vh))), -2), Spectrum(s).shifts};
}

inline void add_vector_derivatives(const Rules& rules) {
  rules.registry.register_decomposition(
      define_private(rules.registry, free_rotation),
      [](const Tensor& /*tangent*/, const TensorList& bases, const Tensor& /*is_free*/) {
        return map_tensors(bases, [](const Tensor& basis) { return zeros_like(basis); });
      });
  rules.registry.register_decomposition(define_private(rules.registry, first_order_only), first_order_only_decomp);
  rules.derivative(first_order_only, [](const DerivativeCall& call) -> Value {
    return dispatch(first_order_only, call.tangent(0), call.arg(1), true);
  });
  rules.adjoint(first_order_only, in_first, [](const AdjointCall& call) {
    return dispatch(first_order_only, call.cotangent(), call.arg(1), call.args[2]);
  });
  rules.derivative(free_rotation, [](const DerivativeCall& call) {
    return call.tangent(0).defined() ? dispatch<Value>(free_rotation, call.tangent(0), call.args[1], call.args[2])
                                     : Value();
  });
  rules.adjoint(free_rotation, in_first, free_rotation_adjoint);
  rules.derivative(prims::op::qr, qr_derivative);
  rules.derivative(prims::op::eigh, eigh_derivative);
  rules.derivative(prims::op::eig, eig_derivative);
  rules.derivative(prims::op::svd, svd_derivative);
  rules.derivative(prims::op::svdvals, svdvals_derivative);
}

}  // namespace argand::detail::transform
