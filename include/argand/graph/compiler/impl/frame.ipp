// Running a program on the memory of a call.

#include <algorithm>
#include <deque>

#include "argand/backend/device.h"
#include "argand/backend/writers.h"
#include "argand/core/check.h"
#include "argand/core/scratch.h"
#include "argand/dispatch/contract.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/program.h"
#include "argand/graph/trace/aliasing.h"
#include "argand/ops/copy.h"
#include "argand/ops/pointwise.h"

namespace argand::detail {
namespace {

void run_region(const backend::RegionCode& code, const Node& node) {
  const auto run = [&](const Tensor& model, const Call* reduction) {
    code.run({*node.region, model.shape(), node.args[0].tensors(), Args(node.args).subspan(1), node.result.tensors(),
              reduction});
  };
  if (!node.reduction) return run(node.result.tensors()[0], nullptr);
  const Call reduction{*node.reduction->op, node.reduction->args};
  run(reduction.args[0].to<Tensor>(), &reduction);
}

class CompiledDecomposition final : public ReadyDecomposition {
 public:
  explicit CompiledDecomposition(Frame& frame) : frame_(frame) {}

  bool run(Args args, std::span<const Tensor> results) const override {
    const Arguments call{args, results};
    const bool fits = frame_.program().takes(call) && frame_.bind(call);
    if (fits) frame_.run(call);
    return fits;
  }

 private:
  Frame& frame_;
};

}  // namespace

void run_kernel_node(const Node& node) try {
  const Call call{.op = *node.op, .args = node.args, .conjugated = node.conjugated};
  if (node.kernel->writes_result) return run_writer(node.kernel->function, node.result, call);
  if (const ElementwiseOp* const row = node.elementwise()) {
    ElementwisePlan plan(*row, node.args);
    return write_elementwise(node.kernel->elementwise, plan, node.result.tensors());
  }
  const DeviceScope scope(node.device);
  const Value made = node.kernel->function(call);
  check_against_meta(*node.op, made, node.result);
  for (std::size_t i = 0; const Tensor& planned : node.result.tensors()) {
    const Tensor& tensor = made.tensors()[i++];
    if (!planned.defined() || same_window(planned, tensor)) continue;
    if (!overlaps_any(planned, node.args)) {
      copy_(planned, tensor);
      continue;
    }
    ARGAND_CHECK(allclose(planned, tensor, 0, 0, true), ValueError,
                 "the meta function of {} gave a view of an argument, but its kernel other elements; they must agree",
                 node.op->name());
  }
} catch (Error& error) {
  blame(error, (node.caller ? node.caller : node.op)->name());
  throw;
}

Frame::Frame(std::shared_ptr<const Program> program)
    : program_(std::move(program)), storages_(program_->graph_.buffers.size()) {
  const GraphData& graph = program_->graph_;
  for (const Tensor& input : graph.inputs) {
    for (const Plane& plane : std::span(input.impl().planes, static_cast<std::size_t>(plane_count(input.dtype())))) {
      const std::size_t id = graph.id_of(plane);
      const bool sets_location = !storages_[id].get() && !graph.buffers[id].pinned;
      input_planes_.push_back({storage_of(id).get(), plane.offset * plane_size(input.dtype()), sets_location});
    }
  }
  for (const Node& node : graph.nodes) {
    if (node.slabs) bodies_.emplace(nodes_.size(), std::make_unique<Idle<Frame>>());
    nodes_.push_back(bind_node(graph, node, [&](std::size_t id) { return storage_of(id); }));
  }
  for (Node& node : nodes_) {
    for (Value& arg : node.args) {
      if (arg.is_scalar() && parameter_of(arg.to<Scalar>()) >= 0) numbers_.emplace_back(&arg, arg.to<Scalar>());
    }
  }
  const std::vector<int> writes = graph.write_counts();
  for (std::size_t id = 0; id < graph.buffers.size(); ++id) {
    const Buffer& buffer = graph.buffers[id];
    if (buffer.kind == Buffer::Kind::external)
      externals_.push_back({storage_of(id).get(), buffer.used, writes[id] > 0});
    if (buffer.kind == Buffer::Kind::temporary && storages_[id].get()) temporaries_.push_back(id);
    if (buffer.kind == Buffer::Kind::result) result_buffers_.push_back((storage_of(id), id));
  }
}

Ref<Storage> Frame::storage_of(std::size_t buffer) {
  const Buffer& described = program_->graph_.buffers[buffer];
  if (described.kind == Buffer::Kind::constant) return described.constant;
  if (!storages_[buffer].get())
    storages_[buffer] = Storage::borrow(described.pinned.value_or(Location{described.device().driver()}),
                                        described.meta->bytes, false, {});
  return storages_[buffer];
}

bool Frame::bind(const Arguments& call) {
  bool fits = true;
  const InputPlane* next = input_planes_.data();
  for_each_input(call.args, call.outs(), [&](const Tensor& tensor) {
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane, ++next) {
      const Location start = location_of(tensor, plane) - next->offset;
      if (next->sets_location) next->storage->start = start;
      fits &= start == next->storage->start;
    }
  });
  for (const External& a : externals_) {
    if (!a.is_written) continue;
    for (const External& b : externals_)
      fits &= &a == &b || !Span(a.storage->start, a.used).meets({b.storage->start, b.used});
  }
  return fits;
}

void Frame::start(const Arguments& call, std::byte* host_arena, std::vector<Ref<Storage>>& device_arenas) {
  const GraphData& graph = program_->graph_;
  for (std::size_t arena = 0; arena < graph.arenas.size(); ++arena) {
    const auto& [device, bytes] = graph.arenas[arena];
    const Location first = device.is_host()
                               ? Location::on_host(host_arena)
                               : device_arenas.emplace_back(Storage::allocate(bytes, device.driver()))->start;
    for (const std::size_t id : temporaries_) {
      if (graph.buffers[id].arena == arena) storages_[id]->start = first + graph.buffers[id].arena_offset;
    }
  }
  call_numbers_.bind(graph.derived_numbers, call.args);
  for (const auto& [slot, parameter] : numbers_) *slot = call_numbers_.resolve(parameter);
}

void Frame::run_slabs(const Slabs& slabs, const Frame& outer, const Arguments& call, int64_t first, int64_t last) {
  const Scratch arena(program_->host_arena_bytes_);
  std::vector<Ref<Storage>> no_arenas;
  start(call, arena.data(), no_arenas);
  for (int64_t slab = first; slab < last; ++slab) {
    for (const auto& [inner, whole, steps] : slabs.links) {
      const Ref<Storage>& constant = outer.program_->graph_.buffers[whole].constant;
      Location start = (constant.get() ? constant : outer.storages_[whole])->start;
      for (int64_t cut = steps.size() - 1, rest = slab; rest > 0; rest /= slabs.counts[cut--])
        start.offset += rest % slabs.counts[cut] * steps[cut];
      storages_[inner]->start = start;
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) run_node(i, nodes_[i], call);
  }
}

void Frame::run_node(std::size_t at, const Node& node, const Arguments& call) const {
  if (node.slabs) {
    const auto run = [&](int64_t first, int64_t last) {
      bodies_.at(at)->take(program_->bodies_[at])->run_slabs(*node.slabs, *this, call, first, last);
    };
    return fuser_for(program_->graph_, node)->share_slabs(checked_numel(node.slabs->counts), std::cref(run));
  }
  const backend::RegionCode* const code = program_->code_[at];
  if (code) return run_region(*code, node);
  if (decompositions_.empty() || !decompositions_[at]) return run_kernel_node(node);
  const CompiledDecomposition ready(*decompositions_[at]);
  run_kernel_node(node);
}

Value Frame::run(const Arguments& call) {
  const GraphData& graph = program_->graph_;
  const RoundingToNearest rounding;
  const Scratch arena(program_->host_arena_bytes_);  // So all graphs on a thread share one.
  std::vector<Ref<Storage>> device_arenas;
  start(call, arena.data(), device_arenas);
  std::vector<Ref<Storage>> fresh;
  for (const std::size_t id : result_buffers_)
    storages_[id]->start =
        fresh.emplace_back(Storage::allocate(graph.buffers[id].meta->bytes, graph.buffers[id].device().driver()))
            ->start;
  if (program_->driver_) {
    backend::DeviceChecks checks;
    program_->driver_->batch([&] {
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        checks.blame(nodes_[i].caller);
        run_node(i, nodes_[i], call);
      }
    });
    checks.finish();
  } else {
    for (std::size_t i = 0; i < nodes_.size(); ++i) run_node(i, nodes_[i], call);
  }
  return graph.output.is_none() && graph.rebinds.empty() ? Value() : results(call, fresh);
}

void Frame::rehearse(const Arguments& call, std::shared_ptr<const Program> (*compile)(const Body&, const Arguments&)) {
  const GraphData& graph = program_->graph_;
  ARGAND_CHECK(
      !program_->driver_, ValueError,
      "prepare got a function that works on a device, which cannot promise not to wait; keep its tensors on the host");
  const Scratch arena(program_->host_arena_bytes_);
  std::fill_n(arena.data(), program_->host_arena_bytes_, std::byte{0});
  std::vector<Ref<Storage>> no_arenas;
  start(call, arena.data(), no_arenas);
  const std::vector<int> writes = graph.write_counts();
  std::deque<std::vector<std::byte>> zeros;
  std::deque<Override<Location>> moved;
  for (std::size_t id = 0; id < storages_.size(); ++id) {
    const Buffer& buffer = graph.buffers[id];
    if (!storages_[id].get() || buffer.kind == Buffer::Kind::temporary || (buffer.pinned && writes[id] == 0)) continue;
    const Extent used =
        buffer.kind == Buffer::Kind::external && !graph.pins_storage ? buffer.used : Extent{0, buffer.meta->bytes};
    const int64_t first = used.first & -cache_line;
    moved.emplace_back(storages_[id]->start, Location::on_host(zeros.emplace_back(used.last - first).data()) - first);
  }
  decompositions_.resize(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Node node = nodes_[i];
    if (node.op && node.op->purity() == Purity::effect) continue;
    for (std::size_t at = 0; node.has_effects() && at < node.args.size(); ++at) {
      if (node.op->schema().parameters()[at].type == Parameter::Type::generator) node.args[at] = Generator();
    }
    const bool may_decompose = node.kernel && node.kernel->may_decompose;
    if (const Function* const decomposition = may_decompose ? node.op->decomposition() : nullptr) {
      const Arguments inner{node.args, node.result.tensors()};
      const BoxedBody body([&](Args args) { return (*decomposition)({*node.op, args}); });
      decompositions_[i] = std::make_unique<Frame>(compile(body, inner));
      decompositions_[i]->rehearse(inner, compile);
    }
    try {
      run_node(i, node, call);
    } catch (const Error&) {
      continue;  // It refuses the zeros.
    }
  }
}

Value Frame::results(const Arguments& call, const std::vector<Ref<Storage>>& fresh) const {
  const GraphData& graph = program_->graph_;
  const auto input = [&](int position) {
    Tensor found;
    for_each_input(call.args, call.outs(), [&](const Tensor& tensor) {
      if (position-- == 0) found = tensor;
    });
    return found;
  };
  // A window on an external buffer keeps the storage alive that it lies in.
  const auto owner_of = [&](Location start) {
    Ref<Storage> owner;
    const auto offer = [&](const Ref<Storage>& storage) {
      // Without a better one, an empty window may lie at the very end.
      if (storage.get() && Span(*storage.get()).holds({start, {0, owner.get() ? 1 : 0}})) owner = storage;
    };
    std::ranges::for_each(graph.captured, offer);
    for_each_input(call.args, call.outs(), [&](const Tensor& tensor) {
      for (const Plane& plane : tensor.impl().planes) offer(plane.storage);
    });
    return owner.get() ? owner : Storage::allocate(0, start.device);  // An empty view may lie anywhere.
  };
  const auto with_memory = [&](const Tensor& window) {
    return map_planes(window, [&](const Plane& plane) {
      const std::size_t id = graph.id_of(plane);
      const auto made = std::ranges::find(result_buffers_, id);
      if (made != result_buffers_.end())
        return Plane{fresh[static_cast<std::size_t>(made - result_buffers_.begin())], plane.offset};
      const int64_t size = plane_size(window.dtype());
      const Location start = storages_[id]->start + plane.offset * size;
      const Ref<Storage> owner = owner_of(start);
      return Plane{owner, window.numel() == 0 ? 0 : (start.offset - owner->start.offset) / size};
    });
  };
  if (graph.output.is_scalar()) return call_numbers_.resolve(graph.output.to<Scalar>());
  Value output = map_tensors(graph.output, [&](const Tensor& window) {
    const int position = graph.returned_inputs[static_cast<std::size_t>(&window - graph.output.tensors().data())];
    return position >= 0 ? input(position) : with_memory(window);
  });
  for (const auto& [position, window] : graph.rebinds) rebind(input(position), with_memory(window));
  return output;
}

}  // namespace argand::detail
