// A stream is an in-order queue; an event is the latest marker recorded into one.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "runtime/command_errors.hpp"
#include "runtime/device.hpp"
#include "runtime/host_calls.hpp"
#include "runtime/operations.hpp"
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
  time_ended_operations();
}

// Closed streams included. Unless it returns true, commands may still be running.
bool drain_all_streams(const Device& device);

// Runs a driver call that waits for queued work, and throws if any work that has ended has failed.
void await(Device& device, const auto& wait) try {
  refuse_wait_in_host_function();
  device.settle(wait);
  note_ended_commands(device);
  device.require_alive();
} catch (const Failure&) {
  // The caller may go on to free host memory that queued copies still use.
  if (device.is_lost() && !is_forked()) drain_all_streams(device);
  throw;
}

// A point in a stream. One without an event has been reached from the start.
struct Marker {
  Device* device = nullptr;
  cl::Event event;
  bool timed = false;

  [[nodiscard]] bool reached() const;
  void wait() const;
  [[nodiscard]] double seconds_since(const Marker& start) const;
};

// The point behind a stream's last command, where that is known without a new marker.
class KnownEnd {
public:
  explicit KnownEnd(Device& device) : marker_{&device, {}} {}

  // A command counts once it has been queued. So a count that was read before some call covers only earlier commands.
  [[nodiscard]] uint64_t commands() const { return commands_; }
  void count_command() { ++commands_; }
  void set(uint64_t commands, Marker marker);
  std::optional<Marker> get();

private:
  std::atomic<uint64_t> commands_ = 0;
  Mutex mutex_;
  uint64_t known_after_ = 0;
  Marker marker_;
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
  // For one who may put commands there at any time.
  const cl::CommandQueue& lend_queue();
  Workspace& workspace() { return workspace_; }

  // Calls enqueue(queue, event) for one command. The event may be null, and label() is called only for a timeline.
  void submit(const auto& label, const auto& enqueue) {
    if (!track_ && !may_hide_command_errors(device_) && !is_in_operation(*this)) {
      enqueue(queue(), nullptr);
      return end_.count_command();
    }
    const auto text = track_ ? std::optional(label()) : std::nullopt;
    cl::Event event;
    enqueue(queue(), &event);
    end_.count_command();
    add_to_operation(*this, track_, event);
    if (text) add_to_timeline(*track_, *text, event);
    if (may_hide_command_errors(device_)) unconfirmed_.add(std::move(event));
  }

  // The same for a copy to or from the host, whose own event may then serve as a marker.
  void submit_transfer(const auto& label, const auto& enqueue) {
    if (!avoids_markers()) return submit(label, enqueue);
    const uint64_t before = end_.commands();
    Marker end{&device_, {}};
    submit(label, [&](const cl::CommandQueue& queue, cl::Event* event) {
      enqueue(queue, &end.event);
      if (event != nullptr) *event = cl::Event(end.event);
    });
    end_.set(before + 1, std::move(end));
  }

  void flush();
  void sync();
  bool is_idle();
  // Waits even if the device is lost, and never throws. Unless it returns true, commands may still be running.
  bool drain() noexcept;
  Marker mark();
  void wait_for(const Marker& marker);

private:
  // On NVIDIA a marker is reached only after all kernels that were queued before it, on whatever stream.
  [[nodiscard]] bool avoids_markers() const { return device_.hardware().nvidia_sm > 0 && !kind_.timed && !is_lent_; }

  Device& device_;
  StreamKind kind_;
  std::string name_;
  std::optional<int> track_;
  cl::CommandQueue queue_;
  std::atomic<bool> is_lent_ = false;
  KnownEnd end_{device_};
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
