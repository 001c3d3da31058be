#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "argand/core/storage.h"

namespace argand {

/// Where a tensor's memory is, and where ops on it run.
class Device {
 public:
  /// The host, "cpu".
  Device() = default;
  /// "cpu", "cuda", "cuda:1", "opencl", "opencl:1", or "gpu" for a real GPU where there is one and otherwise any
  /// device. Throws DeviceError if there is no such device.
  explicit Device(std::string_view name);
  static Device of(const backend::Driver* driver) {
    Device device;
    device.driver_ = driver;
    return device;
  }

  /// As in "cuda:0".
  std::string name() const;
  /// The hardware, as its driver calls it.
  std::string description() const;
  bool is_host() const { return driver_ == nullptr; }
  /// Null for the host.
  const backend::Driver* driver() const { return driver_; }

  /// Waits for all the work that has been queued on it.
  void synchronize() const;

  bool operator==(const Device&) const = default;

 private:
  const backend::Driver* driver_ = nullptr;
};

/// The host, and then each device whose driver loads.
std::vector<Device> devices();

/// The name and the description.
std::ostream& operator<<(std::ostream& out, const Device& device);

/// While it lives, ops on this thread that take no tensor, such as `zeros`, put their results on a device. Scopes nest.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

  /// That of the innermost scope, or the host. The dispatcher opens one around every call on a device.
  static Device current();

 private:
  Device outer_;
};

}  // namespace argand
