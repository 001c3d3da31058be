#include "cpu/engine/transfer.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "cpu/engine/kernel_table.h"
#include "cpu/engine/matrix.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

template <std::size_t Size>
void copy_run(std::byte* __restrict to, int64_t to_step, const std::byte* __restrict from, int64_t from_step,
              int64_t count) {
  constexpr auto size = static_cast<int64_t>(Size);
  const auto loop = [&](int64_t to_stride, int64_t from_stride) {
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride * size, from + i * from_stride * size, Size);
  };
  // Constant steps let the compiler vectorise.
  if (to_step == 1 && from_step == 1) return loop(1, 1);
  if (to_step == 1 && from_step == 0) return loop(1, 0);
  if (to_step == 1 && from_step == -1) return loop(1, -1);
  if (to_step == 1) return loop(1, from_step);
  loop(to_step, from_step);
}

template <std::size_t Size>
void copy_sized(Rectangle to, Rectangle from) {
  // The inner loop runs along whichever side is long, and then whichever keeps the far memory in few cache lines.
  const auto spread = [](int64_t a, int64_t b) { return std::max(std::abs(a), std::abs(b)); };
  if (to.rows > 1 && (to.columns < 8 ? to.rows > to.columns
                                     : to.rows >= 8 && spread(to.row_step, from.row_step) <
                                                           spread(to.column_step, from.column_step))) {
    for (Rectangle* const side : {&to, &from}) {
      std::swap(side->rows, side->columns);
      std::swap(side->row_step, side->column_step);
    }
  }
  constexpr auto size = static_cast<int64_t>(Size);
  for (int64_t row = 0; row < to.rows; ++row) {
    copy_run<Size>(to.data + row * to.row_step * size, to.column_step, from.data + row * from.row_step * size,
                   from.column_step, to.columns);
  }
}

template <class T>
void copy_by_vectors(const Rectangle& to, const Rectangle& from, std::byte* to_im, const std::byte* from_im) {
  const Matrix<const T> source{reinterpret_cast<const T*>(from.data), reinterpret_cast<const T*>(from_im),
                               from.row_step, from.column_step};
  const Matrix<T> target{reinterpret_cast<T*>(to.data), reinterpret_cast<T*>(to_im), to.row_step, to.column_step};
  ARGAND_ACTIVE(copy_matrix(source, target, to.rows, to.columns));
}

Rectangle packed_like(const Rectangle& model, const std::byte* tile) {
  return {const_cast<std::byte*>(tile), model.dtype, model.rows, model.columns, model.columns, 1};
}

void convert(const std::byte* from, DType from_dtype, std::byte* to, DType to_dtype, int64_t count) {
  kernel_table().converters[static_cast<int>(from_dtype)][static_cast<int>(to_dtype)](from, to, count);
}

}  // namespace

void copy_rectangle(const Rectangle& to, const Rectangle& from, std::byte* to_im, const std::byte* from_im) {
  switch (element_size(to.dtype)) {
    case 1: return copy_sized<1>(to, from);
    case 2: return copy_sized<2>(to, from);
    case 4: return copy_by_vectors<float>(to, from, to_im, from_im);
    default: return copy_by_vectors<double>(to, from, to_im, from_im);
  }
}

void gather(const Rectangle& from, std::byte* tile, DType dtype) {
  if (from.row_step == 0 && from.rows > 1) {  // One row, and then copies that double in length.
    gather({from.data, from.dtype, 1, from.columns, 0, from.column_step}, tile, dtype);
    const int64_t row = from.columns * element_size(dtype);
    for (int64_t done = 1; done < from.rows; done *= 2)
      std::memcpy(tile + done * row, tile, static_cast<std::size_t>(std::min(done, from.rows - done) * row));
    return;
  }
  if (from.dtype == dtype) return copy_rectangle(packed_like(from, tile), from);
  alignas(64) std::byte raw[tuning::max_tile * sizeof(double)];
  if (!from.is_run()) copy_rectangle(packed_like(from, raw), from);
  convert(from.is_run() ? from.data : raw, from.dtype, tile, dtype, from.rows * from.columns);
}

void scatter(const std::byte* tile, DType dtype, const Rectangle& to) {
  if (to.dtype == dtype) return copy_rectangle(to, packed_like(to, tile));
  alignas(64) std::byte raw[tuning::max_tile * sizeof(double)];
  convert(tile, dtype, to.is_run() ? to.data : raw, to.dtype, to.rows * to.columns);
  if (!to.is_run()) copy_rectangle(to, packed_like(to, raw));
}

void convert_rectangle(const Rectangle& to, const Rectangle& from) {
  alignas(64) std::byte tile[tuning::max_tile * sizeof(double)];
  gather(from, to.is_run() ? to.data : tile, to.dtype);
  if (!to.is_run()) scatter(tile, to.dtype, to);
}

}  // namespace argand::cpu
