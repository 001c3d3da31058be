// The kernels that make tensors and move elements.

#include "argand/prims/memory.h"

#include "argand/core/layout.h"
#include "argand/decomp/copy.h"
#include "cpu/elementwise/copy.h"
#include "cpu/kernels.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {

void add_memory_kernels(const Writers& writers) {
  writers.real(prims::op::copy_to,
               [](const Tensor& out, const Tensor& /*a*/, const Tensor& b) { copy_elements(out, b); });
  const auto copy = [](const Tensor& out, const Tensor& /*self*/, const Tensor& src, bool /*non_blocking*/) {
    copy_elements(out, src.dim() > out.dim() ? detail::source_for(out, src) : src);
  };
  writers.real_and_complex(op::copy_, copy);
  writers.real(prims::op::scalar_tensor, [](const Tensor& out, const Scalar& s, std::optional<DType> /*dtype*/) {
    detail::write_element(detail::plane_data(out), out.dtype(), s);
  });
  writers.real(prims::op::iota, [](const Tensor& out, int64_t length, int64_t start, int64_t step, DType dtype) {
    detail::visit_plane_type(dtype, [&]<class T>(T /*type*/) {
      if constexpr (std::integral<T>) {
        T* const data = detail::plane_data<T>(out);
        parallel_for(length, 1, [=](int64_t first, int64_t last) {
          for (int64_t i = first; i < last; ++i) data[i] = static_cast<T>(start + i * step);
        });
      }
    });
  });
}

}  // namespace argand::cpu
