#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

namespace argand {
namespace backend {
class Fuser;
struct Tuning;
}  // namespace backend

namespace detail {

/// What a backend has besides kernels.
struct Attachments {
  std::atomic<const backend::Fuser*> fuser{};
  std::atomic<const backend::Tuning*> tuning{};
  std::atomic<bool> has_device{};
};

}  // namespace detail

/// The name under which a registry keeps a set of kernels. "cpu" is the default; "reference" has only the
/// CPU's kernels for the primitives. Backends live as long as the process.
class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  /// The backend of that name, made if need be. Registering a kernel does this too.
  static const Backend& define(std::string_view name);
  /// Records a backend that could not be loaded. Using it throws NotImplementedError with `reason`.
  static const Backend& define_failed(std::string_view name, std::string_view reason);
  /// Throws ValueError for an unknown name.
  static const Backend& get(std::string_view name);
  static std::vector<std::string> names();
  /// The default one, "cpu".
  static const Backend& host();
  /// That of the current device. For the host, it is that of this thread's innermost `BackendScope`, or "cpu".
  static const Backend& current();

  const std::string& name() const { return name_; }
  /// Why it failed to load; empty if it did not.
  const std::string& failure() const { return failure_; }
  detail::Attachments& attachments() const { return attachments_; }

 private:
  Backend(std::string_view name, std::string_view failure, const Backend* next)
      : name_(name), failure_(failure), next_(next) {}
  static const Backend& add(std::string_view name, std::string_view failure);
  static const Backend* find(const Backend* first, std::string_view name);

  std::string name_;
  std::string failure_;
  const Backend* next_;
  mutable detail::Attachments attachments_;
};

/// Sends this thread's calls on the host to a backend for as long as it lives. Scopes nest.
class BackendScope {
 public:
  explicit BackendScope(const Backend& backend);
  explicit BackendScope(std::string_view name) : BackendScope(Backend::get(name)) {}
  BackendScope(const BackendScope&) = delete;
  BackendScope& operator=(const BackendScope&) = delete;
  ~BackendScope();

 private:
  const Backend* outer_;
};

}  // namespace argand
