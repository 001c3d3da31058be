#pragma once

// NumPy's .npy format, versions 1 to 3.

#include "argand/core/tensor.h"
#include "io/file.h"

namespace argand::io {

Tensor read_npy(Source& source);
void write_npy(Sink& sink, const Tensor& tensor);

}  // namespace argand::io
