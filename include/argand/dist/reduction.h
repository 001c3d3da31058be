#pragma once

// Reductions of all elements. The ranks' results are combined in rank order, so every rank gets the same bits, and a
// NaN is never lost as it is by MPI_MAX. The result is a 0-d tensor on the device of the rank's part.

#include "argand/core/blob.h"
#include "argand/dist/exchange.h"
#include "argand/ops/arrange.h"
#include "argand/ops/operators.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail::mpi {

inline DType widest_of_kind(DType dtype) {
  return is_complex(dtype) ? DType::complex128 : is_inexact(dtype) ? DType::float64 : DType::int64;
}

template <class T>
Tensor in_rank_order_as(Ranks& ranks, const Tensor& own) {
  std::vector<T> given;
  for (const auto& each : ranks.gather(std::vector{own.defined() ? std::optional(own.item<T>()) : std::nullopt})) {
    if (each) given.push_back(*each);
  }
  return copy_blob(given.data(), dtype_of<T>, std::ssize(given));
}

/// A host vector of the ranks' numbers, in the widest dtype of their kind. A rank with an undefined one is left out.
inline Tensor in_rank_order(Ranks& ranks, const Tensor& own, DType dtype) {
  if (is_complex(dtype)) return in_rank_order_as<std::complex<double>>(ranks, own);
  return is_inexact(dtype) ? in_rank_order_as<double>(ranks, own) : in_rank_order_as<int64_t>(ranks, own);
}

/// Unlike `sum`, it has the same bits on every kind of CPU.
inline Tensor running_total(const Tensor& terms) {
  if (!is_inexact(terms.dtype())) return argand::sum(terms);
  std::complex<double> total;
  for (const std::complex<double> term : terms.to_vector<std::complex<double>>()) total += term;
  return scalar_tensor(terms.is_complex() ? Scalar(total) : Scalar(total.real()), terms.dtype());
}

/// `combine` of what `of_tile` gives for each tile of each rank, as `dtype`. Tiles keep an op's temporaries small.
template <class OfTile, class Combine>
Tensor reduce(Ranks& ranks, const Tensor& part, DType dtype, const OfTile& of_tile, const Combine& combine) {
  TensorList tiles;
  for_each_tile(Box::whole(part.shape()), part.device().is_host() ? tile_elements : 256 * tile_elements,
                [&](const Box& tile) { tiles.push_back(of_tile(tile)); });
  const DeviceScope on_host{Device()};
  const Tensor own = tiles.empty() ? Tensor() : combine(stack(tiles).to(Device()).to(widest_of_kind(dtype)));
  return combine(in_rank_order(ranks, own, dtype)).to(dtype).to(part.device());
}

inline Tensor widened(const Tensor& tile) { return tile.to(compute_dtype(tile.dtype())); }

inline Tensor total(Ranks& ranks, const Tensor& part, DType dtype) {
  const auto of_tile = [&](const Box& tile) { return argand::sum(widened(window(part, tile))); };
  return reduce(ranks, part, dtype, of_tile, running_total);
}

inline Tensor norm(Ranks& ranks, const Tensor& part, const Scalar& ord) {
  const auto of_tile = [&](const Box& tile) { return linalg::vector_norm(widened(window(part, tile)), ord); };
  const auto combine = [&](const Tensor& norms) { return linalg::vector_norm(norms, ord.to<double>() == 0 ? 1 : ord); };
  return reduce(ranks, part, real_dtype(part.dtype()), of_tile, combine);
}

/// An ordinary op on this has the checks and the dtype of the op on the whole.
inline Tensor model_of(const Sharded& x) { return meta_tensor(x.shape(), x.dtype()); }

inline Tensor extreme(const char* call, const Op& op, const Sharded& x) {
  return collective(x.group(), call, [&](Ranks& ranks) {
    const Tensor& part = operand(ranks, x).part;
    const auto of_all = [&](const Tensor& values) { return dispatch(op, values, Dims(), false); };
    const auto of_tile = [&](const Box& tile) { return of_all(window(part, tile)); };
    return reduce(ranks, part, of_all(model_of(x)).dtype(), of_tile, of_all);
  });
}

}  // namespace argand::detail::mpi

namespace argand::dist {

inline Tensor sum(const Sharded& x) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::sum", [&](Ranks& ranks) {
    return total(ranks, operand(ranks, x).part, argand::sum(model_of(x)).dtype());
  });
}

inline Tensor mean(const Sharded& x) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::mean", [&](Ranks& ranks) {
    const DType dtype = argand::mean(model_of(x)).dtype();
    return (total(ranks, operand(ranks, x).part, widest_of_kind(dtype)) / x.numel()).to(dtype);
  });
}

inline Tensor amax(const Sharded& x) { return detail::mpi::extreme("dist::amax", op::amax, x); }
inline Tensor amin(const Sharded& x) { return detail::mpi::extreme("dist::amin", op::amin, x); }

/// The sum of conj(a) b, for two tensors of one shape and dtype.
inline Tensor vdot(const Sharded& a, const Sharded& b) {
  using namespace detail::mpi;
  return collective(a.group(), "dist::vdot", [&](Ranks& ranks) {
    ARGAND_CHECK(a.shape() == b.shape(), ShapeError, "got shapes {} and {}, but they must be equal", a.shape(),
                 b.shape());
    const DType dtype = argand::vdot(flatten(model_of(a)), flatten(model_of(b))).dtype();
    const Shard& left = operand(ranks, a);
    const Tensor right = repartitioned(ranks, operand(ranks, b), left.partition).part;
    const auto of_tile = [&](const Box& tile) {
      return argand::sum(conj(widened(window(left.part, tile))) * widened(window(right, tile)));
    };
    return reduce(ranks, right, dtype, of_tile, running_total);
  });
}

/// As `linalg::vector_norm`.
inline Tensor vector_norm(const Sharded& x, const Scalar& ord = 2) {
  using namespace detail::mpi;
  return collective(x.group(), "dist::vector_norm", [&](Ranks& ranks) {
    linalg::vector_norm(model_of(x), ord);
    ranks.note("order {}", ord.to<double>());
    return norm(ranks, operand(ranks, x).part, ord);
  });
}

}  // namespace argand::dist
