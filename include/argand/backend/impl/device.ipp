#include <algorithm>
#include <charconv>
#include <mutex>

#include "argand/backend/device.h"
#include "argand/backend/writers.h"
#include "argand/core/check.h"
#include "argand/core/cuda.h"
#include "argand/core/system.h"
#include "argand/decomp/transfer.h"

namespace argand {

namespace {

using backend::Driver;

class DeviceRuntime {
 public:
  DeviceRuntime(std::string name, std::function<std::vector<const Driver*>()> find)
      : name_(std::move(name)), find_(std::move(find)) {}

  const std::string& name() const { return name_; }

  const std::vector<const Driver*>& drivers() {
    std::call_once(found_, [&] {
      try {
        drivers_ = find_();
      } catch (const DeviceError& error) {
        failure_ = error.reason();
      }
    });
    return drivers_;
  }

  std::string summary() {
    std::string list;
    for (const Driver* const driver : drivers()) list += (list.empty() ? "" : ", ") + driver->name();
    return list.empty() ? name_ + ": " + failure_ : fmt::format("{} has {}", name_, list);
  }

 private:
  std::string name_;
  std::function<std::vector<const Driver*>()> find_;
  std::once_flag found_;
  std::vector<const Driver*> drivers_;
  std::string failure_ = "it has no device";
};

std::vector<DeviceRuntime*>& added_runtimes() {
  return detail::made_once([] { return std::vector<DeviceRuntime*>(); });
}

std::vector<DeviceRuntime*> device_runtimes() {
  default_registry();  // Filling it adds the built-in ones.
  const detail::ForkSafeLock<DeviceRuntime> lock;
  return added_runtimes();
}

const Driver* best_driver() {
  const Driver* first = nullptr;
  std::string reasons;
  for (DeviceRuntime* const runtime : device_runtimes()) {
    for (const Driver* const driver : runtime->drivers()) {
      if (driver->is_gpu()) return driver;
      if (!first) first = driver;
    }
    reasons += "; " + runtime->summary();
  }
  ARGAND_CHECK(first, DeviceError, "there is no GPU{}", reasons);
  return first;
}

void copy_planes_across(const Tensor& self, const Tensor& /*self*/, const Tensor& src, bool non_blocking) {
  backend::DeviceChecks::settle();
  const int64_t bytes = src.numel() * detail::plane_size(src.dtype());
  for (int plane = 0; plane < detail::plane_count(src.dtype()); ++plane) {
    const detail::Location to = detail::location_of(self, plane);
    const detail::Location from = detail::location_of(src, plane);
    detail::CudaAccess* const cuda = non_blocking ? (to.device ? to : from).device->cuda() : nullptr;
    if (cuda && cuda->is_pinned((to.device ? from : to).address())) {
      cuda->start_copy(from, to, bytes);
    } else {
      to.device ? to.device->write(from.address(), to, bytes) : from.device->read(from, to.address(), bytes);
    }
  }
}

}  // namespace

Driver::Driver(std::string name, std::string description, bool is_gpu)
    : name_(std::move(name)), description_(std::move(description)), is_gpu_(is_gpu), backend_(Backend::define(name_)) {
  backend_.attachments().has_device = true;
}

void backend::add_runtime(const std::string& name, std::function<std::vector<const Driver*>()> find) {
  detail::check_lasts("a runtime");
  const detail::ForkSafeLock<DeviceRuntime> lock;
  const auto is_taken = [&](const DeviceRuntime* runtime) { return runtime->name() == name; };
  ARGAND_CHECK(!name.empty() && name != "cpu" && name != "gpu" && name.find(':') == std::string::npos &&
                   std::ranges::none_of(added_runtimes(), is_taken),
               ValueError, "a runtime cannot be called '{}'; choose a name that is not taken and has no colon", name);
  added_runtimes().push_back(new DeviceRuntime(name, std::move(find)));
}

void backend::add_transfer_kernels(Registry& registry, const Driver& driver) {
  const Writers writers(registry, driver.name());
  writers.real_and_complex({detail::upload_, detail::download_}, copy_planes_across);
  registry.register_kernel(detail::wait_for_device, driver.name(), [&driver] { driver.synchronize(); });
}

Device::Device(std::string_view name) {
  if (name == "cpu") return;
  if (name == "gpu") {
    driver_ = best_driver();
    return;
  }
  const std::string_view prefix = name.substr(0, name.find(':'));
  const std::string_view digits = prefix == name ? "0" : name.substr(prefix.size() + 1);
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  std::string known = "cpu, gpu";
  for (DeviceRuntime* const runtime : device_runtimes()) {
    known += ", " + runtime->name();
    if (runtime->name() != prefix || error != std::errc() || end != digits.data() + digits.size()) continue;
    ARGAND_CHECK(number < runtime->drivers().size(), DeviceError, "there is no device '{}'; {}", name,
                 runtime->summary());
    driver_ = runtime->drivers()[number];
    return;
  }
  detail::fail<DeviceError>(
      "'{}' names no device; the names are {}, and those of the runtimes may have a number, as in cuda:1", name, known);
}

void Device::synchronize() const {
  const DeviceScope scope(*this);
  if (!is_host()) dispatch<Value>(detail::wait_for_device);
}

std::vector<Device> devices() {
  std::vector<Device> all(1);
  for (DeviceRuntime* const runtime : device_runtimes()) {
    for (const Driver* const driver : runtime->drivers()) all.push_back(Device::of(driver));
  }
  return all;
}

}  // namespace argand
