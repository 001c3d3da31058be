#include <algorithm>
#include <numeric>

#include "argand/backend/writers.h"
#include "argand/core/scalar_origin.h"
#include "argand/graph/compiler/open_region.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

// Three complex operands and a complex result.
constexpr std::size_t planes_per_node = 8;

// Whether two real planes may share an element. Those of one interleaved tensor never do: their offsets
// differ modulo every stride.
bool meets(const Tensor& a, const Tensor& b) {
  if (a.impl().planes[0].storage.get() != b.impl().planes[0].storage.get() || !may_overlap(a, b)) return false;
  int64_t pitch = 0;
  for (const Tensor* const window : {&a, &b}) {
    for (int64_t dim = 0; dim < window->dim(); ++dim)
      pitch = window->shape()[dim] > 1 ? std::gcd(pitch, window->strides()[dim]) : pitch;
  }
  return a.dtype() != b.dtype() || pitch == 0 || (a.storage_offset() - b.storage_offset()) % pitch == 0;
}

bool has_pair_kernel(DType plane) { return plane == DType::float32 || plane == DType::float64; }

}  // namespace

bool is_fusable(const GraphData& graph, const Node& node) {
  if ((!node.is_copy() && !node.elementwise()) || !fuser_for(graph, node)) return false;
  const backend::Fuser& fuser = *fuser_for(graph, node);
  const Tensor& result = node.result.tensors()[0];
  Fn fn = Fn::copy;
  if (node.is_copy()) {
    if (is_complex(node.args[1]) && result.dtype() == DType::bool_) return false;
  } else {
    const ElementwisePlan plan(*node.elementwise(), node.args);
    fn = plan.fn;
    if (plan.can_throw() || !fuser.fuses(fn, real_dtype(plan.compute))) return false;
  }
  bool fuses = fuser.fuses(fn, real_dtype(result.dtype()));
  node.for_each_read([&](const Tensor& tensor) { fuses &= fuser.fuses(fn, real_dtype(tensor.dtype())); });
  return fuses;
}

Footprint::Footprint(const Node& node, bool fusable) : fuses(fusable) {
  const auto add = [&](TensorList& list, const Tensor& tensor) {
    const Tensor window = fuses ? broadcast_view(tensor, node.result.tensors()[0].shape()) : tensor;
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane) list.push_back(plane_of(window, plane));
  };
  node.for_each_read([&](const Tensor& tensor) { add(reads, tensor); });
  node.for_each_write([&](const Tensor& tensor) { add(writes, tensor); });
}

bool OpenRegion::is_full(const backend::Tuning& tuning) const {
  return std::cmp_greater(loads_.size() + stores_.size() + uniform_windows_.size() + planes_per_node,
                          tuning.region_planes) ||
         std::cmp_greater_equal(region_.code.size() + region_.uniforms.size(), tuning.region_instructions);
}

bool OpenRegion::must_precede(const Footprint& node) const {
  // Within a loop, an element is only ordered against itself.
  const bool joins = node.fuses && node.writes[0].shape() == shape_;
  const auto clash = [&](const TensorList& planes, const Tensor& window) {
    return std::ranges::any_of(
        planes, [&](const Tensor& plane) { return meets(plane, window) && !(joins && same_window(plane, window)); });
  };
  return std::ranges::any_of(stores_,
                             [&](const Access& store) {
                               return clash(node.reads, store.window) || clash(node.writes, store.window);
                             }) ||
         std::ranges::any_of(loads_, [&](const Access& load) { return clash(node.writes, load.window); }) ||
         std::ranges::any_of(uniform_windows_, [&](const Tensor& window) { return clash(node.writes, window); });
}

void OpenRegion::add(const Node& node) {
  const auto& first = node.result.tensors()[0];
  if (node.is_copy()) {
    std::vector<int> values;
    for (int plane = 0; plane < plane_count(first.dtype()); ++plane)
      values.push_back(read(node.args[1], plane, real_dtype(first.dtype())));
    return store(first, values);
  }
  const ElementwisePlan plan(*node.elementwise(), node.args);
  Instruction instruction{plan.fn, real_dtype(plan.compute), backend::complex_operands_of(plan), {}, {}};
  for (int i = 0; i < plan.count; ++i) {
    for (int plane = 0; plane <= static_cast<int>(instruction.complex_operands >> i & 1U); ++plane)
      instruction.inputs.push_back(read(plan.operands[i], plane, plan.operand_dtype(i)));
  }
  for (int i = 0; i < plan.result_count() * plane_count(plan.result); ++i)
    instruction.outputs.push_back(region_.add_value(plan.result == DType::bool_ ? DType::bool_ : instruction.dtype));
  std::vector<int> values = instruction.outputs;
  region_.code.push_back(std::move(instruction));
  if (first.is_complex() && !is_complex(plan.result))
    values = {convert(values[0], plan.result), read_uniform(0, real_dtype(first.dtype()))};
  for (std::size_t i = 0; i < node.result.tensors().size(); ++i)
    store(node.result.tensors()[i], std::span(values).subspan(i));
}

int OpenRegion::read(const Value& operand, int plane, DType dtype) {
  if (operand.is_scalar())
    return read_uniform(plane == 0 ? operand.to<Scalar>().real() : operand.to<Scalar>().imag(), dtype);
  const Tensor tensor = broadcast_view(operand.to<Tensor>(), shape_);
  if (plane >= plane_count(tensor.dtype())) return read_uniform(0, dtype);
  const Tensor window = plane_of(tensor, plane);
  if (tensor.numel() > 1 && std::ranges::all_of(tensor.strides(), [](int64_t stride) { return stride == 0; })) {
    return read_uniform(make_view(window, {}, {}), dtype);
  }
  for (const std::vector<Access>* const known : {&stores_, &loads_}) {
    for (const Access& access : *known) {
      if (same_window(access.window, window)) return convert(access.value, dtype);
    }
  }
  return convert(load(tensor, plane), dtype);
}

int OpenRegion::read_uniform(const Value& source, DType dtype) {
  for (std::size_t i = 0; i < uniform_sources_.size(); ++i) {
    const Value& known = uniform_sources_[i];
    if (known.kind() != source.kind() || region_.type_of(region_.uniforms[i]) != dtype) continue;
    if (source.is_tensor() ? same_window(known.to<Tensor>(), source.to<Tensor>())
                           : ScalarOrigin::of(known.to<Scalar>()) == ScalarOrigin::of(source.to<Scalar>()) &&
                                 same_literal(known, source))
      return region_.uniforms[i];
  }
  if (source.is_tensor()) uniform_windows_.push_back(source.to<Tensor>());
  uniform_sources_.push_back(source);
  return region_.uniforms.emplace_back(region_.add_value(dtype));
}

int OpenRegion::load(const Tensor& tensor, int plane) {
  const DType dtype = real_dtype(tensor.dtype());
  const bool pair = has_pair_kernel(dtype) && has_paired_planes(tensor) && !tensor.is_contiguous();
  load_tensors_.push_back(pair ? tensor : plane_of(tensor, plane));
  if (!pair) {
    region_.loads.push_back({region_.add_value(dtype)});
    return loads_.emplace_back(Access{load_tensors_.back(), region_.loads.back()[0]}).value;
  }
  // Interleaved memory is only ever touched by a complex copy, so other instructions can take any plane.
  const Port& pairs = region_.loads.emplace_back(Port{region_.add_value(dtype), region_.add_value(dtype)});
  const Port planes{region_.add_value(dtype), region_.add_value(dtype)};
  region_.code.push_back({Fn::copy, dtype, 1, pairs, planes});
  loads_.push_back({plane_of(tensor, 0), planes[0]});
  loads_.push_back({plane_of(tensor, 1), planes[1]});
  return planes[static_cast<std::size_t>(plane)];
}

int OpenRegion::convert(int value, DType dtype) {
  if (region_.type_of(value) == dtype) return value;
  for (const Instruction& known : region_.code) {
    if (known.fn == Fn::copy && known.inputs[0] == value && known.dtype == dtype) return known.outputs[0];
  }
  return region_.code.emplace_back(Instruction{Fn::copy, dtype, 0, {value}, {region_.add_value(dtype)}}).outputs[0];
}

void OpenRegion::store(const Tensor& destination, std::span<const int> values) {
  for (int plane = 0; plane < plane_count(destination.dtype()); ++plane) {
    const Tensor window = plane_of(destination, plane);
    const int value = convert(values[static_cast<std::size_t>(plane)], window.dtype());
    drop_stores([&](const Tensor& earlier) { return same_window(earlier, window); });
    stores_.push_back({window, value});
  }
}

void OpenRegion::remove_dead_code(std::vector<bool>& is_live) {
  const auto lives = [&](int value) { return static_cast<bool>(is_live[static_cast<std::size_t>(value)]); };
  for (const Access& store : stores_) is_live[static_cast<std::size_t>(store.value)] = true;
  for (auto instruction = region_.code.rbegin(); instruction != region_.code.rend(); ++instruction) {
    if (std::ranges::none_of(instruction->outputs, lives)) continue;
    for (const int input : instruction->inputs) is_live[static_cast<std::size_t>(input)] = true;
  }
  std::erase_if(region_.code,
                [&](const Instruction& instruction) { return std::ranges::none_of(instruction.outputs, lives); });
}

std::optional<Node> OpenRegion::close() {
  if (stores_.empty()) return {};
  std::vector<bool> is_live(region_.types.size());
  remove_dead_code(is_live);
  Region region{.types = region_.types, .loads = {}, .uniforms = {}, .code = std::move(region_.code), .stores = {}};
  TensorList loads;
  for (std::size_t i = 0; i < region_.loads.size(); ++i) {
    if (!is_live[static_cast<std::size_t>(region_.loads[i][0])]) continue;
    region.loads.push_back(region_.loads[i]);
    loads.push_back(load_tensors_[i]);
  }
  Node node{.args = {loads}, .device = device_};
  for (std::size_t i = 0; i < region_.uniforms.size(); ++i) {
    if (!is_live[static_cast<std::size_t>(region_.uniforms[i])]) continue;
    region.uniforms.push_back(region_.uniforms[i]);
    const Value& source = node.args.emplace_back(uniform_sources_[i]);
    region.uniform_tensors.emplace_back();
    if (source.is_tensor()) region.uniform_tensors.back() = source.to<Tensor>().dtype();
  }
  TensorList stores;
  for (std::size_t i = 0; i < stores_.size(); ++i) {
    const Tensor& window = stores_[i].window;
    region.in_place |= std::ranges::any_of(loads_, [&](const Access& load) { return meets(load.window, window); });
    if (i > 0 && has_pair_kernel(window.dtype()) &&
        same_window(make_view(stores.back(), shape_, stores.back().strides(), 1), window)) {
      region.stores.back().push_back(stores_[i].value);
      stores.back() = make_tensor(shape_, window.strides(), complex_dtype(window.dtype()),
                                  stores.back().impl().planes[0], window.impl().planes[0]);
    } else {
      region.stores.push_back({stores_[i].value});
      stores.push_back(window);
    }
  }
  node.result = std::move(stores);
  node.region = std::make_shared<const Region>(std::move(region));
  return node;
}

}  // namespace argand::detail
