// Sorting and selection.

#include "cpu/kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "argand/core/layout.h"
#include "argand/core/scratch.h"
#include "argand/prims/indexing.h"
#include "cpu/engine/panel.h"
#include "cpu/engine/tuning.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

using detail::plane_data;

// An unsigned integer that orders as `value` does. Both zeros get one key, and NaN the largest.
template <class Key, class T>
Key key_of(T value) {
  constexpr Key top = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::integral<T>) {
    return static_cast<Key>(value) ^ top;
  } else {
    const auto number = static_cast<std::conditional_t<sizeof(Key) == 4, float, double>>(value) + 0;
    const auto bits = std::bit_cast<Key>(number);
    return number != number ? ~Key{0} : bits ^ (top | (Key{0} - Key{bits >= top}));
  }
}

// From the key's lowest byte. Threads take parts of the entries, whose places follow from the counts of all.
template <class Entry>
Entry* radix_sort(Entry* entries, Entry* spare, int64_t length) {
  constexpr int digits = sizeof(Entry) / 2;
  using Counts = int64_t[digits][256];
  const auto digit_of = [](Entry entry, int digit) { return static_cast<std::uint8_t>(entry >> 8 * (digits + digit)); };
  const int64_t parts = std::clamp<int64_t>(length / tuning::thread_work, 1, usable_threads());
  const detail::Scratch memory(parts * int64_t{sizeof(Counts)});
  Counts* const counts = memory.data<Counts>();
  const auto for_each_part = [&](auto f) {
    parallel_for(parts, 2 * tuning::thread_work, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part)
        f(counts[part], std::span(entries + length * part / parts, entries + length * (part + 1) / parts));
    });
  };
  for_each_part([&](Counts& own, std::span<Entry> some) {
    std::memset(own, 0, sizeof own);
    for (const Entry entry : some) {
#pragma GCC unroll 8
      for (int digit = 0; digit < digits; ++digit) ++own[digit][digit_of(entry, digit)];
    }
  });
  for (int digit = 0, moves = 0; digit < digits; ++digit) {
    int64_t alike = 0;
    for (int64_t part = 0; part < parts; ++part) alike += counts[part][digit][digit_of(entries[0], digit)];
    if (alike == length) continue;
    if (moves++ > 0 && parts > 1) {  // The parts have other entries by now.
      for_each_part([&](Counts& own, std::span<Entry> some) {
        std::ranges::fill(own[digit], 0);
        for (const Entry entry : some) ++own[digit][digit_of(entry, digit)];
      });
    }
    for (int64_t value = 0, place = 0; value < 256; ++value) {
      for (int64_t part = 0; part < parts; ++part) place += std::exchange(counts[part][digit][value], place);
    }
    for_each_part([=](Counts& own, std::span<Entry> some) {
      int64_t* const next = own[digit];
      Entry* const to = spare;
      for (const int at = digit; const Entry entry : some) to[next[digit_of(entry, at)]++] = entry;
    });
    std::swap(entries, spare);
  }
  return entries;
}

// An entry has a key in its upper half and a position in its lower, so all differ and any sort is stable.
// Gives the `count` entries from rank `start`, in order, in one of the two buffers.
template <class Entry>
const Entry* sort_entries(Entry* entries, Entry* spare, int64_t length, int64_t start, int64_t count) {
  constexpr int digits = sizeof(Entry) / 2;
  if (count < length / tuning::partial_sort_share) {
    if (start > 0) std::nth_element(entries, entries + start, entries + length);
    std::partial_sort(entries + start, entries + start + count, entries + length);
  } else if (length < tuning::radix_sort_length * digits) {
    std::sort(entries, entries + length);
  } else {
    entries = radix_sort(entries, spare, length);
  }
  return entries + start;
}

template <class Key, class Entry, class T>
void sort_panel(const T* input, T* values, int64_t* indices, const Panel panel, bool descending, int64_t start,
                int64_t count) {
  const detail::Scratch buffer(detail::checked_mul(panel.length, 2 * sizeof(Entry)));
  auto* const entries = buffer.data<Entry>();
  const Panel::Operand from = panel.operands[0];
  const Panel::Operand to = panel.operands[1];
  const Key flip = descending ? ~Key{0} : 0;
  for (int64_t j = 0; j < panel.width; ++j) {
    const T* const line = input + from.start + j * from.across;
    parallel_for(panel.length, 1, [=](int64_t first, int64_t last) {
      for (int64_t i = first, along = from.along; i < last; ++i)
        entries[i] = Entry{key_of<Key>(line[i * along]) ^ flip} << 8 * sizeof(Key) | static_cast<Key>(i);
    });
    const Entry* const sorted = sort_entries(entries, entries + panel.length, panel.length, start, count);
    parallel_for(count, 2, [=](int64_t first, int64_t last) {
      for (int64_t i = first, at = to.start + j * to.across + first * to.along; i < last; ++i, at += to.along) {
        indices[at] = static_cast<int64_t>(static_cast<Key>(sorted[i]));
        values[at] = line[indices[at] * from.along];
      }
    });
  }
}

void sort_kernel(const TensorList& out, const Tensor& a, int64_t dim, bool descending, int64_t start, int64_t count) {
  if (count == 0) return;
  for_each_panel(
      a.shape(), detail::wrap_dim(dim, a.dim()), {a.strides(), out[0].strides()}, 8, [&](const Panel& panel) {
        detail::visit_plane_type(a.dtype(), [&]<class T>(T /*type*/) {
          auto* sort = sort_panel<std::uint64_t, __uint128_t, T>;
          if constexpr (sizeof(T) <= 4) {
            if (panel.length >> 32 == 0) sort = sort_panel<std::uint32_t, std::uint64_t, T>;
          }
          sort(plane_data<T>(a), plane_data<T>(out[0]), plane_data<int64_t>(out[1]), panel, descending, start, count);
        });
      });
}

}  // namespace

void add_sort_kernels(const Writers& writers) { writers.real(prims::op::sort, sort_kernel); }

}  // namespace argand::cpu
