#include "gpu/source/launch.h"

#include <algorithm>

#include "argand/backend/device.h"
#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "gpu/source/library.h"

namespace argand::gpu {

namespace {

constexpr const char* constants = R"(typedef {} Wide;
#define epsilon ((Wide){})
#define infinity ((Wide)float_of(0x7f800000u))
#define not_a_number ((Wide)float_of(0x7fc00000u))
#define pi ((Wide)3.141592653589793)
#define inverse_root_pi ((Wide)0.5641895835477563)
#define euler_gamma ((Wide)0.5772156649015329)
)";

// {0} is the size of a group, and {1} the number of indices.
constexpr const char* start_of_an_item = R"(  long rest = group() * {0} + lane();
  if (rest >= {1} || (failed && *failed)) return;
)";

constexpr const char* start_of_a_team =
    R"(  const int per_group = {0} / team_size, team_step = take_turns ? per_group : 1;
  const int team = take_turns ? lane() % per_group : lane() / team_size;
  const int member = take_turns ? lane() / per_group : lane() % team_size;
  long rest = group() * per_group + team;
  const bool is_live = rest < {1} && !(failed && *failed);
  if (!is_live) rest = 0;
)";

std::uint64_t as_argument(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

}  // namespace

Launch& Launch::tensor(std::string name, const Tensor& tensor, const Dims& strides) {
  const int planes = detail::plane_count(tensor.dtype());
  walk().walkers.push_back({std::move(name),
                            strides,
                            planes,
                            real_dtype(tensor.dtype()),
                            {detail::location_of(tensor, 0), detail::location_of(tensor, planes - 1)}});
  return *this;
}

Launch& Launch::tensor(std::string name, const Tensor& tensor) {
  const int64_t rank = walk().shape.size();
  Dims strides = Dims::filled(rank, 0);
  for (int64_t back = 1; back <= std::min(tensor.dim(), rank); ++back) {
    const int64_t dim = tensor.dim() - back;
    if (tensor.shape()[dim] > 1) strides[rank - back] = tensor.strides()[dim];
  }
  return this->tensor(std::move(name), tensor, strides);
}

Launch& Launch::table(std::string name, const Tensor& tensor) {
  this->tensor(std::move(name), tables_.emplace_back(tensor), {});
  walk().walkers.back().is_table = true;
  return *this;
}

Launch& Launch::index(std::string name, const Dims& strides) {
  walk().walkers.push_back({std::move(name), strides});
  return *this;
}

Launch& Launch::coordinate(std::string name, int64_t dim) {
  return index(std::move(name), detail::with_entry(Dims::filled(walk().shape.size(), 0), dim, 1));
}

Launch& Launch::number(std::string name, const Scalar& value, DType dtype) {
  numbers_.push_back({std::move(name), dtype, bits_of(value, dtype)});
  return *this;
}

Launch& Launch::teams(const Teams& teams) {
  teams_ = teams;
  if (!teams.are_in_text)
    number("team_size", teams.size, DType::int32).number("take_turns", teams.take_turns, DType::int32);
  return *this;
}

Launch& Launch::inner(const Dims& shape, const Dims& order) {
  inner_ = {.shape = shape, .order = order, .rank = 1};
  std::ranges::reverse(inner_.order);
  return *this;
}

Launch& Launch::definitions(std::string_view text) {
  definitions_ = text;
  return *this;
}

// Afterwards the dimensions run from the innermost out, and none has size 1. A table has no strides.
void Launch::Walk::merge_dims() {
  Dims sizes;
  Dims kept;
  for (const int64_t dim : order) {
    const auto continues = [&](const Walker& walker) {
      return walker.strides.empty() || walker.strides[dim] == walker.strides[kept.back()] * sizes.back();
    };
    if (shape[dim] == 1) continue;
    if (!kept.empty() && std::ranges::all_of(walkers, continues)) {
      sizes.back() *= shape[dim];
    } else {
      sizes.push_back(shape[dim]);
      kept.push_back(dim);
    }
  }
  shape = sizes;
  for (Walker& walker : walkers) {
    if (!walker.strides.empty()) walker.strides = detail::pick(walker.strides, kept);
  }
  rank = shape.size() <= 4 ? 4 : 8 * detail::ceil_div(shape.size(), 8);
}

std::vector<std::uint64_t> Launch::buffers() const {
  std::vector<std::uint64_t> list{as_argument(backend::DeviceChecks::flag_of(gpu_).value_or(Location()).handle)};
  for (const Walk* const each : {&outer_, &inner_}) {
    for (const Walker& walker : each->walkers) {
      for (int plane = 0; plane < walker.planes; ++plane) list.push_back(as_argument(walker.starts[plane].handle));
    }
  }
  return list;
}

// In the order in which `source` names them. The outermost size is given as 0, which spares a division.
std::vector<std::uint64_t> Launch::integers() const {
  std::vector<std::uint64_t> list;
  list.reserve(64);
  const auto add = [&](int64_t value) { list.push_back(static_cast<std::uint64_t>(value)); };
  add(detail::checked_numel(outer_.shape));
  for (const Number& number : numbers_) list.push_back(number.bits);
  for (const Walk* const each : {&outer_, &inner_}) {
    for (int64_t dim = 0; dim < each->rank; ++dim) {
      if (dim + 1 < each->rank) add(dim + 1 < each->shape.size() ? each->shape[dim] : 0);
      for (const Walker& walker : each->walkers) add(dim < walker.strides.size() ? walker.strides[dim] : 0);
    }
    for (const Walker& walker : each->walkers) {
      for (int plane = 0; plane < walker.planes; ++plane) add(walker.starts[plane].offset);
    }
  }
  return list;
}

std::string Launch::source(std::string_view body) const {
  const bool spilled = spills(buffers().size() + integers().size());
  int count = 0;
  const auto integer = [&] { return fmt::format(fmt::runtime(spilled ? "n[{}]" : "n{}"), count++); };
  std::string parameters = "GLOBAL int* failed";
  // Defines the walkers at the index `rest`, in lines that finish with `end`.
  const auto locate = [&](const Walk& each, const char* end) {
    std::string lines;
    for (const Walker& walker : each.walkers) lines += fmt::format("  long {}_at = 0;{}", walker.name, end);
    for (int64_t dim = 0; dim < each.rank; ++dim) {
      lines +=
          dim + 1 < each.rank
              ? fmt::format("  if (rest) {{ const long next = {0} ? rest / {0} : 0, i = rest - next * {0};", integer())
              : "  { const long next = 0, i = rest;";
      for (const Walker& walker : each.walkers) lines += fmt::format(" {}_at += i * {};", walker.name, integer());
      lines += fmt::format(" rest = next; }}{}", end);
    }
    for (const Walker& walker : each.walkers) {
      if (walker.planes == 0) lines += fmt::format("  const long {0} = {0}_at;{1}", walker.name, end);
      for (int plane = 0; plane < walker.planes; ++plane) {
        const std::string name = walker.name + (plane == 1 ? "_im" : "");
        parameters += fmt::format(", GLOBAL char* {}_buffer", name);
        lines +=
            fmt::format("  GLOBAL {0}* const {1} = (GLOBAL {0}*)({1}_buffer + {2}) + {3};{4}", type_name(walker.dtype),
                        name, integer(), walker.is_table ? "0" : walker.name + "_at", end);
      }
    }
    return lines;
  };
  const std::string indices = integer();
  std::string text;
  for (const Number& number : numbers_)
    text +=
        fmt::format("  const {} {} = {};\n", type_name(number.dtype), number.name, from_bits(integer(), number.dtype));
  if (teams_ && teams_->are_in_text)
    text += fmt::format("  const int team_size = {}, take_turns = {:d};\n", teams_->size, teams_->take_turns);
  text += fmt::format(fmt::runtime(teams_ ? start_of_a_team : start_of_an_item), group_size(), indices);
  text += locate(outer_, "\n");
  if (inner_.rank > 0) text += "#define WALK(index) long rest = index; \\\n" + locate(inner_, " \\\n") + '\n';
  for (int i = 0; i < count && !spilled; ++i) parameters += fmt::format(", long n{}", i);
  if (spilled) parameters += ", GLOBAL const long* n";
  text = fmt::format("{}KERNEL({}) run({}) {{\n{}{}}}\n", definitions_, group_size(), parameters, text, body);
  const bool has_float64 = gpu_.hardware().has_float64;
  ARGAND_CHECK(has_float64 || text.find("double") == std::string::npos, DeviceError,
               "this needs float64, which {} lacks; use float32 or complex64, and convert on the host", gpu_.name());
  const std::string head = has_float64 ? fmt::format(fmt::runtime(constants), "double", "0x1p-52")
                                       : fmt::format(fmt::runtime(constants), "float", "0x1p-23f");
  return head + definitions_for(text) + text;
}

const Kernel& Launch::build(std::string_view body) {
  outer_.order = Dims::range(0, outer_.shape.size());
  const Dims& lead = std::ranges::find_if(outer_.walkers, [&](const Walker& walker) {
                       return walker.strides.size() == outer_.shape.size();
                     })->strides;
  std::ranges::sort(outer_.order, {}, [&](int64_t dim) { return std::pair(std::abs(lead[dim]), -dim); });
  outer_.merge_dims();
  if (inner_.rank > 0) {
    inner_.merge_dims();
    if (inner_.shape.size() <= 1) inner_.rank = 1;  // A loop with no branch in it overlaps its loads.
  }
  std::string signature(definitions_);
  signature.append({static_cast<char>(outer_.rank), static_cast<char>(inner_.rank)});
  if (teams_ && teams_->are_in_text)
    signature += fmt::format("{} {} {}", teams_->size, teams_->per_group, teams_->take_turns);
  for (const Walk* const each : {&outer_, &inner_}) {
    for (const Walker& walker : each->walkers)
      signature.append(walker.name)
          .append(
              {static_cast<char>(walker.planes), static_cast<char>(walker.dtype), static_cast<char>(walker.is_table)});
  }
  for (const Number& number : numbers_) signature.append(number.name).append({'=', static_cast<char>(number.dtype)});
  return gpu_.kernel(signature, body, [&] { return source(body); });
}

void Launch::run(std::string_view body) {
  if (outer_.shape.contains(0)) return;
  const Kernel& kernel = build(body);
  std::vector<std::uint64_t> arguments = buffers();
  const std::vector<std::uint64_t> values = integers();
  detail::Ref<detail::Storage> spilled;
  if (spills(arguments.size() + values.size())) {
    spilled = detail::Storage::allocate(std::ssize(values) * int64_t{sizeof values[0]}, &gpu_);
    gpu_.write(values.data(), spilled->start, spilled->bytes);
    arguments.push_back(as_argument(spilled->start.handle));
  } else {
    arguments.insert(arguments.end(), values.begin(), values.end());
  }
  const int64_t groups = detail::ceil_div(static_cast<int64_t>(values[0]), teams_ ? teams_->per_group : group_size());
  gpu_.launch({kernel.handle, groups, group_size(), std::move(arguments)});
}

void Launch::run_checked(const OpEntry& op, Args args, std::string_view body) {
  if (outer_.shape.contains(0)) return;
  backend::DeviceChecks checks;
  number("check", checks.add(gpu_, op, args), DType::int32).run(body);
  checks.finish();
}

void Launch::run_checked(std::function<void()> refuse, std::string_view body) {
  backend::DeviceChecks checks;
  number("check", checks.add(gpu_, std::move(refuse)), DType::int32).run(body);
  checks.finish();
}

std::string for_each_plane(DType dtype, std::string_view statement) {
  return fmt::format(fmt::runtime(statement), "") +
         (is_complex(dtype) ? fmt::format(fmt::runtime(statement), "_im") : "");
}

}  // namespace argand::gpu
