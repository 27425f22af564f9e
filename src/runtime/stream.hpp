// A stream is an in-order queue; an event is the latest marker recorded into one.
#pragma once

#include <memory>
#include <string>

#include "runtime/command_errors.hpp"
#include "runtime/device.hpp"
#include "runtime/timeline.hpp"
#include "runtime/workspace.hpp"

namespace clstream::core {

enum class Priority { normal, low, high };

struct StreamKind {
  Priority priority = Priority::normal;
  bool timed = false;  // not by default, as profiling queues keep a core busy on some drivers

  bool operator==(const StreamKind&) const = default;
};

// Also on a lost device, whose timeline should show what led up to the loss.
inline void note_ended_commands(Device& device) noexcept {
  UnconfirmedCommands::drop_all_ended(device);
  write_ended_commands();
}

// Closed streams included. Unless it returns true, commands may still be running.
bool drain_all_streams(const Device& device);

// Runs a driver call that waits for queued work, and throws if any work that has ended has failed.
void await(Device& device, const auto& wait) try {
  device.settle(wait);
  note_ended_commands(device);
  device.require_alive();
} catch (const Failure&) {
  // The caller may go on to free host memory that queued copies still use.
  if (device.is_lost() && !is_forked()) drain_all_streams(device);
  throw;
}

// A point in a stream. The default one has been reached from the start.
struct Marker {
  Device* device = nullptr;
  cl::Event event;
  bool timed = false;

  [[nodiscard]] bool reached() const;
  void wait() const;
  [[nodiscard]] double seconds_since(const Marker& start) const;
};

class Stream {
public:
  Stream(Device& device, StreamKind kind, std::string name = "internal");
  // An error may end a stream's scope while its commands still run, and they may be reading its workspace.
  ~Stream() { drain(); }

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] StreamKind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // Also puts it on the timeline, which the library's own short-lived streams would only clutter.
  void rename(std::string name);
  // Throws if the device is lost.
  const cl::CommandQueue& queue();
  Workspace& workspace() { return workspace_; }

  // Calls enqueue(queue, event) for one command. The event may be null, and label() is called only for a timeline.
  void submit(const auto& label, const auto& enqueue) {
    if (!track_ && !may_hide_command_errors(device_)) return static_cast<void>(enqueue(queue(), nullptr));
    const auto text = track_ ? std::optional(label()) : std::nullopt;
    cl::Event event;
    enqueue(queue(), &event);
    if (text) add_to_timeline(*track_, *text, event);
    if (may_hide_command_errors(device_)) unconfirmed_.add(std::move(event));
  }

  void flush();
  void sync();
  // Waits even if the device is lost, and never throws. Unless it returns true, commands may still be running.
  bool drain() noexcept;
  Marker mark();
  void wait_for(const Marker& marker);

private:
  Device& device_;
  StreamKind kind_;
  std::string name_;
  std::optional<int> track_;
  cl::CommandQueue queue_;
  UnconfirmedCommands unconfirmed_{device_};
  Workspace workspace_{*this};
};

class Event {
public:
  void record(Stream& stream);
  Marker marker();

private:
  Mutex mutex_;
  Marker marker_;
};

// Streams are recycled with their workspaces, because CP2K creates and destroys one per thread and multiplication.
std::shared_ptr<Stream> open_stream(Device& device, std::string name, StreamKind kind);
void close_stream(const std::shared_ptr<Stream>& stream);
const std::shared_ptr<Stream>& default_stream(Device& device);

// Closed streams included.
void sync_all_streams(Device& device);

}  // namespace clstream::core
