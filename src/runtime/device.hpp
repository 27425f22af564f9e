// The visible devices, and which of them a thread uses when it names none.
#pragma once

#include <deque>

#include "base/settings.hpp"
#include "runtime/hardware.hpp"

namespace clstream::core {

class Device {
public:
  Device(Hardware hardware, int index);

  [[nodiscard]] const Hardware& hardware() const { return hardware_; }
  [[nodiscard]] const clstream_device_info& info() const { return info_; }
  [[nodiscard]] int index() const { return info_.index; }

  // The device is opened by the first call of either, so that a rank leaves its neighbours' GPUs alone.
  const cl::Context& context() { return connection().context; }
  // For the runtime's own short commands, which must not wait behind the host's work.
  const cl::CommandQueue& service_queue() { return connection().service_queue; }

  // Runs a driver call that waits for or submits queued work. If it fails, nobody knows which commands have run, so
  // the device is lost for good: a later wait must not report that work as done.
  void settle(const auto& call) try {
    require_alive();
    call();
  } catch (const cl::Error&) {
    lose(current_failure());
  }
  // The first cause stands.
  const Failure& mark_lost(const Failure& cause);
  [[noreturn]] void lose(const Failure& cause) { throw Failure(mark_lost(cause)); }
  void require_alive() {
    refuse_if_forked();
    if (is_lost()) lose({CLSTREAM_DEVICE_LOST, ""});
  }
  // On NVIDIA a kernel that has crashed fails every later build and launch too, and then those are not to blame.
  void require_no_crash() {
    settle([&] { service_queue().finish(); });
  }
  [[nodiscard]] bool is_lost() const { return loss_.ready(); }

private:
  struct Connection {
    cl::Context context;
    cl::CommandQueue service_queue;
  };
  const Connection& connection();

  Hardware hardware_;
  clstream_device_info info_;
  Once<Connection> connection_;
  Once<Failure> loss_;
};

// Indices into `present`, which is ranked. Throws if there are devices, but the wish matches none.
std::vector<int> select_devices(const std::vector<Hardware>& present, const DeviceWish& wish);
// Why a device that is present is not among the selected ones.
std::string why_not_selected(const Hardware& device, const Hardware& best_selected, const DeviceWish& wish);

std::deque<Device>& visible_devices();
Device& device_at(int index);
// The one that this thread chose, else the one that any thread chose last, else the one for this rank of the node.
Device& default_device();
void set_default_device(Device& device);
bool is_default_device_chosen();

// The one State that belongs to a device. Each part of the library keeps its own, out of the others' sight.
template <class State>
State& state_of(const Device& device) {
  static auto* const states = new std::deque<State>(visible_devices().size());
  return (*states)[device.index()];
}

}  // namespace clstream::core
