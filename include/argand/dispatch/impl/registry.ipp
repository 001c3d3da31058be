#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <numeric>

#include "argand/core/check.h"
#include "argand/core/system.h"
#include "argand/dispatch/contract.h"
#include "argand/dispatch/registry.h"

namespace argand {

using detail::SlotKind;

namespace {

// One lock serves all registries: it guards only definitions and lookups by name.
using RegistryLock = detail::ForkSafeLock<Registry>;

constinit thread_local const detail::Registering* innermost_registering = nullptr;

// Throws, or warns if the first is to be kept.
void report_duplicate(const std::string& what, bool keep_first, bool is_replaceable) {
  ARGAND_CHECK(keep_first, ValueError, "{} already; pass {{.keep_first = true}} to keep the first and carry on{}", what,
               is_replaceable ? ", or {.replace = true}" : "");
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

constinit std::atomic<int64_t> detail::route_changes{0};

struct Registry::State final : detail::RegistryData {
  struct Family {
    detail::Tables tables;
    std::vector<const OpEntry*> overloads;  // The public ones, the default first.
    int defined = 0;
  };

  std::list<OpEntry> all_entries;  // Calls take no lock, so those that were withdrawn stay.
  std::map<std::string, const OpEntry*, std::less<>> entries;
  std::map<std::string, Family, std::less<>> families;
  std::deque<detail::Implementation> implementations;
  std::deque<detail::BackendKernels> kernels;
  // For each slot that a user has filled: what was there first, and then each filling that still stands.
  std::map<detail::Slot*, std::vector<const detail::Implementation*>> fillings;

  const OpEntry* find(std::string_view name) const {
    constexpr std::string_view no_suffix = ".default";
    const auto found = entries.find(name.ends_with(no_suffix) ? name.substr(0, name.size() - no_suffix.size()) : name);
    return found == entries.end() ? nullptr : found->second;
  }

  Family* find_family(std::string_view name) {
    const auto found = families.find(name);
    return found == families.end() || found->second.defined == 0 ? nullptr : &found->second;
  }

  void note(const OpEntry* defined, const detail::Implementation* implementation) {
    if (auto* const changes = detail::Registering::changes())
      changes->push_back({detail::Ref<RegistryData>::share(this), defined, implementation});
  }

  const OpEntry& add(const Registry& registry, const Schema& schema, std::string_view doc,
                     const DefineOptions& options) {
    Family& family = families[std::string(schema.base_name())];
    const OpEntry* entry = &all_entries.emplace_back(registry, schema, std::string(doc), options, family.tables, *this);
    // A plugin that is loaded again gets its old entry back, so an `Op` that has found that stays good.
    const auto is_former = [&](const OpEntry& old) {
      return old.is_withdrawn_ && old.schema().text() == schema.text() && old.doc() == doc &&
             old.purity() == entry->purity() && old.is_private() == entry->is_private();
    };
    if (const auto former =
            detail::Registering::is_built_in() ? all_entries.end() : std::ranges::find_if(all_entries, is_former);
        former != all_entries.end()) {
      all_entries.pop_back();
      entry = &*former;
      entry->is_withdrawn_ = false;
    }
    note(entry, nullptr);
    entries.emplace(schema.name(), entry);
    ++family.defined;
    const bool is_default = schema.name() == schema.base_name();
    if (!options.is_private)
      family.overloads.insert(is_default ? family.overloads.begin() : family.overloads.end(), entry);
    return *entry;
  }

  void take_back(const detail::RegistryChange& change) {
    if (const OpEntry* const entry = change.defined) {
      entry->is_withdrawn_ = true;
      entries.erase(entry->name());
      Family& family = families.find(entry->schema().base_name())->second;
      std::erase(family.overloads, entry);
      --family.defined;
    }
    for (auto& [slot, stack] : fillings) {
      stack.erase(std::remove(stack.begin() + 1, stack.end(), change.implementation), stack.end());
      slot->store(stack.back());
    }
  }

  [[noreturn]] void refuse_unknown(std::string_view name) const {
    std::vector<std::pair<std::size_t, std::string_view>> nearest;
    const std::string_view wanted = name.substr(0, 200);
    const bool has_overload = wanted.find('.') != std::string_view::npos;
    for (const auto& [candidate, entry] : entries) {
      const std::string_view shown = has_overload ? candidate : entry->schema().base_name();
      const std::size_t distance = edit_distance(without_namespace(wanted), without_namespace(shown));
      if (!entry->is_private()) nearest.emplace_back(8 * distance + edit_distance(wanted, shown), shown);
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

  // The slots that a registration for one name fills.
  std::vector<detail::Slot*> slots_for(const Registry& registry, const OpNames::Name& op, SlotKind kind,
                                       std::string_view backend, const detail::Implementation& implementation,
                                       const RegisterOptions& options) {
    const auto table_of = [&](detail::Tables& tables) {
      if (kind >= SlotKind::derivative) return kind == SlotKind::adjoint ? &tables.adjoint : &tables.derivative;
      return kind == SlotKind::rule ? &tables.rule : &tables.decomposition;
    };
    const auto fault_for = [&](const OpEntry* each) {
      return detail::signature_fault(implementation, kind, each->schema());
    };
    const auto fits = [&](const OpEntry* each) { return fault_for(each).empty(); };
    const OpEntry* entry = find(op.name);
    if (!entry && op.declaration) entry = &add(registry, Schema(op.declaration->schema()), op.declaration->doc(), {});
    if (!entry) detail::check_op_name(op.name);
    Family* const family = find_family(op.name);
    if (family && kind >= SlotKind::rule && !op.declaration && !options.exact_overload) {
      const std::vector<const OpEntry*>& overloads = family->overloads;
      if (!overloads.empty() && std::ranges::none_of(overloads, fits)) throw TypeError(fault_for(overloads[0]));
      std::vector<detail::Slot*> slots{table_of(family->tables)};
      for (const OpEntry* const overload : overloads) {  // An overload's own would still come first.
        if (options.replace && table_of(overload->own_)->load() && fits(overload))
          slots.push_back(table_of(overload->own_));
      }
      return slots;
    }
    ARGAND_CHECK(entry || !family || family->overloads.empty(), ValueError,
                 "this {} is for one overload, but {} has no default one; name one, such as {}", name_of(kind), op.name,
                 family->overloads[0]->name());
    if (!entry) refuse_unknown(op.name);
    if (!fits(entry)) throw TypeError(fault_for(entry));
    if (kind >= SlotKind::rule) return {table_of(entry->own_)};
    if (kind == SlotKind::shared_kernel) return {&entry->shared_kernel_};
    if (kind != SlotKind::meta)
      return {&kernel_slot(*entry, Backend::define(backend), kind == SlotKind::complex_kernel)};
    const detail::Implementation* const meta = entry->meta_.load();
    ARGAND_CHECK(!options.replace || !meta || !meta->is_built_in, ValueError,
                 "the kernels of {} rely on the checks of its meta function, so that stays; define an op of your own",
                 op.name);
    return {&entry->meta_};
  }
};

OpEntry::OpEntry(const Registry& registry, Schema schema, std::string doc, const DefineOptions& options,
                 const detail::Tables& shared, detail::RegistryData& data)
    : registry_(registry),
      registry_data_(data),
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

detail::Ref<detail::RegistryData> OpEntry::registry_data() const {
  return detail::Ref<detail::RegistryData>::share(&registry_data_);
}

detail::Registering::Registering(std::vector<RegistryChange>* changes)
    : changes_(changes), outer_(std::exchange(innermost_registering, this)) {}
detail::Registering::~Registering() { innermost_registering = outer_; }

bool detail::Registering::is_built_in() { return innermost_registering && !innermost_registering->changes_; }

std::vector<detail::RegistryChange>* detail::Registering::changes() {
  return innermost_registering ? innermost_registering->changes_ : nullptr;
}

void detail::check_lasts(const char* what) {
  ARGAND_CHECK(!Registering::changes(), ValueError,
               "{} stays for as long as the process, so a Registration cannot take it back; add it outside of one, "
               "from code that is never unloaded",
               what);
}

void Registration::undo() noexcept {
  for (const detail::RegistryChange& change : changes_) {
    const RegistryLock lock;
    static_cast<Registry::State*>(change.registry.get())->take_back(change);
    ++detail::route_changes;
  }
  for (const detail::RegistryChange& change : std::exchange(changes_, {})) {
    if (change.implementation && !change.implementation->is_built_in) detail::withdraw(change.implementation->function);
  }
}

OpNames::OpNames(std::initializer_list<Name> names) : names_(names) {}

Registry::Registry() : state_(new State) {}

Registry::~Registry() {
  const detail::Ref<detail::RegistryData> data(state_);
  state_->has_ended = true;
  ++detail::route_changes;
  for (const detail::Implementation& implementation : state_->implementations) {
    if (!implementation.is_built_in) detail::withdraw(implementation.function);
  }
}

Registry::State& Registry::state() const {
  detail::check_copy(state_->copy, "the Registry");
  return *state_;
}

const OpEntry& Registry::define(std::string_view schema, std::string_view doc, const DefineOptions& options) {
  const Schema parsed(schema);
  const RegistryLock lock;
  const OpEntry* const known = state().find(parsed.name());
  if (!known) return state_->add(*this, parsed, doc, options);
  report_duplicate(fmt::format("{} is defined", parsed.name()), options.keep_first, false);
  return *known;
}

void Registry::fill(const OpNames& ops, SlotKind kind, std::string_view backend,
                    const detail::Implementation& implementation, const RegisterOptions& options) {
  ARGAND_CHECK(implementation.function, ValueError, "the {} is an empty Function; pass a function or a lambda",
               name_of(kind));
  ARGAND_CHECK(!options.replace || !options.keep_first, ValueError,
               "got both replace and keep_first, but takes one at most");
  detail::Implementation added = implementation;
  added.is_built_in |= detail::Registering::is_built_in();
  if (!added.is_built_in) added.function = detail::guarded(implementation, kind);

  const RegistryLock lock;
  std::vector<detail::Slot*> slots;
  for (const OpNames::Name& op : ops.names()) {
    for (detail::Slot* const slot : state().slots_for(*this, op, kind, backend, implementation, options)) {
      if (options.replace || (!slot->load() && std::ranges::count(slots, slot) == 0)) {
        slots.push_back(slot);
      } else {
        report_duplicate(fmt::format("{} has a {}{}", op.name, name_of(kind),
                                     backend.empty() ? "" : fmt::format(" on '{}'", backend)),
                         options.keep_first, true);
      }
    }
  }
  const detail::Implementation& stored = state_->implementations.emplace_back(std::move(added));
  state_->note(nullptr, &stored);
  for (detail::Slot* const slot : slots) {
    if (!detail::Registering::is_built_in())
      state_->fillings.try_emplace(slot, 1, slot->load()).first->second.push_back(&stored);
    slot->store(&stored);
  }
  if (options.replace) ++detail::route_changes;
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
  const OpEntry* const entry = state().find(name);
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
  const State::Family* const family = state().find_family(name);
  return family ? family->overloads : std::vector<const OpEntry*>();
}

Registry::BoundCall Registry::bind(std::string_view name, const std::vector<Value>& args,
                                   const std::vector<Keyword>& kwargs) const {
  std::vector<const OpEntry*> candidates = overloads(name);
  if (candidates.empty()) candidates.push_back(&at(name));
  for (const OpEntry* const op : candidates) {
    if (auto bound = op->schema().try_bind(args, kwargs, nullptr)) return {*op, std::move(*bound)};
  }
  std::string refusals;
  for (const OpEntry* const op : candidates) {
    std::string reason;
    op->schema().try_bind(args, kwargs, &reason);
    refusals += fmt::format("\n  {}\n    {}", op->schema().text(), reason);
  }
  detail::fail<TypeError>("the arguments fit no overload of {}:{}", name, refusals);
}

Value Registry::call(std::string_view name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs) const {
  const BoundCall bound = bind(name, args, kwargs);
  return bound.op.call(bound.args);
}

const OpEntry* Registry::first_after(std::string_view name) const {
  const RegistryLock lock;
  auto next = state().entries.upper_bound(name);
  while (next != state_->entries.end() && next->second->is_private()) ++next;
  return next == state_->entries.end() ? nullptr : next->second;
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
