// The stores of `into`, and of the out form of an op.

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/decomp/in_place.h"
#include "argand/ops/copy.h"

namespace argand::detail {

void store_results(std::span<const Tensor> destinations, const Value& results, const char* taker) {
  TensorList sources(results.tensors().begin(), results.tensors().end());
  ARGAND_CHECK(sources.size() == destinations.size(), ValueError,
               "{} got {} destinations, but the function gives {}; pass one for each result", taker,
               destinations.size(), to_string(results));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Tensor& destination = destinations[i];
    ARGAND_CHECK(sources[i].shape() == destination.shape(), ShapeError,
                 "{} got the destination {} for the result {}, but it never resizes; pass one of that shape", taker,
                 describe(destination), describe(sources[i]));
    ARGAND_CHECK(can_cast(sources[i].dtype(), destination.dtype()), TypeError,
                 "{} got the destination {}, which cannot hold the result {}; pass one of that dtype", taker,
                 describe(destination), describe(sources[i]));
    check_writable(destination);
    // A captured tensor may alias a stand-in, which `may_overlap` cannot tell.
    const auto clobbers = [&](const Tensor& earlier) {
      return !sources[i].is_meta() || may_overlap(earlier, sources[i]);
    };
    if (std::ranges::any_of(destinations.first(i), clobbers)) sources[i] = clone(sources[i]);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) copy_(destinations[i], sources[i]);
}

}  // namespace argand::detail
