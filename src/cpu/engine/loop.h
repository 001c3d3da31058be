#pragma once

// The loop engine: runs a kernel over strided planes of any dtype. It merges dimensions, walks tiles that fit in
// the L1 cache, gathers or converts a tile only where it must, and splits large work over threads.

#include <span>

#include "argand/core/layout.h"
#include "cpu/engine/kernel_table.h"

namespace argand::cpu {

inline constexpr std::size_t max_streams = 64;

/// One real plane that a loop reads or writes.
struct Stream {
  std::byte* data = nullptr;
  /// With `strides`, its own layout, which broadcasts to the loop's shape. Null for a constant.
  const Dims* shape = nullptr;
  const Dims* strides = nullptr;
  DType stored = DType::float32;
  DType computed = DType::float32;  ///< What the kernel takes or gives.
  bool paired = false;  ///< The next stream lies one element on, and the kernel can take the two interleaved.
};

/// Plane `plane` of a tensor.
Stream stream_of(const Tensor& tensor, int plane, DType computed);

struct Loop {
  const Dims& shape;
  std::span<const Stream> streams;  ///< The inputs, then the outputs.
  std::size_t inputs;
  Kernel kernel;     ///< Null copies the inputs to the outputs, which must overlap none of them.
  int64_t cost = 1;  ///< Roughly nanoseconds per four elements.
  const void* context = nullptr;
  bool takes_repeats = false;   ///< Whether the kernel heeds `Tile::repeated`.
  int64_t kernel_scratch = 0;   ///< The bytes of the `Scratch` that the kernel takes, if any.
  bool bypasses_cache = false;  ///< As in `Tile`.
};

/// An output may be exactly an input, but must not overlap one in any other way.
void run_loop(const Loop& loop);
/// Runs the elements `first` to `first + count` of a loop whose outputs are dense and laid out alike, counting in
/// their memory order. Instead of to their streams, they go to arrays `pitch` bytes apart.
void run_range(const Loop& loop, int64_t first, int64_t count, std::byte* outputs, int64_t pitch);
/// Whether the inputs of such a loop lie as its outputs do. Then `run_array_range` does the same with no set-up.
bool has_only_arrays(const Loop& loop);
void run_array_range(const Loop& loop, int64_t first, int64_t count, std::byte* outputs, int64_t pitch);
/// Runs a kernel that only reads on `tensor` as `computed`, skipping the repeats of a broadcast.
void inspect(const Tensor& tensor, DType computed, Kernel kernel, const void* context);
/// The planes of small work that needs no walk, since each is an array of the dtype that the kernel takes.
struct Arrays {
  static constexpr std::size_t capacity = 8;

  /// False if the tensor's planes are not such arrays.
  bool add(const Tensor& tensor, DType computed) {
    const detail::TensorImpl& impl = tensor.impl();
    if (!impl.is_contiguous || real_dtype(impl.dtype) != computed) return false;
    const std::size_t at = std::exchange(count, count + (is_complex(impl.dtype) ? 2 : 1));
    planes[at] = detail::plane_data(tensor);
    if (is_complex(impl.dtype)) planes[at + 1] = detail::plane_data(tensor, 1);
    dtypes[at] = dtypes[count - 1] = computed;
    return true;
  }

  void add_plane(std::byte* plane, DType computed) {
    planes[count] = plane;
    dtypes[count++] = computed;
  }

  /// For a kernel that heeds `Tile::repeated`: a real number of float32 or float64 that stands for a whole plane.
  void add_repeated(const Scalar& number, DType computed);

  alignas(64) std::uint64_t copies[capacity][tile_quantum];
  std::uint64_t repeated = 0;
  std::byte* planes[capacity];  ///< The inputs, then the outputs.
  DType dtypes[capacity];
  std::size_t count = 0;
  std::size_t inputs = 0;
};

/// Runs `count` elements of each as one tile.
void run_arrays(Kernel kernel, const Arrays& arrays, int64_t count);

}  // namespace argand::cpu
