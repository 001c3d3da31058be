#pragma once

// Filters with feedback.

#include "argand/decomp/signal/operands.h"
#include "argand/ops/filter.h"
#include "argand/ops/indexing.h"
#include "argand/ops/linalg_solve.h"
#include "argand/ops/product.h"
#include "argand/ops/signal.h"

namespace argand::detail {

/// Forward substitution is the recurrence itself. Powers of a companion matrix would be quicker, but lose digits.
inline Tensor all_pole_decomp(const Tensor& x, const Tensor& a) {
  const int64_t order = a.numel() - 1;
  const int64_t block = std::min(x.size(-1), std::max<int64_t>(order, 128));
  if (x.numel() == 0) return clone(x);
  // What a block's outputs contribute to that block, and then to the next.
  const Tensor band = flip(unfold(constant_pad_nd(a.to(x.dtype()), {block - 1, block - 1}), 0, block, 1), 1);
  const Tensor columns = mT(reshape(x, {-1, x.size(-1)}));
  TensorList pieces;
  for (int64_t first = 0; first < x.size(-1); first += block) {
    const int64_t size = std::min(block, x.size(-1) - first);
    Tensor side = narrow(columns, 0, first, size);
    if (first > 0) side = side - resized_along(mm(slice(band, 0, block), pieces.back()), 0, size);
    pieces.push_back(
        prims::solve_triangular(narrow(narrow(band, 0, 0, size), 1, 0, size), side, false, false, false).result);
  }
  return contiguous(reshape(mT(cat(pieces)), x.shape()));
}

inline TensorList cascade_meta(const Tensor& x, const Tensor& /*b*/, const Tensor& /*a*/, const Tensor& state) {
  return {meta_tensor(x.shape(), with_kind_of(state, x.dtype())), meta_tensor(state.shape(), state.dtype())};
}

/// A state is what earlier samples still add to the equations of the next ones.
inline TensorList cascade_decomp(const Tensor& x, const Tensor& b, const Tensor& a, const Tensor& state) {
  const int64_t length = x.size(-1);
  const int64_t order = state.size(-1);
  if (x.numel() == 0) return {new_empty(x, x.shape(), with_kind_of(state, x.dtype())), clone(state)};
  Tensor y = x.to(state.dtype());
  TensorList states;
  for (int64_t row = 0; row < b.size(0); ++row) {
    const Tensor lead = a[{row, 0}];
    const Tensor denominator = a[row] / lead;
    const Tensor sums = convolution_part(y, b[row] / lead, 0, length + order) +
                        resized_along(select(state, -2, row), -1, length + order);
    y = narrow(sums, -1, 0, length);
    states.push_back(narrow(sums, -1, length, order));
    if (a.size(1) == 1) continue;
    y = dispatch(all_pole, y, denominator);
    states.back() = states.back() - convolution_part(y, denominator, length, order);
  }
  return {contiguous(y.to(with_kind_of(state, x.dtype()))), stack(states, -2)};
}

/// Rows of numerators and denominators, in one precision.
struct Cascade {
  static Cascade of(const Tensor& b, const Tensor& a, DType signal) {
    return {unsqueeze(coefficients_in(b, "b"), 0), unsqueeze(coefficients_in(a, "a"), 0), signal};
  }
  static Cascade of(const Tensor& sos, DType signal) {
    check_sections(sos);
    return {narrow(sos, 1, 0, 3), narrow(sos, 1, 3, 3), signal};
  }

  Cascade(const Tensor& numerators, const Tensor& denominators, DType signal)
      : dtype(compute_dtype(inexact_dtype(promote_types(joint_dtype({numerators, denominators}), signal)))),
        b(in_precision(numerators, dtype)),
        a(in_precision(denominators, dtype)) {
    require(select(a, 1, 0) != 0, "a denominator starts with 0, but its a[0] divides the other coefficients");
  }

  int64_t order() const { return std::max(b.size(1), a.size(1)) - 1; }
  Dims state_shape(const Tensor& x) const { return spliced(x.shape(), x.dim() - 1, x.dim(), {b.size(0), order()}); }

  TensorList operator()(const Tensor& x, const Tensor& state) const {
    // A long numerator is quicker as a convolution of its own.
    if (a.size(1) == 1 || b.size(1) > 2 * a.size(1) + 4) return cascade_decomp(x, b, a, state);
    return dispatch<TensorList>(cascade, x, b, a, state);
  }

  /// [rows, order], after a long run of ones.
  Tensor steady_state() const {
    const Tensor feedback = sum(a, 1, true);
    require(feedback != 0, "a denominator adds up to 0, so a constant input never settles; the filter must be stable");
    const Tensor gains = sum(b, 1, true) / feedback;
    const Tensor inputs = constant_pad_nd(cumprod(gains, 0), {0, 0, 1, -1}, 1);
    const Tensor terms =
        (resized_along(b, 1, order() + 1) - gains * resized_along(a, 1, order() + 1)) / narrow(a, 1, 0, 1);
    return inputs * flip(cumsum(flip(slice(terms, 1, 1), 1), 1), 1);
  }

  DType dtype;  ///< Of the state.
  Tensor b;
  Tensor a;
};

inline Tensor filter_from_rest(const Cascade& filter, const Tensor& given, int64_t dim) {
  const Tensor x = time_last(given, dim);
  return time_back(filter(x, new_zeros(x, filter.state_shape(x), filter.dtype))[0], dim, x);
}

/// `zi` has the rows first, and then the dimensions of the signal.
inline TensorList filter_from(const Cascade& filter, const Tensor& given, const Tensor& zi, int64_t dim,
                              bool has_rows) {
  const Tensor x = time_last(given, dim);
  const int64_t time = wrap_dim(dim, x.dim());
  const Dims shape =
      concat(has_rows ? Dims{filter.b.size(0)} : Dims{}, with_entry(given.shape(), time, filter.order()));
  bool fits = zi.dim() == shape.size();
  for (int64_t i = 0; fits && i < shape.size(); ++i)
    fits = zi.size(i) == shape[i] || (zi.size(i) == 1 && i >= int{has_rows} && i != time + int{has_rows});
  ARGAND_CHECK(fits, ShapeError, "zi has shape {}, but for x of {} it must be {}, or 1 along a channel", zi.shape(),
               given.shape(), shape);
  const Tensor rows = expand(zi.to(promote_types(filter.dtype, zi.dtype())), shape);
  const Tensor state = movedim(has_rows ? rows : unsqueeze(rows, 0), {0, time + 1}, {-2, -1});
  const TensorList results = Cascade(filter.b, filter.a, state.dtype())(x, state);
  return {time_back(results[0], dim, x), view(contiguous(movedim(results[1], {-2, -1}, {0, time + 1})), shape)};
}

inline Tensor lfiltic_decomp(const Tensor& b, const Tensor& a, const Tensor& y, const std::optional<Tensor>& x) {
  const Cascade filter = Cascade::of(b, a, x ? joint_dtype({y, *x}) : y.dtype());
  const auto share_of = [&](const Tensor& past, const Tensor& row) {
    const Tensor samples = flip(resized_along(with_a_dim(past).to(filter.dtype), -1, filter.order() + 1), -1);
    return convolution_part(samples, row[0] / filter.a[{0, 0}], filter.order() + 1, filter.order());
  };
  const Tensor of_outputs = share_of(y, filter.a);
  return x ? share_of(*x, filter.b) - of_outputs : -of_outputs;
}

/// Each pass starts as if its first sample had always been there. So a padding that is cut short by the tensor `unused`
/// is one whose last sample repeats, and the shapes do not depend on it.
inline Tensor forward_and_back(const Cascade& filter, const Tensor& given, int64_t dim, const std::string& padtype,
                               std::optional<int64_t> padlen, const Tensor& unused) {
  ARGAND_CHECK(padtype == "odd" || padtype == "even" || padtype == "constant", ValueError,
               "padtype is '{}', but must be 'odd', 'even' or 'constant'; a padlen of 0 pads nothing", padtype);
  ARGAND_CHECK(padlen.value_or(0) >= 0, ValueError, "padlen is {}, but must be 0 or more", *padlen);
  const Tensor x = in_precision(time_last(given, dim, 1), filter.dtype);
  const int64_t length = x.size(-1);
  const int64_t most = padlen.value_or(3 * (filter.b.size(0) * filter.order() + 1));
  const Tensor reach = most - unused * (padlen ? 0 : 3);
  require(reach < length,
          fmt::format("x has {} samples, but needs more than the padding, {{value}}; filtfilt and sosfiltfilt take a "
                      "smaller padlen",
                      length),
          {.error = "ShapeError", .value = reach});
  const int64_t margin = std::min(most, length - 1);
  const Tensor steps = minimum(arange(1, margin + 1), reach);
  const auto extension = [&](int64_t end, const Tensor& places) {
    const Tensor inside = index_select(x, -1, padtype == "constant" ? full_like(places, end) : places);
    return padtype == "odd" ? 2 * narrow(x, -1, end, 1) - inside : inside;
  };
  const Tensor settled = filter.steady_state();
  const auto pass = [&](const Tensor& signal) {
    return filter(signal, (settled * unsqueeze(narrow(signal, -1, 0, 1), -1)).to(filter.dtype))[0];
  };
  const Tensor there = pass(cat({extension(0, flip(steps, 0)), x, extension(length - 1, length - 1 - steps)}, -1));
  const Tensor kept =
      cat({narrow(there, -1, margin, length), index_select(there, -1, margin + length - 1 + steps)}, -1);
  // Complex coefficients undo their phase only if they are conjugated, or else the signal is.
  const auto reversed = [&](const Tensor& signal) {
    return flip(filter.b.is_complex() || filter.a.is_complex() ? conj(signal) : signal, -1);
  };
  return time_back(reversed(narrow(pass(reversed(kept)), -1, margin, length)), dim, given);
}

inline void add_recursive_decompositions(const Decomposer& decompose) {
  using In = const Tensor&;
  using Length = std::optional<int64_t>;
  namespace op = signal::op;
  decompose.private_core(
      all_pole, [](In x, In /*a*/) { return meta_tensor(x.shape(), x.dtype()); }, all_pole_decomp);
  decompose.private_core(cascade, cascade_meta, cascade_decomp);
  decompose(op::lfilter,
            [](In b, In a, In x, int64_t dim) { return filter_from_rest(Cascade::of(b, a, x.dtype()), x, dim); });
  decompose(op::lfilter_from, [](In b, In a, In x, In zi, int64_t dim) {
    return filter_from(Cascade::of(b, a, x.dtype()), x, zi, dim, false);
  });
  decompose(op::sosfilt,
            [](In sos, In x, int64_t dim) { return filter_from_rest(Cascade::of(sos, x.dtype()), x, dim); });
  decompose(op::sosfilt_from, [](In sos, In x, In zi, int64_t dim) {
    return filter_from(Cascade::of(sos, x.dtype()), x, zi, dim, true);
  });
  decompose(op::lfilter_zi, [](In b, In a) { return flatten(Cascade::of(b, a, DType::bool_).steady_state()); });
  decompose(op::sosfilt_zi, [](In sos) { return Cascade::of(sos, DType::bool_).steady_state(); });
  decompose(op::lfiltic, lfiltic_decomp);
  decompose(op::filtfilt, [](In b, In a, In x, int64_t dim, const std::string& padtype, Length padlen) {
    return forward_and_back(Cascade::of(b, a, x.dtype()), x, dim, padtype, padlen, zeros({}, DType::int64));
  });
  decompose(op::sosfiltfilt, [](In sos, In x, int64_t dim, const std::string& padtype, Length padlen) {
    const Cascade filter = Cascade::of(sos, x.dtype());
    const Tensor unused = minimum(sum(select(sos, 1, 2) == 0), sum(select(sos, 1, 5) == 0));  // Of the order.
    return forward_and_back(filter, x, dim, padtype, padlen, unused);
  });
}

}  // namespace argand::detail
