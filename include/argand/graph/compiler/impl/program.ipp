// Building a program, and telling which calls it takes.

#include <algorithm>

#include "argand/core/check.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/program.h"

namespace argand::detail {
namespace {

bool is_like(const Tensor& given, const Tensor& traced, bool pins_storage) {
  if (given.dtype() != traced.dtype() || given.shape() != traced.shape() || given.strides() != traced.strides())
    return false;
  if (given.device() != traced.device() || given.is_read_only() != traced.is_read_only() ||
      (given.numel() > 0 && has_paired_planes(given) != has_paired_planes(traced)))
    return false;
  for (int plane = 0; pins_storage && plane < plane_count(given.dtype()); ++plane) {
    const Plane& a = given.impl().planes[plane];
    const Plane& b = traced.impl().planes[plane];
    if (a.offset != b.offset || a.storage->bytes != b.storage->bytes) return false;
  }
  return true;
}

bool is_like(const Value& given, const Value& traced) {
  if (traced.is_scalar() && parameter_of(traced.to<Scalar>()) >= 0)
    return given.is_scalar() && given.to<Scalar>().dtype() == traced.to<Scalar>().dtype();
  return same_literal(given, traced) &&
         std::ranges::equal(given.tensors(), traced.tensors(), {}, &Tensor::defined, &Tensor::defined);
}

}  // namespace

Program::Program(GraphData graph, bool has_destinations, CompileReport& report)
    : graph_(std::move(graph)), has_destinations_(has_destinations) {
  std::vector<Device> built;
  for (const Node& node : graph_.nodes) {
    if (!node.op && std::ranges::count(built, node.device) == 0) build_regions(built.emplace_back(node.device), report);
  }
  plan(*this);
}

Program::Program(GraphData body, const Program& outer) : graph_(std::move(body)) { plan(outer); }

void Program::plan(const Program& owner) {
  plan_buffers(graph_);
  for (const auto& [device, bytes] : graph_.arenas) host_arena_bytes_ += device.is_host() ? bytes : 0;
  for (const Node& node : graph_.nodes) {
    if (!node.device.is_host()) driver_ = node.device.driver();
    code_.push_back(node.region ? owner.regions_.at(node.region.get()).get() : nullptr);
    bodies_.push_back(node.slabs ? std::make_shared<const Program>(node.slabs->body, owner) : nullptr);
  }
}

void Program::build_regions(const Device& device, CompileReport& report) {
  std::vector<const Region*> regions;
  for (const Node& outer : graph_.nodes) {
    for (const Node& node : outer.slabs ? std::span(outer.slabs->body.nodes) : std::span(&outer, 1)) {
      if (node.region && node.device == device && regions_.try_emplace(node.region.get()).second)
        regions.push_back(node.region.get());
    }
  }
  const Backend& backend = graph_.backend_on(device);
  backend::BuiltRegions built = backend::fuser_of(backend)->build(regions);
  ARGAND_CHECK(built.code.size() == regions.size(), ValueError,
               "the fuser of backend '{}' built {} regions, but was given {}", backend.name(), built.code.size(),
               regions.size());
  for (std::size_t i = 0; i < regions.size(); ++i) regions_[regions[i]] = std::move(built.code[i]);
  if (!built.source.empty()) report.from_cache = built.from_cache && (report.from_cache || report.source.empty());
  report.source += built.source;
  report.fallback_reason += built.fallback_reason;
}

bool Program::is_current() const {
  const int64_t now = route_changes.load(std::memory_order_acquire);
  if (current_at_.load(std::memory_order_relaxed) == now) return true;
  const bool holds = graph_.routes_as_of.value_or(now) == now && std::ranges::all_of(graph_.routes, &TakenRoute::holds);
  if (holds) current_at_.store(now, std::memory_order_relaxed);
  return holds;
}

bool Program::takes(const Arguments& call) const {
  if (!is_current() || graph_.scope != DeviceScope::current() || graph_.host_backend != &current_host_backend() ||
      call.destinations.has_value() != has_destinations_ ||
      !std::ranges::equal(call.args, graph_.parameters, [](const Value& a, const Value& b) { return is_like(a, b); }))
    return false;
  bool alike = true;
  std::size_t count = 0;
  for_each_input(call.args, call.outs(), [&](const Tensor& tensor) {
    alike = alike && count < graph_.inputs.size() && is_like(tensor, graph_.inputs[count++], graph_.pins_storage);
  });
  return alike && count == graph_.inputs.size();
}

std::size_t layout_hash(const Arguments& call) {
  std::size_t hash = call.destinations.has_value();
  for_each_input(call.args, call.outs(), [&](const Tensor& tensor) {
    for (int64_t dim = 0; dim < tensor.dim(); ++dim)
      hash = (hash * 8191 + static_cast<std::size_t>(tensor.shape()[dim])) * 127 +
             static_cast<std::size_t>(tensor.strides()[dim]);
  });
  return hash;
}

}  // namespace argand::detail
