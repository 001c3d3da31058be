#include <utility>

#include "argand/backend/device.h"
#include "argand/core/check.h"
#include "argand/decomp/transfer.h"

namespace argand::backend {

namespace {

constinit thread_local DeviceChecks* outermost_checks = nullptr;

}  // namespace

DeviceChecks::DeviceChecks() {
  if (!outermost_checks) outermost_checks = this;
}

DeviceChecks::~DeviceChecks() {
  if (outermost_checks == this) outermost_checks = nullptr;
}

std::int32_t DeviceChecks::add(const Driver& driver, const OpEntry& op, Args args) {
  return add(driver, [&op, copies = std::vector<Value>(args.begin(), args.end())]() mutable {
    for (Value& arg : copies) arg = detail::map_tensors(arg, [](const Tensor& tensor) { return tensor.to(Device()); });
    op.call(copies);
  });
}

std::int32_t DeviceChecks::add(const Driver& driver, std::function<void()> refuse) {
  DeviceChecks& all = *outermost_checks;
  if (!flag_of(driver)) {
    const std::int32_t clear = 0;
    detail::Ref<detail::Storage> flag = detail::Storage::allocate(sizeof clear, &driver);
    driver.write(&clear, flag->start, sizeof clear);
    all.flags_.push_back(std::move(flag));
  }
  all.checks_.push_back({std::move(refuse), all.caller_});
  return static_cast<std::int32_t>(all.checks_.size());
}

void DeviceChecks::finish() {
  if (outermost_checks == this) settle();
}

std::optional<Location> DeviceChecks::flag_of(const Driver& driver) {
  if (!outermost_checks) return {};
  for (const detail::Ref<detail::Storage>& flag : outermost_checks->flags_) {
    if (flag->start.device == &driver) return flag->start;
  }
  return {};
}

void DeviceChecks::settle() {
  if (!outermost_checks) return;
  const std::vector<Check> checks = std::exchange(outermost_checks->checks_, {});
  for (const detail::Ref<detail::Storage>& flag : std::exchange(outermost_checks->flags_, {})) {
    const Driver& driver = *flag->start.device;
    const DeviceScope scope(Device::of(&driver));
    dispatch<Value>(detail::wait_for_device);
    std::int32_t failed = 0;
    driver.read(flag->start, &failed, sizeof failed);
    if (failed == 0) continue;
    const Check& check = checks[static_cast<std::size_t>(failed - 1)];
    try {
      const BackendScope host(Backend::host());
      check.refuse();
      detail::fail<DeviceError>("a check failed on {}, but passes on the host", driver.name());
    } catch (Error& error) {
      if (check.caller) detail::blame(error, check.caller->name());
      throw;
    }
  }
}

}  // namespace argand::backend
