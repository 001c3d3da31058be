#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <numeric>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/dispatch/registry.h"

namespace argand {

using detail::SlotKind;

namespace {

// One lock serves all registries: it guards only definitions and lookups by name.
using RegistryLock = detail::ForkSafeLock<Registry>;

// Throws, or warns if the first is to be kept.
void report_duplicate(const std::string& what, bool keep_first) {
  ARGAND_CHECK(keep_first, ValueError, "{} already; pass {{.keep_first = true}} to keep the first and carry on", what);
  detail::warn(what + " already; keeping the first");
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({diagonal + std::size_t{letter != b[j]}, row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

std::string_view without_namespace(std::string_view name) {
  const std::size_t colons = name.find("::");
  return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

}  // namespace

struct Registry::State {
  struct Family {
    detail::Tables tables;
    std::vector<const OpEntry*> overloads;  // The public ones, the default first.
  };

  std::map<std::string, OpEntry, std::less<>> entries;
  std::map<std::string, Family, std::less<>> families;
  std::deque<detail::Implementation> implementations;
  std::deque<detail::BackendKernels> kernels;

  const OpEntry* find(std::string_view name) const {
    const auto found = entries.find(name);
    return found == entries.end() ? nullptr : &found->second;
  }

  const OpEntry& add(const Registry& registry, const Schema& schema, std::string_view doc,
                     const DefineOptions& options) {
    Family& family = families[std::string(schema.base_name())];
    const OpEntry& entry =
        entries.try_emplace(schema.name(), registry, schema, std::string(doc), options, family.tables).first->second;
    const bool is_default = schema.name() == schema.base_name();
    if (!options.is_private)
      family.overloads.insert(is_default ? family.overloads.begin() : family.overloads.end(), &entry);
    return entry;
  }

  [[noreturn]] void refuse_unknown(std::string_view name) const {
    std::vector<std::pair<std::size_t, std::string_view>> nearest;
    const std::string_view wanted = name.substr(0, 200);
    const bool has_overload = wanted.find('.') != std::string_view::npos;
    for (const auto& [candidate, entry] : entries) {
      const std::string_view shown = has_overload ? candidate : entry.schema().base_name();
      const std::size_t distance = edit_distance(without_namespace(wanted), without_namespace(shown));
      if (!entry.is_private()) nearest.emplace_back(8 * distance + edit_distance(wanted, shown), shown);
    }
    std::ranges::sort(nearest);
    nearest.erase(std::unique(nearest.begin(), nearest.end()), nearest.end());
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(nearest.size(), 3); ++i)
      list += (i > 0 ? ", " : "") + std::string(nearest[i].second);
    detail::fail<NotImplementedError>("there is no op '{}'; {}", name,
                                      list.empty() ? "define it first" : "the nearest are " + list);
  }

  detail::Slot& kernel_slot(const OpEntry& entry, const Backend& backend, bool is_complex) {
    const detail::BackendKernels* node = entry.kernels_.load();
    while (node && node->backend != &backend) node = node->next;
    if (!node) {
      detail::BackendKernels& added = kernels.emplace_back();
      added.backend = &backend;
      added.next = entry.kernels_.load();
      entry.kernels_.store(node = &added);
    }
    return is_complex ? node->complex : node->real;
  }
};

OpEntry::OpEntry(const Registry& registry, Schema schema, std::string doc, const DefineOptions& options,
                 const detail::Tables& shared)
    : registry_(registry),
      schema_(std::move(schema)),
      doc_(std::move(doc)),
      is_private_(options.is_private),
      purity_(options.purity),
      elementwise_(options.elementwise),
      shared_(shared) {
  if (purity_ < Purity::random &&
      std::ranges::count(schema_.parameters(), Parameter::Type::generator, &Parameter::type) > 0)
    purity_ = Purity::random;
}

OpNames::OpNames(std::initializer_list<Name> names) : names_(names) {}

Registry::Registry() : state_(new State) {}
Registry::~Registry() { delete state_; }

const OpEntry& Registry::define(std::string_view schema, std::string_view doc, const DefineOptions& options) {
  const Schema parsed(schema);
  const RegistryLock lock;
  const OpEntry* const known = state_->find(parsed.name());
  if (!known) return state_->add(*this, parsed, doc, options);
  report_duplicate(fmt::format("{} is defined", parsed.name()), options.keep_first);
  return *known;
}

void Registry::fill(const OpNames& ops, SlotKind kind, std::string_view backend,
                    const detail::Implementation& implementation, const RegisterOptions& options) {
  constexpr const char* slot_names[] = {"real kernel",   "complex kernel", "shared kernel",
                                        "meta function", "complex rule",   "decomposition"};
  const char* const slot_name = slot_names[static_cast<int>(kind)];
  ARGAND_CHECK(implementation.function, ValueError, "the {} is an empty Function; pass a function or a lambda",
               slot_name);
  const auto table_of = [&](detail::Tables& tables) {
    return kind == SlotKind::rule ? &tables.rule : &tables.decomposition;
  };
  const RegistryLock lock;

  const auto find_slot = [&](const OpNames::Name& op) {
    const OpEntry* entry = state_->find(op.name);
    if (!entry && op.declaration)
      entry = &state_->add(*this, Schema(op.declaration->schema()), op.declaration->doc(), {});
    if (!op.declaration) detail::check_op_name(op.name);
    const auto family = state_->families.find(op.name);
    const bool covers_all =
        kind >= SlotKind::rule && !op.declaration && !options.exact_overload && family != state_->families.end();
    ARGAND_CHECK(covers_all || entry || family == state_->families.end() || family->second.overloads.empty(),
                 ValueError, "this {} is for one overload, but {} has no default one; name one, such as {}", slot_name,
                 op.name, family->second.overloads[0]->name());
    if (!covers_all && !entry) state_->refuse_unknown(op.name);
    if (entry && (!covers_all || family->second.overloads.size() == 1)) {
      const int64_t arity = implementation.function.arity() - int64_t{implementation.writes_result};
      ARGAND_CHECK(arity < 0 || std::cmp_equal(arity, entry->schema().parameters().size()), TypeError,
                   "the {} takes {} arguments, but must take all {} of {}", slot_name, arity,
                   entry->schema().parameters().size(), entry->schema().text());
    }
    if (covers_all) return table_of(family->second.tables);
    if (kind >= SlotKind::rule) return table_of(entry->own_);
    if (kind == SlotKind::meta) return &entry->meta_;
    if (kind == SlotKind::shared_kernel) return &entry->shared_kernel_;
    return &state_->kernel_slot(*entry, Backend::define(backend), kind == SlotKind::complex_kernel);
  };

  std::vector<detail::Slot*> slots;
  for (const OpNames::Name& op : ops.names()) {
    detail::Slot* const slot = find_slot(op);
    if (slot->load() || std::ranges::count(slots, slot) > 0) {
      report_duplicate(
          fmt::format("{} has a {}{}", op.name, slot_name, backend.empty() ? "" : fmt::format(" on '{}'", backend)),
          options.keep_first);
    } else {
      slots.push_back(slot);
    }
  }
  const detail::Implementation& stored = state_->implementations.emplace_back(implementation);
  for (detail::Slot* const slot : slots) slot->store(&stored);
}

void Registry::register_kernel(const OpNames& ops, std::string_view backend, const Function& kernel,
                               const RegisterOptions& options) {
  fill(ops, SlotKind::real_kernel, backend, {kernel}, options);
}

void Registry::register_complex_kernel(const OpNames& ops, std::string_view backend, const Function& kernel,
                                       const RegisterOptions& options) {
  fill(ops, SlotKind::complex_kernel, backend, {kernel}, options);
}

void Registry::register_meta(const OpNames& ops, const Function& meta, const RegisterOptions& options) {
  fill(ops, SlotKind::meta, "", {meta}, options);
}

void Registry::register_decomposition(const OpNames& ops, const Function& body, const RegisterOptions& options) {
  fill(ops, SlotKind::decomposition, "", {body}, options);
}

const OpEntry* Registry::find(std::string_view name) const {
  const RegistryLock lock;
  const OpEntry* const entry = state_->find(name);
  return entry && !entry->is_private() ? entry : nullptr;
}

const OpEntry& Registry::at(std::string_view name) const {
  if (const OpEntry* const entry = find(name)) return *entry;
  const RegistryLock lock;
  state_->refuse_unknown(name);
}

std::vector<const OpEntry*> Registry::overloads(std::string_view name) const {
  if (name.find('.') != std::string_view::npos) {
    const OpEntry* const entry = find(name);
    return entry ? std::vector{entry} : std::vector<const OpEntry*>();
  }
  const RegistryLock lock;
  const auto family = state_->families.find(name);
  return family == state_->families.end() ? std::vector<const OpEntry*>() : family->second.overloads;
}

Registry::BoundCall Registry::bind(std::string_view name, const std::vector<Value>& args,
                                   const std::vector<Keyword>& kwargs) const {
  std::vector<const OpEntry*> candidates = overloads(name);
  if (candidates.empty()) candidates.push_back(&at(name));
  std::string refusals;
  for (const OpEntry* const op : candidates) {
    try {
      return {*op, op->schema().bind(args, kwargs)};
    } catch (const TypeError& error) {
      refusals += fmt::format("\n  {}\n    {}", op->schema().text(), error.reason());
    }
  }
  detail::fail<TypeError>("the arguments fit no overload of {}:{}", name, refusals);
}

Value Registry::call(std::string_view name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const {
  const BoundCall bound = bind(name, args, kwargs);
  return bound.op.call(bound.args);
}

const OpEntry* Registry::first_after(std::string_view name) const {
  const RegistryLock lock;
  auto next = state_->entries.upper_bound(name);
  while (next != state_->entries.end() && next->second.is_private()) ++next;
  return next == state_->entries.end() ? nullptr : &next->second;
}

Registry::Iterator Registry::begin() const {
  Iterator first;
  first.entry_ = first_after("");
  return first;
}

Registry::Iterator& Registry::Iterator::operator++() {
  entry_ = entry_->registry().first_after(entry_->name());
  return *this;
}

std::string_view Op::name() const {
  const std::string_view text = schema_;
  return text.substr(0, text.find('('));
}

const OpEntry& Op::resolve() const {
  const Registry::State& state = *default_registry().state_;
  const RegistryLock lock;
  const OpEntry* const found = state.find(name());
  if (!found) state.refuse_unknown(name());
  entry_.store(found, std::memory_order_release);
  return *found;
}

}  // namespace argand
