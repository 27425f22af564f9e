// A driver may end a command in error and still let clFinish and later markers succeed. Only the command's own event
// tells, so those are kept until they have been seen to end well.
#pragma once

#include "runtime/device.hpp"

namespace clstream::core {

// Not NVIDIA's, where a failed command fails every later wait, and an event adds half to the cost of a launch.
inline bool may_hide_command_errors(const Device& device) { return device.hardware().nvidia_sm == 0; }

// Throws cl::Error if the command has failed.
bool has_ended(const cl::Event& event);

// Those of one stream. If one is found to have failed, the device is marked as lost.
class UnconfirmedCommands {
public:
  explicit UnconfirmedCommands(Device& device);
  ~UnconfirmedCommands();

  void add(cl::Event event) noexcept;
  // Of every stream, since one may have waited for another.
  static void drop_all_ended(const Device& device) noexcept;
  // Waits for the commands that the driver has got, on all streams of a device that keeps their events.
  static void finish_all(Device& device);

private:
  void drop_ended();

  Device& device_;
  Mutex mutex_;  // lock 6, after that of the device's list of us
  std::deque<cl::Event> events_;
};

}  // namespace clstream::core
