// A stand-in for libcuda, which runs the kernels of nvrtc.cpp on the host. A stream puts off its work for as long as
// CUDA's rules allow, so that a missing wait gives wrong values.

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace {

using Address = unsigned long long;

constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int invalid_context = 201;
constexpr int on_host = 1;
constexpr int on_device = 2;

struct Stream {
  void run_until(std::size_t count) {
    while (done < count) {
      const std::function<void()> next = std::move(work.front());
      work.pop_front();
      ++done;
      next();
    }
  }
  std::size_t end() const { return done + work.size(); }

  std::deque<std::function<void()>> work;
  std::size_t done = 0;
};

using Event = std::pair<Stream*, std::size_t>;

// What a kernel's library exports.
struct Kernel {
  int arguments;
  bool has_barriers;
  void (*enter)(unsigned group, unsigned lane, void (*barrier)());
  void (*call)(const std::uint64_t* arguments);
};

struct NodeParameters {
  const Kernel* kernel;
  unsigned groups[3];
  unsigned lanes[3];
  unsigned shared_memory;
  void** arguments;
};

struct Run {
  explicit Run(const NodeParameters& node) : kernel(node.kernel), groups(node.groups[0]), lanes(node.lanes[0]) {
    for (int i = 0; i < kernel->arguments; ++i) arguments.push_back(*static_cast<std::uint64_t*>(node.arguments[i]));
  }
  void operator()() const;

  const Kernel* kernel;
  unsigned groups;
  unsigned lanes;
  std::vector<std::uint64_t> arguments;
};

using Graph = std::vector<Run>;

struct Machine {
  std::recursive_mutex mutex;
  std::deque<Stream> streams{1};
  std::map<Address, std::pair<std::size_t, int>> memory;
  int graphs = 0;

  // The lanes of a group take turns, from one barrier to the next.
  ucontext_t scheduler{};
  std::vector<ucontext_t> lanes{1024};
  std::unique_ptr<char[]> stacks{new char[1024 << 16]};
  const Run* running = nullptr;
  unsigned lane = 0;
  unsigned finished = 0;
};

Machine& machine = *new Machine;
thread_local int contexts = 0;

void barrier() { swapcontext(&machine.lanes[machine.lane], &machine.scheduler); }

void run_lane() {
  machine.running->kernel->call(machine.running->arguments.data());
  ++machine.finished;
}

void Run::operator()() const {
  machine.running = this;
  for (unsigned group = 0; group < groups; ++group) {
    for (unsigned lane = 0; lane < lanes && kernel->has_barriers; ++lane) {
      ucontext_t& context = machine.lanes[lane];
      getcontext(&context);
      context.uc_stack = {machine.stacks.get() + (std::size_t{lane} << 16), 0, 1 << 16};
      context.uc_link = &machine.scheduler;
      makecontext(&context, run_lane, 0);
    }
    for (machine.finished = 0; machine.finished < lanes;) {
      if (machine.finished > 0) std::abort();  // Some have left while others wait at a barrier.
      for (unsigned turn = 0; turn < lanes; ++turn) {
        machine.lane = group % 2 == 0 ? turn : lanes - 1 - turn;
        kernel->enter(group, machine.lane, barrier);
        kernel->has_barriers ? void(swapcontext(&machine.scheduler, &machine.lanes[machine.lane])) : run_lane();
      }
    }
  }
}

Stream& stream_of(void* handle) { return handle ? *static_cast<Stream*>(handle) : machine.streams[0]; }

// The start and the kind of the allocation that holds a range, or zeros.
std::pair<Address, int> allocation_of(Address first, std::size_t bytes) {
  auto found = machine.memory.upper_bound(first);
  if (found == machine.memory.begin()) return {};
  --found;
  return first + bytes <= found->first + found->second.first ? std::pair(found->first, found->second.second)
                                                             : std::pair<Address, int>();
}

int in_context(const std::function<int()>& call) {
  const std::lock_guard lock(machine.mutex);
  return contexts > 0 ? call() : invalid_context;
}

int queue(void* stream, std::function<void()> work) {
  return in_context([&] { return stream_of(stream).work.push_back(std::move(work)), 0; });
}

int allocate(Address& address, std::size_t bytes, int kind) {
  return in_context([&] {
    address = reinterpret_cast<Address>(std::malloc(bytes));
    if (address != 0) machine.memory[address] = {bytes, kind};
    return address != 0 ? 0 : out_of_memory;
  });
}

// Work that is still queued would then use freed memory, which is filled to show that.
int release(Address address) {
  return in_context([&] {
    if (!machine.memory.contains(address)) return invalid_value;
    const std::size_t bytes = machine.memory.extract(address).mapped().first;
    std::memset(reinterpret_cast<void*>(address), 0xff, std::min<std::size_t>(bytes, 1 << 16));
    std::free(reinterpret_cast<void*>(address));
    return 0;
  });
}

}  // namespace

extern "C" {

int simulated_graphs() { return machine.graphs; }

int cuInit(unsigned /*flags*/) { return 0; }
int cuGetErrorString(int /*error*/, const char** text) { return *text = "the simulated driver refuses", 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char* name, int size, int /*device*/) { return std::strncpy(name, "simulated", size), 0; }
int cuDeviceGetAttribute(int* value, int /*attribute*/, int /*device*/) { return *value = 0, 0; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return *bytes = std::size_t{8} << 30, 0; }
int cuDevicePrimaryCtxRetain(void** context, int /*device*/) { return *context = &machine, 0; }
int cuCtxPushCurrent_v2(void* /*context*/) { return ++contexts, 0; }
int cuCtxPopCurrent_v2(void** /*context*/) { return contexts-- > 0 ? 0 : invalid_context; }

int cuMemAlloc_v2(Address* address, std::size_t bytes) { return allocate(*address, bytes, on_device); }
int cuMemFree_v2(Address address) { return release(address); }
int cuMemFreeHost(void* address) { return release(reinterpret_cast<Address>(address)); }
int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  Address address = 0;
  const int status = allocate(address, bytes, on_host);
  return *memory = reinterpret_cast<void*>(address), status;
}

int cuPointerGetAttribute(void* value, int attribute, Address address) {
  return in_context([&] {
    const auto [start, kind] = allocation_of(address, 1);
    if (kind == 0) return invalid_value;
    if (attribute == 11) return *static_cast<Address*>(value) = start, 0;
    return *static_cast<int*>(value) = attribute == 2 ? kind : 0, 0;
  });
}

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  return in_context([&] { return *stream = &machine.streams.emplace_back(), 0; });
}
int cuStreamSynchronize(void* stream) {
  return in_context([&] { return stream_of(stream).run_until(stream_of(stream).end()), 0; });
}
int cuEventCreate(void** event, unsigned /*flags*/) { return *event = new Event, 0; }
int cuEventDestroy_v2(void* event) { return delete static_cast<Event*>(event), 0; }
int cuEventRecord(void* event, void* stream) {
  return in_context([&] { return *static_cast<Event*>(event) = {&stream_of(stream), stream_of(stream).end()}, 0; });
}
int cuStreamWaitEvent(void* stream, void* event, unsigned /*flags*/) {
  return queue(stream, [mark = *static_cast<Event*>(event)] { mark.first->run_until(mark.second); });
}

int cuMemcpyHtoDAsync_v2(Address to, const char* from, std::size_t bytes, void* stream) {
  return in_context([&] {
    if (allocation_of(to, bytes).second != on_device) return invalid_value;
    const bool is_pinned = allocation_of(reinterpret_cast<Address>(from), bytes).second == on_host;
    return queue(stream, [=, staged = std::string(from, is_pinned ? 0 : bytes)] {
      std::memcpy(reinterpret_cast<void*>(to), is_pinned ? from : staged.data(), bytes);
    });
  });
}

int cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t bytes, void* stream) {
  return in_context([&] {
    if (allocation_of(from, bytes).second != on_device) return invalid_value;
    return queue(stream, [=] { std::memcpy(to, reinterpret_cast<void*>(from), bytes); });
  });
}

// A binary is its size, and then a shared library. The file stays open, so that the next has another name.
int cuModuleLoadData(void** module, const char* binary) {
  std::size_t size = 0;
  std::memcpy(&size, binary, sizeof size);
  const int file = memfd_create("kernel", 0);
  if (write(file, binary + sizeof size, size) < 0) return invalid_value;
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return *module ? 0 : invalid_value;
}
int cuModuleGetFunction(void** kernel, void* module, const char* /*name*/) {
  return *kernel = dlsym(module, "simulated"), 0;
}

int cuLaunchKernel(const Kernel* kernel, unsigned groups, unsigned /*y*/, unsigned /*z*/, unsigned lanes,
                   unsigned /*lanes_y*/, unsigned /*lanes_z*/, unsigned /*shared*/, void* stream, void** arguments,
                   void** /*extra*/) {
  return groups > 0 && lanes <= 1024 ? queue(stream, Run({kernel, {groups}, {lanes}, 0, arguments})) : invalid_value;
}

// A node is its number from 1, and must follow the one before.
int cuGraphCreate(void** graph, unsigned /*flags*/) { return *graph = new Graph, 0; }
int cuGraphDestroy(Graph* graph) { return delete graph, 0; }
int cuGraphExecDestroy(Graph* graph) { return delete graph, 0; }
int cuGraphAddKernelNode_v2(std::size_t* node, Graph* graph, const std::size_t* before, std::size_t count,
                            const NodeParameters* parameters) {
  if ((count > 0 ? *before : 0) != graph->size()) return invalid_value;
  graph->emplace_back(*parameters);
  return *node = graph->size(), 0;
}
int cuGraphInstantiateWithFlags(void** executable, const Graph* graph, unsigned long long /*flags*/) {
  return in_context([&] { return *executable = new Graph(*graph), 0; });
}
int cuGraphExecKernelNodeSetParams_v2(Graph* executable, std::size_t node, const NodeParameters* parameters) {
  return in_context([&] { return executable->at(node - 1) = Run(*parameters), 0; });
}
int cuGraphLaunch(const Graph* executable, void* stream) {
  ++machine.graphs;
  return queue(stream, [runs = *executable] {
    for (const Run& run : runs) run();
  });
}
}
