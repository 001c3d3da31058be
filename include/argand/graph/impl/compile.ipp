// The row of passes, and the cache of what they made.

#include <algorithm>
#include <array>
#include <deque>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/dispatch/mode.h"
#include "argand/graph/compile.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/program.h"
#include "argand/graph/trace/trace.h"

namespace argand::detail {
namespace {

// The most graphs that a function keeps, and the most frames.
constexpr std::size_t graph_capacity = 32;
// So many graphs for the values of a number suggest that it keeps changing, and is no choice among a few.
constexpr int graphs_for_numbers = 8;

// The position of an argument whose value alone may have called for `graph` after `previous`, or -1.
int changed_number(const GraphData& graph, const GraphData& previous) {
  for (std::size_t i = 0; i < std::min(graph.parameters.size(), previous.parameters.size()); ++i) {
    const Value& parameter = graph.parameters[i];
    if (parameter.is_scalar() && parameter_of(parameter.to<Scalar>()) < 0 &&
        !same_literal(parameter, previous.parameters[i]))
      return static_cast<int>(i);
  }
  return -1;
}

template <class Observer>
GraphData run_passes(const Body& body, const Arguments& call, Observer observe) {
  GraphData graph = trace(body, call.args, call.destinations);
  observe("trace", graph);
  simplify(graph);
  observe("simplify", graph);
  if (std::ranges::any_of(graph.nodes, [&](const Node& node) { return fuser_for(graph, node); }) ||
      backend::fuser_of(*graph.host_backend)) {
    fuse(graph);
    observe("fuse", graph);
    fuse_reductions(graph);
    observe("fuse reductions", graph);
  }
  return graph;
}

// A call takes a frame out of its slot to inspect or run it, so it needs no lock, and no frame is freed while in use.
class GraphCache final : public Shared {
 public:
  explicit GraphCache(Ref<Body> function) : body(std::move(function)) {}
  ~GraphCache() override {
    for (std::atomic<Frame*>& slot : slots_) delete slot.load();
  }

  Value run(const Arguments& call) {
    std::size_t at = 0;
    std::unique_ptr<Frame> frame = take_frame(call, at);
    Value result = frame->run(call);
    put(std::move(frame), at);
    return result;
  }

  CompileReport report() const {
    const auto lock = fork_safe_lock<GraphCache>();
    return report_;
  }

  const Ref<Body> body;

 private:
  std::unique_ptr<Frame> take_frame(const Arguments& call, std::size_t& at) {
    const std::size_t first = newest_.load(std::memory_order_relaxed);
    for (std::size_t i = 0; i < graph_capacity; ++i) {
      at = (first + i) % graph_capacity;
      if (!slots_[at].load(std::memory_order_relaxed)) continue;
      std::unique_ptr<Frame> frame(slots_[at].exchange(nullptr, std::memory_order_acquire));
      if (frame && frame->program().takes(call) && frame->bind(call)) return frame;
      if (frame) put(std::move(frame), at);
    }
    at = victim_++ % graph_capacity;
    return new_frame(call);
  }

  void put(std::unique_ptr<Frame> frame, std::size_t preferred) {
    Frame* const kept = frame.release();
    for (std::size_t i = 0; i < graph_capacity; ++i) {
      const std::size_t at = (preferred + i) % graph_capacity;
      if (Frame* empty = nullptr;
          slots_[at].compare_exchange_strong(empty, kept, std::memory_order_release, std::memory_order_relaxed)) {
        return newest_.store(at, std::memory_order_relaxed);
      }
    }
    delete slots_[preferred].exchange(kept, std::memory_order_acq_rel);
  }

  std::deque<std::shared_ptr<const Program>> known_programs() const {
    const auto lock = fork_safe_lock<GraphCache>();
    return programs_;
  }

  std::unique_ptr<Frame> new_frame(const Arguments& call) {
    for (const auto& program : known_programs()) {
      if (!program->takes(call)) continue;
      auto frame = std::make_unique<Frame>(program);
      if (frame->bind(call)) return frame;
    }
    CompileReport report;
    const auto program = std::make_shared<const Program>(
        run_passes(*body.get(), call, [](const char* /*pass*/, const GraphData& /*graph*/) {}),
        call.destinations.has_value(), report);
    auto frame = std::make_unique<Frame>(program);
    frame->bind(call);                       // It was made for these very locations.
    std::shared_ptr<const Program> evicted;  // It outlives the lock, since freeing its tensors takes another.
    const auto lock = fork_safe_lock<GraphCache>();
    if (!programs_.empty()) warn_of_retracing(changed_number(program->graph(), programs_.front()->graph()));
    programs_.push_front(program);
    if (programs_.size() > graph_capacity) {
      evicted = std::move(programs_.back());
      programs_.pop_back();
    }
    report.traces = report_.traces + 1;
    report_ = std::move(report);
    return frame;
  }

  void warn_of_retracing(int number) {
    number_changes_ += int{number >= 0};
    const bool is_for_number = number_changes_ >= graphs_for_numbers;
    if ((!is_for_number && programs_.size() < graph_capacity) || std::exchange(has_warned_, true)) return;
    warn(fmt::format(
        "a compiled function has been traced {} times, which is slower than running it; {}", report_.traces + 1,
        is_for_number
            ? fmt::format("each value of argument {} needs a graph, so take it as a Scalar, and only "
                          "compute with it or pass it to ops",
                          number)
            : fmt::format("it keeps graphs for {} sets of shapes and layouts, so pad to fewer", graph_capacity)));
  }

  std::array<std::atomic<Frame*>, graph_capacity> slots_{};
  std::atomic<std::size_t> newest_{0};
  std::atomic<std::size_t> victim_{0};
  // The lock is for the rest.
  std::deque<std::shared_ptr<const Program>> programs_;
  CompileReport report_;
  int number_changes_ = 0;
  bool has_warned_ = false;
};

GraphCache& cache_of(const Ref<Shared>& state) {
  ARGAND_CHECK(state.get(), ValueError, "the compiled function is empty; assign the result of compile() to it first");
  return static_cast<GraphCache&>(*state.get());
}

}  // namespace

BoxedCompiled::BoxedCompiled(Ref<Body> body) : state_(new GraphCache(std::move(body))) {}

Value BoxedCompiled::call(Args args, std::optional<std::span<const Tensor>> destinations) const {
  GraphCache& cache = cache_of(state_);
  bool is_meta = MetaScope::active();
  for_each_input(args, destinations.value_or(std::span<const Tensor>()),
                 [&](const Tensor& tensor) { is_meta |= tensor.is_meta(); });
  if (!is_meta) return cache.run({args, destinations});
  // There is nothing to compute, and an enclosing trace wants to see the ops.
  Value results = cache.body->run(args);
  if (!destinations) return results;
  store_results(*destinations, results);
  return {};
}

std::vector<CompilePass> BoxedCompiled::passes(Args args) const {
  std::vector<CompilePass> list;
  run_passes(*cache_of(state_).body.get(), {args, {}}, [&](const char* name, const GraphData& graph) {
    list.push_back({name, to_graph(graph)});
  });
  return list;
}

CompileReport BoxedCompiled::report() const { return cache_of(state_).report(); }

}  // namespace argand::detail

argand::Value argand::Graph::run(const std::vector<Value>& args) const {
  const detail::GraphData& graph = detail::data_of(*this);
  const BackendScope backend(*graph.host_backend);
  const DeviceScope scope(graph.scope);
  const detail::Arguments call{args, {}};
  detail::for_each_input(args, {}, [](const Tensor& tensor) { detail::check_has_data(tensor, "running a graph"); });
  CompileReport report;
  detail::Frame frame(std::make_shared<const detail::Program>(graph, false, report));
  std::string traced;
  for (const Value& parameter : graph.parameters) traced += (traced.empty() ? "" : ", ") + to_string(parameter);
  ARGAND_CHECK(
      frame.program().takes(call) && frame.bind(call), ValueError,
      "the graph was traced for ({}), and these arguments differ in dtype, shape, strides, device or aliasing; trace "
      "it again, or use compile",
      traced);
  return frame.run(call);
}
