#include "gpu/fft/chain.h"

#include <array>
#include <bit>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/core/system.h"
#include "gpu/elementwise/region.h"
#include "gpu/fft/line.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

using detail::Chain;
using Step = Chain::Step;

constexpr int in_pairs = 1;  // The spread of a paired real line.

template <class T>
const T& entry(std::span<const T> list, int place) {
  return list[static_cast<std::size_t>(place)];
}

// A step between neighbours that the text knows becomes part of each load's instruction.
bool is_in_text(int64_t stride) { return std::abs(stride) <= 2; }

bool is_whole(const Step& step, int64_t axis) {
  return step.extents[axis] == step.shape[axis] && step.rotation[axis] == 0;
}

// Whether its lines are further apart in memory along themselves than from each other.
bool lies_by_columns(const Tensor& lines) {
  for (int64_t dim = 0; dim + 1 < lines.dim(); ++dim) {
    if (lines.size(dim) > 1 && std::abs(lines.stride(dim)) < std::abs(lines.stride(-1))) return true;
  }
  return false;
}

// What the text and the launch of a chain agree on.
struct Layout {
  Layout(const Gpu& gpu, const Chain& chain)
      : plan(LineCall(std::ranges::find_if(chain.steps, &Step::op)->args).plan(gpu)), lead(&chain.stores.back()) {
    const auto is_dense = [](const Tensor& x) { return x.numel() > 1 && x.stride(-1) != 0 && !has_broadcast(x); };
    const auto load = std::ranges::find_if(chain.loads, is_dense);
    if (!lies_by_columns(*lead) && load != chain.loads.end() && lies_by_columns(*load)) lead = &*load;
    const bool by_columns = lies_by_columns(*lead);
    const int64_t size = element_size(plan.real);
    const int64_t wanted = by_columns ? std::max(tuning::group_size / plan.team_size, tuning::sector / size)
                                      : std::max<int64_t>(tuning::group_size / 2 / plan.team_size, 1);
    const auto lines =
        static_cast<int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::min(wanted, plan.most_lines()))));
    tile = {lines, by_columns, 2 * lines * plan.pitch() * size <= gpu.hardware().shared_memory * 3 / 4};
  }

  static bool has_broadcast(const Tensor& x) {
    for (int64_t dim = 0; dim < x.dim(); ++dim) {
      if (x.size(dim) > 1 && x.stride(dim) == 0) return true;
    }
    return false;
  }

  LinePlan plan;
  const Tensor* lead;  // Neighbouring teams follow its memory.
  Tile tile{};
};

// In step s, `length{s}` is that of a line. Along an axis that is not whole, it has `shift{s}_{axis}` and
// `extent{s}_{axis}`.
class ChainWriter {
 public:
  ChainWriter(const Gpu& gpu, const Chain& chain) : chain_(chain), layout_(gpu, chain) {
    for (const Step& step : chain.steps) {
      text_ += "  {\n";
      add_batch_coordinates(step);
      step.op ? add_transform(step) : add_region(step);
      text_ += "  }\n";
      ++number_;
    }
  }

  std::string text() const {
    std::string declarations = line_declarations(layout_.plan, layout_.tile);
    for (const auto& [held, declaration] : held_) declarations += declaration;
    return declarations + text_;
  }

 private:
  // The points of a line that a member has, as the loop over them and what it knows of each.
  struct Points {
    int64_t slots;
    std::string loop;  // It opens a block, in which `j` is the step's index if the point `is_inside` its extents.
  };

  Points points_of(const Step& step, int64_t length, int spread, const std::string& length_text) const {
    const LinePlan& plan = layout_.plan;
    const int64_t pair = spread == in_pairs ? 2 : 1;
    const int64_t most = plan.by_chirps() ? plan.padded / 2 + 1 : length / pair;
    const int64_t slots = plan.slots(most) * pair;
    const std::string point = pair == 2 ? "2 * (member + e / 2 * team_size) + e % 2" : "POINT";
    const int64_t line = step.shape.size() - 1;
    std::string inside = plan.by_chirps() || most % plan.team_size != 0 ? " && i < length" : "";
    std::string index = "i";
    if (!is_whole(step, line)) {
      index = fmt::format("i + shift{0}_{1} - (i + shift{0}_{1} < length ? 0 : length)", number_, line);
      inside += fmt::format(" && j < extent{}_{}", number_, line);
    }
    for (int64_t axis = 0; axis < line; ++axis) {
      if (!is_whole(step, axis)) inside += fmt::format(" && j{1} < extent{0}_{1}", number_, axis);
    }
    return {slots,
            fmt::format("  EACH({}) {{\n  const int length = {}, i = {}, j = {};\n  const bool is_inside = true{};\n",
                        slots, plan.by_chirps() ? length_text : std::to_string(length), point, index, inside)};
  }

  void add_batch_coordinates(const Step& step) {
    for (int64_t axis = 0; axis + 1 < step.shape.size(); ++axis) {
      if (is_whole(step, axis)) continue;
      text_ +=
          fmt::format("  const long j{1} = at{1} + shift{0}_{1} - (at{1} + shift{0}_{1} < size{1} ? 0 : size{1});\n",
                      number_, axis);
    }
  }

  std::string in_memory(const Step& step, const char* kind, int place, const Tensor& window) const {
    const std::string name = fmt::format("{}{}", kind, place);
    std::string index =
        is_in_text(window.stride(-1)) ? fmt::format("j * {}", window.stride(-1)) : "j * " + name + "_step";
    for (int64_t axis = 0; axis + 1 < step.shape.size(); ++axis) {
      if (!is_whole(step, axis)) index += fmt::format(" + j{0} * {1}_step{0}", axis, name);
    }
    return fmt::format("{}[{}]", name, index);
  }

  std::string loaded(const Step& step, const Chain::Place& place) const {
    return place.held >= 0 ? fmt::format("line{}[e]", place.held)
                           : in_memory(step, "in", place.tensor, entry<Tensor>(chain_.loads, place.tensor));
  }

  // Only after all of a step's loads, which can then be under way together.
  void add_stores(const Step& step, const Points& points, const std::vector<std::pair<std::string, DType>>& values) {
    text_ += points.loop;
    for (std::size_t i = 0; i < step.stores.size(); ++i) {
      const auto& [tensor, held] = step.stores[i];
      if (held >= 0) {
        held_[held] = fmt::format("  {} line{}[{}] = {{0}};\n", type_name(values[i].second), held, points.slots);
        text_ += fmt::format("  if (is_inside) line{}[e] = {};\n", held, values[i].first);
      }
      if (tensor >= 0) {
        text_ += fmt::format("  if (is_inside && is_live) {} = {};\n",
                             in_memory(step, "out", tensor, entry<Tensor>(chain_.stores, tensor)), values[i].first);
      }
    }
    text_ += "  }\n";
  }

  void add_region(const Step& step) {
    const Points points = points_of(step, step.shape.back(), step.spread, fmt::format("length{}", number_));
    std::vector<std::pair<std::string, DType>> values;
    for (const backend::Port& store : step.region.stores) {
      text_ += fmt::format("  {} made{}[{}];\n", type_name(step.region.type_of(store[0])), values.size(), points.slots);
      values.emplace_back(fmt::format("made{}[e]", values.size()), step.region.type_of(store[0]));
    }
    const auto load = [&](std::size_t i, std::size_t /*plane*/) { return loaded(step, step.loads[i]); };
    const auto store = [&](std::size_t i, std::size_t /*plane*/) { return values[i].first; };
    text_ += points.loop + "  if (is_inside) {\n" +
             statements_of(step.region, load, store, fmt::format("uniform{}_", number_)) + "  }\n  }\n";
    add_stores(step, points, values);
  }

  void add_transform(const Step& step) {
    const LineCall call(step.args);
    const char* const paired = "(e % 2 == 0 ? x : y)[e / 2]";
    text_ += "  Real x[REGISTERS] = {0}, y[REGISTERS] = {0};\n";
    text_ += points_of(step, step.shape.back(), step.spread, fmt::format("length{}", number_)).loop;
    text_ += fmt::format("  if (is_inside) {} = {}{};\n  }}\n", step.spread == in_pairs ? paired : "x[e]",
                         loaded(step, step.loads[0]), call.from_real ? "" : ", y[e] = " + loaded(step, step.loads[1]));
    const int64_t rows = step.shape.size() - 2;
    if (call.turns)
      text_ += fmt::format("  const long row{} = {}{};\n", number_, is_whole(step, rows) ? "at" : "j", rows);
    text_ += line_statements(layout_.plan, layout_.tile, call, std::to_string(number_));
    const bool gives_pairs = call.to_real && call.is_paired();
    add_stores(step, points_of(step, call.size, gives_pairs ? in_pairs : 0, fmt::format("result_length{}", number_)),
               {{gives_pairs ? paired : "x[e]", call.real}, {"y[e]", call.real}});
  }

  const Chain& chain_;
  Layout layout_;
  int number_ = 0;  // Of the step.
  std::map<int, std::string> held_;
  std::string text_;
};

void add_windows(Launch& launch, const Step& step, const char* kind, const std::vector<Chain::Place>& places,
                 std::span<const Tensor> tensors) {
  for (const Chain::Place& place : places) {
    if (place.tensor < 0) continue;
    const Tensor& window = entry(tensors, place.tensor);
    const std::string name = kind + std::to_string(place.tensor);
    Dims strides = window.strides().slice(0, window.dim() - 1);
    for (int64_t axis = 0; axis < strides.size(); ++axis) {
      if (!is_whole(step, axis)) launch.number(name + "_step" + std::to_string(axis), std::exchange(strides[axis], 0));
    }
    launch.tensor(name, window, strides);
    if (!is_in_text(window.stride(-1))) launch.number(name + "_step", window.stride(-1));
  }
}

void add_transform_operands(Launch& launch, const Step& step, const LinePlan& plan, const std::string& suffix) {
  const LineCall call(step.args);
  launch.number("scale" + suffix, call.scale, plan.real);
  if (plan.by_chirps()) launch.number("result_length" + suffix, call.size, DType::int32);
  if (!call.turns) return;
  const int64_t order = call.length * step.shape[step.shape.size() - 2];
  launch.table("roots" + suffix, table_of(*plan.gpu, Table::roots, order, plan.real))
      .number("root_bits" + suffix, root_bits(order), DType::int32);
}

}  // namespace

std::optional<detail::LineOp> line_op_of(const Call& call) {
  if (call.op.name() != fft_lines.name()) return {};
  const LineCall lines(call.args);
  return detail::LineOp{4 * lines.length + 2 * int64_t{lines.is_paired()} + int64_t{lines.real == DType::float64},
                        lines.is_paired() && lines.from_real ? in_pairs : 0,
                        lines.is_paired() && lines.to_real ? in_pairs : 0};
}

std::string body_of(const Gpu& gpu, const Chain& chain) { return ChainWriter(gpu, chain).text(); }

Launch launch_of(const Gpu& gpu, const Chain& chain, std::span<const Tensor> loads, Args uniforms,
                 std::span<const Tensor> stores) {
  const auto [plan, lead, tile] = Layout(gpu, chain);
  const int64_t line = lead->dim() - 1;
  const Dims batch = chain.steps[0].shape.slice(0, line);
  Launch launch(gpu, batch);
  launch.index("lead", lead->strides().slice(0, line))
      .teams({plan.team_size, tile.lines, tile.by_columns})
      .table("passes", table_of(gpu, Table::passes, plan.padded, plan.real));
  if (plan.by_chirps()) {
    launch.number("given_points", plan.points, DType::int32)
        .table("chirp", table_of(gpu, Table::chirp, plan.points, plan.real))
        .table("chirp_spectrum", table_of(gpu, Table::chirp_spectrum, plan.points, plan.real));
  }
  if (LineCall(std::ranges::find_if(chain.steps, &Step::op)->args).is_paired())
    launch.table("mirror", table_of(gpu, Table::mirror, 2 * plan.points, plan.real));
  for (int64_t axis = 0; axis < line; ++axis) {
    const auto needs_it = [&](const Step& step) {
      return !is_whole(step, axis) || (step.op && axis + 1 == line && LineCall(step.args).turns);
    };
    if (std::ranges::any_of(chain.steps, needs_it))
      launch.coordinate("at" + std::to_string(axis), axis).number("size" + std::to_string(axis), batch[axis]);
  }
  for (const Step& step : chain.steps) {
    const std::string suffix = std::to_string(&step - chain.steps.data());
    for (int64_t axis = 0; axis <= line; ++axis) {
      if (is_whole(step, axis)) continue;
      const DType dtype = axis == line ? DType::int32 : DType::int64;
      launch.number(fmt::format("shift{}_{}", suffix, axis), step.rotation[axis], dtype)
          .number(fmt::format("extent{}_{}", suffix, axis), step.extents[axis], dtype);
    }
    if (plan.by_chirps()) launch.number("length" + suffix, step.shape.back(), DType::int32);
    add_windows(launch, step, "in", step.loads, loads);
    add_windows(launch, step, "out", step.stores, stores);
    step.op ? add_transform_operands(launch, step, plan, suffix)
            : add_uniforms(launch, step.region, uniforms.subspan(step.first_uniform, step.region.uniforms.size()),
                           "uniform" + suffix + '_');
  }
  return launch;
}

Value write_lines(const Call& call) {
  const auto& out = call.args[0].to<Tensor>();
  const Args args = call.args.subspan(1);
  const auto& self = args[0].to<Tensor>();
  const Gpu& gpu = Gpu::of(out);
  const detail::LineOp line = *line_op_of({call.op, args});
  Chain chain{{{self.shape(), self.shape(), Dims::filled(self.dim(), 0), line.input_spread}}};
  Step& step = chain.steps[0];
  step.op = &call.op;
  step.args.assign(args.begin(), args.end());
  for (int plane = 0; plane < detail::plane_count(self.dtype()); ++plane) {
    step.loads.push_back({plane});
    chain.loads.push_back(detail::plane_of(self, plane));
  }
  for (int plane = 0; plane < detail::plane_count(out.dtype()); ++plane) {
    step.stores.push_back({plane});
    chain.stores.push_back(detail::plane_of(out, plane));
  }

  // Writing the text takes far longer than a launch, so each is written once.
  const LineCall lines(args);
  const auto stride = [](const Tensor& x) { return is_in_text(x.stride(-1)) ? x.stride(-1) : 3; };
  using Key = std::array<int64_t, 10>;
  const Key key{reinterpret_cast<std::intptr_t>(&gpu),
                line.family,
                lines.size,
                lines.from_real,
                lines.to_real,
                lines.forward,
                lines.turns ? self.dim() : 0,
                stride(self),
                stride(out),
                Layout(gpu, chain).tile.by_columns};
  auto& bodies = detail::made_once([] { return std::map<Key, std::string>(); });
  const auto body = [&]() -> const std::string& {
    const detail::ForkSafeLock<ChainWriter> lock;
    std::string& known = bodies[key];
    return known.empty() ? known = body_of(gpu, chain) : known;
  };
  launch_of(gpu, chain, chain.loads, {}, chain.stores).run(body());
  return {};
}

}  // namespace argand::gpu
