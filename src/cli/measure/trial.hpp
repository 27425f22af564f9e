// A case as one library runs it: ours in this process, or another in a child.
#pragma once

#include <sys/types.h>

#include <cstdio>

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

}  // namespace clstream::cli
