// A case as one library runs it: ours in this process, or another in a child.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <deque>

#include "cli/measure/bench_case.hpp"

namespace clstream::cli {

struct Trial {
  std::function<bool()> is_right;
  std::function<double(double budget)> seconds;  // of one run
};

const Backend& our_backend();
Trial our_trial(const BenchCase& bench_case);

// If the library crashes, that case is not served, and the next one starts it again.
class Peer {
public:
  explicit Peer(std::string library);
  // Has it load the library and open the device. It may be called on any thread.
  void load();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { stop(); }

  // It takes the place of the trial before.
  Trial prepare(const Description& description);

private:
  void start();
  void stop();
  std::string ask(const std::string& command);

  std::string library_;
  pid_t process_ = 0;
  std::FILE* channel_ = nullptr;
};

// Processes of our own library that share the device, as the ranks of a job do.
class Crowd {
public:
  explicit Crowd(int ranks);

  // Until all had opened the device.
  [[nodiscard]] double start_seconds() const { return start_seconds_; }
  // All run it at once, and the slowest counts.
  Trial prepare(const Description& description);

private:
  std::deque<Peer> ranks_;
  double start_seconds_;
};

}  // namespace clstream::cli
