// A child case with the library of `clstream run` preloaded by hand, so that the sanitizers can run it.
#pragma once

#include "child.hpp"
#include "support.hpp"

// The parts that it calls, those that are forced, and its device.
struct Job {
  std::string parts, forced = parts, pose = "gpu";
  Environment more{};
  std::string orders{};  // the other fields of CLSTREAM_RUN

  [[nodiscard]] Environment environment() const {
    Environment all = posing_as(pose, more);
    all.front() += ":" + built_file("../src/libclstream-preload.so");
    return joined(all, {"PARTS=" + parts, "CLSTREAM_RUN=" + forced + orders});
  }
  [[nodiscard]] std::string run(const std::string& child = "a job") const {
    return run_passing_child(child, environment());
  }
};
