#include "cpu/engine/loop.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "argand/core/layout.h"
#include "argand/core/scratch.h"
#include "cpu/engine/nest.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::ceil_div;

int64_t step_of(const Tile& tile, std::size_t s) {
  if ((tile.repeated >> s & 1U) != 0) return 0;
  return ((tile.interleaved | tile.interleaved << 1) >> s & 1U) != 0 ? 2 : 1;
}

// Kernels take whole vectors. The last elements run in a padded copy, so they get the very same arithmetic.
void run_tail(const Loop& loop, const Tile& tile, int64_t first) {
  alignas(64) std::byte padded[max_streams][tile_quantum * sizeof(double)];
  std::byte* planes[max_streams];
  const auto rest_of = [&](std::size_t s) {
    const int64_t step = step_of(tile, s);
    const DType dtype = loop.streams[s].computed;
    return Rectangle{tile.planes[s] + first * step * element_size(dtype), dtype, 1, tile.count - first, 0, step};
  };
  for (std::size_t s = 0; s < loop.streams.size(); ++s) {
    planes[s] = padded[s];
    if (s >= loop.inputs) continue;
    const Rectangle rest = rest_of(s);
    // Repeating an element keeps the spare lanes off the kernel's slow paths.
    gather({rest.data, rest.dtype, 1, tile_quantum, 0, 0}, padded[s], rest.dtype);
    gather(rest, padded[s], rest.dtype);
  }
  loop.kernel({planes, tile_quantum, 0, loop.context});
  for (std::size_t s = loop.inputs; s < loop.streams.size(); ++s)
    scatter(padded[s], loop.streams[s].computed, rest_of(s));
}

bool is_in_place(const Loop& loop, const Tile& tile) {
  std::byte* const* const outputs = tile.planes + loop.inputs;
  return std::find_first_of(tile.planes, outputs, outputs, tile.planes + loop.streams.size()) != outputs;
}

void run_tile(const Loop& loop, const Tile& tile) {
  const int64_t whole = tile.count & -tile_quantum;
  if (whole > 0) loop.kernel({tile.planes, whole, tile.interleaved, tile.context, tile.repeated, tile.bypasses_cache});
  if (whole == tile.count) return;
  if (whole == 0 || is_in_place(loop, tile)) return run_tail(loop, tile, whole);
  // Computing a few elements twice is quicker than padding.
  std::byte* planes[max_streams];
  for (std::size_t s = 0; s < loop.streams.size(); ++s)
    planes[s] =
        tile.planes[s] + (tile.count - tile_quantum) * step_of(tile, s) * element_size(loop.streams[s].computed);
  loop.kernel({planes, tile_quantum, tile.interleaved, tile.context, tile.repeated});
}

// For float32 and float64.
void repeat(const std::byte* number, std::byte* copies, DType dtype) {
  const auto fill = [&]<class T>(T value) {
    std::memcpy(&value, number, sizeof value);
    std::fill_n(reinterpret_cast<T*>(copies), tile_quantum, value);
  };
  dtype == DType::float32 ? fill(0.0F) : fill(0.0);
}

// The loop's dimensions after sorting and merging, cut into tiles: rectangles across two of them.
class Walk {
 public:
  explicit Walk(const Loop& loop) : loop_(loop), streams_(loop.streams.size()), nest_(streams_) {
    nest_.add_in_memory_order(loop.shape, -1, streams_ - 1,
                              [&](int64_t dim, std::size_t s) { return given_step(dim, s); });
    if (nest_.inner() == 0) nest_.add_spare();
    inner_ = nest_.inner();
    choose_tile();
    nest_.set_block(row_dim_, rows_);
    nest_.set_block(inner_, columns_);
  }

  int64_t tile_count() const { return nest_.count(); }
  int64_t tile_size() const { return rows_ * columns_; }

  int64_t scratch_bytes() const { return slot_bytes() * static_cast<int64_t>(streams_); }

  void run(int64_t first, int64_t last) const {
    const int64_t slot = slot_bytes();
    const detail::Scratch buffers(scratch_bytes());
    Rectangle held[max_streams];  // What each input's buffer has in it, so that a broadcast tile is gathered once.
    for (std::size_t s = 0; s < streams_; ++s) held[s].data = nullptr;
    Cursor at = nest_.at(first);
    for (int64_t tile = first; tile < last; ++tile, at.advance()) {
      const int64_t rows = at.extent(row_dim_);
      const int64_t columns = at.extent(inner_);
      if (!loop_.kernel) {
        copy_tile(at, rows, columns);
        continue;
      }
      std::byte* planes[max_streams];
      std::uint64_t interleaved = 0;
      std::uint64_t buffered = 0;
      std::uint64_t repeated = 0;
      for (std::size_t s = 0; s < streams_; ++s) {
        const Stream& stream = loop_.streams[s];
        const Rectangle window = window_of(s, at.offset(s), rows, columns);
        planes[s] = window.data;
        if (stream.stored == stream.computed && window.is_run()) continue;
        if (stream.stored == stream.computed && stream.paired && window.is_run(2)) {
          interleaved |= std::uint64_t{1} << s;
          planes[++s] = window.data + element_size(stream.stored);
          continue;
        }
        planes[s] = buffers.data() + slot * static_cast<int64_t>(s);
        buffered |= std::uint64_t{1} << s;
        if (can_repeat(s) && (rows == 1 || window.row_step == 0)) {
          repeated |= std::uint64_t{1} << s;
          repeat(window.data, planes[s], stream.stored);
          held[s].data = nullptr;
          continue;
        }
        if (s >= loop_.inputs || (held[s].data == window.data && held[s].rows == rows && held[s].columns == columns))
          continue;
        gather(window, planes[s], stream.computed);
        held[s] = window;
      }
      const bool is_direct = buffered == repeated;
      const Tile first_row{planes,      rows * columns,
                           interleaved, loop_.context,
                           repeated,    loop_.bypasses_cache && is_direct && columns_ >= tuning::max_tile};
      run_tile(loop_, first_row);
      if (is_direct && rows_ == 1 && columns == nest_.size(inner_)) {
        const int64_t more = std::min(last - tile, nest_.size(inner_ - 1) - at.index(inner_ - 1)) - 1;
        run_next_rows(first_row, planes, at, more);
        at.move(inner_ - 1, more);
        tile += more;
      }
      for (std::size_t s = loop_.inputs; s < streams_; ++s) {
        if ((buffered >> s & 1U) != 0)
          scatter(planes[s], loop_.streams[s].computed, window_of(s, at.offset(s), rows, columns));
      }
    }
  }

 private:
  using Cursor = Nest<max_streams>::Cursor;

  int64_t slot_bytes() const {
    return (std::min(tile_size(), tuning::max_tile) / tile_quantum + 1) * tile_quantum * int64_t{sizeof(double)};
  }

  int64_t step(int dim, std::size_t s) const { return nest_.step(dim, s); }

  int64_t given_step(int64_t dim, std::size_t s) const {
    const Stream& stream = loop_.streams[s];
    const int64_t own = stream.shape ? dim - (loop_.shape.size() - stream.shape->size()) : -1;
    return own >= 0 && (*stream.shape)[own] != 1 ? (*stream.strides)[own] : 0;
  }

  // The dimension along which some stream is nearly contiguous although it jumps along the columns, or 0.
  int transposed_dim() const {
    for (std::size_t s = 0; s < streams_; ++s) {
      if (std::abs(step(inner_, s)) < tuning::far_step) continue;
      for (int dim = 1; dim < inner_; ++dim) {
        if (step(dim, s) != 0 && std::abs(step(dim, s)) <= 2) return dim;
      }
    }
    return 0;
  }

  bool can_repeat(std::size_t s) const {
    const Stream& stream = loop_.streams[s];
    return loop_.takes_repeats && s < loop_.inputs && step(inner_, s) == 0 && stream.stored == stream.computed;
  }

  bool needs_buffers() const {
    for (std::size_t s = 0; s < streams_; ++s) {
      const Stream& stream = loop_.streams[s];
      const int64_t inner = can_repeat(s) ? 1 : step(inner_, s);
      if (stream.stored != stream.computed || (inner != 1 && !(inner == 2 && stream.paired))) return true;
      if (inner == 2) ++s;
    }
    return false;
  }

  void choose_tile() {
    const int64_t tile = tuning::tile_for(streams_);
    const int64_t length = nest_.size(inner_);
    row_dim_ = length >= tuning::square_side ? transposed_dim() : 0;
    if (row_dim_ != 0) {
      rows_ = std::min(nest_.size(row_dim_), tuning::square_side);
      columns_ = std::min(length, tuning::max_tile / rows_ & -tile_quantum);
    } else if (length >= tuning::long_row) {
      columns_ = std::min(length, needs_buffers() ? tile : tuning::direct_tile);
      if (!loop_.kernel && !converts() && columns_ == length) {  // A copy needs no buffer, so it takes several rows.
        row_dim_ = inner_ - 1;
        rows_ = std::min(nest_.size(row_dim_), tuning::direct_tile / length);
      }
    } else {  // Short rows are stacked along the innermost dimension that fills a good part of a tile, or the longest.
      for (int dim = inner_ - 1; dim > 0 && nest_.size(row_dim_) * length < tuning::long_row; --dim) {
        if (nest_.size(dim) > nest_.size(row_dim_)) row_dim_ = dim;
      }
      columns_ = length;
      rows_ =
          std::min(nest_.size(row_dim_), tile / length >= tile_quantum ? tile / length & -tile_quantum : tile / length);
    }
  }

  Rectangle window_of(std::size_t s, int64_t offset, int64_t rows, int64_t columns) const {
    const Stream& stream = loop_.streams[s];
    return {stream.data + offset * element_size(stream.stored),
            stream.stored,
            rows,
            columns,
            step(row_dim_, s),
            step(inner_, s)};
  }

  // Whether a copy changes the dtype, which it also does when im is a constant.
  bool converts() const {
    return loop_.streams.front().stored != loop_.streams.back().stored || !loop_.streams[1].shape;
  }

  // Rows that need no copying differ only in their addresses, which is quicker than setting each up.
  void run_next_rows(const Tile& tile, std::byte** planes, const Cursor& at, int64_t count) const {
    int64_t steps[max_streams];
    for (std::size_t s = 0; s < streams_; ++s) steps[s] = step(inner_ - 1, s) * element_size(loop_.streams[s].stored);
    for (int64_t row = 1; row <= count; ++row) {
      for (std::size_t s = 0; s < streams_; ++s) {
        if ((tile.repeated >> s & 1U) == 0) {
          planes[s] += steps[s];
        } else if (steps[s] != 0) {
          repeat(window_of(s, at.offset(s), 1, 1).data + row * steps[s], planes[s], loop_.streams[s].stored);
        }
      }
      run_tile(loop_, tile);
    }
  }

  void copy_tile(const Cursor& at, int64_t rows, int64_t columns) const {
    const auto window = [&](std::size_t s) { return window_of(s, at.offset(s), rows, columns); };
    if (converts()) {
      for (std::size_t s = 0; s < loop_.inputs; ++s) convert_rectangle(window(loop_.inputs + s), window(s));
    } else if (streams_ == 2) {
      copy_rectangle(window(1), window(0));
    } else {
      copy_rectangle(window(2), window(0), window(3).data, window(1).data);
    }
  }

  const Loop& loop_;
  std::size_t streams_;
  Nest<max_streams> nest_;
  int inner_ = 0;
  int row_dim_ = 0;
  int64_t rows_ = 1;
  int64_t columns_ = 1;
};

}  // namespace

Stream stream_of(const Tensor& tensor, int plane, DType computed) {
  return {detail::plane_data(tensor, plane), &tensor.shape(), &tensor.strides(), real_dtype(tensor.dtype()), computed};
}

void run_loop(const Loop& loop) {
  if (loop.shape.contains(0)) return;
  const Walk walk(loop);
  const auto run = [&](int64_t first, int64_t last) {
    walk.run(first, last);
    if (loop.bypasses_cache) std::atomic_thread_fence(std::memory_order_seq_cst);
  };
  parallel_for(walk.tile_count(), walk.tile_size() * loop.cost / 4 + tuning::tile_overhead, run,
               {walk.scratch_bytes(), loop.kernel_scratch});
}

bool has_only_arrays(const Loop& loop) {
  return std::ranges::all_of(loop.streams, [&](const Stream& stream) {
    return stream.stored == stream.computed && *stream.shape == loop.shape &&
           *stream.strides == *loop.streams.back().strides;
  });
}

void run_array_range(const Loop& loop, int64_t first, int64_t count, std::byte* outputs, int64_t pitch) {
  std::byte* planes[max_streams];
  for (std::size_t s = 0; s < loop.streams.size(); ++s) {
    planes[s] = s < loop.inputs ? loop.streams[s].data + first * element_size(loop.streams[s].stored)
                                : outputs + static_cast<int64_t>(s - loop.inputs) * pitch;
  }
  run_tile(loop, {planes, count, 0, loop.context});
}

void run_range(const Loop& loop, int64_t first, int64_t count, std::byte* outputs, int64_t pitch) {
  const Dims& units = *loop.streams.back().strides;
  for (int64_t at = first, end = first + count; at < end;) {
    // The largest box that starts here is some steps along one dimension, with the whole of those inside it.
    int64_t unit = 1;
    for (int64_t dim = 0; dim < units.size(); ++dim) {
      if (loop.shape[dim] > 1 && at % units[dim] == 0 && units[dim] <= end - at) unit = std::max(unit, units[dim]);
    }
    Dims box = loop.shape;
    Stream streams[max_streams];
    std::ranges::copy(loop.streams, streams);
    for (int64_t dim = 0; dim < units.size(); ++dim) {
      if (box[dim] == 1 || units[dim] < unit) continue;
      const int64_t index = at / units[dim] % box[dim];
      box[dim] = units[dim] > unit ? 1 : std::min(box[dim] - index, (end - at) / unit);
      for (Stream& input : std::span(streams, loop.inputs))
        input.data += index * (*input.strides)[dim] * element_size(input.stored);
    }
    for (std::size_t s = loop.inputs; s < loop.streams.size(); ++s) {
      streams[s].data =
          outputs + static_cast<int64_t>(s - loop.inputs) * pitch + (at - first) * element_size(streams[s].stored);
    }
    run_loop(
        {box, {streams, loop.streams.size()}, loop.inputs, loop.kernel, loop.cost, loop.context, loop.takes_repeats});
    at += detail::checked_numel(box);
  }
}

void inspect(const Tensor& tensor, DType computed, Kernel kernel, const void* context) {
  Dims distinct = tensor.shape();
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.strides()[dim] == 0) distinct[dim] = std::min<int64_t>(distinct[dim], 1);
  }
  Stream stream = stream_of(tensor, 0, computed);
  stream.shape = &distinct;
  run_loop({distinct, {&stream, 1}, 1, kernel, 1, context});
}

void Arrays::add_repeated(const Scalar& number, DType computed) {
  auto* const plane = reinterpret_cast<std::byte*>(copies[count]);
  detail::write_element(plane, computed, number);
  repeat(plane, plane, computed);
  repeated |= 1U << count;
  add_plane(plane, computed);
}

void run_arrays(Kernel kernel, const Arrays& arrays, int64_t count) {
  const Tile tile{arrays.planes, count, 0, nullptr, arrays.repeated};
  if (count % tile_quantum == 0) return kernel(tile);
  Stream streams[Arrays::capacity];
  for (std::size_t s = 0; s < arrays.count; ++s) streams[s].computed = arrays.dtypes[s];
  run_tile({{}, {streams, arrays.count}, arrays.inputs, kernel}, tile);
}

}  // namespace argand::cpu
