#include <ostream>
#include <utility>

#include "argand/core/device.h"
#include "argand/core/driver.h"

namespace argand {

namespace {

constinit thread_local Device scoped_device;

}  // namespace

constinit std::atomic<const backend::Driver*> detail::newest_driver{};

void backend::Driver::publish() {
  older_ = detail::newest_driver.load();
  while (!detail::newest_driver.compare_exchange_weak(older_, this)) continue;
}

std::string Device::name() const { return driver_ ? driver_->name() : "cpu"; }

std::string Device::description() const { return driver_ ? driver_->description() : "the host"; }

std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << device.name() << " (" << device.description() << ')';
}

DeviceScope::DeviceScope(const Device& device) : outer_(std::exchange(scoped_device, device)) {}

DeviceScope::~DeviceScope() { scoped_device = outer_; }

Device DeviceScope::current() { return scoped_device; }

}  // namespace argand
