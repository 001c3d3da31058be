#include "gpu/source/launch.h"

#include <algorithm>

#include "argand/backend/device.h"
#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "gpu/source/library.h"

namespace argand::gpu {

namespace {

// OpenCL promises only 1024 bytes of arguments. Past that, the integers go through a buffer.
constexpr std::size_t most_arguments = 128;

constexpr const char* constants = R"(typedef {} Wide;
#define epsilon ((Wide){})
#define infinity ((Wide)float_of(0x7f800000u))
#define not_a_number ((Wide)float_of(0x7fc00000u))
#define pi ((Wide)3.141592653589793)
#define inverse_root_pi ((Wide)0.5641895835477563)
#define euler_gamma ((Wide)0.5772156649015329)
)";

std::uint64_t as_argument(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

}  // namespace

Launch& Launch::tensor(std::string name, const Tensor& tensor, const Dims& strides) {
  const int planes = detail::plane_count(tensor.dtype());
  walkers_.push_back({std::move(name),
                      strides,
                      planes,
                      real_dtype(tensor.dtype()),
                      {detail::location_of(tensor, 0), detail::location_of(tensor, planes - 1)}});
  return *this;
}

Launch& Launch::tensor(std::string name, const Tensor& tensor) {
  Dims strides = Dims::filled(shape_.size(), 0);
  for (int64_t back = 1; back <= std::min(tensor.dim(), shape_.size()); ++back) {
    const int64_t dim = tensor.dim() - back;
    if (tensor.shape()[dim] > 1) strides[shape_.size() - back] = tensor.strides()[dim];
  }
  return this->tensor(std::move(name), tensor, strides);
}

Launch& Launch::index(std::string name, const Dims& strides) {
  walkers_.push_back({std::move(name), strides});
  return *this;
}

Launch& Launch::coordinate(std::string name, int64_t dim) {
  return index(std::move(name), detail::with_entry(Dims::filled(shape_.size(), 0), dim, 1));
}

Launch& Launch::number(std::string name, const Scalar& value, DType dtype) {
  numbers_.push_back({std::move(name), dtype, bits_of(value, dtype)});
  return *this;
}

// Afterwards the dimensions run from the innermost out, and none has size 1.
void Launch::merge_dims() {
  Dims order = Dims::range(0, shape_.size());
  std::ranges::sort(order, {}, [&](int64_t dim) { return std::pair(std::abs(walkers_[0].strides[dim]), -dim); });
  Dims sizes;
  Dims kept;
  for (const int64_t dim : order) {
    const auto continues = [&](const Walker& walker) {
      return walker.strides[dim] == walker.strides[kept.back()] * sizes.back();
    };
    if (shape_[dim] == 1) continue;
    if (!kept.empty() && std::ranges::all_of(walkers_, continues)) {
      sizes.back() *= shape_[dim];
    } else {
      sizes.push_back(shape_[dim]);
      kept.push_back(dim);
    }
  }
  shape_ = sizes;
  for (Walker& walker : walkers_) walker.strides = detail::pick(walker.strides, kept);
}

int64_t Launch::rank_capacity() const { return shape_.size() <= 4 ? 4 : 8 * detail::ceil_div(shape_.size(), 8); }

std::vector<std::uint64_t> Launch::buffers() const {
  std::vector<std::uint64_t> list{as_argument(backend::DeviceChecks::flag_of(gpu_).value_or(Location()).handle)};
  for (const Walker& walker : walkers_) {
    for (int plane = 0; plane < walker.planes; ++plane) list.push_back(as_argument(walker.starts[plane].handle));
  }
  return list;
}

// In the order in which `source` names them. The outermost size is given as 0, which spares a division.
std::vector<std::uint64_t> Launch::integers() const {
  std::vector<std::uint64_t> list;
  const auto add = [&](int64_t value) { list.push_back(static_cast<std::uint64_t>(value)); };
  add(detail::checked_numel(shape_));
  for (int64_t dim = 0; dim < rank_capacity(); ++dim) {
    add(dim + 1 < shape_.size() ? shape_[dim] : 0);
    for (const Walker& walker : walkers_) add(dim < shape_.size() ? walker.strides[dim] : 0);
  }
  for (const Walker& walker : walkers_) {
    for (int plane = 0; plane < walker.planes; ++plane) add(walker.starts[plane].offset);
  }
  for (const Number& number : numbers_) list.push_back(number.bits);
  return list;
}

bool Launch::spills() const {
  std::size_t count = 2 + static_cast<std::size_t>(rank_capacity()) * (1 + walkers_.size()) + numbers_.size();
  for (const Walker& walker : walkers_) count += 2 * static_cast<std::size_t>(walker.planes);
  return count > most_arguments;
}

std::string Launch::source(std::string_view body) const {
  int integers = 0;
  const auto integer = [&, spilled = spills()] {
    return fmt::format(fmt::runtime(spilled ? "n[{}]" : "n{}"), integers++);
  };
  std::string parameters = "GLOBAL int* failed";
  std::string text =
      fmt::format("  long rest = item();\n  if (rest >= {} || (failed && *failed)) return;\n", integer());
  for (const Walker& walker : walkers_) text += fmt::format("  long {}_at = 0;\n", walker.name);
  for (int64_t dim = 0; dim < rank_capacity(); ++dim) {
    text +=
        fmt::format("  if (rest) {{\n    const long next = {0} ? rest / {0} : 0, i = rest - next * {0};\n", integer());
    for (const Walker& walker : walkers_) text += fmt::format("    {}_at += i * {};\n", walker.name, integer());
    text += "    rest = next;\n  }\n";
  }
  for (const Walker& walker : walkers_) {
    if (walker.planes == 0) text += fmt::format("  const long {0} = {0}_at;\n", walker.name);
    for (int plane = 0; plane < walker.planes; ++plane) {
      const std::string name = walker.name + (plane == 1 ? "_im" : "");
      parameters += fmt::format(", GLOBAL char* {}_buffer", name);
      text += fmt::format("  GLOBAL {0}* const {1} = (GLOBAL {0}*)({1}_buffer + {2}) + {3}_at;\n",
                          type_name(walker.dtype), name, integer(), walker.name);
    }
  }
  for (const Number& number : numbers_)
    text +=
        fmt::format("  const {} {} = {};\n", type_name(number.dtype), number.name, from_bits(integer(), number.dtype));
  for (int i = 0; i < integers && !spills(); ++i) parameters += fmt::format(", long n{}", i);
  if (spills()) parameters += ", GLOBAL const long* n";
  text += body;
  ARGAND_CHECK(gpu_.has_float64() || text.find("double") == std::string::npos, DeviceError,
               "this needs float64, which {} lacks; use float32 or complex64, and convert on the host", gpu_.name());
  const std::string head = gpu_.has_float64() ? fmt::format(fmt::runtime(constants), "double", "0x1p-52")
                                              : fmt::format(fmt::runtime(constants), "float", "0x1p-23f");
  return fmt::format("{}{}KERNEL void run({}) {{\n{}}}\n", head, definitions_for(text), parameters, text);
}

const Kernel& Launch::build(std::string_view body) {
  merge_dims();
  std::string signature(1, static_cast<char>(rank_capacity()));
  for (const Walker& walker : walkers_)
    signature.append(walker.name).append({static_cast<char>(walker.planes), static_cast<char>(walker.dtype)});
  for (const Number& number : numbers_) signature.append(number.name).append({'=', static_cast<char>(number.dtype)});
  return gpu_.kernel(signature, body, [&] { return source(body); });
}

void Launch::run(std::string_view body) {
  if (shape_.contains(0)) return;
  const Kernel& kernel = build(body);
  std::vector<std::uint64_t> arguments = buffers();
  const std::vector<std::uint64_t> values = integers();
  detail::Ref<detail::Storage> spilled;
  if (spills()) {
    spilled = detail::Storage::allocate(std::ssize(values) * int64_t{sizeof values[0]}, &gpu_);
    gpu_.write(values.data(), spilled->start, spilled->bytes);
    arguments.push_back(as_argument(spilled->start.handle));
  } else {
    arguments.insert(arguments.end(), values.begin(), values.end());
  }
  gpu_.launch(kernel, static_cast<int64_t>(values[0]), arguments);
}

void Launch::run_checked(const OpEntry& op, Args args, std::string_view body) {
  if (shape_.contains(0)) return;
  backend::DeviceChecks checks;
  number("check", checks.add(gpu_, op, args), DType::int32).run(body);
  checks.finish();
}

std::string for_each_plane(DType dtype, std::string_view statement) {
  return fmt::format(fmt::runtime(statement), "") +
         (is_complex(dtype) ? fmt::format(fmt::runtime(statement), "_im") : "");
}

}  // namespace argand::gpu
