#include "cpu/elementwise/copy.h"

#include <cstring>

#include "cpu/elementwise/cost.h"
#include "cpu/elementwise/streams.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {

Tensor private_copy(const Tensor& tensor) {
  Tensor copy = detail::make_tensor(tensor.shape(), tensor.dtype());
  copy_elements(copy, tensor);
  return copy;
}

void copy_elements(const Tensor& destination, const Tensor& source) {
  const DType dtype = destination.dtype();
  if (destination.numel() == 0) return;
  if (destination.numel() <= tuning::small_work && source.dtype() == dtype && destination.is_contiguous() &&
      source.is_contiguous() && source.numel() == destination.numel() && !detail::may_overlap(destination, source)) {
    const auto bytes = static_cast<std::size_t>(source.numel() * detail::plane_size(dtype));
    for (int plane = 0; plane < detail::plane_count(dtype); ++plane)
      std::memcpy(detail::plane_data(destination, plane), detail::plane_data(source, plane), bytes);
    return;
  }
  // Without a kernel for both planes at once, writing re must not change the source of im.
  const bool by_plane = dtype == DType::complex32;
  if (by_plane ? detail::may_overlap(destination, source) : detail::write_clobbers(destination, source)) {
    return copy_elements(destination, private_copy(source));
  }
  const bool both_planes = is_complex(dtype) && !by_plane;
  const auto run = [&](const Streams& streams, Kernel kernel) {
    const std::size_t inputs = streams.all().size() - (both_planes ? 2 : 1);
    run_loop({destination.shape(), streams.all(), inputs, kernel, cost_of(Fn::copy, dtype)});
  };
  Streams streams;
  if (dtype == DType::bool_ && source.is_complex()) {
    const DType wide = real_dtype(compute_dtype(source.dtype()));
    streams.add(source, wide, true);
    streams.add(0, wide);
    streams.add(0, wide);
    streams.add(destination, dtype, false);
    return run(streams, variants_of(Fn::ne, wide).by_complex_operands[3]);
  }
  streams.add(source, real_dtype(dtype), both_planes);
  streams.add(destination, real_dtype(dtype), both_planes);
  const Kernel copy = variants_of(Fn::copy, dtype).by_complex_operands[both_planes ? 1 : 0];
  if (!by_plane) return run(streams, detail::may_overlap(destination, source) ? copy : nullptr);
  Streams im;
  source.is_complex() ? im.add_im(source, DType::float16) : im.add(0, DType::float16);
  im.add_im(destination, DType::float16);
  run(streams, copy);
  run(im, copy);
}

}  // namespace argand::cpu
