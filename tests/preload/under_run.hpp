// Starting commands under `clstream run`, and reading what it says.
#pragma once

#include "child.hpp"
#include "support.hpp"

using Words = std::vector<std::string>;

inline Outcome under_run(const Words& arguments, const Environment& environment = {}) {
  return run_program(joined({built_file("../src/cli/clstream"), "run"}, arguments), environment);
}

// The command that runs a child case of these tests.
inline Words command_of(const std::string& job) {
  return {built_file("preload/preload-tests"), "--no-skip", "--test-case=" + job};
}

inline void check_one_line(const std::string& output, std::initializer_list<std::string> parts) {
  CHECK_MESSAGE(occurrences(output, "clstream: ") == 1, output);
  check_mentions(output, parts);
}
