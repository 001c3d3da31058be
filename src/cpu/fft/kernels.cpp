#include "cpu/kernels.h"

namespace argand::cpu {

void add_fft_kernels(const Writers& /*writers*/) {}

}  // namespace argand::cpu
