#include "runtime/timeline.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/node_lock.hpp"
#include "base/once.hpp"
#include "base/settings.hpp"

namespace clstream::core {
namespace {

using Clock = std::chrono::steady_clock;

// A host that gets this far ahead of a stream waits for it, which bounds the memory.
constexpr size_t max_pending_per_track = 8192;

struct Pending {
  TimelineLabel label;
  cl::Event event;
  Clock::time_point queued;
};

std::filesystem::path numbered(std::filesystem::path path, const auto& number) {
  return path.replace_extension(fmt::format("{}{}", number, path.extension().string()));
}

int open_to_write(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0)
    fail(CLSTREAM_INVALID_SETTING, "CLSTREAM_TRACE: cannot write {}: {}", path.string(), std::strerror(errno));
  return file;
}

// Some file systems have no locks. A lock of the node's lasts as long as the process.
bool is_locked_by_another(int file) {
  if (flock(file, LOCK_EX | LOCK_NB) == 0) return false;
  struct stat status {};
  if (errno == EWOULDBLOCK || fstat(file, &status) != 0) return true;
  auto& lock = immortal<std::optional<Descriptor>>();
  lock = try_node_lock(fmt::format("timeline-{}-{}", status.st_dev, status.st_ino));
  return !lock;
}

// A process that has inherited the setting finds the file locked, and takes one of its own.
int open_own_file() {
  const auto path = world_rank() ? numbered(settings().trace, *world_rank()) : settings().trace;
  int file = open_to_write(path);
  if (is_locked_by_another(file)) {
    close(file);
    file = open_to_write(numbered(path, fmt::format("pid{}", getpid())));
  }
  std::ignore = ftruncate(file, 0);  // a pipe has nothing to cut
  return file;
}

// Events go to the file as they end. Viewers accept a list without its closing bracket, so a crash loses little.
class Timeline {
public:
  void open() {
    file_ = open_own_file();
    // A child that was forked before any driver started may still work, but not on this timeline.
    pthread_atfork(nullptr, nullptr, [] { immortal<Timeline>().file_ = -1; });
    std::atexit([] { immortal<Timeline>().close(); });
  }

  int add_track(const std::string& name, int device) {
    const std::lock_guard lock(mutex_);
    const int track = ++last_track_;
    devices_of_tracks_[track] = device;
    name_track(track, fmt::format("{} (device {})", name.empty() ? "stream" : name, device));
    return track;
  }

  void add_command(int track, const TimelineLabel& label, const cl::Event& event) {
    std::unique_lock lock(mutex_);
    auto& pending = pending_[track];
    pending.push_back({label, event, Clock::now()});
    if (pending.size() < max_pending_per_track) return;
    const cl::Event halfway = pending[pending.size() / 2].event;
    lock.unlock();
    halfway.wait();
    collect();
  }

  // Each thread has a track, because the spans of one track must not overlap.
  void add_host_work(const TimelineLabel& label, double duration) {
    thread_local int track = 0;
    const double end = microseconds(Clock::now());
    const std::lock_guard lock(mutex_);
    if (track == 0) name_track(track = ++last_track_, "host");
    write_span(track, label, end - duration, duration);
  }

  void collect() {
    const std::lock_guard lock(mutex_);
    for (auto& [track, pending] : pending_) {
      while (!pending.empty() && pending.front().event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE) {
        const Pending command = std::move(pending.front());
        pending.pop_front();
        write_command(track, command);
      }
    }
    std::erase_if(pending_, [](const auto& entry) { return entry.second.empty(); });
    flush();
  }

private:
  [[nodiscard]] double microseconds(Clock::time_point time) const {
    return std::chrono::duration<double, std::micro>(time - origin_).count();
  }

  void write(nlohmann::json event) {
    event["pid"] = process_;
    unwritten_ +=
        std::exchange(separator_, ",\n") + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    if (unwritten_.size() > 1 << 16) flush();
  }

  // Not through stdio, whose buffer a forked child would write out once more.
  void flush() {
    for (std::string_view rest = unwritten_; file_ >= 0 && !rest.empty();) {
      const ssize_t written = ::write(file_, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) break;
      rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
    unwritten_.clear();
  }

  void name_track(int track, const std::string& name) {
    write({{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", {{"name", name}}}});
  }

  void write_span(int track, const TimelineLabel& label, double start, double duration) {
    nlohmann::json details = nlohmann::json::object();
    if (!label.shape.empty()) details["shape"] = label.shape;
    if (label.bytes > 0) details["bytes"] = label.bytes;
    if (label.flops > 0 && duration > 0) details["GFLOP/s"] = 1e-3 * label.flops / duration;
    write({{"ph", "X"},
           {"name", label.name},
           {"cat", label.category},
           {"tid", track},
           {"ts", start},
           {"dur", duration},
           {"args", details}});
  }

  // A device has a clock of its own. Its first command ties that to the host's.
  void write_command(int track, const Pending& command) try {
    const cl::Event& first = command.label.first() != nullptr ? command.label.first : command.event;
    const std::optional<DeviceTimes> times = device_times(first, command.event);
    if (!times) return;
    const auto tie =
        std::pair(command.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), microseconds(command.queued));
    const auto [device_origin, host_origin] = clocks_.try_emplace(devices_of_tracks_[track], tie).first->second;
    write_span(track, command.label,
               host_origin + 1e-3 * static_cast<double>(static_cast<cl_long>(times->start - device_origin)),
               1e-3 * static_cast<double>(times->end - times->start));
  } catch (const cl::Error&) {
    return;  // a failed command has no times, and must not hold up those behind it
  }

  void close() {
    if (getpid() != opener_) return;
    const std::lock_guard lock(mutex_);
    unwritten_ += "\n]\n";
    flush();
    ::close(std::exchange(file_, -1));
  }

  Mutex mutex_;
  int file_ = -1;
  std::string unwritten_ = "[";
  const char* separator_ = "\n";
  pid_t opener_ = getpid();
  int process_ = world_rank().value_or(0);
  Clock::time_point origin_ = Clock::now();
  int last_track_ = 0;
  std::map<int, int> devices_of_tracks_;
  std::map<int, std::deque<Pending>> pending_;
  std::map<int, std::pair<cl_ulong, double>> clocks_;
};

}  // namespace

std::optional<DeviceTimes> device_times(const cl::Event& first, const cl::Event& last) {
  const DeviceTimes times{first.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                          last.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  return times.start != 0 && times.start <= times.end ? std::optional(times) : std::nullopt;
}

bool has_timeline() {
  struct IsOpen : Once<bool> {};
  return immortal<IsOpen>().get([] { return !settings().trace.empty() && (immortal<Timeline>().open(), true); });
}

int add_timeline_track(const std::string& name, int device) { return immortal<Timeline>().add_track(name, device); }

void add_to_timeline(int track, const TimelineLabel& label, const cl::Event& event) noexcept try {
  immortal<Timeline>().add_command(track, label, event);
} catch (...) {
  return;  // the next wait reports a failed command, and a gap in the timeline must not fail the job
}

void add_host_work_to_timeline(const TimelineLabel& label, double seconds) {
  if (!is_forked() && has_timeline()) immortal<Timeline>().add_host_work(label, 1e6 * seconds);
}

void write_ended_commands() noexcept try {
  if (has_timeline()) immortal<Timeline>().collect();
} catch (...) {
  return;  // as above
}

}  // namespace clstream::core
