// A small matrix applied in place, with a work item for each vector.

#include "argand/decomp/apply_matrix.h"
#include "gpu/kernels.h"
#include "gpu/runtime/tuning.h"
#include "gpu/source/launch.h"

namespace argand::gpu {

namespace {

Value apply(const Call& call) {
  const auto& self = call.args[0].to<Tensor>();
  const auto& given = call.args[2].to<Tensor>();
  const Dims chosen = detail::matrix_dims(self, given, call.args[3].to<Dims>());
  const int64_t order = given.size(0);
  if (self.numel() == 0) return {};
  if (order > tuning::largest_gate) return backend::write_by_decomposition(call), Value();
  const Tensor matrix = detail::may_overlap(self, given) ? clone(given) : given;
  const Dims others = detail::other_dims(chosen, self.dim());
  Launch launch(Gpu::of(self), detail::pick(self.shape(), others));
  launch.tensor("self", self, detail::pick(self.strides(), others))
      .table("matrix", matrix)
      .number("row", matrix.stride(0))
      .number("column", matrix.stride(1));
  std::string places;
  for (int64_t entry = 0; entry < order; ++entry) {
    int64_t place = 0;
    for (int64_t i = chosen.size() - 1, rest = entry; i >= 0; rest /= self.size(chosen[i--]))
      place += rest % self.size(chosen[i]) * self.stride(chosen[i]);
    launch.number(fmt::format("place{}", entry), place);
    places += fmt::format("place{}, ", entry);
  }
  const DType wide = real_dtype(compute_dtype(self.dtype()));
  const Parts element = element_of("self", "places[j]", self.dtype(), wide);
  const Parts total{"total", "total_im"};
  launch.run(fmt::format(R"(  const long places[] = {{{0}}};
  {1} x[{2}], x_im[{2}];
  UNROLL for (int j = 0; j < {2}; ++j) x[j] = {3}, x_im[j] = {4};
  UNROLL for (int i = 0; i < {2}; ++i) {{
    {1} total = 0, total_im = 0;
    UNROLL for (int j = 0; j < {2}; ++j) {{ {5}}}
    {6}
  }}
)",
                         places, type_name(wide), order, element.re, self.is_complex() ? element.im : "0",
                         add_product(total, element_of("matrix", "i * row + j * column", matrix.dtype(), wide),
                                     {"x[j]", self.is_complex() ? "x_im[j]" : ""}, wide),
                         store_element("self", "places[i]", self.dtype(), total, wide)));
  return {};
}

}  // namespace

void add_gate_kernels(const Writers& writers) {
  writers.real_and_complex(op::apply_matrix_, apply, {.may_decompose = true});
}

}  // namespace argand::gpu
