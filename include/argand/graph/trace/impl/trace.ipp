// From a function and its arguments to a graph.

#include <algorithm>
#include <atomic>
#include <numeric>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/core/scalar_origin.h"
#include "argand/graph/trace/tracer.h"
#include "argand/ops/copy.h"

namespace argand::detail {
namespace {

// Addresses in a storage. Spans that overlap become one buffer, so that the graph sees how its inputs alias.
struct Span {
  Ref<Storage> storage;
  std::uintptr_t first;
  std::uintptr_t last;
  bool is_captured = false;
  std::size_t buffer = 0;
  std::uintptr_t origin = 0;  // The address of the buffer's first byte.
};

std::uintptr_t start_of(const Storage& storage) { return reinterpret_cast<std::uintptr_t>(storage.data); }

Span whole(const Ref<Storage>& storage, bool is_captured) {
  const std::uintptr_t start = start_of(*storage.get());
  return {storage, start, start + static_cast<std::uintptr_t>(storage->bytes), is_captured};
}

Span span_of(const Tensor& tensor, int plane) {
  const bool paired = has_paired_planes(tensor) && tensor.numel() > 0;
  const Extent extent = extent_of(tensor.shape(), tensor.strides());
  const auto at = [&](int64_t offset) {
    return address_of(tensor, paired ? 0 : plane) + static_cast<std::uintptr_t>(offset * plane_size(tensor.dtype()));
  };
  return {tensor.impl().planes[plane].storage, at(extent.first), at(extent.last + int64_t{paired})};
}

void add_external_buffers(GraphData& graph, std::vector<Span>& spans) {
  std::vector<Span*> order;
  for (Span& span : spans) order.push_back(&span);
  std::ranges::stable_sort(order, {}, [](const Span* span) { return std::pair(span->first, span->last); });
  for (auto group = order.begin(); group != order.end();) {
    Span all = **group;
    Span memory = whole(all.storage, false);
    bool read_only = true;
    auto end = group;
    for (; end != order.end() && (end == group || (*end)->first < all.last ||
                                  ((*end)->last == all.last && (*end)->storage.get() == all.storage.get()));
         ++end) {
      const Span own = whole((*end)->storage, false);
      all.last = std::max(all.last, (*end)->last);
      all.is_captured |= (*end)->is_captured;
      // Storages of different dtypes need an origin that is aligned for both.
      if (own.first != memory.first) memory.first = std::min(own.first, memory.first) & ~(sizeof(double) - 1);
      memory.last = std::max(own.last, memory.last);
      read_only &= own.storage->read_only;
    }
    for (; group != end; ++group)
      std::tie((*group)->buffer, (*group)->origin) = std::pair(graph.buffers.size(), memory.first);
    const auto relative = [&](std::uintptr_t address) { return static_cast<int64_t>(address - memory.first); };
    graph
        .add_buffer({.meta = Storage::meta(relative(memory.last)),
                     .kind = Buffer::Kind::external,
                     .address = all.is_captured ? memory.first : 0,
                     .used = {relative(all.first), relative(all.last)}})
        .meta->read_only = read_only;
  }
}

// Gives the graph a buffer for each run of memory under the inputs and `extra`, and gives a stand-in for each input.
TensorList stand_ins(GraphData& graph, const TensorList& tensors, const std::vector<Span>& extra) {
  std::vector<Span> spans;
  for (const Tensor& tensor : tensors) {
    if (tensor.is_meta()) check_has_data(tensor, "tracing an argument's place in memory");
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane) spans.push_back(span_of(tensor, plane));
  }
  spans.insert(spans.end(), extra.begin(), extra.end());
  add_external_buffers(graph, spans);
  TensorList made;
  const Span* span = spans.data();
  for (const Tensor& tensor : tensors) {
    Plane planes[2];
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane, ++span) {
      planes[plane] = {graph.buffers[span->buffer].meta,
                       static_cast<int64_t>(address_of(tensor, plane) - span->origin) / plane_size(tensor.dtype())};
    }
    made.push_back(make_tensor(tensor.shape(), tensor.strides(), tensor.dtype(), planes[0], planes[1]));
  }
  return made;
}

// Tags the Scalar arguments, and learns which of them the function looks at.
class Numbers {
 public:
  explicit Numbers(std::vector<Value>& parameters) : parameters_(parameters), looked_at_(parameters.size()) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].is_scalar())
        parameters[i] = ScalarOrigin::with(parameters[i].to<Scalar>(), tag_for(serial_, i));
    }
  }

  /// A number that is not a live parameter of this trace becomes a literal.
  void freeze(Value& value) const {
    if (!value.is_scalar()) return;
    const auto& number = value.to<Scalar>();
    if (!is_ours(number) || looked_at_[static_cast<std::size_t>(parameter_of(number))])
      value = ScalarOrigin::with(number, 0);
  }

 private:
  bool is_ours(const Scalar& number) const {
    const auto position = static_cast<std::size_t>(parameter_of(number));
    return position < parameters_.size() && ScalarOrigin::of(number) - tag_for(serial_, position) < ScalarOrigin::step;
  }

  static void hear(void* context, std::uint32_t tag) {
    Numbers& self = *static_cast<Numbers*>(context);
    const Scalar number = ScalarOrigin::with(0, tag);
    if (self.is_ours(number)) self.looked_at_[static_cast<std::size_t>(parameter_of(number))] = true;
  }

  static inline std::atomic<std::uint32_t> traces{0};

  std::vector<Value>& parameters_;
  std::vector<bool> looked_at_;
  std::uint32_t serial_ = ++traces;
  Override<ScalarOrigin::Listener> listening_{ScalarOrigin::listener(), {hear, this}};
};

void record_outputs(GraphData& graph, Tracer& tracer, const Value& output, const TensorList& handles) {
  const auto keep = [&](const Tensor& given) {
    const Tensor tensor = tracer.stand_in(given);
    tracer.check_known(tensor);
    graph.for_each_buffer(tensor, [&](std::size_t id) {
      if (graph.buffers[id].kind == Buffer::Kind::temporary) graph.buffers[id].kind = Buffer::Kind::result;
    });
    return make_view(tensor, tensor.shape(), tensor.strides());
  };
  graph.output = map_tensors(output, keep);
  for (const Tensor& tensor : output.tensors()) {
    const auto same = std::ranges::find_if(handles, [&](const Tensor& handle) { return handle.is_same(tensor); });
    graph.returned_inputs.push_back(same == handles.end() ? -1 : static_cast<int>(same - handles.begin()));
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    if (!same_window(handles[i], graph.inputs[i])) graph.rebinds.emplace_back(static_cast<int>(i), keep(handles[i]));
  }
}

GraphData trace_once(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations,
                     const TensorList& tensors, const std::vector<Span>& extra) {
  GraphData graph;
  graph.backend = &Backend::current();
  graph.inputs = stand_ins(graph, tensors, extra);
  TensorList handles;
  for (const Tensor& input : graph.inputs) handles.push_back(make_view(input, input.shape(), input.strides()));
  auto next = handles.begin();
  for (const Value& arg : args)
    graph.parameters.push_back(map_tensors(arg, [&](const Tensor& /*given*/) { return *next++; }));

  const Numbers numbers(graph.parameters);
  Tracer tracer(graph);
  const Value output = body.run(graph.parameters);
  if (destinations) store_results({next, handles.end()}, output);
  record_outputs(graph, tracer, destinations ? Value() : output, handles);
  numbers.freeze(graph.output);
  for (Value& parameter : graph.parameters) numbers.freeze(parameter);
  for (Node& node : graph.nodes) {
    for (Value& arg : node.args) numbers.freeze(arg);
  }
  return graph;
}

// The captured memory that the graph wrongly takes to be apart from its other memory.
std::vector<Span> hidden_aliases(const GraphData& graph, const TensorList& tensors) {
  const std::vector<int> writes = graph.write_counts();
  std::vector<Span> spans;
  const auto add = [&](Span span, std::size_t buffer) { spans.emplace_back(std::move(span)).buffer = buffer; };
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    for (int plane = 0; plane < plane_count(tensors[i].dtype()); ++plane)
      add(span_of(tensors[i], plane), graph.id_of(graph.inputs[i].impl().planes[plane]));
  }
  for (std::size_t id = 0; id < graph.buffers.size(); ++id) {
    const Buffer& buffer = graph.buffers[id];
    if (buffer.address != 0)
      add({{},
           buffer.address + static_cast<std::uintptr_t>(buffer.used.first),
           buffer.address + static_cast<std::uintptr_t>(buffer.used.last)},
          id);
  }
  std::vector<Span> hidden;
  for (const Span& written : spans) {
    const auto clashes = [&](const Span& other) {
      return other.buffer != written.buffer && other.first < written.last && written.first < other.last;
    };
    if (writes[written.buffer] == 0 || std::ranges::none_of(spans, clashes)) continue;
    for (const Ref<Storage>& storage : graph.captured) hidden.push_back(whole(storage, true));
    break;
  }
  return hidden;
}

}  // namespace

GraphData trace(const Body& body, Args args, std::optional<std::span<const Tensor>> destinations) {
  TensorList tensors;
  for_each_input(args, destinations.value_or(std::span<const Tensor>()),
                 [&](const Tensor& tensor) { tensors.push_back(tensor); });
  GraphData graph = trace_once(body, args, destinations, tensors, {});
  // What memory the function reaches beyond its arguments shows only by tracing it, and may call for other buffers.
  std::vector<Span> extra = hidden_aliases(graph, tensors);
  for (const Tensor& tensor : graph.pins_storage ? tensors : TensorList()) {
    for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane)
      extra.push_back(whole(tensor.impl().planes[plane].storage, false));
  }
  return extra.empty() ? std::move(graph) : trace_once(body, args, destinations, tensors, extra);
}

Graph trace_body(const Body& body, Args args) {
  // Only their layout counts, so meta arguments get an address from memory that is never touched.
  std::vector<Value> placed;
  for (const Value& arg : args) {
    placed.push_back(map_tensors(arg, [](const Tensor& tensor) {
      if (!tensor.is_meta()) return tensor;
      const Storage* const first = tensor.impl().planes[0].storage.get();
      const Ref<Storage> memory = Storage::allocate(first->bytes);
      return map_planes(tensor, [&](const Plane& plane) {
        return Plane{plane.storage.get() == first ? memory : Storage::allocate(plane.storage->bytes), plane.offset};
      });
    }));
  }
  return to_graph(trace(body, placed, {}));
}

void store_results(std::span<const Tensor> destinations, const Value& results) {
  TensorList sources(results.tensors().begin(), results.tensors().end());
  ARGAND_CHECK(sources.size() == destinations.size(), ValueError,
               "into got {} destinations, but the function gives {}; pass one for each result", destinations.size(),
               to_string(results));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Tensor& destination = destinations[i];
    ARGAND_CHECK(sources[i].shape() == destination.shape(), ShapeError,
                 "into got the destination {} for the result {}, but it never resizes; pass one of that shape",
                 describe(destination), describe(sources[i]));
    ARGAND_CHECK(can_cast(sources[i].dtype(), destination.dtype()), TypeError,
                 "into got the destination {}, which cannot hold the result {}; pass one of that dtype",
                 describe(destination), describe(sources[i]));
    check_writable(destination);
    // A captured tensor may alias a stand-in, which `may_overlap` cannot tell.
    const auto clobbers = [&](const Tensor& earlier) {
      return !sources[i].is_meta() || may_overlap(earlier, sources[i]);
    };
    if (std::ranges::any_of(destinations.first(i), clobbers)) sources[i] = clone(sources[i]);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) copy_(destinations[i], sources[i]);
}

}  // namespace argand::detail
