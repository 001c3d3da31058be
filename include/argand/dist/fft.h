#pragma once

// Each rank transforms the dimensions that it has whole. Then the split moves to one of those, which frees the next.
// The result stays split where the last move left it.

#include "argand/dist/long_fft.h"
#include "argand/dist/reduction.h"
#include "argand/ops/fft.h"

namespace argand::detail::mpi {

enum class FftKind { complex, to_half, from_half };

class Transformer {
 public:
  Transformer(Ranks& ranks, const Shard& x, const FftDirection& direction)
      : ranks_(ranks), x_(x), direction_(direction) {
    convert(is_inexact(x.part.dtype()) ? compute_dtype(x.part.dtype()) : DType::float32);
  }

  void resize(const Dims& shape) {
    Partition to = x_.partition;
    for (int64_t dim = 0; dim < shape.size(); ++dim) to = to.with_size(dim, shape[dim]);
    const Shard resized = repartitioned(ranks_, x_, to);
    is_own_ |= !may_overlap(resized.part, x_.part);
    x_ = resized;
  }

  /// It comes first. The dimensions of `later` are the worse ones to move a split to.
  void to_half(int64_t dim, const Dims& later) {
    const int64_t half = x_.partition.shape()[dim] / 2 + 1;
    if (make_whole(dim, later)) {
      waiting_.push_back(dim);
      halves_ = true;
      x_.partition = x_.partition.with_size(dim, half);
    } else {
      long_transform(ranks_, x_, dim, direction_);
      x_ = complex_resized(ranks_, x_, dim, half);
      is_own_ = true;
    }
  }

  void complex(Dims due, const Dims& later) {
    while (!due.empty()) {
      const auto is_whole = [&](int64_t dim) { return x_.partition.is_whole(dim); };
      if (std::ranges::none_of(due, is_whole) && !make_whole(due, later)) {
        flush();
        long_transform(ranks_, x_, due[0], direction_);
        is_own_ = true;
        return;
      }
      for (const int64_t dim : std::exchange(due, {})) (is_whole(dim) ? waiting_ : due).push_back(dim);
    }
  }

  /// It comes last.
  void from_half(int64_t dim, int64_t n) {
    const bool is_whole = make_whole(dim, {});
    flush();  // With the other dimensions, the op would need a copy.
    if (!is_whole) return long_transform_to_real(ranks_, x_, dim, n, direction_);
    convert(complex_dtype(x_.part.dtype()));
    x_ = {x_.partition.with_size(dim, n), dispatch(scaled_fft_c2r, x_.part, Dims(dim), direction_.normalization, n)};
    is_own_ = true;
  }

  Shard finish(DType dtype) {
    flush();
    convert(dtype);
    return is_own_ ? x_ : Shard{x_.partition, clone(x_.part)};
  }

 private:
  static constexpr int64_t shortest_rows = 64;  // Of a slab, so that it is still worked on by vectors.
  static constexpr double worst_imbalance = 2;

  void convert(DType dtype) {
    is_own_ |= dtype != x_.part.dtype();
    x_.part = x_.part.to(dtype);
  }

  // Does the waiting transforms on the part, or on a slab of it.
  Tensor transformed(const Tensor& slab) const {
    if (waiting_.empty()) return slab;
    if (is_own_ && slab.is_complex()) return transform_(slab, waiting_, direction_);
    if (slab.is_complex())
      return dispatch(scaled_fft_c2c, slab, waiting_, direction_.normalization, direction_.is_forward);
    Dims dims = waiting_;
    std::rotate(dims.begin(), dims.begin() + 1, dims.end());  // The op halves the last.
    const Tensor spectrum = dispatch(scaled_fft_r2c, slab, dims, direction_.normalization, halves_);
    if (!direction_.is_forward) neg_(imag(spectrum));
    return spectrum;
  }

  void replace(const Shard& next) {
    x_ = next;
    is_own_ = true;
    halves_ = false;
    waiting_ = {};
  }

  void flush() {
    if (!waiting_.empty()) replace({x_.partition, transformed(x_.part)});
  }

  // The part is transformed and sent in slabs along the split `dim`, each of which has a message for every peer.
  void move(const Partition& to, int64_t dim) {
    const auto make = [&](const Box& slab) {
      return transformed(narrow(x_.part, dim, slab.start[dim], slab.shape[dim]));
    };
    const DType dtype = waiting_.empty() ? x_.part.dtype() : complex_dtype(x_.part.dtype());
    const int64_t entry = checked_numel(with_entry(x_.partition.box(0).shape, dim, 1)) * element_size(dtype);
    const int64_t thickness = (std::max)(x_.partition.parts(dim) * ranks_.message_bytes / std::max<int64_t>(entry, 1),
                                         dim + 1 == to.shape().size() ? shortest_rows : 1);
    replace({to, fetch(ranks_, {x_.partition, dtype, x_.part.device(), make, dim, thickness}, {to.boxes()})});
  }

  // Moves the split until one of `due` is whole. It is false if one long transform is better, and the tensor is then
  // split along the only one of `due` alone.
  bool make_whole(const Dims& due, const Dims& later) {
    const Partition& now = x_.partition;
    if (now.is_whole(due[0])) return true;
    // Pencils take the nearest dimension, so that the inverse retraces their steps.
    const auto cost = [&](const std::pair<int64_t, int64_t>& each) {
      const double skew = imbalance(now.shape()[each.second], now.parts(each.first));
      return std::tuple(skew < worst_imbalance ? 1 : skew, later.contains(each.second),
                        std::abs(each.first - each.second));
    };
    std::vector<std::pair<int64_t, int64_t>> moves;
    for (const int64_t to : other_dims(due, now.shape().size())) {
      for (const int64_t from : due) {
        if (now.is_whole(to)) moves.emplace_back(from, to);
      }
    }
    const auto best = std::ranges::min_element(moves, {}, cost);
    const bool is_slab = now.parts(due[0]) == ranks_.size;
    const bool is_short = is_slab && now.shape()[due[0]] / ranks_.size < ranks_.size;
    if (best != moves.end() && (std::get<0>(cost(*best)) == 1 || is_short)) {
      move(now.moved(best->first, best->second), best->first);
      return true;
    }
    if (is_slab) return false;
    move(Partition(now.shape(), slab_dim(due), ranks_.size), due[0]);
    const auto is_whole = [&](int64_t dim) { return x_.partition.is_whole(dim); };
    return std::ranges::any_of(due, is_whole) || make_whole(due, later);
  }

  // Where a grid of ranks becomes one row: along a dimension that is not due, if it is long enough, or else the
  // longest.
  int64_t slab_dim(const Dims& due) const {
    const Dims& shape = x_.partition.shape();
    return (std::ranges::max)(Dims::range(0, shape.size()), {}, [&](int64_t dim) {
      return std::pair(!due.contains(dim) && imbalance(shape[dim], ranks_.size) < worst_imbalance, shape[dim]);
    });
  }

  Ranks& ranks_;
  Shard x_;  // Its partition counts the waiting transforms as done.
  FftDirection direction_;
  bool is_own_ = false;  // Whether the part may be overwritten.
  Dims waiting_;         // Whole dimensions, which are transformed at the next exchange.
  bool halves_ = false;  // Whether the first of those is one-sided.
};

inline Sharded fourier(const char* call, const FftnFunction& ordinary, FftKind kind, bool is_forward, const Sharded& x,
                       const fft::FftnOptions& options) {
  return sharded_by(x.group(), call, [&](Ranks& ranks) {
    const Tensor model = ordinary(model_of(x), options);
    Dims dims = options.dim ? wrap_dims(*options.dim, x.dim())
                            : Dims::range(options.s ? x.dim() - options.s->size() : 0, x.dim());
    const int64_t normalization = fft_normalization(options.norm, is_forward);
    Dims shape = model.shape();  // Of the input, as `s` pads or trims it.
    const int64_t last = dims.empty() ? 0 : dims.back();
    if (kind == FftKind::to_half)
      shape[last] = options.s && options.s->back() != -1 ? options.s->back() : x.shape()[last];
    if (kind == FftKind::from_half) shape[last] = shape[last] / 2 + 1;
    ranks.note("dim {}, normalization {}, from {} to {}", dims, normalization, shape, model.shape());

    Transformer transformer(ranks, operand(ranks, x), {is_forward, normalization});
    transformer.resize(shape);
    if (kind != FftKind::complex) dims.pop_back();
    if (kind == FftKind::to_half) transformer.to_half(last, dims);
    transformer.complex(dims, kind == FftKind::from_half ? Dims(last) : Dims());
    if (kind == FftKind::from_half) transformer.from_half(last, model.size(last));
    return transformer.finish(model.dtype());
  });
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// As those of `argand::fft`. The result may be split along other dimensions than `x`.
inline Sharded fftn(const Sharded& x, const fft::FftnOptions& options = {}) {
  return detail::mpi::fourier("dist::fftn", fft::fftn, detail::mpi::FftKind::complex, true, x, options);
}
inline Sharded ifftn(const Sharded& x, const fft::FftnOptions& options = {}) {
  return detail::mpi::fourier("dist::ifftn", fft::ifftn, detail::mpi::FftKind::complex, false, x, options);
}
inline Sharded rfftn(const Sharded& x, const fft::FftnOptions& options = {}) {
  return detail::mpi::fourier("dist::rfftn", fft::rfftn, detail::mpi::FftKind::to_half, true, x, options);
}
inline Sharded irfftn(const Sharded& x, const fft::FftnOptions& options = {}) {
  return detail::mpi::fourier("dist::irfftn", fft::irfftn, detail::mpi::FftKind::from_half, false, x, options);
}

}  // namespace argand::dist
