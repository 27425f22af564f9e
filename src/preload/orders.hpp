// What `clstream run` tells the processes of its job, through a variable.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace clstream::core {

struct Orders {
  std::string parts;  // with commas: those that are forced, or estimated. If there are none, all are on
  int verify_every = 0;
  bool is_estimate = false;
  bool is_launcher = false;  // the command is no rank, but may start some
  pid_t command = 0;         // the process that `clstream run` has become
  std::string job;
  std::string report;  // a path

  // Nothing outside a run.
  static std::optional<Orders> received();
  void pass_on() const;
};

}  // namespace clstream::core
