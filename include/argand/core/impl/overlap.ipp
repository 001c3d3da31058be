// Which elements tensors share.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <vector>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"

namespace argand::detail {
namespace {

bool ranges_meet(const Tensor& a, int a_plane, const Tensor& b, int b_plane) {
  const Location a_start = location_of(a, a_plane);
  const Location b_start = location_of(b, b_plane);
  if (!a_start.shares_space(b_start) || a.numel() == 0 || b.numel() == 0) return false;
  const auto bytes_of = [](const Tensor& tensor, int64_t start) {
    const Extent extent =
        tensor.is_contiguous() ? Extent{0, tensor.numel()} : extent_of(tensor.shape(), tensor.strides());
    return Extent{start + extent.first * plane_size(tensor.dtype()), start + extent.last * plane_size(tensor.dtype())};
  };
  const Extent x = bytes_of(a, a_start.offset);
  const Extent y = bytes_of(b, b_start.offset);
  return x.first < y.last && y.first < x.last;
}

// Whether `input`, broadcast against `out`, steps as `out` does.
bool same_steps(const Tensor& out, const Tensor& input) {
  if (plane_size(out.dtype()) != plane_size(input.dtype()) || out.numel() != input.numel()) return false;
  for (int64_t back = 1; back <= std::min(out.dim(), input.dim()); ++back) {
    if (out.size(-back) != input.size(-back) || (out.size(-back) > 1 && out.stride(-back) != input.stride(-back)))
      return false;
  }
  return true;
}

// Marks every offset; for the rare layouts whose dimensions interlock instead of nesting.
bool repeats_an_offset(const Dims& sizes, const Dims& steps) {
  const int64_t span = extent_of(sizes, steps).last;
  if (checked_numel(sizes) > span) return true;
  std::vector<bool> seen(static_cast<std::size_t>(span));
  const auto mark = [&](const auto& self, int64_t dim, int64_t offset) -> bool {
    if (dim == sizes.size()) {
      const bool repeated = seen[static_cast<std::size_t>(offset)];
      seen[static_cast<std::size_t>(offset)] = true;
      return repeated;
    }
    for (int64_t i = 0; i < sizes[dim]; ++i) {
      if (self(self, dim + 1, offset + i * steps[dim])) return true;
    }
    return false;
  };
  return mark(mark, 0, 0);
}

bool overlaps_itself(const Tensor& tensor) {
  const bool planes_meet = tensor.is_complex() && ranges_meet(tensor, 0, tensor, 1);
  if (tensor.numel() == 0 || (tensor.is_contiguous() && !planes_meet)) return false;
  struct Axis {
    int64_t step, size;
  } axes[max_rank + 1];
  int count = 0;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.shape()[dim] > 1) axes[count++] = {std::abs(tensor.strides()[dim]), tensor.shape()[dim]};
  }
  if (planes_meet) {  // The pair of planes is one more dimension.
    axes[count++] = {
        std::abs(location_of(tensor, 1).offset - location_of(tensor, 0).offset) / plane_size(tensor.dtype()), 2};
  }
  std::sort(axes, axes + count, [](Axis a, Axis b) { return a.step < b.step; });
  int64_t reach = 0;
  for (int i = 0; i < count; ++i) {
    if (axes[i].step == 0) return true;
    if (axes[i].step <= reach) {
      Dims sizes;
      Dims steps;
      for (int j = 0; j < count; ++j) {
        sizes.push_back(axes[j].size);
        steps.push_back(axes[j].step);
      }
      return repeats_an_offset(sizes, steps);
    }
    reach += axes[i].step * (axes[i].size - 1);
  }
  return false;
}

}  // namespace

Extent extent_of(const Dims& shape, const Dims& strides) {
  ARGAND_CHECK(shape.size() == strides.size(), ShapeError, "shape {} needs one stride per size, but got {}", shape,
               strides);
  // An empty tensor may have the largest sizes that a shape allows, and interleaving doubles its strides.
  const int64_t most = int64_t{1} << (shape.contains(0) ? 59 : 58);
  Extent extent{0, 1};
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    int64_t& end = strides[dim] < 0 ? extent.first : extent.last;
    end = checked_add(end, checked_mul(strides[dim], std::max<int64_t>(shape[dim], 1) - 1));
    ARGAND_CHECK(end >= -most && end <= most && strides[dim] >= -most && strides[dim] <= most, ShapeError,
                 "shape {} with strides {} is too large: it may span at most 2^58 elements", shape, strides);
  }
  return shape.contains(0) ? Extent{} : extent;
}

bool has_paired_planes(const Tensor& tensor) {
  if (!tensor.is_complex()) return false;
  const auto& [re, im] = tensor.impl().planes;
  return re.storage.get() == im.storage.get() && (im.offset == re.offset + 1 || tensor.numel() == 0);
}

Distinct::Distinct(const Dims& whole_shape, const Dims& whole_strides) : shape(whole_shape), strides(whole_strides) {
  int64_t step = 0;
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    if (strides[dim] == 0 || shape[dim] == 1) std::tie(shape[dim], strides[dim]) = std::pair(1, 0);
    step = std::gcd(step, strides[dim]);
    count *= shape[dim];
  }
  const auto [first, last] = extent_of(shape, strides);
  const bool is_line = step > 0 && (last - 1 - first) / step + 1 < count;
  spread_strides = row_major_strides(shape);
  for (int64_t dim = 0; dim < shape.size(); ++dim)
    spread_strides[dim] = strides[dim] == 0 ? 0 : is_line ? strides[dim] / step : spread_strides[dim];
  if (!is_line) return;
  count = (last - 1 - first) / step + 1;
  shape = count;
  strides = step;
  shift = first;
  spread_shift = -first / step;
}

bool repeats(const Dims& shape, const Dims& strides, int64_t least) {
  const int64_t count = checked_numel(shape);
  return count > least && count > 2 * Distinct(shape, strides).count;
}

bool may_overlap(const Tensor& a, const Tensor& b) {
  for (int i = 0; i < plane_count(a.dtype()); ++i) {
    for (int j = 0; j < plane_count(b.dtype()); ++j) {
      if (ranges_meet(a, i, b, j)) return true;
    }
  }
  return false;
}

bool write_clobbers(const Tensor& out, const Tensor& input) {
  if (out.is_same(input)) return false;
  const int last = plane_count(out.dtype()) - 1;
  for (int plane = 0; plane < plane_count(input.dtype()); ++plane) {
    if (!ranges_meet(out, 0, input, plane) && !ranges_meet(out, last, input, plane)) continue;
    const Location start = location_of(input, plane);
    if (!same_steps(out, input) || (start != location_of(out, 0) && start != location_of(out, last))) return true;
  }
  return false;
}

void check_writable(const Tensor& tensor) {
  ARGAND_CHECK(!tensor.is_read_only(), ValueError, "cannot write to {}, which is read-only; clone() it first",
               describe(tensor));
  ARGAND_CHECK(!overlaps_itself(tensor), ValueError,
               "cannot write to {} with strides {}, because some of its elements share memory; clone() it first",
               describe(tensor), tensor.strides());
}

}  // namespace argand::detail
