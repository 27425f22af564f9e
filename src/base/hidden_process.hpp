// A process that the host cannot take for a child of its own: no wait() returns it, and no SIGCHLD tells of its end.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/files.hpp"

namespace clstream::core {

// It starts with all signals blocked and none of the host's files. It must end by itself once its socket is closed.
class HiddenProcess {
public:
  // Throws std::system_error.
  HiddenProcess(std::span<const unsigned char> program, std::vector<std::string> arguments,
                std::vector<std::string> environment);
  ~HiddenProcess();

  // Ask once it has closed its socket. Throws std::system_error if the system has not run the program at all.
  void require_started() const;
  // The other end is its standard input.
  [[nodiscard]] int socket() const { return socket_.get(); }
  // What it has printed since the last call.
  std::string take_output();

private:
  Descriptor socket_;
  Descriptor output_;
  std::shared_ptr<int> error_;
  off_t output_taken_ = 0;
  pid_t go_between_ = 0;
};

}  // namespace clstream::core
