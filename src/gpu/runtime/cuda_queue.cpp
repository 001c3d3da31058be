#include "gpu/runtime/cuda_queue.h"

#include <algorithm>

#include "argand/core/cuda.h"
#include "gpu/runtime/tuning.h"

namespace argand::gpu {

namespace {

struct KernelNode {
  explicit KernelNode(Run& run) {
    places.reserve(run.arguments.size());
    for (std::uint64_t& argument : run.arguments) places.push_back(&argument);
    parameters = {run.kernel,
                  {static_cast<unsigned>(run.groups), 1, 1},
                  {static_cast<unsigned>(run.group_size), 1, 1},
                  0,
                  places.data(),
                  {}};
  }

  std::vector<void*> places;
  KernelNodeParameters parameters;
};

void launch_on(void* stream, Run& run) {
  const KernelNode node(run);
  check_cuda(cuda_api().cuLaunchKernel(run.kernel, node.parameters.groups[0], 1, 1, node.parameters.group_size[0], 1, 1,
                                       0, stream, node.parameters.arguments, nullptr),
             "launch a kernel");
}

// It can be destroyed while streams still wait for it.
std::unique_ptr<void, int (*)(void*)> end_of(void* stream) {
  void* made = nullptr;
  check_cuda(cuda_api().cuEventCreate(&made, CU_EVENT_DISABLE_TIMING), "make an event");
  std::unique_ptr<void, int (*)(void*)> event(made, cuda_api().cuEventDestroy);
  check_cuda(cuda_api().cuEventRecord(made, stream), "mark a stream");
  return event;
}

void wait_for(void* stream, void* event) {
  check_cuda(cuda_api().cuStreamWaitEvent(stream, event, 0), "order two streams");
}

}  // namespace

const CudaApi& cuda_api() {
  static const CudaApi api;
  return api;
}

void check_cuda(int status, const char* action) {
  if (status == 0) return;
  const char* reason = "no reason given";
  cuda_api().cuGetErrorString(status, &reason);
  detail::fail<DeviceError>("CUDA cannot {}: {} (error {})", action, reason ? reason : "unknown", status);
}

void CudaQueue::launch(Run run, bool may_hold) {
  const std::lock_guard lock(mutex_);
  if (!may_hold || holder_ != std::this_thread::get_id() || std::ssize(held_) == tuning::longest_replay) submit();
  move_to(detail::current_stream(ordinal_));
  join_copies([&](const void* buffer) {
    return std::ranges::count(run.arguments, reinterpret_cast<std::uintptr_t>(buffer)) > 0;
  });
  if (!may_hold) return launch_on(stream_, run);
  holder_ = std::this_thread::get_id();
  held_.push_back(std::move(run));
}

void CudaQueue::flush() {
  const std::lock_guard lock(mutex_);
  submit();
}

void* CudaQueue::in_order(const void* buffer, const std::function<void(void*)>& use) {
  const std::lock_guard lock(mutex_);
  submit();
  move_to(detail::current_stream(ordinal_));
  join_copies([&](const void* copied) { return !buffer || copied == buffer; });
  if (use) use(stream_);
  return stream_;
}

void CudaQueue::aside(const void* buffer, const std::function<void(void*)>& copy) {
  const std::lock_guard lock(mutex_);
  submit();
  move_to(detail::current_stream(ordinal_));
  if (!copy_stream_) check_cuda(cuda_api().cuStreamCreate(&copy_stream_, CU_STREAM_NON_BLOCKING), "make a stream");
  wait_for(copy_stream_, end_of(stream_).get());
  copy(copy_stream_);
  std::erase_if(copies_, [&](const auto& earlier) { return earlier.first == buffer; });
  copies_.emplace_back(buffer, end_of(copy_stream_));
}

void CudaQueue::leave(void* stream) {
  const std::lock_guard lock(mutex_);
  if (stream_ != stream) return;
  join_copies([](const void* /*buffer*/) { return true; });  // So that the caller's own wait for it covers them.
  move_to(nullptr);
}

void CudaQueue::move_to(void* stream) {
  if (stream == stream_) return;
  submit();
  const Owned end = end_of(std::exchange(stream_, stream));
  wait_for(stream, end.get());
}

void CudaQueue::join_copies(const std::function<bool(const void*)>& is_used) {
  std::erase_if(copies_, [&](const auto& copy) {
    if (is_used(copy.first)) wait_for(stream_, copy.second.get());
    return is_used(copy.first);
  });
}

void CudaQueue::submit() {
  std::vector<Run> runs = std::exchange(held_, {});
  if (std::ssize(runs) >= tuning::shortest_replay && replay(runs)) return;
  for (Run& run : runs) launch_on(stream_, run);
}

bool CudaQueue::replay(std::vector<Run>& runs) {
  const CudaApi& api = cuda_api();
  std::vector<void*> kernels;
  kernels.reserve(runs.size());
  for (const Run& run : runs) kernels.push_back(run.kernel);
  if (std::ssize(replays_) >= tuning::kept_replays && !replays_.contains(kernels)) replays_.clear();
  const auto [place, is_new] = replays_.try_emplace(std::move(kernels));
  if (is_new) return false;
  Replay& known = place->second;
  if (!known.executable) {
    void* made = nullptr;
    check_cuda(api.cuGraphCreate(&made, 0), "make a graph");
    known.graph = {made, api.cuGraphDestroy};
    known.nodes.assign(runs.size(), nullptr);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const KernelNode node(runs[i]);
      check_cuda(api.cuGraphAddKernelNode(&known.nodes[i], known.graph.get(), i > 0 ? &known.nodes[i - 1] : nullptr,
                                          i > 0 ? 1 : 0, &node.parameters),
                 "add a kernel to a graph");
    }
    check_cuda(api.cuGraphInstantiateWithFlags(&made, known.graph.get(), 0), "finish a graph");
    known.executable = {made, api.cuGraphExecDestroy};
    known.runs = runs;
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (known.runs[i] == runs[i]) continue;
    const KernelNode node(runs[i]);
    check_cuda(api.cuGraphExecKernelNodeSetParams(known.executable.get(), known.nodes[i], &node.parameters),
               "change a graph");
    known.runs[i] = std::move(runs[i]);
  }
  check_cuda(api.cuGraphLaunch(known.executable.get(), stream_), "launch a graph");
  return true;
}

}  // namespace argand::gpu
