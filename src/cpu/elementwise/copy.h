#pragma once

#include "argand/core/tensor.h"

namespace argand::cpu {

/// Copies `source`, broadcast and converted, into `destination`, as if it were read first.
void copy_elements(const Tensor& destination, const Tensor& source);

/// A row-major copy, made without a call of an op.
Tensor private_copy(const Tensor& tensor);

}  // namespace argand::cpu
