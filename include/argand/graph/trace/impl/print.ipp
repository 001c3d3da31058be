// Graphs as text and for Graphviz.

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "argand/backend/chain.h"
#include "argand/core/check.h"
#include "argand/core/print.h"
#include "argand/core/scalar_origin.h"
#include "argand/graph/trace/ir.h"

namespace argand {
namespace {

using namespace detail;

template <class Range, class F>
std::string joined(const Range& range, F text_of) {
  std::string text;
  for (const auto& item : range) text += (text.empty() ? "" : ", ") + text_of(item);
  return text;
}

// As in `in0`, `%3.re`, or for any other window `%3{float32[2, 3], strides [1, 2], offset 0}`.
std::string name_of(const GraphData& graph, const Tensor& window) {
  if (!window.defined()) return "None";
  const std::size_t id = graph.id_of(window);
  const Buffer& buffer = graph.buffers[id];
  const std::string name = fmt::format("{}{}",
                                       buffer.kind == Buffer::Kind::constant ? "const"
                                       : buffer.pinned                       ? "captured"
                                                                             : "%",
                                       id);
  const auto part_of = [&](const Tensor& whole) -> const char* {
    const auto is = [&](const Tensor& part) { return same_window(window, part); };
    return is(whole)                ? ""
           : !whole.is_complex()    ? nullptr
           : is(plane_of(whole, 0)) ? ".re"
           : is(plane_of(whole, 1)) ? ".im"
                                    : nullptr;
  };
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    if (const char* const part = part_of(graph.inputs[i])) return fmt::format("in{}{}", i, part);
  }
  if (const char* const part = buffer.layout.defined() ? part_of(buffer.layout) : nullptr) return name + part;
  return fmt::format("{}{{{}, strides {}, offset {}}}", name, describe(window), window.strides(),
                     window.storage_offset());
}

std::string text_of(const GraphData& graph, const Value& value) {
  if (value.is_scalar() && parameter_of(value.to<Scalar>()) >= 0) {
    constexpr const char* parts[] = {"", ".re", ".im"};
    return fmt::format("arg{}{}", parameter_of(value.to<Scalar>()),
                       parts[ScalarOrigin::of(value.to<Scalar>()) % ScalarOrigin::step]);
  }
  if (value.kind() == Value::Kind::string) return fmt::format("{:?}", value.to<std::string>());
  if (value.is_tensor()) return name_of(graph, value.to<Tensor>());
  if (value.kind() != Value::Kind::tensors) return to_string(value);
  return "[" + joined(value.tensors(), [&](const Tensor& tensor) { return name_of(graph, tensor); }) + "]";
}

const char* name_of(const Region& region, const Instruction& instruction) {
  return region.converts(instruction) ? "convert" : row_of(instruction.fn).name;
}

std::string where_is(const Node& node) { return node.device.is_host() ? "" : " on " + node.device.name(); }

std::string values_text(const std::vector<int>& list) {
  return joined(list, [](int value) { return fmt::format("v{}", value); });
}

void add_code_lines(const Region& region, std::vector<std::string>& lines) {
  for (const Instruction& instruction : region.code) {
    lines.push_back(fmt::format("  {} = {}.{}({})", values_text(instruction.outputs), name_of(region, instruction),
                                instruction.dtype, values_text(instruction.inputs)));
  }
}

std::vector<std::string> chain_lines(const GraphData& graph, const Node& node) {
  const Chain& chain = *node.region->chain;
  const auto where = [&](const Chain::Place& place, const TensorList& tensors) {
    const std::string held = place.held < 0 ? "" : fmt::format("line{}", place.held);
    if (place.tensor < 0) return held;
    return text_of(graph, tensors[static_cast<std::size_t>(place.tensor)]) + (held.empty() ? "" : " = " + held);
  };
  const auto loaded = [&](const Chain::Place& place) { return where(place, chain.loads); };
  const auto stored = [&](const Chain::Place& place) { return where(place, chain.stores); };
  std::vector<std::string> lines{"fused by lines" + where_is(node)};
  for (const Chain::Step& step : chain.steps) {
    lines.push_back(fmt::format(" over {}, rotated by {}", step.extents, step.rotation));
    if (step.op)
      lines.push_back(
          fmt::format("  {} = {}({})", joined(step.stores, stored), step.op->name(), joined(step.loads, loaded)));
    const Region& region = step.region;
    for (std::size_t i = 0; i < region.loads.size(); ++i)
      lines.push_back(fmt::format("  {} = {}", values_text(region.loads[i]), loaded(step.loads[i])));
    for (std::size_t i = 0; i < region.uniforms.size(); ++i)
      lines.push_back(
          fmt::format("  v{} = {}", region.uniforms[i], text_of(graph, chain.uniforms[step.first_uniform + i])));
    add_code_lines(region, lines);
    for (std::size_t i = 0; i < region.stores.size(); ++i)
      lines.push_back(fmt::format("  {} = {}", stored(step.stores[i]), values_text(region.stores[i])));
  }
  return lines;
}

std::vector<std::string> lines_of(const GraphData& graph, const Node& node) {
  const auto text = [&](const Value& value) { return text_of(graph, value); };
  if (node.slabs) {
    std::vector<std::string> lines{fmt::format("by slabs, {}", node.slabs->counts)};
    for (const auto& [inner, outer, steps] : node.slabs->links)
      lines.push_back(fmt::format("  %{} = the outer %{}, in steps of {} bytes", inner, outer, steps));
    for (const Node& inner : node.slabs->body.nodes) {
      for (const std::string& line : lines_of(node.slabs->body, inner)) lines.push_back("  " + line);
    }
    return lines;
  }
  if (!node.region) {
    const auto argument = [&](const Value& arg) {
      return (node.conjugated >> (&arg - node.args.data()) & 1U) != 0 ? "conj " + text(arg) : text(arg);
    };
    return {fmt::format("{}: {} = {}({}){}", text(node.result), to_string(node.result), node.op->name(),
                        joined(node.args, argument), where_is(node))};
  }
  const Region& region = *node.region;
  if (region.chain) return chain_lines(graph, node);
  const Tensor& model = node.reduction ? node.reduction->args[0].to<Tensor>() : node.result.tensors()[0];
  std::vector<std::string> lines{fmt::format("fused over {}{}", model.shape(), where_is(node))};
  for (std::size_t i = 0; i < region.loads.size(); ++i)
    lines.push_back(fmt::format("  {} = {}", values_text(region.loads[i]), text(node.args[0].tensors()[i])));
  for (std::size_t i = 0; i < region.uniforms.size(); ++i)
    lines.push_back(fmt::format("  v{} = {}", region.uniforms[i], text(node.args[i + 1])));
  add_code_lines(region, lines);
  for (std::size_t i = 0; i < region.stores.size(); ++i) {
    lines.push_back(fmt::format("  {} = {}",
                                text(node.reduction ? plane_of(model, static_cast<int>(i)) : node.result.tensors()[i]),
                                values_text(region.stores[i])));
  }
  if (node.reduction) lines.push_back("  " + lines_of(graph, *node.reduction)[0]);
  return lines;
}

std::string input_line(const GraphData& graph, std::size_t i) {
  const Tensor& input = graph.inputs[i];
  return fmt::format("in{}: {}{} in %{}", i, describe(input),
                     input.is_contiguous() ? "" : ", strides " + to_string(input.strides()), graph.id_of(input));
}

// In a label Graphviz gives a meaning to backslashes, quotes and entities.
std::string label_of(const std::vector<std::string>& lines) {
  std::string label = "\"";
  for (const std::string& line : lines) {
    for (const char letter : line)
      label += letter == '&'                     ? "&amp;"
               : letter == '"' || letter == '\\' ? std::string{'\\', letter}
                                                 : std::string(1, letter);
    label += "\\l";
  }
  return label + '"';
}

}  // namespace

std::vector<std::string> Graph::ops() const {
  std::vector<std::string> names;
  for (const Node& node : data_of(*this).nodes)
    names.push_back(node.slabs ? "slabs" : node.region ? "fused" : node.op->name());
  return names;
}

std::string to_string(const Graph& graph) {
  const GraphData& data = data_of(graph);
  std::string text;
  for (std::size_t i = 0; i < data.inputs.size(); ++i) text += input_line(data, i) + '\n';
  for (std::size_t position = data.parameters.size(); const auto& [operation, a, b] : data.derived_numbers)
    text += fmt::format("arg{} = {} {} {}\n", position++, text_of(data, a), operation, text_of(data, b));
  for (const Node& node : data.nodes) {
    for (const std::string& line : lines_of(data, node)) text += line + '\n';
  }
  return text + "return " + text_of(data, data.output) + '\n';
}

std::string to_dot(const Graph& graph) {
  const GraphData& data = data_of(graph);
  std::string text = "digraph {\n  node [shape=box, fontname=monospace];\n";
  std::vector<std::set<std::size_t>> writers(data.buffers.size());
  std::size_t count = 0;
  const auto add = [&](const std::vector<std::string>& lines, const Node& node) {
    text += fmt::format("  n{} [label={}];\n", count, label_of(lines));
    std::set<std::size_t> sources;
    data.for_each_read(node, [&](std::size_t id) { sources.insert(writers[id].begin(), writers[id].end()); });
    for (const std::size_t source : sources) text += fmt::format("  n{} -> n{};\n", source, count);
    data.for_each_write(node, [&](std::size_t id) {
      // Those that this node reads reach later readers through it.
      if (std::ranges::includes(sources, writers[id])) writers[id].clear();
      writers[id].insert(count);
    });
    ++count;
  };
  for (std::size_t i = 0; i < data.inputs.size(); ++i) add({input_line(data, i)}, {.result = data.inputs[i]});
  for (const Node& node : data.nodes) add(lines_of(data, node), node);
  add({"return " + text_of(data, data.output)}, {.args = {data.output}});
  return text + "}\n";
}

std::ostream& operator<<(std::ostream& out, const Graph& graph) { return out << to_string(graph); }

}  // namespace argand
