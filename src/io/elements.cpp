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

double bytes_of(const Dims& shape, DType dtype) {
  auto bytes = static_cast<double>(element_size(dtype));
  for (const int64_t size : shape) bytes *= static_cast<double>(size);
  return shape.contains(0) ? 0 : bytes;
}

int64_t ArrayLayout::bytes() const {
  ARGAND_CHECK(bytes_of(shape, encoding.dtype) < 0x1p58, IoError, "shape {} is more data than the file holds", shape);
  return detail::checked_numel(shape) * element_size(encoding.dtype);
}

Tensor fill_elements(const Dims& shape, const Encoding& encoding, const std::function<void(void*, int64_t)>& fill) {
  const DType dtype = encoding.dtype;
  const int64_t bytes = ArrayLayout{shape, encoding}.bytes();
  const Tensor stored = detail::make_tensor({bytes / detail::plane_size(dtype)}, real_dtype(dtype));
  std::byte* const data = detail::plane_data(stored);
  if (bytes > 0) fill(data, bytes);
  if (encoding.big_endian) swap_bytes(data, bytes, dtype);
  if (dtype == DType::bool_)
    std::transform(data, data + bytes, data, [](std::byte value) { return std::byte{value != std::byte{0}}; });
  if (encoding.is_unsigned && dtype == DType::int64) {
    const auto* const first = detail::plane_data<std::uint64_t>(stored);
    const std::uint64_t largest = bytes > 0 ? *std::max_element(first, first + stored.numel()) : 0;
    ARGAND_CHECK(largest <= INT64_MAX, IoError,
                 "it has the uint64 value {}, but they must fit in int64; save it as float64 or in halves", largest);
  } else if (encoding.is_unsigned) {
    return view(stored.to(encoding.loaded()) & ((int64_t{1} << 8 * element_size(dtype)) - 1), shape);
  }
  return view(is_complex(dtype) ? view_as_complex(view(stored, {stored.numel() / 2, 2})) : stored, shape);
}

void check_holds(const Source& source, const ArrayLayout& layout) {
  ARGAND_CHECK(layout.bytes() <= source.remaining(), IoError,
               "shape {} is more data than the file holds: {} bytes expected, {} found", layout.shape, layout.bytes(),
               source.remaining());
}

Tensor read_array(Source& source, const ArrayLayout& layout, const Range& range) {
  check_holds(source, layout);
  Dims shape = range.of(layout.shape);
  if (layout.is_column_major) std::ranges::reverse(shape);
  const Tensor stored = fill_elements(shape, layout.encoding, [&](void* data, int64_t bytes) {
    if (!range.count) return source.read(data, bytes);
    const int64_t dim = layout.is_column_major ? shape.size() - 1 - range.dim : range.dim;
    const int64_t run = bytes / detail::checked_numel(shape.slice(0, dim));
    for (int64_t done = 0; done < bytes; done += run) {
      source.skip(run / *range.count * (done == 0 ? range.start : layout.shape[range.dim] - *range.count));
      source.read(static_cast<char*>(data) + done, run);
    }
  });
  return layout.is_column_major ? contiguous(with_dims_reversed(stored)) : stored;
}

Tensor with_dims_reversed(const Tensor& tensor) {
  Dims order = Dims::range(0, tensor.dim());
  std::ranges::reverse(order);
  return permute(tensor, order);
}

Tensor packed(const Tensor& tensor, DType dtype) {
  const Tensor values = tensor.to(Device()).to(dtype);
  Tensor result = is_complex(dtype) ? as_interleaved(reshape(values, {tensor.numel()})) : contiguous(values);
  detail::check_has_data(result, "saving");  // Under a MetaScope, converting gave no elements.
  return result;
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
  const Tensor values = packed(tensor, dtype);
  const std::byte* const data = detail::plane_data(values);
  const int64_t bytes = values.numel() * element_size(dtype);
  if (!big_endian) return sink.write(data, bytes);
  std::vector<std::byte> swapped(data, data + bytes);
  swap_bytes(swapped.data(), bytes, dtype);
  sink.write(swapped.data(), bytes);
}

}  // namespace argand::io
