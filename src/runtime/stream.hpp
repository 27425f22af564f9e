// A stream is an in-order queue of the driver's, and a backlog in front of it. While a host function is pending, the
// stream is held: later work stays in the backlog, so that nothing in the driver ever waits for the host.
// Once the queue is lent, others put commands there which no backlog can hold. So each step of the backlog then stops
// it with a user event, and puts its own commands in a second queue.
#pragma once

#include "runtime/backlog.hpp"
#include "runtime/marker.hpp"
#include "runtime/pinned_ring.hpp"
#include "runtime/pool.hpp"
#include "runtime/summary.hpp"
#include "runtime/timeline.hpp"

namespace clstream::core {

enum class Priority { normal, low, high };

struct StreamKind {
  Priority priority = Priority::normal;
  bool timed = false;  // not by default, as profiling queues keep a core busy on some drivers

  bool operator==(const StreamKind&) const = default;
};

// The point behind a stream's last command, where that is known without a new marker.
class KnownEnd {
public:
  explicit KnownEnd(Device& device) : marker_{&device, {}} {}

  // A command counts once it has been queued. So a count that was read before some call covers only earlier commands.
  [[nodiscard]] uint64_t commands() const { return commands_; }
  void count_command() { ++commands_; }
  void set(uint64_t commands, Marker marker) {
    const std::lock_guard lock(mutex_);
    known_after_ = commands;
    std::swap(marker_, marker);
  }
  std::optional<Marker> get() {
    const std::lock_guard lock(mutex_);
    return known_after_ == commands_ ? std::optional(marker_) : std::nullopt;
  }

private:
  std::atomic<uint64_t> commands_ = 0;
  Mutex mutex_;
  uint64_t known_after_ = 0;
  Marker marker_;
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
  Stream(Device& device, StreamKind kind, std::string name = "internal");
  // An error may end a stream's scope while its commands still run, and they may be using its pinned memory.
  ~Stream() { drain(); }

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] StreamKind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // Also puts it on the timeline, which the library's own short-lived streams would only clutter.
  void rename(std::string name);
  // Throws if the device is lost.
  const cl::CommandQueue& queue() {
    device_.require_alive();
    return queue_of_this_thread();
  }
  // For one who may put commands there at any time.
  const cl::CommandQueue& lend_queue();
  [[nodiscard]] bool is_lent() const { return callers_queue_ != backlogs_queue_; }
  Pool<Scratch::Memory>& spare_scratch() { return spare_scratch_; }
  PinnedRing& ring() { return ring_; }

  [[nodiscard]] bool is_held() const { return !backlog_->is_empty(); }
  // Has the stream's thread take the step, which must own what it uses. It is left out on a lost device, and its
  // failure loses the device, since the call that queued it has succeeded. `bytes` is the size of its data.
  void hold(std::function<void()> step, size_t bytes = 0);
  // Takes the step at once, unless the stream is held.
  void in_turn(auto step) { is_held() ? hold(std::move(step)) : step(); }
  // The function runs after the work before it has ended, and holds the stream until it has been destroyed.
  void call(std::function<void()> function);

  // In its turn, calls enqueue(queue, event) for one command. The event may be null, and label() is called only for a
  // timeline. Both must own what they use.
  void submit(const auto& label, const auto& enqueue) {
    if (is_held()) return hold([=, this] { submit_now(label, enqueue); });
    submit_now(label, enqueue);
  }
  // The same for a copy to or from the host, whose own event may then serve as a marker.
  void submit_transfer(const auto& label, const auto& enqueue) {
    if (is_held()) return hold([=, this] { submit_transfer_now(label, enqueue); });
    submit_transfer_now(label, enqueue);
  }
  // The same, and waits for its end.
  // Even a blocking write may return once the driver has a copy of its own, before other streams can see the data.
  void transfer_and_wait(const auto& label, const auto& enqueue) {
    sync_after([&] { submit_now(label, enqueue); });
  }
  // For a caller whose turn it is.
  void submit_now(const auto& label, const auto& enqueue) {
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
  void submit_transfer_now(const auto& label, const auto& enqueue) {
    if (!avoids_markers()) return submit_now(label, enqueue);
    const uint64_t before = end_.commands();
    Marker end{&device_, {}};
    submit_now(label, [&](const cl::CommandQueue& queue, cl::Event* event) {
      enqueue(queue, &end.event);
      if (event != nullptr) *event = cl::Event(end.event);
    });
    end_.set(before + 1, std::move(end));
  }

  void flush();
  void sync() {
    sync_after([] {});
  }
  // Waits for the commands that the driver has got, and so for no host function.
  void finish_commands();
  bool is_idle();
  // Never queues a command to find out.
  bool is_known_to_be_idle();
  // Waits even if the device is lost, and never throws. Unless it returns true, commands may still be running.
  bool drain() noexcept;
  Marker mark();
  void wait_for(const Marker& marker);

private:
  class QueueStop;

  // On NVIDIA a marker is reached only after all kernels that were queued before it, on whatever stream.
  [[nodiscard]] bool avoids_markers() const { return device_.hardware().nvidia_sm > 0 && !kind_.timed && !is_lent(); }
  [[nodiscard]] const cl::CommandQueue& queue_of_this_thread() const {
    return backlog_->is_on_this_thread() ? *backlogs_queue_ : *callers_queue_;
  }
  void add_step(std::function<void()> step, size_t bytes, std::shared_ptr<QueueStop> stop);
  void take_step(const std::function<void()>& step, const QueueStop* stop) noexcept;
  void sync_after(const auto& last_step) {
    uint64_t before = 0;
    await(device_, [&] {
      backlog_->wait();
      last_step();
      before = end_.commands();
      queue().finish();
    });
    end_.set(before, {&device_, {}});
  }
  Marker mark_now();
  void wait_now(const Marker& marker);

  Device& device_;
  StreamKind kind_;
  std::string name_;
  std::optional<int> track_;
  cl::CommandQueue first_queue_, second_queue_;
  std::atomic<const cl::CommandQueue*> callers_queue_ = &first_queue_;
  std::atomic<const cl::CommandQueue*> backlogs_queue_ = &first_queue_;
  Mutex holding_mutex_;  // so that steps and their stops have one order
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
  KnownEnd end_{device_};
  UnconfirmedCommands unconfirmed_{device_};
  Pool<Scratch::Memory> spare_scratch_;
  PinnedRing ring_{*this};
};

}  // namespace clstream::core
