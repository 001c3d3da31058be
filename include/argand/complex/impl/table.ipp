// An op that is not here takes complex input through its decomposition. A custom rule is called after its op, and
// stands in the header of its family.

#include "argand/complex/elementwise.h"
#include "argand/complex/fft.h"
#include "argand/complex/indexing.h"
#include "argand/complex/linalg.h"
#include "argand/complex/memory.h"
#include "argand/complex/product.h"
#include "argand/complex/random.h"
#include "argand/complex/reduction.h"
#include "argand/complex/table.h"

namespace argand::detail {

void add_complex_rules(Registry& registry) {
  add_elementwise_rules(registry);

  register_complex(registry, prims::op::copy_to, copy_to_rule);
  register_complex(registry, prims::op::scalar_tensor, scalar_tensor_rule);
  register_complex(registry, prims::op::uniform, uniform_rule);
  register_complex(registry, prims::op::normal, normal_rule);
  register_error(registry, prims::op::iota, "it counts in integers; convert its result with to()");

  register_simple(registry, {"prims::sum", "aten::sum", "prims::gather"});

  register_complex(registry, prims::op::prod, prod_rule);
  register_complex(registry, prims::op::scan, scan_rule);
  register_complex(registry, prims::op::scatter_, scatter_rule);

  register_binary_nonlinear(registry, {prims::op::bmm, op::mm, op::bmm, op::mv, op::dot});
  register_complex(registry, op::matmul_3m, matmul_3m_rule);

  register_complex(registry, prims::op::fft_c2c, fft_c2c_rule);
  register_complex(registry, prims::op::fft_c2r, fft_c2r_rule);

  register_complex(registry, prims::op::solve, solve_rule);
  register_complex(registry, prims::op::solve_triangular, solve_triangular_rule);
  register_complex(registry, prims::op::svdvals, svdvals_rule);
  register_complex(registry, prims::op::matrix_exp, matrix_exp_rule);

  register_error(registry, {"prims::wrap_index", "prims::nonzero", "prims::lu_permutation"},
                 "it works on positions and masks; compare it with 0 for a mask");
  register_error(registry,
                 {"prims::amax",
                  "prims::amin",
                  "prims::argmax",
                  "prims::argmin",
                  "aten::amax",
                  "aten::amin",
                  "aten::max",
                  "aten::min",
                  "aten::argmax",
                  "aten::argmin",
                  "prims::sort",
                  "aten::sort",
                  "aten::argsort",
                  "aten::topk",
                  "aten::median",
                  "aten::searchsorted",
                  "aten::cummax",
                  "aten::cummin",
                  "aten::clamp",
                  "aten::clamp_min",
                  "aten::clamp_max",
                  "aten::relu",
                  "prims::maximum_value",
                  "prims::minimum_value"},
                 "complex numbers have no order; use abs(z) or real(z)");
  register_error(registry, {"aten::frac", "aten::floor_divide", "aten::round.decimals"},
                 "rounding needs an order, which complex numbers lack; apply it to real(z) and imag(z)");
  register_complex(registry, "aten::div.Tensor_mode",
                   [](const Tensor& self, const Tensor& other, const std::optional<std::string>& mode) {
                     ARGAND_CHECK(!mode, TypeError,
                                  "got complex input, but rounding needs an order; leave rounding_mode out");
                     return self / other;
                   });
  register_error(registry, {"aten::softmax", "aten::log_softmax", "aten::multinomial"},
                 "probabilities are real; use real(z) or abs(z)");
  register_error(registry, {"aten::gelu", "aten::leaky_relu"},
                 "it has no standard complex form; use modrelu, or apply it to real(z) and imag(z)");
  register_error(registry, {"aten::batch_norm", "aten::layer_norm"},
                 "it has no standard complex form; use whitening_batch_norm, or apply it to real(z) and imag(z)");
  register_error(registry, "aten::max_pool2d", "complex numbers have no order; use avg_pool2d, or pool abs(z)");
  register_error(registry, "aten::scaled_dot_product_attention",
                 "its weights are probabilities, which are real; pass real and imaginary parts as separate features");
}

}  // namespace argand::detail
