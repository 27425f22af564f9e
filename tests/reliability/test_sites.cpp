// Other people's machines: their folders, their file systems and their mix of drivers.
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "child.hpp"
#include "cold.hpp"
#include "support.hpp"

namespace {

namespace fs = std::filesystem;

// Nothing can be made in it, even by root.
const std::string unwritable = "/proc/self";

std::vector<fs::path> entries_of(const TemporaryFolder& folder) {
  return {fs::directory_iterator(folder.path()), fs::directory_iterator()};
}

std::string choice_among(const std::string& poses, const Environment& more = {}) {
  return run_passing_child("naming the device", posing_as(poses, more));
}

}  // namespace

CHILD_CASE("naming the device") { std::cout << "on " << device_info().name << '\n'; }

CHILD_CASE("being killed after one kernel") {
  CHECK(set_by_new_kernel(42) == 42);
  raise(SIGKILL);
}

TEST_SUITE_BEGIN("sites");

TEST_CASE("a job runs though the driver's cache, the home folder or the temporary one cannot be written") {
  check_passes_cold("one new kernel", posing_as("cpu", {"POCL_CACHE_DIR=" + unwritable, "HOME=" + unwritable}));
  check_passes_cold("one new kernel", posing_as("cpu", {"TMPDIR=" + unwritable}));
}

TEST_IN_CHILD("a compiler that crashes fails its call, with its last words, and no later one",
              Cold().environment(posing_as("cpu", {"TEST_DRIVER_CRASHES_ON=fatal"}))) {
  clstream_program* program = nullptr;
  check_failure(clstream_program_from_source(nullptr, "kernel void fatal() {}", nullptr, nullptr, &program),
                CLSTREAM_BUILD_FAILED, {"has crashed", "last words"});
  CHECK(set_by_new_kernel(42) == 42);
}

TEST_CASE("under a tight limit on files, a job runs or is told of it") {
  for (const std::string limit : {"--fsize=8000", "--fsize=100000", "--nofile=10", "--nofile=12", "--nofile=14"}) {
    const Outcome outcome = run_child("one new kernel", Cold().environment(posing_as("cpu")), {"prlimit", limit});
    INFO(limit, ": ", outcome.output);
    CHECK((outcome.exit_code == 0 || (outcome.exit_code == 1 && occurrences(outcome.output, "compile") > 0)));
  }
}

TEST_CASE("a job leaves no temporary files, and removes those of one that was killed long ago") {
  const TemporaryFolder temporary;
  const Environment environment = posing_as("cpu", {"TMPDIR=" + temporary.path().string()});
  CHECK(run_child("being killed after one kernel", environment).exit_code == 128 + SIGKILL);
  REQUIRE(entries_of(temporary).size() == 1);
  run_passing_child("one new kernel", environment);
  REQUIRE(entries_of(temporary).size() == 1);

  const fs::path abandoned = entries_of(temporary)[0];
  fs::last_write_time(abandoned, fs::file_time_type::clock::now() - std::chrono::hours(1));
  FILE* const in_use = std::fopen(abandoned.c_str(), "re");
  flock(fileno(in_use), LOCK_SH);
  run_passing_child("one new kernel", environment);
  CHECK(exists(abandoned));
  std::fclose(in_use);
  run_passing_child("one new kernel", environment);
  CHECK(entries_of(temporary).empty());
}

TEST_CASE("a card goes to its vendor's driver, and one that is too old ranks below the CPU") {
  check_mentions(choice_among("clover,rusticl,gfx1100"), {"on gfx1100"});
  check_mentions(choice_among("clover,rusticl"), {"on Radeon under Rusticl"});
  check_mentions(choice_among("clover,cpu"), {"not on Radeon under Clover", "only OpenCL 1.1"});
}

TEST_CASE("Intel's options go to Intel's driver alone") {
  const Environment posing = posing_as("intel_under_pocl", {"TEST_DRIVER_BUILDS=1"});
  CHECK(occurrences(run_passing_child("one new kernel", Cold().environment(posing)), "-cl-intel") == 0);
}

TEST_CASE("where a GPU's own driver serves, no driver is asked for other devices") {
  const auto questions = [](const char* wish) {
    return occurrences(choice_among("intel_max,cpu", {"TEST_DRIVER_PLATFORM=Vendor", wish}), "all devices are listed");
  };
  for (const char* wish : {"CLSTREAM_DEVICE=", "CLSTREAM_DEVICE=gpu", "CLSTREAM_DEVICE=0", "CLSTREAM_DEVICE=max"})
    CHECK(questions(wish) == 0);
  for (const char* wish : {"CLSTREAM_DEVICE=cpu", "CLSTREAM_DEVICE=0,1"}) CHECK(questions(wish) == 1);
}

TEST_SUITE_END();
