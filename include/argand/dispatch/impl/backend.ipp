#include <algorithm>
#include <atomic>
#include <deque>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/dispatch/backend.h"
#include "argand/dispatch/registry.h"
#include "argand/dispatch/tuning.h"

namespace argand {
namespace {

// A list that only grows, so readers need no lock.
constinit std::atomic<const Backend*> newest_backend{};

void define_built_ins() {
  Backend::host();
  Backend::define("reference");
}

}  // namespace

const Backend* Backend::find(const Backend* first, std::string_view name) {
  while (first && first->name_ != name) first = first->next_;
  return first;
}

const Backend& Backend::add(std::string_view name, std::string_view failure) {
  ARGAND_CHECK(!name.empty(), ValueError, "a backend needs a name, but got an empty string");
  for (const Backend* first = newest_backend.load();;) {
    if (const Backend* const known = find(first, name)) return *known;
    const auto* const added = new Backend(name, failure, first);
    if (newest_backend.compare_exchange_strong(first, added)) return *added;
    delete added;
  }
}

const Backend& Backend::define(std::string_view name) { return add(name, ""); }

const Backend& Backend::host() { return define("cpu"); }

const backend::Tuning& backend::tuning_of(const Backend& backend) {
  if (const Tuning* const own = backend.attachments().tuning.load(std::memory_order_acquire)) return *own;
  default_registry();  // Filling it gives the default backend its own.
  return *Backend::host().attachments().tuning.load(std::memory_order_acquire);
}

void backend::attach(const Backend& backend, const Tuning& tuning) {
  const int64_t counts[] = {tuning.cached_elements,     tuning.dims_rolled_at_once,         tuning.shortest_fft_block,
                            tuning.fft_block_per_tap,   tuning.longest_dft_product - 1,     tuning.open_regions,
                            tuning.region_instructions, tuning.region_planes - 7,           tuning.region_boxes,
                            tuning.arena_gap + 1,       std::ranges::min(tuning.nufft_tile)};
  ARGAND_CHECK(std::ranges::min(counts) > 0, ValueError,
               "a number of the tuning of backend '{}' is too small; start from tuning_of(Backend::host())",
               backend.name());
  // Another thread may be reading the one before, so all stay.
  auto& all = detail::made_once([] { return std::deque<Tuning>(); });
  const detail::ForkSafeLock<Tuning> lock;
  backend.attachments().tuning.store(&all.emplace_back(tuning), std::memory_order_release);
}

const Backend& Backend::define_failed(std::string_view name, std::string_view reason) {
  ARGAND_CHECK(!reason.empty(), ValueError, "backend '{}' needs a reason for its failure, but got an empty string",
               name);
  define_built_ins();
  const Backend& backend = add(name, reason);
  ARGAND_CHECK(backend.failure_ == reason, ValueError, "backend '{}' is already defined; choose another name", name);
  return backend;
}

const Backend& Backend::get(std::string_view name) {
  define_built_ins();
  if (!find(newest_backend.load(), name)) default_registry();  // Filling it defines the other built-in ones.
  if (const Backend* const known = find(newest_backend.load(), name)) return *known;
  std::string list;
  for (const std::string& other : names()) list += (list.empty() ? "" : ", ") + other;
  detail::fail<ValueError>("there is no backend '{}'; those defined are {}", name, list);
}

std::vector<std::string> Backend::names() {
  default_registry();
  std::vector<std::string> list;
  for (const Backend* backend = newest_backend.load(); backend; backend = backend->next_)
    list.push_back(backend->name_);
  std::ranges::sort(list);
  return list;
}

}  // namespace argand
