#include "io/elements.h"

#include <algorithm>
#include <bit>

#include "argand/decomp/helpers.h"

namespace argand::io {

static_assert(std::endian::native == std::endian::little);

namespace {

void swap_bytes(std::byte* data, int64_t bytes, DType dtype) {
  for (int64_t at = 0, size = detail::plane_size(dtype); at < bytes; at += size)
    std::reverse(data + at, data + at + size);
}

}  // namespace

Tensor read_elements(Source& source, const Dims& shape, const Encoding& encoding) {
  const DType dtype = encoding.dtype;
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(size);
  ARGAND_CHECK(count < 0x1p58, IoError, "shape {} is more data than the file holds", shape);
  const int64_t bytes = detail::checked_numel(shape) * element_size(dtype);
  ARGAND_CHECK(bytes <= source.remaining(), IoError,
               "shape {} is more data than the file holds: {} bytes expected, {} found", shape, bytes,
               source.remaining());
  const Tensor stored = detail::make_tensor({bytes / detail::plane_size(dtype)}, real_dtype(dtype));
  std::byte* const data = detail::plane_data(stored);
  source.read(data, bytes);
  if (encoding.big_endian) swap_bytes(data, bytes, dtype);
  if (dtype == DType::bool_)
    std::transform(data, data + bytes, data, [](std::byte value) { return std::byte{value != std::byte{0}}; });
  if (encoding.is_unsigned) {
    return view(
        stored.to(dtype == DType::int16 ? DType::int32 : DType::int64) & ((int64_t{1} << 8 * element_size(dtype)) - 1),
        shape);
  }
  return view(is_complex(dtype) ? view_as_complex(view(stored, {stored.numel() / 2, 2})) : stored, shape);
}

Tensor read_column_major(Source& source, const Dims& shape, const Encoding& encoding) {
  Dims reversed = shape;
  std::ranges::reverse(reversed);
  return contiguous(with_dims_reversed(read_elements(source, reversed, encoding)));
}

Tensor with_dims_reversed(const Tensor& tensor) {
  Dims order = Dims::range(0, tensor.dim());
  std::ranges::reverse(order);
  return permute(tensor, order);
}

void write_elements(Sink& sink, const Tensor& tensor, DType dtype, bool big_endian) {
  constexpr int64_t piece = int64_t{1} << 20;  // Bounds the memory that converting takes.
  detail::check_has_data(tensor, "saving");
  if (tensor.numel() > piece) {
    const int64_t rows = std::max<int64_t>(piece / (tensor.numel() / tensor.size(0)), 1);
    for (int64_t row = 0; row < tensor.size(0); row += rows)
      write_elements(sink, rows == 1 ? tensor[row] : slice(tensor, 0, row, row + rows), dtype, big_endian);
    return;
  }
  const Tensor values = tensor.to(Device()).to(dtype);
  const Tensor packed = is_complex(dtype) ? as_interleaved(reshape(values, {tensor.numel()})) : contiguous(values);
  detail::check_has_data(packed, "saving");  // Under a MetaScope, converting gave no elements.
  const std::byte* const data = detail::plane_data(packed);
  const int64_t bytes = packed.numel() * element_size(dtype);
  if (!big_endian) return sink.write(data, bytes);
  std::vector<std::byte> swapped(data, data + bytes);
  swap_bytes(swapped.data(), bytes, dtype);
  sink.write(swapped.data(), bytes);
}

}  // namespace argand::io
