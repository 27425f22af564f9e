#include "cli/measure/trial.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "base/thread.hpp"
#include "cli/own_library.hpp"
#include "cli/spawn.hpp"
#include "programs/background.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {

using namespace core;

const Backend& our_backend() {
  static const Backend ours = [] {
    Backend backend;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define CLSTREAM_BIND_ENTRY(name) backend.name.function = name;
    CLSTREAM_BACKEND_ENTRIES(CLSTREAM_BIND_ENTRY)
    backend.start(default_device().index());
    return backend;
  }();
  return ours;
}

Trial our_trial(const BenchCase& bench_case) {
  const auto seconds = [queue = bench_case.queue](double budget) {
    wait_for_background();
    return seconds_per_run(budget, queue, [] { our_backend().sync(); });
  };
  return {bench_case.is_right, seconds};
}

// A bare file name would send dlopen to the system's folders first.
Peer::Peer(std::string library)
    : library_(std::filesystem::exists(library) ? std::filesystem::absolute(library).string() : std::move(library)) {
  start();
}

void Peer::start() {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("clstream-peer");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category());
  // Its chatter must not get into our JSON.
  process_ = spawn({program, library_}, {{ends[1], 3}, {STDERR_FILENO, STDOUT_FILENO}});
  close(ends[1]);
  channel_ = fdopen(ends[0], "r");
}

void Peer::load() { ask(fmt::format("load {}", default_device().index())); }

void Peer::stop() {
  if (channel_ == nullptr) return;
  std::fclose(std::exchange(channel_, nullptr));
  kill(process_, SIGCONT);
  waitpid(process_, nullptr, 0);
}

// Between questions the peer is stopped, or its idle threads would spin on the cores that we are being timed on.
std::string Peer::ask(const std::string& command) {
  if (channel_ == nullptr) throw NotServed(library_ + " crashed");
  kill(process_, SIGCONT);
  send(fileno(channel_), (command + '\n').c_str(), command.size() + 1, MSG_NOSIGNAL);
  std::array<char, 4096> line{};
  if (std::fgets(line.data(), line.size(), channel_) == nullptr) {
    stop();
    throw NotServed(library_ + " crashed");
  }
  kill(process_, SIGSTOP);
  const std::string_view reply = trimmed(line.data());
  if (reply != "ok" && !reply.starts_with("ok ")) throw NotServed(std::string(reply));
  return std::string(trimmed(reply.substr(2)));
}

Trial Peer::prepare(const Description& description) {
  if (channel_ == nullptr) start(), load();
  ask(fmt::format("prepare {} {} {} {} {}", description.operation, description.order, description.sizes,
                  static_cast<int>(description.type), description.count));
  return {[this] { return ask("check") == "1"; },
          [this](double budget) { return std::stod(ask(fmt::format("time {}", budget))); }};
}

// A peer ends with the thread that has started it, so only their questions are asked side by side.
Crowd::Crowd(int ranks) {
  std::vector<std::function<void()>> loads(ranks);
  for (auto& load : loads) load = std::bind_front(&Peer::load, &ranks_.emplace_back(own_library("libclstream.so.1")));
  start_seconds_ = seconds_of([&] { side_by_side(loads); });
}

Trial Crowd::prepare(const Description& description) {
  std::vector<Trial> trials;
  trials.reserve(ranks_.size());
  for (Peer& rank : ranks_) trials.push_back(rank.prepare(description));
  const auto seconds = [trials](double budget) {
    std::vector<double> times(trials.size());
    std::vector<std::function<void()>> timings(trials.size());
    for (size_t i = 0; i < trials.size(); ++i) timings[i] = [&, i] { times[i] = trials[i].seconds(budget); };
    side_by_side(timings);
    return *std::ranges::max_element(times);
  };
  return {[trials] { return std::ranges::all_of(trials, [](const Trial& trial) { return trial.is_right(); }); },
          seconds};
}

}  // namespace clstream::cli
