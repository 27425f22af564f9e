// clstream check --report: what the owner of a device can send us. It names no user, machine or path.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/measure/workload.hpp"
#include "runtime/hardware.hpp"

namespace clstream::cli {

// The file is written anew at each step, since a driver may abort the process at a bad access.
class CheckReport {
public:
  explicit CheckReport(std::string file);

  void add_default_device();
  void begin_check(const Description& what, std::string_view type);
  void end_check(const std::string& outcome);
  // Each in a process of its own, where a setting can force the family. Returns whether all were right.
  bool add_benchmarks(const core::Hardware& hardware, double seconds);

private:
  void save() const;

  std::string file_;
  nlohmann::ordered_json document_;
};

}  // namespace clstream::cli
