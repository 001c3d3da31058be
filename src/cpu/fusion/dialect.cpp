#include "cpu/fusion/dialect.h"

#include <fmt/format.h>

#include "cpu/engine/kernel_table.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

constexpr const char* common = R"(using Number = {number};
using Byte = unsigned char;
constexpr long long lanes = {lanes};
typedef Number Real __attribute__((vector_size(lanes * sizeof(Number))));
typedef signed char Bytes __attribute__((vector_size(lanes)));
using Mask = decltype(Real() < Real());
struct Tile {{ Byte* const* slots; long long count; unsigned long long interleaved; }};
template <class V> static inline V get(const Byte* from) {{ V v; __builtin_memcpy(&v, from, sizeof v); return v; }}
template <class V> static inline void put(Byte* to, V v) {{ __builtin_memcpy(to, &v, sizeof v); }}
static inline Real splat(Number x) {{ const Real v = {{x}}; return __builtin_shufflevector(v, v, {zeros}); }}
static inline Real constant(unsigned long long bits) {{ return splat(Number(get<double>((const Byte*)&bits))); }}
static inline Real where(Mask mask, Real a, Real b) {{ return mask ? a : b; }}
static inline Mask signbit(Real a) {{ return Mask(a) < 0; }}
static inline Real abs(Real a) {{ return Real(Mask(a) & ~Mask(splat(-0.0))); }}
static inline Real copysign(Real a, Real b) {{ return Real(Mask(abs(a)) | (Mask(b) & Mask(splat(-0.0)))); }}
static inline Mask load_mask(const Byte* from, long long at) {{ return __builtin_convertvector(get<Bytes>(from + at), Mask) != 0; }}
static inline void store_mask(Byte* to, long long at, Mask mask) {{ put(to + at, __builtin_convertvector(-mask, Bytes)); }}
static inline Real load(const Byte* from, long long at) {{ return get<Real>(from + at * sizeof(Number)); }}
static inline void store(Byte* to, long long at, Real v) {{ put(to + at * sizeof(Number), v); }}
static inline void load(const Byte* x, const Byte* y, bool pairs, long long at, Real& re, Real& im) {{
  const Real a = pairs ? load(x, 2 * at) : load(x, at), b = pairs ? load(x, 2 * at + lanes) : load(y, at);
  re = pairs ? __builtin_shufflevector(a, b, {even}) : a;
  im = pairs ? __builtin_shufflevector(a, b, {odd}) : b;
}}
static inline void store(Byte* x, Byte* y, bool pairs, long long at, Real re, Real im) {{
  if (!pairs) return store(x, at, re), store(y, at, im);
  store(x, 2 * at, __builtin_shufflevector(re, im, {low}));
  store(x, 2 * at + lanes, __builtin_shufflevector(re, im, {high}));
}}
)";

// A loop over lanes may stay scalar, and the builtins differ between compilers.
constexpr const char* by_instruction =
    R"(static inline Real sqrt(Real a) {{ asm("vsqrtp{0} %0, %0" : "+v"(a)); return a; }}
static inline Real fma(Real a, Real b, Real c) {{ asm("vfmadd231p{0} %2, %1, %0" : "+v"(c) : "v"(a), "v"(b)); return c; }}
)";

constexpr const char* by_lane =
    R"(static inline Real sqrt(Real a) {{ for (int i = 0; i < lanes; ++i) a[i] = __builtin_sqrt{0}(a[i]); return a; }}
static inline Real fma(Real a, Real b, Real c) {{ for (int i = 0; i < lanes; ++i) c[i] = __builtin_fma{0}(a[i], b[i], c[i]); return c; }}
)";

// A long chain of dependent operations leaves the pipelines idle, so there each value is two vectors.
constexpr const char* two_at_once = R"(using one::Byte, one::Number, one::Tile, one::get;
template <class V> struct Two { V a, b; };
using Real = Two<one::Real>;
using Mask = Two<one::Mask>;
constexpr long long lanes = 2 * one::lanes;
#define BINARY(Out, op) template <class V> static inline Out operator op(Two<V> x, Two<V> y) { return {x.a op y.a, x.b op y.b}; }
BINARY(Real, +) BINARY(Real, -) BINARY(Real, *) BINARY(Real, /) BINARY(Mask, &) BINARY(Mask, |) BINARY(Mask, ^)
BINARY(Mask, ==) BINARY(Mask, !=) BINARY(Mask, <) BINARY(Mask, <=)
#undef BINARY
#define BOTH(Out, f) template <class... V> static inline Out f(Two<V>... x) { return {one::f(x.a...), one::f(x.b...)}; }
BOTH(Real, where) BOTH(Mask, signbit) BOTH(Real, abs) BOTH(Real, copysign) BOTH(Real, sqrt) BOTH(Real, fma)
#undef BOTH
static inline Real operator-(Real x) { return {-x.a, -x.b}; }
static inline Mask operator~(Mask x) { return {~x.a, ~x.b}; }
static inline Real splat(Number x) { return {one::splat(x), one::splat(x)}; }
static inline Real constant(unsigned long long bits) { return {one::constant(bits), one::constant(bits)}; }
static inline Mask load_mask(const Byte* from, long long at) { return {one::load_mask(from, at), one::load_mask(from, at + one::lanes)}; }
static inline void store_mask(Byte* to, long long at, Mask x) { one::store_mask(to, at, x.a), one::store_mask(to, at + one::lanes, x.b); }
static inline Real load(const Byte* from, long long at) { return {one::load(from, at), one::load(from, at + one::lanes)}; }
static inline void store(Byte* to, long long at, Real x) { one::store(to, at, x.a), one::store(to, at + one::lanes, x.b); }
static inline void load(const Byte* x, const Byte* y, bool pairs, long long at, Real& re, Real& im) {
  one::load(x, y, pairs, at, re.a, im.a), one::load(x, y, pairs, at + one::lanes, re.b, im.b);
}
static inline void store(Byte* x, Byte* y, bool pairs, long long at, Real re, Real im) {
  one::store(x, y, pairs, at, re.a, im.a), one::store(x, y, pairs, at + one::lanes, re.b, im.b);
}
)";

std::string pair_arguments(const backend::Operand& operand, const std::vector<std::string>& names) {
  return fmt::format("slots[{0}], slots[{1}], interleaved >> {0} & 1, at, {2}, {3}", operand.slot, operand.slot + 1,
                     names[0], names[1]);
}

}  // namespace

std::vector<std::string> VectorDialect::flags() const {
  // GCC's vectoriser fuses products even under -ffp-contract=off.
  std::vector<std::string> list{
      "-std=c++17", "-O2", "-ffp-contract=off", "-fno-tree-vectorize", "-fno-math-errno", "-fno-stack-protector"};
  if (isa_ != Isa::portable) list.insert(list.end(), {"-mavx2", "-mfma"});
  if (isa_ == Isa::avx512) list.insert(list.end(), {"-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw"});
  return list;
}

std::string VectorDialect::prelude(DType real) const {
  const bool single = real == DType::float32;
  const int64_t lanes = (isa_ == Isa::avx512 ? 64 : isa_ == Isa::avx2 ? 32 : 16) / element_size(real);
  const auto list = [&](auto entry) {
    std::string text;
    for (int64_t i = 0; i < lanes; ++i) text += fmt::format("{}{}", i > 0 ? ", " : "", entry(i));
    return text;
  };
  const std::string one =
      fmt::format(fmt::runtime(common), fmt::arg("number", single ? "float" : "double"), fmt::arg("lanes", lanes),
                  fmt::arg("zeros", list([](int64_t /*i*/) { return 0; })),
                  fmt::arg("even", list([](int64_t i) { return 2 * i; })),
                  fmt::arg("odd", list([](int64_t i) { return 2 * i + 1; })),
                  fmt::arg("low", list([&](int64_t i) { return i / 2 + i % 2 * lanes; })),
                  fmt::arg("high", list([&](int64_t i) { return (i + lanes) / 2 + i % 2 * lanes; }))) +
      (isa_ == Isa::portable ? fmt::format(fmt::runtime(by_lane), single ? "f" : "")
                             : fmt::format(fmt::runtime(by_instruction), single ? "s" : "d"));
  return fmt::format("namespace one {{\n{}}}\nnamespace two {{\n{}}}\n", one,
                     2 * lanes <= tile_quantum ? two_at_once : "using namespace one;\n");
}

std::string VectorDialect::kernel(const std::string& name, const std::string& set_up, const std::string& body,
                                  int depth) const {
  return fmt::format(R"(
namespace {3} {{
static inline void loop_{0}(Byte* const* __restrict slots, long long count, unsigned long long interleaved) {{
{1}  for (long long at = 0; at < count; at += lanes) {{
{2}  }}
}}
extern "C" __attribute__((flatten)) void {0}(const Tile& tile) {{ loop_{0}(tile.slots, tile.count, tile.interleaved); }}
}}
)",
                     name, set_up, body, depth >= tuning::long_chain ? "two" : "one");
}

std::string VectorDialect::load(const backend::Operand& operand, const std::vector<std::string>& names,
                                bool is_mask) const {
  if (operand.is_uniform) {
    return is_mask ? fmt::format("  const Mask {} = splat(*slots[{}]) != splat(0);\n", names[0], operand.slot)
                   : fmt::format("  const Real {} = splat(get<Number>(slots[{}]));\n", names[0], operand.slot);
  }
  if (names.size() == 2)
    return fmt::format("    Real {}, {};\n    load({});\n", names[0], names[1], pair_arguments(operand, names));
  return fmt::format("    const auto {} = load{}(slots[{}], at);\n", names[0], is_mask ? "_mask" : "", operand.slot);
}

std::string VectorDialect::store(const backend::Operand& operand, const std::vector<std::string>& names,
                                 bool is_mask) const {
  if (names.size() == 2) return fmt::format("    store({});\n", pair_arguments(operand, names));
  return fmt::format("    store{}(slots[{}], at, {});\n", is_mask ? "_mask" : "", operand.slot, names[0]);
}

}  // namespace argand::cpu
