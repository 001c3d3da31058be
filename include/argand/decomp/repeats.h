#pragma once

// An expanded tensor, or sliding windows, may have far more elements than memory. An op with a small result must then
// make no temporary of that shape: it works on the distinct elements, or on a piece at a time.

#include <functional>

#include "argand/core/scalar_origin.h"
#include "argand/decomp/helpers.h"
#include "argand/ops/arrange.h"

namespace argand::detail {

/// Whether a temporary of this tensor's shape would be out of proportion. That of a meta tensor is free, unless it is
/// traced.
inline bool is_inflated(const Tensor& x) {
  return !x.is_contiguous() && x.numel() > 1024 && (!x.is_meta() || ScalarOrigin::listener()) &&
         repeats(x.shape(), x.strides(), current_tuning().cached_elements);
}

/// Where to cut a dimension in two. A power of two keeps vectors and blocks of random numbers whole.
int64_t cut_of(int64_t size);

/// Operands of one shape, in consecutive pieces that are not inflated.
std::vector<TensorList> pieces_of(const TensorList& operands);

/// A vector of all the values of a tensor, and how often it has each entry.
struct Tally {
  explicit Tally(const Tensor& x);

  Tensor values;
  Tensor counts;  ///< Undefined if it has each once, in order.
};

/// `body`, for inflated arguments too. Its conversions and elementwise ops on those, or on those and single numbers,
/// run on the distinct elements.
Function on_distinct(Function body);

/// The dimensions of the broadcast operands that a call does not treat independently.
using JoinedDims = std::function<Dims(const Call& call, int64_t rank)>;
/// Those of the argument `dim` or `dims`; all for none or an empty list.
Dims named_dims(const Call& call, int64_t rank);
inline Dims last_dim(const Call& /*call*/, int64_t rank) { return rank - 1; }

/// The same, but it first cuts its leading `operands` along the independent dimensions. Counted from the last, those
/// must be the dimensions of the results, less the joined ones if `keepdim` is false or the results have a lower rank.
Function by_slabs(Function body, std::size_t operands = 1, JoinedDims joined = named_dims);

/// The products of the matrices of a [batch..., rows..., terms...] and b [batch..., terms..., columns...], as
/// [batch..., rows..., columns...]. There are `batch` and `terms` such dimensions.
Tensor grouped_product(const Tensor& a, const Tensor& b, int64_t batch, int64_t terms);

}  // namespace argand::detail
