#pragma once

// Special gates and measurements. None makes a temporary of a contiguous or interleaved state's size.

#include "argand/decomp/apply_matrix.h"
#include "argand/ops/arrange.h"
#include "argand/ops/indexing.h"
#include "argand/ops/literal.h"
#include "argand/ops/order.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/reduction.h"
#include "argand/ops/state.h"

namespace argand::detail {

/// Up to this order a special gate is written out as a matrix, in which a kernel finds its blocks again. That keeps the
/// state's layout whole, and lets `compile` merge it with other gates.
inline constexpr int64_t largest_written_gate = 16;

inline Tensor apply_diagonal_decomp(const Tensor& self, const Tensor& diagonal, const Dims& dims) {
  const Dims chosen = matrix_dims(self, diagonal.dtype(), dims);
  const Dims sizes = pick(self.shape(), chosen);
  const int64_t order = checked_numel(sizes);
  ARGAND_CHECK(diagonal.shape() == Dims(order), ShapeError,
               "dims {} of self {} span {} elements, so the diagonal must be [{}], but it is {}", dims, self.shape(),
               order, order, diagonal.shape());
  if (order <= largest_written_gate) return apply_matrix_(self, diag_embed(diagonal), dims);
  const Tensor entries = reshape(in_precision(diagonal, compute_dtype(self.dtype())),
                                 concat(sizes, Dims::filled(self.dim() - chosen.size(), 1)));
  return mul_(self, movedim(entries, Dims::range(0, chosen.size()), chosen));
}

inline Tensor apply_controlled_decomp(const Tensor& self, const Tensor& matrix, const Dims& dims,
                                      const Dims& controls) {
  Dims chosen = matrix_dims(self, matrix, dims);
  ARGAND_CHECK(self.dim() > 0 || controls.empty(), IndexError, "controls is {}, but self has no dimensions", controls);
  Dims inner_first = wrap_dims(controls, self.dim());
  std::ranges::sort(inner_first, std::greater());
  Tensor part = self;
  Tensor gate = matrix;
  for (const int64_t control : inner_first) {
    ARGAND_CHECK(self.size(control) == 2 && !chosen.contains(control), ValueError,
                 "controls is {} for dims {} of self {}, but each must be another dimension, of size 2", controls, dims,
                 self.shape());
    if (2 * gate.size(0) > largest_written_gate) {
      part = narrow(part, control, 1, 1);
    } else {
      const int64_t order = gate.size(0);
      const Tensor block = std::exchange(gate, eye(2 * order, gate.dtype()));
      copy_(narrow(narrow(gate, 0, order, order), 1, order, order), block);
      chosen.insert(0, control);
    }
  }
  apply_matrix_(part, gate, chosen);
  return self;
}

/// Pauli strings with Y taken as Y / i, which is real.
class PauliOverlap {
 public:
  /// `letters` has one for each dimension.
  explicit PauliOverlap(std::string letters)
      : letters_(std::move(letters)), matrices_(view(tensor({0, 1, 1, 0, 0, -1, 1, 0, 1, 0, 0, -1}), {3, 2, 2})) {}

  /// <bra|P|ket> for the letters from `dim` on, in pieces that stay in the cache.
  Tensor operator()(const Tensor& bra, const Tensor& ket, int64_t dim = 0) const {
    const int64_t budget = current_tuning().cached_elements;
    if (ket.numel() <= budget) return at_once(bra, ket, dim);
    const char letter = letters_[static_cast<std::size_t>(dim)];
    if (letter != 'I') {
      const auto half = [&](int64_t bit) {
        return (*this)(narrow(bra, dim, letter == 'Z' ? bit : 1 - bit, 1), narrow(ket, dim, bit, 1), dim + 1);
      };
      return letter == 'X' ? half(0) + half(1) : half(0) - half(1);
    }
    if (ket.size(dim) == 1) return (*this)(bra, ket, dim + 1);
    const int64_t cut = ket.size(dim) / 2;
    return (*this)(slice(bra, dim, 0, cut), slice(ket, dim, 0, cut), dim) +
           (*this)(slice(bra, dim, cut), slice(ket, dim, cut), dim);
  }

 private:
  Tensor at_once(const Tensor& bra, const Tensor& ket, int64_t first) const {
    const Tensor image = copy_(empty(ket.shape(), compute_dtype(ket.dtype())), ket);
    for (int64_t dim = first; dim < ket.dim(); ++dim) {
      const char letter = letters_[static_cast<std::size_t>(dim)];
      if (letter != 'I') apply_matrix_(image, matrices_[letter - 'X'], dim);
    }
    return vdot(flatten(in_compute_dtype(bra)), flatten(image));
  }

  std::string letters_;
  Tensor matrices_;
};

inline Tensor pauli_expectation_decomp(const Tensor& self, const std::string& paulis, const OptionalDims& dims) {
  const Dims chosen = matrix_dims(self, self.dtype(), dims ? *dims : Dims::range(0, self.dim()));
  ARGAND_CHECK(std::ssize(paulis) == chosen.size() && paulis.find_first_not_of("IXYZ") == std::string::npos, ValueError,
               "paulis is '{}', but must have one of I, X, Y and Z for each of {} dimensions", paulis, chosen.size());
  std::string letters(static_cast<std::size_t>(self.dim()), 'I');
  for (int64_t i = 0; const char letter : paulis) {
    ARGAND_CHECK(letter == 'I' || self.size(chosen[i]) == 2, ShapeError,
                 "paulis has {} for dimension {} of self {}, whose size must then be 2", letter, chosen[i],
                 self.shape());
    letters[static_cast<std::size_t>(chosen[i++])] = letter;
  }
  const Tensor overlap = PauliOverlap(letters)(self, self);
  const int64_t turns = std::ranges::count(paulis, 'Y') % 4;
  const Tensor part = turns % 2 == 0 ? real(overlap) : imag(overlap.to(complex_dtype(overlap.dtype())));
  return (part * (turns == 1 || turns == 2 ? -1 : 1)).to(real_dtype(self.dtype()));
}

/// Inverts the cumulative distribution: first over rows, and then within the row of each shot.
inline Tensor sample_outcomes_decomp(const Tensor& self, int64_t shots, const std::optional<Generator>& generator) {
  check_inexact(self.dtype());
  ARGAND_CHECK(shots >= 0, ValueError, "shots is {}, but must be 0 or more", shots);
  ARGAND_CHECK(self.numel() > 0, ShapeError, "self is {}, but needs some elements", self.shape());
  // A row is the last dimensions and a part of one more, which is a view in any layout.
  constexpr int64_t widest = 128;
  Tensor rows = with_a_dim(self);
  int64_t width = 1;
  int64_t dim = rows.dim() - 1;
  for (; dim > 0 && width * rows.size(dim) <= widest; --dim) width *= rows.size(dim);
  int64_t part = widest / width;
  while (rows.size(dim) % part != 0) --part;
  width *= part;
  rows = unflatten(rows, dim, {-1, part});
  const Tensor norms = linalg::vector_norm(rows, 2, Dims::range(dim + 1, rows.dim()));
  const Tensor totals = cumsum(square(flatten(norms).to(DType::float64)), 0);
  require(isfinite(totals[-1]) & (totals[-1] > 0), "the squares of the amplitudes must have a finite total above 0");
  const Tensor edges = cat({zeros({1}, DType::float64), totals / totals[-1]});
  const Tensor draws = rand({shots}, {generator, DType::float64});
  const Tensor outcomes = empty({shots}, DType::int64);
  for (int64_t first = 0, step = ceil_div(current_tuning().cached_elements, width); first < shots; first += step) {
    const Tensor drawn = slice(draws, 0, first, first + step);
    const Tensor row = searchsorted(edges, drawn, {.right = true}) - 1;
    const Tensor low = index_select(edges, 0, row);
    const Tensor share = clamp_max((drawn - low) / (index_select(edges, 0, row + 1) - low), 1 - 0x1p-53);
    const Tensor amplitudes = take(self, unsqueeze(row * width, 1) + arange(width));
    const Tensor within = cumsum(abs2(amplitudes.to(promote_types(self.dtype(), DType::float64))), 1);
    const Tensor column = searchsorted(within / slice(within, 1, -1), unsqueeze(share, 1), {.right = true});
    copy_(slice(outcomes, 0, first, first + step), row * width + squeeze(column, 1));
  }
  return outcomes;
}

inline void add_state_decompositions(const Decomposer& decompose) {
  decompose(op::apply_diagonal_, apply_diagonal_decomp);
  decompose(op::apply_controlled_, apply_controlled_decomp);
  decompose(op::pauli_expectation, pauli_expectation_decomp);
  decompose(op::sample_outcomes, sample_outcomes_decomp);
}

}  // namespace argand::detail
