#pragma once

// Padding copies the input into the middle of the result, and then fills the borders one dimension at a time.

#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"

namespace argand::detail {

/// A padded tensor while its borders are filled.
class Padding {
 public:
  Padding(const Tensor& self, const Dims& pad) : pad_(pad), shape_(self.shape()) {
    ARGAND_CHECK(pad.size() % 2 == 0 && pad.size() / 2 <= self.dim(), ShapeError,
                 "pad {} must be pairs, at most one for each dimension of shape {}", pad, self.shape());
    for (int64_t dim = first_dim(); dim < self.dim(); ++dim) {
      ARGAND_CHECK(checked_add(shape_[dim], checked_add(std::min<int64_t>(amount(dim, 0), 0),
                                                        std::min<int64_t>(amount(dim, 1), 0))) >= 0,
                   ShapeError, "pad {} crops more than shape {} has", pad, self.shape());
    }
  }

  int64_t first_dim() const { return shape_.size() - pad_.size() / 2; }
  int64_t before(int64_t dim) const { return std::max<int64_t>(amount(dim, 0), 0); }
  int64_t after(int64_t dim) const { return std::max<int64_t>(amount(dim, 1), 0); }

  /// The view without what negative amounts take away.
  Tensor crop(Tensor tensor) const {
    for (int64_t dim = first_dim(); dim < tensor.dim(); ++dim) {
      tensor = slice(tensor, dim, before(dim) - amount(dim, 0), tensor.size(dim) + (amount(dim, 1) - after(dim)));
    }
    return tensor;
  }

  /// `inner` with the positive amounts around it. `fill(dim, head, body, tail)` writes the head and the tail.
  template <class Fill>
  Tensor surround(const Tensor& inner, Fill fill) const {
    Dims shape = inner.shape();
    for (int64_t dim = first_dim(); dim < shape.size(); ++dim)
      shape[dim] = checked_add(shape[dim], checked_add(before(dim), after(dim)));
    TensorList layers{empty(shape, inner.dtype())};
    for (int64_t dim = first_dim(); dim < shape.size(); ++dim)
      layers.push_back(narrow(layers.back(), dim, before(dim), inner.size(dim)));
    copy_(layers.back(), inner);
    for (int64_t dim = shape.size() - 1; dim >= first_dim(); --dim) {
      const Tensor body = layers.back();
      layers.pop_back();
      if (before(dim) + after(dim) == 0) continue;
      fill(dim, slice(layers.back(), dim, 0, before(dim)), body, slice(layers.back(), dim, shape[dim] - after(dim)));
    }
    return layers[0];
  }

 private:
  int64_t amount(int64_t dim, int side) const { return pad_[2 * (shape_.size() - 1 - dim) + side]; }

  Dims pad_;
  Dims shape_;
};

inline Tensor constant_pad_nd_decomp(const Tensor& self, const Dims& pad, const Scalar& value) {
  const Padding padding(self, pad);
  const Tensor border = scalar_tensor(value, self.dtype());
  return padding.surround(padding.crop(self),
                          [&](int64_t /*dim*/, const Tensor& head, const Tensor& /*body*/, const Tensor& tail) {
                            for (const Tensor& side : {head, tail}) {
                              if (side.numel() > 0) copy_(side, border);
                            }
                          });
}

inline Tensor pad_decomp(const Tensor& self, const Dims& pad, const std::string& mode, std::optional<double> value) {
  if (mode == "constant") return constant_pad_nd(self, pad, value.value_or(0));
  const bool reflects = mode == "reflect";
  const bool wraps = mode == "circular";
  ARGAND_CHECK(reflects || wraps || mode == "replicate", ValueError,
               "mode is '{}', but must be 'constant', 'reflect', 'replicate' or 'circular'", mode);
  ARGAND_CHECK(value.value_or(0) == 0, ValueError, "mode '{}' takes no value; only 'constant' does", mode);
  const Padding padding(self, pad);
  const auto fill = [&](int64_t dim, const Tensor& head, const Tensor& body, const Tensor& tail) {
    const int64_t size = body.size(dim);
    const int64_t before = head.size(dim);
    const int64_t after = tail.size(dim);
    const int64_t needed = reflects || wraps ? std::max(before, after) + int64_t{reflects} : 1;
    ARGAND_CHECK(size >= needed, ShapeError,
                 "'{}' padding by {} needs a size of at least {} in dimension {}, which has {}", mode, pad, needed, dim,
                 size);
    if (reflects) {
      copy_(head, slice(body, dim, before, 0, -1));
      copy_(tail, slice(body, dim, -2, -2 - after, -1));
    } else {
      copy_(head, wraps ? slice(body, dim, size - before) : slice(body, dim, 0, 1));
      copy_(tail, wraps ? slice(body, dim, 0, after) : slice(body, dim, -1));
    }
  };
  // As in PyTorch, a wrap takes what cropping leaves, but a reflection may reach into what it removes.
  return wraps ? padding.surround(padding.crop(self), fill) : contiguous(padding.crop(padding.surround(self, fill)));
}

inline void add_pad_decompositions(const Decomposer& decompose) {
  decompose(op::constant_pad_nd, constant_pad_nd_decomp);
  decompose(op::pad, pad_decomp);
}

}  // namespace argand::detail
