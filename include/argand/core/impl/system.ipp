#include <cfenv>
#include <cmath>
#include <limits>

#include "argand/core/float_mode.h"
#include "argand/core/system.h"

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#include <sys/mman.h>
#endif

namespace argand::detail {

#if defined(__unix__) || defined(__APPLE__)
namespace {

// It prefers readers, so one may take it twice.
pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

[[gnu::constructor(101)]] void make_forks_wait() {
  pthread_atfork([] { pthread_rwlock_wrlock(&fork_lock); }, [] { pthread_rwlock_unlock(&fork_lock); },
                 [] { pthread_rwlock_init(&fork_lock, nullptr); });
}

}  // namespace

// It is refused only to the thread that is forking, which may call ops from a handler of its own.
NoFork::NoFork() : holds_(pthread_rwlock_rdlock(&fork_lock) == 0) {}

NoFork::~NoFork() {
  if (holds_) pthread_rwlock_unlock(&fork_lock);
}
#else
NoFork::NoFork() : holds_(false) {}
NoFork::~NoFork() = default;
#endif

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

#ifdef __GNUC__
bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum) { return __builtin_add_overflow(a, b, &sum); }
bool mul_overflows(std::int64_t a, std::int64_t b, std::int64_t& product) {
  return __builtin_mul_overflow(a, b, &product);
}
#else
bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum) {
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  return ((a ^ sum) & (b ^ sum)) < 0;
}
bool mul_overflows(std::int64_t a, std::int64_t b, std::int64_t& product) {
  product = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  return a == -1 ? b == std::numeric_limits<std::int64_t>::lowest() : a != 0 && product / a != b;
}
#endif

#ifdef __GLIBC__
double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}
long double log_gamma(long double x) {
  int sign = 0;
  return ::lgammal_r(x, &sign);
}
#else
double log_gamma(double x) { return std::lgamma(x); }
long double log_gamma(long double x) { return std::lgamma(x); }
#endif

bool c_library_is_exact() {
#ifdef __MINGW32__
  return false;
#else
  return true;
#endif
}

const char* compiler_name() {
#if defined(__clang__)
  return "Clang " __clang_version__;
#elif defined(__GNUC__)
  return "GNU " __VERSION__;
#else
  return "an unknown compiler";
#endif
}

// The control register of the vector unit. Elsewhere only the direction can be set.
namespace {
#if defined(__GNUC__) && defined(__x86_64__)
constexpr unsigned rounding_bits = 0x6000;
constexpr unsigned flushing_bits = 0x8040;
unsigned float_control() { return __builtin_ia32_stmxcsr(); }
void set_float_control(unsigned bits) { __builtin_ia32_ldmxcsr(bits); }
#elif defined(__GNUC__) && defined(__aarch64__)
constexpr unsigned rounding_bits = 0xc00000;
constexpr unsigned flushing_bits = 0x1080000;
unsigned float_control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return static_cast<unsigned>(bits);
}
void set_float_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
constexpr unsigned rounding_bits = 1;
constexpr unsigned flushing_bits = 0;
unsigned float_control() { return std::fegetround() == FE_TONEAREST ? 0 : rounding_bits; }
void set_float_control(unsigned /*bits*/) {}
#endif
}  // namespace

// The unit for long double has a direction of its own, which fesetround sets too.
void WithoutFloatModes::suspend(unsigned modes) {
  suspended_ = float_control() &
               (((modes & directed_rounding) != 0 ? rounding_bits : 0) | ((modes & flushing) != 0 ? flushing_bits : 0));
  if (suspended_ == 0) [[likely]]
    return;
  direction_ = (suspended_ & rounding_bits) != 0 ? std::fegetround() : FE_TONEAREST;
  if (direction_ != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  set_float_control(float_control() & ~suspended_);
}

void WithoutFloatModes::resume() const {
  const unsigned before = float_control();
  if (direction_ != FE_TONEAREST) std::fesetround(direction_);
  set_float_control(before | suspended_);
}

FlushingSubnormals::FlushingSubnormals() : added_(flushing_bits & ~float_control()) {
  if (added_ != 0) set_float_control(float_control() | added_);
}

FlushingSubnormals::~FlushingSubnormals() {
  if (added_ != 0) set_float_control(float_control() & ~added_);
}

}  // namespace argand::detail
