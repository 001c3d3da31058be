// The row of passes, and the cache of what they made.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "argand/core/check.h"
#include "argand/core/kept.h"
#include "argand/core/system.h"
#include "argand/dispatch/mode.h"
#include "argand/graph/compile.h"
#include "argand/graph/compiler/passes.h"
#include "argand/graph/compiler/program.h"
#include "argand/graph/trace/trace.h"

namespace argand::detail {
namespace {

// A function that outgrows so many graphs, or bytes of their constants, starts anew.
constexpr std::size_t graph_capacity = 1024;
constexpr int64_t constants_capacity = int64_t{1} << 28;
constexpr int64_t most_prepared_lengths = 1 << 16;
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
GraphData run_passes(const Body& body, const Arguments& call, const CompileOptions& options, Observer observe) {
  GraphData graph = trace(body, call.args, call.destinations);
  observe("trace", graph);
  simplify(graph);
  observe("simplify", graph);
  if (options.reassociate) {
    merge_gates(graph);
    observe("merge gates", graph);
  }
  if (std::ranges::any_of(graph.nodes, [&](const Node& node) { return fuser_for(graph, node); }) ||
      backend::fuser_of(*graph.host_backend)) {
    fuse(graph);
    fuse_lines(graph);
    observe("fuse", graph);
    fuse_reductions(graph, ReserveScope::active());
    observe("fuse reductions", graph);
    // A prepared call may allocate nothing, and a slab's nodes are bound when they first run.
    if (!ReserveScope::active() && cut_into_slabs(graph)) observe("cut into slabs", graph);
  }
  return graph;
}

std::shared_ptr<const Program> program_of(const Body& body, const Arguments& call, const CompileOptions& options,
                                          CompileReport& report) {
  const WithoutFloatModes usual(WithoutFloatModes::all);  // Other threads will share its constants.
  return std::make_shared<const Program>(
      run_passes(body, call, options, [](const char* /*pass*/, const GraphData& /*graph*/) {}),
      call.destinations.has_value(), report);
}

int64_t constant_bytes(const GraphData& graph) {
  int64_t bytes = 0;
  for (const Buffer& buffer : graph.buffers) bytes += buffer.constant.get() ? buffer.constant->bytes : 0;
  return bytes;
}

// The frames that one call at a time chooses from.
class Frames {
 public:
  // One that is bound to the call, or null.
  Frame* find(const Arguments& call) {
    if (newest_ && fits(*newest_, call)) return newest_;
    for (auto [at, end] = frames_.equal_range(layout_hash(call)); at != end; ++at) {
      if (&at->second != newest_ && fits(at->second, call)) return newest_ = &at->second;
    }
    return nullptr;
  }

  Frame& add(Frame frame, const Arguments& call) {
    return *(newest_ = &frames_.emplace(layout_hash(call), std::move(frame))->second);
  }

  // Drops all if the function has started anew since the last time.
  void catch_up(int64_t restarts) {
    if (std::exchange(restarts_, restarts) == restarts) return;
    newest_ = nullptr;
    frames_.clear();
  }

 private:
  static bool fits(Frame& frame, const Arguments& call) { return frame.program().takes(call) && frame.bind(call); }

  std::unordered_multimap<std::size_t, Frame> frames_;
  Frame* newest_ = nullptr;
  int64_t restarts_ = 0;
};

class GraphCache final : public Shared {
 public:
  GraphCache(Ref<Body> function, const CompileOptions& options) : body_(std::move(function)), options_(options) {}

  const CompileOptions& options() const { return options_; }

  Value run(const Arguments& call) {
    if (call.destinations && is_prepared_.load(std::memory_order_relaxed)) {
      const ReserveScope scope(&reserve_);
      if (Frame* const frame = scope.has_reserve() ? prepared_.find(call) : nullptr) return frame->run(call);
    }
    const auto frames = idle_.take();
    Frame* const known = frames->find(call);
    return (known ? *known : add_frame(*frames, call)).run(call);
  }

  void prepare(const Arguments& call) {
    const ReserveScope scope(&reserve_);
    ARGAND_CHECK(scope.has_reserve(), ValueError,
                 "prepare ran while another thread was in prepare or into; prepare before the calls start");
    if (prepared_.find(call)) return;
    Frame frame(new_program(call));
    frame.rehearse(call, [](const Body& part, const Arguments& arguments) {
      CompileReport unused;
      return program_of(part, arguments, {}, unused);
    });
    prepared_.add(std::move(frame), call);
    is_prepared_ = true;
  }

  CompileReport report() const {
    const ForkSafeLock<GraphCache> lock;
    return report_;
  }

  /// The function, if it is safe to trace.
  const Body& body() const {
    check_copy(copy_, "the compiled function");
    const ForkSafeLock<GraphCache> lock;
    for (const auto& [registry, route] : first_routes_) {
      ARGAND_CHECK(!registry->has_ended, ValueError,
                   "the compiled function calls {}, whose Registry is gone; keep that for as long as the function",
                   route.op->name());
    }
    return *body_.get();
  }

 private:
  using Programs = std::unordered_multimap<std::size_t, std::shared_ptr<const Program>>;

  Programs programs_like(const Arguments& call) const {
    const ForkSafeLock<GraphCache> lock;
    const auto [first, last] = programs_.equal_range(layout_hash(call));
    return {first, last};
  }

  Frame& add_frame(Frames& frames, const Arguments& call) {
    frames.catch_up(restarts_);
    for (const auto& [hash, program] : programs_like(call)) {
      if (!program->takes(call)) continue;
      if (Frame frame(program); frame.bind(call)) return frames.add(std::move(frame), call);
    }
    const std::shared_ptr<const Program> program = new_program(call);
    remember(program, layout_hash(call));
    frames.catch_up(restarts_);
    Frame& frame = frames.add(Frame(program), call);
    frame.bind(call);  // It was made for these very locations.
    return frame;
  }

  std::shared_ptr<const Program> new_program(const Arguments& call) {
    CompileReport report;
    std::shared_ptr<const Program> program = program_of(body(), call, options_, report);
    const ForkSafeLock<GraphCache> lock;
    for (const TakenRoute& route : program->graph().routes) {
      if (!route.registry->has_ended)
        first_routes_.try_emplace(route.registry.get(), route);  // Not the function's own.
    }
    report.traces = report_.traces + 1;
    report_ = std::move(report);
    return program;
  }

  void remember(const std::shared_ptr<const Program>& program, std::size_t hash) {
    Programs dropped;  // Freeing them can take long, so they outlive the lock.
    const ForkSafeLock<GraphCache> lock;
    const int number = newest_ ? changed_number(program->graph(), newest_->graph()) : -1;
    if (number >= 0 && ++number_changes_ == graphs_for_numbers) {
      warn_of_retracing(fmt::format(
          "each value of argument {} needs a graph, so take it as a Scalar, and only compute with it or pass it to ops",
          number));
    }
    const bool is_full = programs_.size() == graph_capacity || constant_bytes_ > constants_capacity;
    if (is_full)
      warn_of_retracing(
          fmt::format("it keeps graphs for {} sets of shapes and layouts, so pad to fewer", programs_.size()));
    if (is_full || (newest_ && !newest_->is_current())) {
      dropped.swap(programs_);
      newest_ = nullptr;
      constant_bytes_ = 0;
      ++restarts_;
    }
    newest_ = programs_.emplace(hash, program)->second.get();
    constant_bytes_ += constant_bytes(program->graph());
  }

  void warn_of_retracing(const std::string& advice) {
    if (std::exchange(has_warned_, true)) return;
    warn(fmt::format("a compiled function has been traced {} times, which is slower than running it; {}",
                     report_.traces, advice));
  }

  const void* const copy_ = this_copy();
  const Ref<Body> body_;
  const CompileOptions options_;
  Idle<Frames> idle_;
  std::atomic<int64_t> restarts_{0};
  std::atomic<bool> is_prepared_{false};
  Reserve reserve_;
  Frames prepared_;  // For the thread that has the reserve.
  // The lock is for the rest.
  Programs programs_;
  std::map<const RegistryData*, TakenRoute> first_routes_;  // One in each registry that the function refers to.
  const Program* newest_ = nullptr;
  int64_t constant_bytes_ = 0;
  CompileReport report_;
  int number_changes_ = 0;
  bool has_warned_ = false;
};

GraphCache& cache_of(const Ref<Shared>& state) {
  ARGAND_CHECK(state.get(), ValueError, "the compiled function is empty; assign the result of compile() to it first");
  return static_cast<GraphCache&>(*state.get());
}

}  // namespace

BoxedCompiled::BoxedCompiled(Ref<Body> body, const CompileOptions& options)
    : state_(new GraphCache(std::move(body), options)) {}

Value BoxedCompiled::call(Args args, std::optional<std::span<const Tensor>> destinations) const {
  GraphCache& cache = cache_of(state_);
  bool is_meta = MetaScope::active();
  for_each_input(args, destinations.value_or(std::span<const Tensor>()),
                 [&](const Tensor& tensor) { is_meta |= tensor.is_meta(); });
  if (!is_meta) return cache.run({args, destinations});
  // There is nothing to compute, and an enclosing trace wants to see the ops.
  std::vector<Value> arguments;
  for (const Value& arg : args) arguments.push_back(map_tensors(arg, lasting));
  Value results = cache.body().run(arguments);
  if (!destinations) return results;
  store_results(map_tensors(TensorList(destinations->begin(), destinations->end()), lasting).tensors(), results);
  return {};
}

void BoxedCompiled::prepare(int64_t shortest, int64_t longest, Args args, const TensorList& destinations) const {
  ARGAND_CHECK(shortest >= 0 && shortest <= longest && longest - shortest < most_prepared_lengths, ValueError,
               "prepare got the lengths {} to {}, but needs 1 to {} of them, from 0 or more", shortest, longest,
               most_prepared_lengths);
  const auto varies = [&](const Tensor& tensor) { return tensor.dim() > 0 && tensor.size(-1) == longest; };
  bool some_varies = false;
  for_each_input(args, destinations, [&](const Tensor& tensor) {
    check_on_host(tensor, "prepare");
    some_varies |= varies(tensor);
  });
  ARGAND_CHECK(some_varies, ShapeError,
               "prepare got the longest length {}, but no tensor whose last dimension is that; pass the longest blocks",
               longest);
  for (int64_t length = longest; length >= shortest; --length) {
    const auto cut = [&](const Tensor& tensor) {
      return varies(tensor) ? make_view(tensor, with_entry(tensor.shape(), tensor.dim() - 1, length), tensor.strides())
                            : tensor;
    };
    std::vector<Value> arguments;
    for (const Value& arg : args) arguments.push_back(map_tensors(arg, cut));
    cache_of(state_).prepare({arguments, map_tensors(destinations, cut).tensors()});
  }
}

std::vector<CompilePass> BoxedCompiled::passes(Args args) const {
  std::vector<CompilePass> list;
  run_passes(cache_of(state_).body(), {args, {}}, cache_of(state_).options(),
             [&](const char* name, const GraphData& graph) {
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
  for (const detail::TakenRoute& route : graph.routes) {
    ARGAND_CHECK(route.holds(), ValueError,
                 "the graph calls {}, which has since been changed, or is gone with its Registry; trace it again",
                 route.op->name());
  }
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
