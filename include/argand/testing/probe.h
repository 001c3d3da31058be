#pragma once

// What `check_op` and `check_backend` share.

#include <functional>

#include "argand/testing/check_op.h"

namespace argand::detail {

enum class Layout : std::uint8_t { planar, interleaved, strided };

inline constexpr Layout all_layouts[] = {Layout::planar, Layout::interleaved, Layout::strided};
inline constexpr std::string_view layout_names[] = {"planar", "interleaved", "strided"};

/// A copy with the same elements. `strided` is permuted, with gaps and an offset.
Tensor with_layout(const Tensor& tensor, Layout layout);

/// Turns results that are not unique, such as eigenvectors, into some that are.
using Invariants = std::function<TensorList(const TensorList& results)>;

/// `check_op` for a bound call on `device`, which adds to `findings`.
void probe(const Registry::BoundCall& call, const Device& device, const Invariants& invariants,
           const CheckOpOptions& options, Findings& findings);

}  // namespace argand::detail
