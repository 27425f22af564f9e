// The driver's queue behind a stream. Once that is lent, strangers put commands there which no backlog can hold. So
// each step of the backlog then stops it with a user event, and puts its own commands in a second queue.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/device.hpp"

namespace clstream::core {

enum class Priority { normal, low, high };

struct StreamKind {
  Priority priority = Priority::normal;
  bool timed = false;  // not by default, as profiling queues keep a core busy on some drivers

  bool operator==(const StreamKind&) const = default;
};

// Later commands of the queue wait for as long as this lives.
class QueueStop {
public:
  QueueStop(Device& device, const cl::CommandQueue& queue);
  ~QueueStop() { clSetUserEventStatus(lifted_(), CL_COMPLETE); }
  QueueStop(const QueueStop&) = delete;
  QueueStop& operator=(const QueueStop&) = delete;

  void await_earlier_commands() const { reached_.wait(); }

private:
  cl::Event reached_;
  cl::UserEvent lifted_;
};

class Queues {
public:
  Queues(Device& device, StreamKind kind);

  [[nodiscard]] const cl::CommandQueue& of_callers() const { return *of_callers_; }
  [[nodiscard]] const cl::CommandQueue& of_backlog() const { return *of_backlog_; }
  [[nodiscard]] bool is_lent() const { return of_callers_ != of_backlog_; }

  // Whoever is using the first queue keeps it. If that is the backlog, it must end the stop that this returns.
  std::shared_ptr<QueueStop> lend(bool has_backlog);
  // For the next step of the backlog. Null unless the queue is lent.
  std::shared_ptr<QueueStop> stop_strangers();

private:
  Device& device_;
  StreamKind kind_;
  cl::CommandQueue first_;
  cl::CommandQueue second_;
  std::atomic<const cl::CommandQueue*> of_callers_ = &first_;
  std::atomic<const cl::CommandQueue*> of_backlog_ = &first_;
};

}  // namespace clstream::core
