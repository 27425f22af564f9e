// A stream is an in-order queue; an event is the latest marker recorded into one.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "runtime/device.hpp"
#include "runtime/workspace.hpp"

namespace clstream {

enum class Priority { normal, low, high };

// A point in a stream. The default one has been reached from the start.
struct Marker {
  Device* device = nullptr;
  cl::Event event;

  [[nodiscard]] bool reached() const;
  void wait() const;
};

class Stream {
public:
  Stream(Device& device, Priority priority);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Priority priority() const { return priority_; }
  // Throws if the device is lost.
  const cl::CommandQueue& queue();
  Workspace& workspace() { return workspace_; }

  void flush();
  void sync();
  Marker mark();
  void wait_for(const Marker& marker);

  std::string name;

private:
  Device& device_;
  Priority priority_;
  cl::CommandQueue queue_;
  Workspace workspace_;
};

class Event {
public:
  void record(Stream& stream);
  Marker marker();

private:
  std::mutex mutex_;
  Marker marker_;
};

// Streams are recycled with their workspaces, because CP2K creates and destroys one per thread and multiplication.
std::shared_ptr<Stream> open_stream(Device& device, std::string name, Priority priority);
void close_stream(const std::shared_ptr<Stream>& stream);
const std::shared_ptr<Stream>& default_stream(Device& device);

// Closed streams included.
void sync_all_streams(Device& device);

}  // namespace clstream
