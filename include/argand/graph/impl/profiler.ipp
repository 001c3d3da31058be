#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ostream>

#include "argand/dispatch/op.h"
#include "argand/graph/profiler.h"

namespace argand {
namespace {

int64_t bytes_of(const Value& value) {
  int64_t bytes = 0;
  for (const Tensor& tensor : value.tensors())
    bytes += tensor.defined() && !tensor.is_meta() ? tensor.numel() * element_size(tensor.dtype()) : 0;
  return bytes;
}

}  // namespace

Value Profiler::handle(const Call& call) {
  const double before = nested_seconds_;
  const auto start = std::chrono::steady_clock::now();
  Value result = pass_on(call);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  auto row = std::ranges::lower_bound(rows_, call.op.name(), {}, &Row::op);
  const auto is_op = [&] { return row != rows_.end() && row->op == call.op.name(); };
  while (is_op() && row->device != DeviceScope::current()) ++row;
  if (!is_op()) row = rows_.insert(row, {.op = call.op.name(), .device = DeviceScope::current()});
  ++row->calls;
  row->seconds += seconds;
  row->own_seconds += seconds - (nested_seconds_ - before);
  nested_seconds_ = before + seconds;
  if (call.op.schema().return_kind() != ReturnKind::view) {
    row->bytes += bytes_of(result);
    for (const Value& arg : call.args) row->bytes += bytes_of(arg);
  }
  return result;
}

std::vector<Profiler::Row> Profiler::rows() const {
  std::vector<Row> sorted = rows_;
  std::ranges::stable_sort(sorted, std::greater(), &Row::own_seconds);
  return sorted;
}

std::string Profiler::table() const {
  const auto label = [](const Row& row) { return row.device.is_host() ? row.op : row.op + " on " + row.device.name(); };
  std::size_t width = 2;
  for (const Row& row : rows_) width = std::max(width, label(row).size());
  std::string text =
      fmt::format("{:<{}} {:>8} {:>10} {:>10} {:>14}\n", "op", width, "calls", "total ms", "own ms", "bytes");
  for (const Row& row : rows()) {
    text += fmt::format("{:<{}} {:>8} {:>10.3f} {:>10.3f} {:>14}\n", label(row), width, row.calls, row.seconds * 1e3,
                        row.own_seconds * 1e3, row.bytes);
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const Profiler& profiler) { return out << profiler.table(); }

}  // namespace argand
