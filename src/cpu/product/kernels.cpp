#include "cpu/kernels.h"

namespace argand::cpu {

void add_product_kernels(const Writers& /*writers*/) {}

}  // namespace argand::cpu
