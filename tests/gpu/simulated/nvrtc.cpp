// A stand-in for NVRTC, version 0, which builds CUDA C for driver.cpp with the host's compiler.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>

namespace {

constexpr const char* head = R"(#include <math.h>
#define __global__
#define __launch_bounds__(size)
#define __shared__ static
#define __syncthreads() wait_at_barrier()
static struct { unsigned x; } blockIdx, threadIdx;
static void (*wait_at_barrier)();
static long min(long a, long b) { return a < b ? a : b; }
static unsigned long __umul64hi(unsigned long a, unsigned long b) { return (unsigned __int128)a * b >> 64; }
static float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
static double __longlong_as_double(long bits) { return __builtin_bit_cast(double, bits); }
static unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
)";

// Every argument has 64 bits.
constexpr const char* tail = R"(
template <class... Ts> constexpr int count_of(void (*)(Ts...)) { return sizeof...(Ts); }
template <class... Ts> static void call_with(void (*kernel)(Ts...), const ulong* next) {
  struct Call { Call(void (*f)(Ts...), Ts... all) { f(all...); } };
  Call{kernel, (Ts)*next++...};
}
struct Exported { int arguments; bool has_barriers; void (*enter)(uint, uint, void (*)()); void (*call)(const ulong*); };
extern "C" { Exported simulated{count_of(run), HAS_BARRIERS,
  [](uint block, uint thread, void (*wait)()) { blockIdx.x = block, threadIdx.x = thread, wait_at_barrier = wait; },
  [](const ulong* arguments) { call_with(run, arguments); }}; }
)";

struct Program {
  std::string source;
  std::string log = {};
  std::string binary = {};
};

// A file in memory, which child processes can open.
struct File {
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor); }

  std::string contents() const {
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  int descriptor = memfd_create("program", 0);
  std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
};

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) { return *major = *minor = 0; }

int nvrtcCreateProgram(Program** program, const char* source, const char* /*name*/, int /*count*/,
                       const char* const* /*headers*/, const char* const* /*names*/) {
  return *program = new Program{source}, 0;
}
int nvrtcDestroyProgram(Program** program) { return delete *program, 0; }

int nvrtcCompileProgram(Program* program, int /*count*/, const char* const* /*options*/) {
  const File source;
  const File library;
  const File log;
  const bool has_barriers = program->source.find("BARRIER;") != std::string::npos;
  std::ofstream(source.path) << head << program->source << "#define HAS_BARRIERS " << has_barriers << tail;
  const int status = std::system(("c++ -std=c++11 -x c++ -shared -fPIC -w -ffp-contract=off -fsanitize=bounds "
                                  "-fsanitize-undefined-trap-on-error " +
                                  source.path + " -o " + library.path + " 2>" + log.path)
                                     .c_str());
  program->log = log.contents();
  const std::string bytes = library.contents();
  const std::size_t size = bytes.size();
  program->binary = std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes;
  return status;
}

int nvrtcGetProgramLogSize(const Program* program, std::size_t* size) { return *size = program->log.size(), 0; }
int nvrtcGetProgramLog(const Program* program, char* log) { return program->log.copy(log, std::string::npos), 0; }
int nvrtcGetCUBINSize(const Program* program, std::size_t* size) { return *size = program->binary.size(), 0; }
int nvrtcGetCUBIN(const Program* program, char* binary) { return program->binary.copy(binary, std::string::npos), 0; }
}
