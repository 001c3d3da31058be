#pragma once

// What a backend with memory of its own needs besides its kernels.

#include <functional>
#include <string>
#include <vector>

#include "argand/core/driver.h"
#include "argand/dispatch/registry.h"

namespace argand::backend {

/// Makes `Device(name)`, `Device(name + ":1")` and so on mean the drivers that `find` gives, the best first. It runs
/// once, when one is first asked for, and throws DeviceError to say why there is none.
void add_runtime(const std::string& name, std::function<std::vector<const Driver*>()> find);

/// Registers the kernels that copy to and from a device and wait for it, which need only its driver.
void add_transfer_kernels(Registry& registry, const Driver& driver);

/// Checks on elements that run on a device. A kernel that finds a bad one stores its check's number in a flag, and
/// every later kernel does nothing while that is set. So the operands are still there when the host comes to say what
/// is wrong.
///
/// One that is made while another lives on the thread joins that one, which is how a compiled call waits only once.
class DeviceChecks {
 public:
  DeviceChecks();
  DeviceChecks(const DeviceChecks&) = delete;
  DeviceChecks& operator=(const DeviceChecks&) = delete;
  ~DeviceChecks();

  /// The number, from 1, of a check that fails just if `op` throws for host copies of `args`.
  std::int32_t add(const Driver& driver, const OpEntry& op, Args args);
  /// The same for one whose error `refuse` throws. It runs on the host, once the device has stopped.
  std::int32_t add(const Driver& driver, std::function<void()> refuse);
  /// The op that the errors of the next checks name.
  void blame(const OpEntry* caller) { caller_ = caller; }
  /// Unless it has joined another, it waits and throws the first failure.
  void finish();

  /// Where the int32 flag of this thread's checks on a device is, if there are any.
  static std::optional<Location> flag_of(const Driver& driver);
  /// Waits for this thread's checks now, as before a copy that the flag would not hold back.
  static void settle();

 private:
  struct Check {
    std::function<void()> refuse;
    const OpEntry* caller;
  };

  std::vector<Check> checks_;
  std::vector<detail::Ref<detail::Storage>> flags_;  // One for each device.
  const OpEntry* caller_ = nullptr;
};

}  // namespace argand::backend
