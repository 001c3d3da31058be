#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/graph/transform/movement.h"
#include "argand/graph/transform/recorder.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"
#include "argand/prims/memory.h"

namespace argand::detail::transform {
namespace {

class ViewOperation : public Operation {
 public:
  explicit ViewOperation(const Tensor& type) : Operation({type}) {}

  bool gives_views() const override { return true; }
  std::optional<int> passes() const override { return 0; }
};

class WindowView final : public ViewOperation {
 public:
  WindowView(Window window, const Tensor& type) : ViewOperation(type), window_(std::move(window)) {}

  std::string name() const override { return "a view"; }
  TensorList run(const TensorList& inputs, bool /*may_overwrite*/) const override { return {window_.on(inputs[0])}; }
  void add_adjoint(const TensorList& /*inputs*/, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    totals[0]->add(window_, cotangents[0]);
  }

 private:
  Window window_;
};

// From the longest stride to the shortest.
Dims memory_order(const Tensor& dense) {
  Dims order = Dims::range(0, dense.dim());
  std::ranges::stable_sort(order, std::greater(), [&](int64_t dim) { return dense.strides()[dim]; });
  return order;
}

class Regrouping final : public ViewOperation {
 public:
  Regrouping(const Tensor& from, const Tensor& to) : ViewOperation(type_of(to)), from_(type_of(from)) {}

  std::string name() const override { return "a view"; }

  TensorList run(const TensorList& inputs, bool /*may_overwrite*/) const override {
    const Tensor& to = types()[0];
    const Dims order = memory_order(to);
    const Tensor ordered = from_.is_contiguous() ? inputs[0] : permute(inputs[0], memory_order(from_));
    if (to.is_contiguous()) return {reshape(ordered, to.shape())};
    Dims inverse = order;
    for (int64_t dim = 0; dim < order.size(); ++dim) inverse[order[dim]] = dim;
    return {permute(reshape(ordered, pick(to.shape(), order)), inverse)};
  }

  void add_adjoint(const TensorList& /*inputs*/, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    totals[0]->add(emit(regrouping(types()[0], from_), cotangents)[0]);
  }

 private:
  Tensor from_;
};

class Conversion final : public ViewOperation {
 public:
  using ViewOperation::ViewOperation;

  std::string name() const override { return "a conversion to " + to_string(types()[0].dtype()); }
  std::optional<int> passes() const override { return 1; }

  TensorList run(const TensorList& inputs, bool /*may_overwrite*/) const override {
    const Tensor& type = types()[0];
    const Tensor& given = inputs[0];
    const bool drops_plane = given.is_complex() && !type.is_complex() && type.dtype() != DType::bool_;
    const Tensor value = (drops_plane ? plane_of(given, 0) : given).to(type.dtype()).to(type.device());
    return {value.shape() == type.shape() ? value : broadcast_view(value, type.shape())};
  }

  void add_adjoint(const TensorList& /*inputs*/, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    totals[0]->add(cotangents[0]);
  }
};

class Detachment final : public ViewOperation {
 public:
  using ViewOperation::ViewOperation;

  std::string name() const override { return op::detach.entry().name(); }
  TensorList run(const TensorList& inputs, bool /*may_overwrite*/) const override { return inputs; }
  TensorList tangents(const TensorList& /*inputs*/, const TensorList& /*results*/,
                      const TensorList& /*tangents*/) const override {
    return {Tensor()};
  }
  Linearity linearity(std::span<const Role> /*roles*/) const override { return Linearity::nonlinear; }
  void add_adjoint(const TensorList& /*inputs*/, const TensorList& /*cotangents*/,
                   std::span<Cotangent* const> /*totals*/) const override {}
};

bool covers_plane(const std::vector<Window>& windows, const Tensor& type, int plane) {
  int64_t count = 0;
  for (const Window& window : windows)
    count += window.plane == plane || window.plane == Window::both_planes ? checked_numel(window.shape) : 0;
  return count == type.numel();
}

class Assembly final : public Operation {
 public:
  Assembly(const Tensor& type, std::vector<Window> windows, bool has_base)
      : Operation({type_of(type)}), windows_(std::move(windows)), first_(has_base ? 1 : 0) {}

  std::string name() const override { return "a write to a part of a tensor"; }

  TensorList run(const TensorList& inputs, bool may_overwrite) const override {
    const Tensor& type = types()[0];
    const DeviceScope scope(type.device());
    const Tensor whole = first_ > 0 ? writable(inputs[0], may_overwrite)
                                    : prims::empty_strided(type.shape(), type.strides(), type.dtype());
    for (int plane = 0; first_ == 0 && plane < plane_count(type.dtype()); ++plane) {
      if (!covers_plane(windows_, type, plane)) zero_(plane_of(whole, plane));
    }
    for (std::size_t i = 0; i < windows_.size(); ++i) copy_(windows_[i].on(whole), inputs[first_ + i]);
    return {whole};
  }

  TensorList tangents(const TensorList& inputs, const TensorList& results, const TensorList& tangents) const override {
    if (first_ > 0 && tangents[0].defined()) return Operation::tangents(inputs, results, tangents);
    std::vector<Window> windows;
    TensorList pieces;
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      if (!tangents[first_ + i].defined()) continue;
      windows.push_back(windows_[i]);
      pieces.push_back(tangents[first_ + i]);
    }
    return emit(assembly(types()[0], std::move(windows), false), pieces);
  }

  void add_adjoint(const TensorList& /*inputs*/, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    const bool needs_rest = first_ > 0 && totals[0];
    TensorList rest = cotangents;
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      const Tensor piece = emit(view_through(windows_[i], types()[0]), cotangents)[0];
      // With a copy of the piece, the rest can stay where it is.
      if (totals[first_ + i]) totals[first_ + i]->add(needs_rest ? piece * 1 : piece);
      if (needs_rest) rest.push_back(zeros_of(piece));
    }
    if (needs_rest) totals[0]->add(emit(shared_from_this(), rest)[0]);
  }

 private:
  std::vector<Window> windows_;
  std::size_t first_;  // The first input that is a piece.
};

// The first input, with the second added in a window.
class Accumulation final : public Operation {
 public:
  Accumulation(const Tensor& type, Window window) : Operation({type}), window_(std::move(window)) {}

  std::string name() const override { return "a sum of gradients"; }

  TensorList run(const TensorList& inputs, bool may_overwrite) const override {
    const Tensor total = writable(inputs[0], may_overwrite);
    add_(window_.on(total), inputs[1]);
    return {total};
  }

  void add_adjoint(const TensorList& /*inputs*/, const TensorList& cotangents,
                   std::span<Cotangent* const> totals) const override {
    if (totals[0]) totals[0]->add(cotangents[0]);
    if (totals[1]) totals[1]->add(emit(view_through(window_, types()[0]), cotangents)[0]);
  }

 private:
  Window window_;
};

// The sum of `term` over the dimensions that `shape` lacks or has 1 in.
Tensor summed_to(const Tensor& term, const Dims& shape) {
  const int64_t extra = term.dim() - shape.size();
  Dims dims;
  for (int64_t dim = 0; dim < term.dim(); ++dim) {
    if (term.size(dim) != 1 && (dim < extra || shape[dim - extra] == 1)) dims.push_back(dim);
  }
  const Tensor total = dims.empty() ? term : sum(term, dims, true);
  return extra > 0 ? reshape(total, total.shape().slice(extra, total.dim())) : total;
}

}  // namespace

OperationRef view_through(const Window& window, const Tensor& base) {
  const DType dtype = window.plane == Window::both_planes ? base.dtype() : real_dtype(base.dtype());
  return std::make_shared<WindowView>(window, make_tensor(window.shape, dtype, true, base.device()));
}

OperationRef regrouping(const Tensor& from, const Tensor& to) { return std::make_shared<Regrouping>(from, to); }

OperationRef assembly(const Tensor& type, std::vector<Window> windows, bool has_base) {
  return std::make_shared<Assembly>(type, std::move(windows), has_base);
}

bool covers(const std::vector<Window>& windows, const Tensor& type) {
  return covers_plane(windows, type, 0) && (!type.is_complex() || covers_plane(windows, type, 1));
}

OperationRef conversion(const Tensor& type) { return std::make_shared<Conversion>(type_of(type)); }

OperationRef detachment(const Tensor& type) { return std::make_shared<Detachment>(type_of(type)); }

Tensor writable(const Tensor& value, bool may_overwrite) {
  return may_overwrite && is_dense(value) ? value : clone(value);
}

bool has_type(const Tensor& tensor, const Tensor& type) {
  return tensor.dtype() == type.dtype() && tensor.shape() == type.shape() && tensor.device() == type.device();
}

Tensor converted(const Tensor& tensor, const Tensor& type) {
  return has_type(tensor, type) ? tensor : emit(conversion(type), {tensor})[0];
}

Tensor zeros_of(const Tensor& type) {
  const DeviceScope scope(type.device());
  return converted(scalar_tensor(0, type.dtype()), type);
}

TensorList or_zeros(TensorList list, const TensorList& types) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i].defined() && types[i].defined()) list[i] = zeros_of(types[i]);
  }
  return list;
}

void Cotangent::add(const Tensor& term) {
  if (!term.defined()) return;
  const Tensor fitted = converted(summed_to(type_.is_complex() ? term : real(term), type_.shape()), type_);
  total_ = total_.defined() ? total_ + fitted : fitted;
  has_gaps_ = false;
}

void Cotangent::add(const Window& window, const Tensor& term) {
  Window part = window;
  if (const auto overlap = window.overlap()) {
    const auto [dim, period] = *overlap;
    part.steps[dim] *= period;
    for (int64_t first = 0; first < period; ++first, part.origin[window.axes[dim]] += window.steps[dim]) {
      part.shape[dim] = ceil_div(window.shape[dim] - first, period);
      add(part, slice(term, dim, first, {}, period));
    }
    return;
  }
  for (int64_t dim = 0; dim < part.shape.size(); ++dim) {
    if (part.axes[dim] == Window::no_axis) part.shape[dim] = 1;
  }
  const Tensor fitted = summed_to(term, part.shape);
  if (!total_.defined()) total_ = empty_like(type_);
  has_gaps_ = has_gaps_ && Recorder::active()->memory().is_blank(part.on(total_));
  if (has_gaps_) copy_(part.on(total_), fitted);
  if (!has_gaps_) total_ = emit(std::make_shared<Accumulation>(type_, part), {total_, fitted})[0];
}

}  // namespace argand::detail::transform
