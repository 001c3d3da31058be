// Recording calls as nodes.

#include <algorithm>

#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/graph/trace/aliasing.h"
#include "argand/graph/trace/tracer.h"

namespace argand::detail {
namespace {

bool has_data(const Value& value) {
  return std::ranges::any_of(value.tensors(),
                             [&](const Tensor& tensor) { return tensor.defined() && !tensor.is_meta(); });
}

Value snapshot(const Value& value) { return map_tensors(value, own_handle); }

// Whether a call of `as_strided` or its like depends on more of the storage than its argument shows.
bool looks_at_storage(const Call& call, const Value& result) {
  const auto& parameters = call.op.schema().parameters();
  const auto offset = std::ranges::find(parameters, "storage_offset", &Parameter::name);
  if (offset == parameters.end() || !call.args[0].is_tensor() || !result.is_tensor()) return false;
  const auto extent = [](const Value& value) {
    return extent_of(value.to<Tensor>().shape(), value.to<Tensor>().strides());
  };
  return !call.args[static_cast<std::size_t>(offset - parameters.begin())].is_none() ||
         extent(result).first < extent(call.args[0]).first || extent(result).last > extent(call.args[0]).last;
}

}  // namespace

TraceState& trace_state() {
  static constinit thread_local TraceState state;
  return state;
}

Tensor Tracer::stand_in(const Tensor& tensor) {
  check_at_home(tensor);
  if (tensor.is_meta()) return tensor;
  return map_planes(tensor, [&](const Plane& plane) {
    const Storage& storage = *plane.storage.get();
    const auto [capture, is_new] = captures_.try_emplace(&storage);
    if (is_new) {
      graph_.captured.push_back(plane.storage);
      const auto holds = [&](const Buffer& buffer) {
        return buffer.pinned && Span(*buffer.pinned, buffer.used).holds(Span(storage)) &&
               (storage.start.offset - buffer.pinned->offset) % plane_size(tensor.dtype()) == 0 &&
               buffer.meta->read_only <= storage.read_only;
      };
      const auto known = std::ranges::find_if(graph_.buffers, holds);
      const Buffer& buffer = known != graph_.buffers.end()
                                 ? *known
                                 : graph_.add_buffer({.meta = Storage::meta(storage.bytes, storage.start.device),
                                                      .kind = Buffer::Kind::external,
                                                      .pinned = storage.start,
                                                      .used = {0, storage.bytes}});
      buffer.meta->read_only |= storage.read_only && known == graph_.buffers.end();
      capture->second = {buffer.meta, storage.start.offset - buffer.pinned->offset};
    }
    return Plane{capture->second.storage, plane.offset + capture->second.offset / plane_size(tensor.dtype())};
  });
}

void Tracer::adopt(const Tensor& tensor) {
  for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane) {
    const Plane& memory = tensor.impl().planes[plane];
    if (!graph_.has_buffer(memory))
      graph_.add_buffer({.meta = memory.storage, .layout = snapshot(tensor).to<Tensor>()});
  }
}

void Tracer::check_known(const Tensor& tensor) const {
  for (int plane = 0; plane < plane_count(tensor.dtype()); ++plane) {
    ARGAND_CHECK(graph_.has_buffer(tensor.impl().planes[plane]), NoDataError,
                 "the traced function uses {}, a meta tensor from outside it, which has no elements; pass state as an "
                 "argument, or write it in place",
                 describe(tensor));
  }
}

Value Tracer::handle(const Call& call) {
  const Override<const OpEntry*> outermost(caller_, caller_ ? caller_ : &call.op);
  if (std::ranges::none_of(call.args, has_data)) return record(call);
  std::vector<Value> args;
  for (const Value& arg : call.args)
    args.push_back(map_tensors(arg, [&](const Tensor& tensor) { return stand_in(tensor); }));
  Value result = record({call.op, args, call.prefer_rule, call.modes});
  std::size_t position = 0;
  TensorList written;
  for_each_written(call.op.schema(), args, [&](const Tensor& tensor) { written.push_back(tensor); });
  for_each_written(call.op.schema(), call.args, [&](const Tensor& given) {
    const Tensor& traced = written[position++];
    if (given.is_meta()) return;
    ARGAND_CHECK(same_window(traced, stand_in(given)), ValueError,
                 "a traced function cannot change the shape of the captured {}; pass it as an argument",
                 describe(given));
    result = map_tensors(result, [&](const Tensor& tensor) { return same_window(tensor, traced) ? given : tensor; });
  });
  return result;
}

Value Tracer::record(const Call& call) {
  const bool complex = is_complex(call.args);
  const Route route = call.op.route(Backend::current(), complex, call.prefer_rule);
  const Function* const meta = call.op.meta_function();
  const bool is_node = meta && route.is_kernel();
  graph_.routes.insert({&call.op, &Backend::current(), complex, call.prefer_rule, route.implementation, meta, is_node,
                        call.op.registry_data()});
  if (!is_node) {
    // Meta tensors would let a primitive through that the backend lacks.
    if (!route.implementation) call.op.refuse_no_route({}, call, Backend::current(), complex);
    const std::size_t before = graph_.nodes.size();
    Value result = pass_to_op(call);
    // Another thread may have made a core op of it meanwhile, whose meta function has then answered.
    if (graph_.nodes.size() == before && call.op.is_core() &&
        call.op.route(Backend::current(), complex, call.prefer_rule).is_kernel())
      return record(call);
    if (call.op.schema().return_kind() == ReturnKind::fresh) {
      for (const Tensor& tensor : result.tensors()) {
        if (tensor.defined() && tensor.is_meta()) adopt(tensor);
      }
    }
    graph_.pins_storage |= looks_at_storage(call, result);
    return result;
  }
  Value result = (*meta)(call);
  ARGAND_CHECK(!result.is_scalar(), NoDataError,
               "its result is a number, which depends on the elements; a traced function has none");
  ARGAND_CHECK(!result.is_none() || call.op.schema().results().empty(), NoDataError,
               "its meta function describes no result, so it cannot be traced");
  // When the graph runs, a kernel can no longer tell.
  for_each_written(call.op.schema(), call.args, [](const Tensor& tensor) {
    if (tensor.is_read_only()) check_writable(tensor);
  });
  Node node{.op = &call.op,
            .kernel = route.implementation,
            .result = snapshot(result),
            .caller = caller_,
            .device = DeviceScope::current(),
            .repetition = trace_state().repetition};
  for (const Value& arg : call.args) node.args.push_back(snapshot(arg));
  for (const Tensor& tensor : result.tensors()) {
    if (tensor.defined()) adopt(tensor);
  }
  node.for_each_read([&](const Tensor& tensor) { check_known(tensor); });
  graph_.nodes.push_back(std::move(node));
  return result;
}

}  // namespace argand::detail
