#include "cpu/signal/median.h"

#include <bit>
#include <memory_resource>
#include <set>

#include "argand/backend/host.h"
#include "cpu/signal/window.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

constexpr int64_t nan_key = std::numeric_limits<int64_t>::max();

// An integer with the order of the sample.
template <class Stored>
int64_t key_of(Stored sample) {
  if constexpr (std::is_integral_v<Stored>) return sample;
  const auto value = backend::convert<double>(sample);
  const auto size = std::bit_cast<int64_t>(std::abs(value));
  return value != value ? nan_key : value < 0 ? -size : size;
}

// The window is a sorted set, whose middle moves by one place at most when a sample takes the place of the oldest.
void slide(const int64_t* keys, int64_t length, int64_t size, bool has_nans, std::span<std::byte> memory,
           int64_t* positions) {
  std::pmr::monotonic_buffer_resource nodes(memory.data(), memory.size());
  std::pmr::set<std::pair<int64_t, int64_t>> window(&nodes);
  for (int64_t i = 0; i < size; ++i) window.emplace(keys[i], i);
  auto middle = std::next(window.begin(), size / 2);
  auto spare = window.extract(window.emplace(0, -1).first);
  for (int64_t first = 0;; ++first) {
    positions[first] = has_nans && window.rbegin()->first == nan_key ? window.rbegin()->second : middle->second;
    if (first + size == length) return;
    spare.value() = {keys[first + size], first + size};
    if (*window.insert(std::move(spare)).position < *middle) --middle;
    const std::pair oldest(keys[first], first);
    if (oldest <= *middle) ++middle;
    spare = window.extract(oldest);
  }
}

}  // namespace

void running_median(const Tensor& out, const Tensor& x, int64_t size) {
  const Windows windows{out, x, nullptr};
  const int64_t length = x.size(-1);
  const int64_t node_bytes = 64 * (size + 1);
  parallel_for(windows.rows(), 50 * length, [&](int64_t first, int64_t last) {
    const detail::Scratch scratch(node_bytes + length * int64_t{sizeof(int64_t)});
    auto* const keys = reinterpret_cast<int64_t*>(scratch.data() + node_bytes);
    for (int64_t row = first; row < last; ++row) {
      const Line line = windows.line(x, row);
      backend::visit_plane_type(x.dtype(), [&]<class Stored>(Stored /*type*/) {
        for (int64_t i = 0; i < length; ++i)
          keys[i] = key_of(detail::plane_data<Stored>(x)[line.offset + i * line.step]);
      });
      slide(keys, length, size, is_inexact(x.dtype()), {scratch.data(), static_cast<std::size_t>(node_bytes)},
            detail::plane_data<int64_t>(out) + row * out.size(-1));
    }
  });
}

}  // namespace argand::cpu
