#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/op.h"

namespace argand {

/// The ops that a registration is for: a name, a declaration, or a braced list of either. A declaration
/// defines its op if the registry lacks it, and always means that one overload.
class OpNames {
 public:
  struct Name {
    Name(const char* text) : name(text) {}
    Name(std::string text) : name(std::move(text)) {}
    Name(const Op& op) : name(op.name()), declaration(&op) {}

    std::string name;
    const Op* declaration = nullptr;
  };

  template <std::convertible_to<Name> T>
  OpNames(const T& name) : OpNames({Name(name)}) {}
  OpNames(std::initializer_list<Name> names);

  const std::vector<Name>& names() const { return names_; }

 private:
  std::vector<Name> names_;
};

struct RegisterOptions {
  bool keep_first = false;      ///< If the slot is filled, warn and keep what is there instead of throwing.
  bool exact_overload = false;  ///< A name without an overload means only the op of just that name.
  bool replace = false;         ///< If the slot is filled, take its place.
};

namespace detail {

/// A definition, or else the filling of some slots.
struct RegistryChange {
  Ref<RegistryData> registry;
  const OpEntry* defined = nullptr;
  const Implementation* implementation = nullptr;
};

/// While it lives, this thread's registrations are listed in `changes`. With null they are the library's own.
class Registering {
 public:
  explicit Registering(std::vector<RegistryChange>* changes);
  Registering(const Registering&) = delete;
  Registering& operator=(const Registering&) = delete;
  ~Registering();

  static bool is_built_in();
  /// Null unless a `Registration` is being made.
  static std::vector<RegistryChange>* changes();

 private:
  std::vector<RegistryChange>* changes_;
  const Registering* outer_;
};

/// Throws ValueError while a `Registration` is being made, since that could not take `what` back.
void check_lasts(const char* what);

}  // namespace detail

/// Maps op names to kernels, rules and decompositions. Threads may register while others call.
/// A registration that throws has filled no slot.
class Registry {
 public:
  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  const OpEntry& define(std::string_view schema, std::string_view doc = "", const DefineOptions& options = {});

  /// A kernel for real calls. If the op has a meta function, that has checked the arguments already.
  void register_kernel(const OpNames& ops, std::string_view backend, const Function& kernel,
                       const RegisterOptions& options = {});
  /// A kernel for complex calls, which comes before the complex rule.
  void register_complex_kernel(const OpNames& ops, std::string_view backend, const Function& kernel,
                               const RegisterOptions& options = {});
  /// The function that checks a call and gives its result as meta tensors, reading no elements.
  void register_meta(const OpNames& ops, const Function& meta, const RegisterOptions& options = {});
  /// The op in terms of other ops, for real and complex input alike. A name without an overload covers all overloads.
  void register_decomposition(const OpNames& ops, const Function& body, const RegisterOptions& options = {});

  /// The op of exactly that name, or null. Here and in calls, the overload `default` is the one with no suffix.
  const OpEntry* find(std::string_view name) const;
  /// The same, but an unknown name throws NotImplementedError with the nearest ones.
  const OpEntry& at(std::string_view name) const;
  /// The ops that `name` may mean: one if it has an overload, and otherwise all, in order of definition.
  std::vector<const OpEntry*> overloads(std::string_view name) const;
  /// The names of the primitives for which `backend` lacks a real kernel, or a complex one that no rule replaces.
  std::vector<std::string> missing_primitives(std::string_view backend) const;

  struct BoundCall {
    const OpEntry& op;
    std::vector<Value> args;
  };
  /// Picks the first overload that the arguments fit, and fills in its defaults.
  BoundCall bind(std::string_view name, const std::vector<Value>& args, const std::vector<Keyword>& kwargs = {}) const;
  Value call(std::string_view name, const std::vector<Value>& args = {}, const std::vector<Keyword>& kwargs = {}) const;

  /// Walks the public ops in order of name.
  class Iterator {
   public:
    using value_type = OpEntry;
    using difference_type = std::ptrdiff_t;

    const OpEntry& operator*() const { return *entry_; }
    const OpEntry* operator->() const { return entry_; }
    Iterator& operator++();
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator&) const = default;

   private:
    friend class Registry;
    const OpEntry* entry_ = nullptr;
  };
  Iterator begin() const;
  Iterator end() const { return {}; }

  /// Not public: what the `register_` functions have in common. `backend` is for kernels.
  void fill(const OpNames& ops, detail::SlotKind kind, std::string_view backend,
            const detail::Implementation& implementation, const RegisterOptions& options = {});

 private:
  friend class Op;
  friend class Registration;
  struct State;

  State& state() const;
  const OpEntry* first_after(std::string_view name) const;

  State* state_;
};

/// Owns definitions and registrations, and takes them back at its end, as a plugin must before it is unloaded.
class Registration {
 public:
  Registration() = default;
  /// Calls `add`, and owns all that it defines and registers on this thread. If it throws, nothing stays.
  template <std::invocable F>
  explicit Registration(F add) : Registration() {
    const detail::Registering scope(&changes_);
    add();
  }
  Registration(Registration&& other) noexcept { changes_.swap(other.changes_); }
  Registration& operator=(Registration&& other) noexcept {
    Registration(std::move(other)).changes_.swap(changes_);
    return *this;
  }
  ~Registration() { undo(); }

  /// Destroys the bodies, and brings back what they replaced. Functions that were compiled from them are traced again.
  void undo() noexcept;

 private:
  std::vector<detail::RegistryChange> changes_;
};

/// The registry of the built-in ops, which typed functions call into.
Registry& default_registry();

/// Calls an op of the default registry by name: `call("aten::add.Tensor", {a, b}, {{"alpha", 2}})`.
inline Value call(std::string_view name, const std::vector<Value>& args = {}, const std::vector<Keyword>& kwargs = {}) {
  return default_registry().call(name, args, kwargs);
}

/// The route that a call takes, and under it the calls that its rule or decomposition makes. It computes nothing.
std::string explain(const Registry& registry, std::string_view name, const std::vector<Value>& args = {},
                    const std::vector<Keyword>& kwargs = {});
inline std::string explain(std::string_view name, const std::vector<Value>& args = {},
                           const std::vector<Keyword>& kwargs = {}) {
  return explain(default_registry(), name, args, kwargs);
}

}  // namespace argand
