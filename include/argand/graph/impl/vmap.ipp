#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/dispatch/mode.h"
#include "argand/graph/vmap.h"

namespace argand::detail {
namespace {

using AxisList = std::vector<std::optional<int64_t>>;

AxisList axis_for_each(const VmapAxes& axes, std::size_t count, const char* name, const char* what) {
  ARGAND_CHECK(axes.is_shared || axes.list.size() == count, ValueError,
               "vmap: {} has {} entries, but there are {} {}; give one for each, or a single axis without braces", name,
               axes.list.size(), count, what);
  return axes.is_shared ? AxisList(count, axes.list[0]) : axes.list;
}

// Resolves negative axes, and gives the length that they share.
int64_t mapped_length(const TensorList& args, AxisList& axes, bool is_shared) {
  std::optional<int64_t> length;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (is_shared && !args[i].defined()) axes[i].reset();
    if (!axes[i]) continue;
    ARGAND_CHECK(args[i].defined(), TypeError, "vmap: argument {} is not a tensor, so its axis must be std::nullopt",
                 i);
    ARGAND_CHECK(*axes[i] >= -args[i].dim() && *axes[i] < args[i].dim(), IndexError,
                 "vmap: argument {} of shape {} has no axis {}; std::nullopt leaves it unmapped", i, args[i].shape(),
                 *axes[i]);
    axes[i] = wrap_dim(*axes[i], args[i].dim());
    const int64_t size = args[i].size(*axes[i]);
    ARGAND_CHECK(length.value_or(size) == size, ShapeError,
                 "vmap: argument {} has {} entries along its axis, but those before it have {}", i, size, *length);
    length = size;
  }
  ARGAND_CHECK(length, ValueError, "vmap: no argument is mapped, but at least one tensor needs an axis");
  return *length;
}

}  // namespace

TensorList run_mapped(const TensorList& args, const VmapAxes& in_axes, const VmapAxes& out_axes,
                      TensorList (*call)(const void*, const TensorList&), const void* context) {
  AxisList from = axis_for_each(in_axes, args.size(), "in_axes", "arguments");
  const int64_t length = mapped_length(args, from, in_axes.is_shared);
  const auto call_on = [&](int64_t at) {
    TensorList slices = args;
    std::optional<MetaScope> shapes_only;
    if (length == 0) shapes_only.emplace();
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (!from[i]) continue;
      slices[i] = length > 0 ? select(args[i], *from[i], at)
                             : new_empty(args[i], pick(args[i].shape(), other_dims(*from[i], args[i].dim())));
    }
    return call(context, slices);
  };

  const TensorList first = call_on(0);
  const AxisList to = axis_for_each(out_axes, first.size(), "out_axes", "results");
  const bool is_meta = std::ranges::any_of(args, [](const Tensor& arg) { return arg.defined() && arg.is_meta(); });
  TensorList stacks;
  for (std::size_t i = 0; i < first.size(); ++i) {
    ARGAND_CHECK(to[i], ValueError, "vmap: out_axes has std::nullopt for result {}, but each result needs an axis", i);
    Dims shape = first[i].shape();
    shape.insert(wrap_dim(*to[i], shape.size() + 1), length);
    std::optional<MetaScope> shapes_only;
    if (is_meta) shapes_only.emplace();
    const DeviceScope scope(first[i].device());
    stacks.push_back(empty(shape, first[i].dtype()));
  }
  for (int64_t at = 0; at < length; ++at) {
    const TensorList results = at == 0 ? first : call_on(at);
    ARGAND_CHECK(results.size() == first.size(), ValueError, "vmap: entry {} gave {} results, but entry 0 gave {}", at,
                 results.size(), first.size());
    for (std::size_t i = 0; i < first.size(); ++i) {
      ARGAND_CHECK(results[i].shape() == first[i].shape() && results[i].dtype() == first[i].dtype(), ShapeError,
                   "vmap: entry {} gave {} and entry 0 {}, but they must be alike to be stacked", at,
                   describe(results[i]), describe(first[i]));
      select(stacks[i], *to[i], at) = results[i];
    }
  }
  return stacks;
}

}  // namespace argand::detail
