#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "argand/core/layout.h"
#include "argand/graph/transform/window.h"

namespace argand::detail::transform {

Window Window::whole(const Dims& shape, int plane) {
  Window window{shape, Dims::filled(shape.size(), 0), {}, {}, plane};
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    window.axes.push_back(shape[dim] > 1 ? dim : no_axis);
    window.steps.push_back(shape[dim] > 1 ? 1 : 0);
  }
  return window;
}

Tensor Window::on(const Tensor& base) const {
  Dims strides = steps;
  for (int64_t dim = 0; dim < shape.size(); ++dim) strides[dim] *= axes[dim] == no_axis ? 0 : base.strides()[axes[dim]];
  return make_view(plane == both_planes ? base : plane_of(base, plane), shape, strides,
                   std::inner_product(origin.begin(), origin.end(), base.strides().begin(), int64_t{0}));
}

std::pair<int64_t, int64_t> Window::reach(int64_t axis) const {
  std::pair ends(origin[axis], origin[axis]);
  for (int64_t dim = 0; dim < shape.size(); ++dim) {
    if (axes[dim] == axis) (steps[dim] < 0 ? ends.first : ends.second) += steps[dim] * (shape[dim] - 1);
  }
  return ends;
}

bool Window::meets(const Window& other) const {
  if (plane != other.plane && plane != both_planes && other.plane != both_planes) return false;
  for (int64_t axis = 0; axis < origin.size(); ++axis) {
    if (reach(axis).second < other.reach(axis).first || other.reach(axis).second < reach(axis).first) return false;
    int64_t period = 0;
    for (const Window* const each : {this, &other}) {
      for (int64_t dim = 0; dim < each->shape.size(); ++dim)
        period = each->axes[dim] == axis ? std::gcd(period, each->steps[dim]) : period;
    }
    if (period > 1 && (origin[axis] - other.origin[axis]) % period != 0) return false;
  }
  return true;
}

std::optional<std::pair<int64_t, int64_t>> Window::overlap() const {
  Dims order = Dims::range(0, shape.size());
  // Of two with one step, the longer stays whole.
  std::ranges::sort(order, {}, [&](int64_t dim) { return std::pair(std::abs(steps[dim]), -shape[dim]); });
  Dims spans = Dims::filled(origin.size(), 1);  // Of the dimensions with shorter steps.
  for (const int64_t dim : order) {
    if (axes[dim] == no_axis || shape[dim] == 1) continue;
    int64_t& span = spans[axes[dim]];
    const int64_t step = std::abs(steps[dim]);
    if (step < span) return std::pair(dim, std::min(ceil_div(span, step), shape[dim]));
    span += step * (shape[dim] - 1);
  }
  return {};
}

std::optional<Window> window_of(const Tensor& view, const Tensor& frame) {
  if (real_dtype(view.dtype()) != real_dtype(frame.dtype())) return {};
  const auto& [re, im] = frame.impl().planes;
  Window window{.shape = view.shape(), .origin = {}, .axes = {}, .steps = {}};
  if (frame.is_complex() && !view.is_complex()) window.plane = int{view.storage_offset() >= im.offset};
  const int64_t offset = view.storage_offset() - (window.plane == 1 ? im : re).offset;
  if (offset < 0 || offset >= frame.numel()) return {};
  const Dims& sizes = frame.shape();
  const Dims& units = frame.strides();
  for (int64_t axis = 0; axis < frame.dim(); ++axis)
    window.origin.push_back(sizes[axis] > 1 ? offset / units[axis] % sizes[axis] : 0);
  for (int64_t dim = 0; dim < view.dim(); ++dim) {
    const int64_t stride = view.shape()[dim] > 1 ? view.strides()[dim] : 0;
    const auto spans = [&](int64_t axis) {
      return sizes[axis] > 1 && stride % units[axis] == 0 && std::abs(stride / units[axis]) < sizes[axis];
    };
    int64_t axis = 0;
    while (stride != 0 && axis < frame.dim() && !spans(axis)) ++axis;
    if (stride != 0 && axis == frame.dim()) return {};
    window.axes.push_back(stride == 0 ? Window::no_axis : axis);
    window.steps.push_back(stride == 0 ? 0 : stride / units[axis]);
  }
  for (int64_t axis = 0; axis < frame.dim(); ++axis) {
    if (window.reach(axis).first < 0 || window.reach(axis).second >= sizes[axis]) return {};
  }
  return window;
}

void DisjointWindows::add(Window window) {
  if (list_.empty()) first_ = last_ = window.origin;
  for (int64_t axis = 0; axis < first_.size(); ++axis) {
    first_[axis] = std::min(first_[axis], window.reach(axis).first);
    last_[axis] = std::max(last_[axis], window.reach(axis).second);
  }
  list_.push_back(std::move(window));
}

bool DisjointWindows::meets(const Window& window) const {
  for (int64_t axis = 0; axis < first_.size(); ++axis) {
    if (window.reach(axis).second < first_[axis] || window.reach(axis).first > last_[axis]) return false;
  }
  constexpr std::size_t most_tested = 256;  // Any more would take quadratic time.
  return list_.size() > most_tested ||
         std::ranges::any_of(list_, [&](const Window& other) { return window.meets(other); });
}

}  // namespace argand::detail::transform
