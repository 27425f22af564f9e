#include "runtime/device.hpp"

#include "base/log.hpp"
#include "base/thread.hpp"
#include "runtime/host_signals.hpp"
#include "runtime/selection.hpp"
#include "runtime/summary.hpp"

namespace clstream::core {
namespace {

std::atomic<Device*> process_default = nullptr;
thread_local Device* thread_default = nullptr;

std::deque<Device> find_visible_devices() {
  const DeviceWish& wish = settings().device;
  const std::vector<Hardware> present = discover_hardware([&](const auto& head) { return is_met_by(head, wish); });
  std::deque<Device> devices;
  for (const int index : select_devices(present, wish)) {
    devices.emplace_back(present[index], static_cast<int>(devices.size()));
  }
  if (!devices.empty()) explain_unused_gpus(present, devices.front().hardware(), wish);
  return devices;
}

cl::Context create_context(const Hardware& hardware) {
  try {
    return {hardware.handle};
  } catch (const cl::Error& error) {
    if (!hardware.is_gpu() || error.err() == CL_OUT_OF_HOST_MEMORY) throw;
    fail(CLSTREAM_NO_DEVICE,
         "cannot open {} (OpenCL error {}). A GPU in exclusive mode admits one process, and MPS does not serve OpenCL: "
         "run one rank per GPU, or ask for the default compute mode (nvidia-smi -c DEFAULT)",
         hardware.name, error.err());
  }
}

int device_count_or_fail() {
  if (visible_devices().empty() && has_pocl()) {
    fail(CLSTREAM_NO_DEVICE,
         "no OpenCL device was found. PoCL is installed, but offers none: it needs a folder with space for its cache, "
         "which TMPDIR can name, and POCL_DEVICES unset or naming one of its drivers");
  }
  if (visible_devices().empty()) {
    fail(CLSTREAM_NO_DEVICE,
         "no OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU "
         "(Debian and Ubuntu: apt install pocl-opencl-icd)");
  }
  return static_cast<int>(visible_devices().size());
}

Device& device_by_rank() {
  static const int rank = node_local_rank().value_or(0);
  return visible_devices()[rank % device_count_or_fail()];
}

}  // namespace

Device::Device(Hardware hardware, int index)
    : hardware_(std::move(hardware)),
      info_{.name = hardware_.name.c_str(),
            .vendor = hardware_.vendor.c_str(),
            .platform = hardware_.platform.c_str(),
            .driver = hardware_.driver.c_str(),
            .memory_bytes = hardware_.memory_bytes,
            .index = index,
            .compute_units = hardware_.compute_units,
            .is_gpu = hardware_.is_gpu() ? 1 : 0,
            .has_fp64 = hardware_.fp64 ? 1 : 0} {}

const Device::Connection& Device::connection() {
  require_alive();
  return connection_.get([&] {
    const TrapsSuspended quiet;
    const SignalsBlocked blocked;
    const HandlersKept handlers;
    const cl::Context context = create_context(hardware_);
    if (wants(Detail::summary)) say("device {}: {} ({})", index(), hardware_.name, hardware_.platform);
    note_memory_in_use(0);  // so that even an idle rank has a summary
    return Connection{context, cl::CommandQueue(context, hardware_.handle)};
  });
}

const Failure& Device::mark_lost(const Failure& cause) {
  return loss_.get([&] {
    return Failure(CLSTREAM_DEVICE_LOST,
                   fmt::format("work on {} failed, and its results are lost: {}. If an offset may be out of range, "
                               "CLSTREAM_CHECK=1 finds it",
                               hardware_.name, cause.what()));
  });
}

void Device::require_alive() {
  refuse_if_forked();
  if (is_lost()) lose({CLSTREAM_DEVICE_LOST, ""});
}

std::deque<Device>& visible_devices() {
  auto& devices = immortal<Once<std::deque<Device>>>();
  if (!devices.ready()) settings(), note_later_forks();
  return devices.get(find_visible_devices);
}

Device& device_at(int index) {
  const int count = device_count_or_fail();
  require(index >= 0 && index < count, "there is no device {}: the visible ones are 0 to {}", index, count - 1);
  return visible_devices()[index];
}

Device& default_device() {
  if (thread_default != nullptr) return *thread_default;
  Device* chosen = process_default;
  return chosen != nullptr ? *chosen : device_by_rank();
}

bool is_default_device_chosen() { return process_default != nullptr; }

void set_default_device(Device& device) {
  thread_default = &device;
  // Hosts repeat this call from every thread, all the time; a load does not make the cores fight for the line.
  if (process_default != &device) process_default = &device;
}

}  // namespace clstream::core
