#include "runtime/timeline.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <deque>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/stopwatch.hpp"

namespace clstream::core {
namespace {

// A host that gets this far ahead of a stream waits for it, which bounds the memory.
constexpr size_t max_pending_per_track = 8192;

int timeline_file = -1;

struct Pending {
  TimelineLabel label;
  cl::Event event;
  double queued;  // in microseconds of the timeline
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

// Since the first call.
double microseconds_so_far() {
  static const Stopwatch watch;
  return 1e6 * watch.seconds();
}

// Events go to the file as they end. Viewers accept a list without its closing bracket, so a crash loses little.
struct Timeline {
  std::string unwritten = "[";
  const char* separator = "\n";
  int process = world_rank().value_or(0);
  std::vector<int> devices_of_tracks{-1};  // tracks count from 1, and those of the host have -1
  std::map<int, std::deque<Pending>> pending;
  std::map<int, std::pair<cl_ulong, double>> clocks;

  static auto lock() { return immortal<Locked<Timeline>>().lock(); }

  void write(nlohmann::json event) {
    event["pid"] = process;
    unwritten += std::exchange(separator, ",\n") + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    if (unwritten.size() > 1 << 16) flush();
  }

  // Not through stdio, whose buffer a forked child would write out once more.
  void flush() {
    const auto write_part = [](const char* text, size_t bytes) { return ::write(timeline_file, text, bytes); };
    if (timeline_file >= 0) transfer_all(write_part, unwritten.data(), unwritten.size());
    unwritten.clear();
  }

  int add_track(const std::string& name, int device) {
    const int track = static_cast<int>(devices_of_tracks.size());
    devices_of_tracks.push_back(device);
    write({{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", {{"name", name}}}});
    return track;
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
    const auto tie = std::pair(command.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), command.queued);
    const auto [device_origin, host_origin] = clocks.try_emplace(devices_of_tracks[track], tie).first->second;
    write_span(track, command.label,
               host_origin + 1e-3 * static_cast<double>(static_cast<cl_long>(times->start - device_origin)),
               1e-3 * static_cast<double>(times->end - times->start));
  } catch (const cl::Error&) {
    return;  // a failed command has no times, and must not hold up those behind it
  }
};

void open_timeline() {
  microseconds_so_far();  // starts the clock
  timeline_file = open_own_file();
  static const pid_t opener = getpid();
  // A child that was forked before any driver started may still work, but not on this timeline.
  pthread_atfork(nullptr, nullptr, [] { timeline_file = -1; });
  std::atexit([] {
    if (getpid() != opener) return;
    const auto timeline = Timeline::lock();
    timeline->unwritten += "\n]\n";
    timeline->flush();
    close(std::exchange(timeline_file, -1));
  });
}

}  // namespace

std::optional<DeviceTimes> device_times(const cl::Event& first, const cl::Event& last) {
  const DeviceTimes times{first.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                          last.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  return times.start != 0 && times.start <= times.end ? std::optional(times) : std::nullopt;
}

bool has_timeline() {
  struct IsOpen : Once<bool> {};
  return immortal<IsOpen>().get([] { return !settings().trace.empty() && (open_timeline(), true); });
}

int add_timeline_track(const std::string& name, int device) {
  return Timeline::lock()->add_track(fmt::format("{} (device {})", name.empty() ? "stream" : name, device), device);
}

void add_to_timeline(int track, const TimelineLabel& label, const cl::Event& event) noexcept try {
  auto timeline = Timeline::lock();
  auto& pending = timeline->pending[track];
  pending.push_back({label, event, microseconds_so_far()});
  if (pending.size() < max_pending_per_track) return;
  const cl::Event halfway = pending[pending.size() / 2].event;
  timeline.unlock();
  halfway.wait();
  write_ended_commands();
} catch (...) {
  return;  // the next wait reports a failed command, and a gap in the timeline must not fail the job
}

// Each thread has a track, because the spans of one track must not overlap.
void add_host_work_to_timeline(const TimelineLabel& label, double seconds) {
  if (is_forked() || !has_timeline()) return;
  const double start = microseconds_so_far() - 1e6 * seconds;
  thread_local const int track = Timeline::lock()->add_track("host", -1);
  Timeline::lock()->write_span(track, label, start, 1e6 * seconds);
}

void write_ended_commands() noexcept try {
  if (!has_timeline()) return;
  const auto timeline = Timeline::lock();
  for (auto& [track, pending] : timeline->pending) {
    for (; !pending.empty() && has_ended(pending.front().event); pending.pop_front())
      timeline->write_command(track, pending.front());
  }
  std::erase_if(timeline->pending, [](const auto& entry) { return entry.second.empty(); });
  timeline->flush();
} catch (...) {
  return;  // as above
}

}  // namespace clstream::core
