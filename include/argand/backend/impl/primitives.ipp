#include <algorithm>

#include "argand/backend/defaults/elementwise.h"
#include "argand/backend/defaults/others.h"
#include "argand/backend/primitives.h"
#include "argand/complex/table.h"
#include "argand/core/system.h"
#include "argand/decomp/table.h"
#include "argand/prims/elementwise_row.h"
#include "argand/prims/indexing.h"
#include "argand/prims/linalg.h"
#include "argand/prims/memory.h"
#include "argand/prims/product.h"
#include "argand/prims/random.h"
#include "argand/prims/reduction.h"
#include "argand/prims/table.h"

namespace argand {

const std::vector<backend::Primitive>& backend::primitives() {
  return detail::made_once([] {
    namespace op = prims::op;
    std::vector<Primitive> all;
    const auto add = [&](std::initializer_list<const Op*> ops, bool needs_complex_kernel) {
      for (const Op* const each : ops) all.push_back({std::string(each->name()), needs_complex_kernel});
    };
    for (const detail::ElementwiseOp& each : detail::elementwise_ops()) {
      if (each.form == detail::Form::primitive) all.push_back({each.name});
    }
    add({&op::copy_to, &op::scalar_tensor, &op::iota, &op::uniform, &op::normal, &op::randint}, false);
    add({&op::sum, &op::prod, &op::amax, &op::amin, &op::scan, &op::sort}, false);
    add({&op::gather, &op::scatter_, &op::wrap_index, &op::nonzero}, false);
    add({&op::bmm, &op::solve, &op::solve_triangular, &op::lu_permutation, &op::svdvals, &op::matrix_exp}, false);
    add({&op::lu_factor, &op::cholesky, &op::qr, &op::eigh, &op::eig, &op::svd}, true);
    std::ranges::sort(all, {}, &Primitive::name);
    return all;
  });
}

void detail::add_built_in_ops(Registry& registry) {
  add_primitives(registry);
  add_decompositions(registry);
  add_complex_rules(registry);
  add_elementwise_defaults(registry);
  add_other_defaults(registry);
}

std::vector<std::string> Registry::missing_primitives(std::string_view name) const {
  const Backend& target = Backend::get(name);
  std::vector<std::string> missing;
  for (const backend::Primitive& primitive : backend::primitives()) {
    const OpEntry* const op = find(primitive.name);
    const auto lacks = [&](bool is_complex) { return !op->route(target, is_complex).implementation; };
    if (op && (lacks(false) || (primitive.needs_complex_kernel && lacks(true)))) missing.push_back(primitive.name);
  }
  return missing;
}

}  // namespace argand
