#include "argand/complex/fft.h"

#include "argand/decomp/stft.h"
#include "tables/tables.h"

namespace argand::detail {

void add_fft_tables(Registry& registry) {
  add_fft_primitives(registry);
  add_fft_decompositions({registry});
  add_stft_decompositions({registry});
  add_fft_rules(registry);
}

}  // namespace argand::detail
