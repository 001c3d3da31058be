// The families are listed by name, since self-registering globals would vanish from a static library.

#include "argand/decomp/apply_matrix.h"
#include "argand/decomp/arrange.h"
#include "argand/decomp/calculus.h"
#include "argand/decomp/convolution.h"
#include "argand/decomp/copy.h"
#include "argand/decomp/creation.h"
#include "argand/decomp/determinant.h"
#include "argand/decomp/einsum.h"
#include "argand/decomp/fft.h"
#include "argand/decomp/gather.h"
#include "argand/decomp/grid.h"
#include "argand/decomp/imaging.h"
#include "argand/decomp/indexing.h"
#include "argand/decomp/layers.h"
#include "argand/decomp/linalg.h"
#include "argand/decomp/linalg_solve.h"
#include "argand/decomp/mask.h"
#include "argand/decomp/norm.h"
#include "argand/decomp/normalization.h"
#include "argand/decomp/nufft/transform.h"
#include "argand/decomp/order.h"
#include "argand/decomp/pad.h"
#include "argand/decomp/parts.h"
#include "argand/decomp/pointwise.h"
#include "argand/decomp/primitive.h"
#include "argand/decomp/product.h"
#include "argand/decomp/random.h"
#include "argand/decomp/reduction.h"
#include "argand/decomp/shape.h"
#include "argand/decomp/signal.h"
#include "argand/decomp/softmax.h"
#include "argand/decomp/state.h"
#include "argand/decomp/statistics.h"
#include "argand/decomp/stft.h"
#include "argand/decomp/table.h"
#include "argand/decomp/totals.h"
#include "argand/decomp/transfer.h"
#include "argand/decomp/variance.h"
#include "argand/decomp/view.h"
#include "argand/decomp/window.h"

namespace argand::detail {

void add_decompositions(Registry& registry) {
  const Decomposer decompose{registry};
  add_view_decompositions(decompose);
  add_copy_decompositions(decompose);
  add_transfer_decompositions(decompose);
  add_creation_decompositions(decompose);
  add_parts_decompositions(decompose);
  add_random_decompositions(decompose);
  add_grid_decompositions(decompose);
  add_window_decompositions(decompose);
  add_shape_decompositions(decompose);
  add_arrange_decompositions(decompose);
  add_pad_decompositions(decompose);
  add_view_primitive_decompositions(decompose);
  add_copy_primitive_decompositions(decompose);
  add_reduction_decompositions(decompose);
  add_total_decompositions(decompose);
  add_variance_decompositions(decompose);
  add_softmax_decompositions(decompose);
  add_norm_decompositions(decompose);
  add_gather_decompositions(decompose);
  add_indexing_decompositions(decompose);
  add_mask_decompositions(decompose);
  add_order_decompositions(decompose);
  add_pointwise_decompositions(decompose);
  add_calculus_decompositions(decompose);
  add_statistics_decompositions(decompose);
  add_convolution_decompositions(decompose);
  add_einsum_decompositions(decompose);
  add_product_decompositions(decompose);
  add_fft_decompositions(decompose);
  add_stft_decompositions(decompose);
  add_solver_decompositions(decompose);
  add_determinant_decompositions(decompose);
  add_linalg_decompositions(decompose);
  add_signal_decompositions(decompose);
  add_nufft_decompositions(decompose);
  add_imaging_decompositions(decompose);
  add_apply_matrix_decompositions(decompose);
  add_state_decompositions(decompose);
  add_layer_decompositions(decompose);
  add_normalization_decompositions(decompose);
}

}  // namespace argand::detail
