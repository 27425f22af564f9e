#include "child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <sstream>

namespace fs = std::filesystem;

Environment joined(Environment first, const Environment& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string built_file(const std::string& path) {
  fs::path folder = fs::read_symlink("/proc/self/exe");
  while (folder.filename() != "tests" && folder.has_relative_path()) folder = folder.parent_path();
  return folder / path;
}

Outcome run_program(const std::vector<std::string>& arguments, const Environment& environment) {
  // A hang fails its own test, with exit code 124, and not the whole run.
  auto words = joined(joined({"timeout", "500", "env", "MALLOC_PERTURB_=85"}, environment), arguments);
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  const TemporaryFolder folder;
  const fs::path log = folder.path() / "output";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(log)};
}

Outcome run_child(const std::string& test_case, const Environment& environment, std::vector<std::string> launcher) {
  launcher.insert(launcher.end(), {fs::read_symlink("/proc/self/exe"), "--no-skip", "--test-case=" + test_case});
  return run_program(launcher, environment);
}

std::string run_passing_child(const std::string& test_case, const Environment& environment) {
  const Outcome outcome = run_child(test_case, environment);
  std::string settings;
  for (const std::string& setting : environment) settings += setting + ' ';
  INFO(settings, "\n", outcome.output);
  REQUIRE(outcome.exit_code == 0);
  return outcome.output;
}

std::string filter_for(std::string test_case) {
  std::ranges::replace(test_case, ',', '?');
  return test_case;
}

int status_of_fork(const std::function<void()>& work, unsigned seconds) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) alarm(seconds), work(), std::abort();
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

Environment posing_as(const std::string& poses, const Environment& more) {
  std::string devices = "pthread";
  for (auto extra = std::ranges::count(poses, ','); extra > 0; --extra) devices += " pthread";
  static const TemporaryFolder vendors;
  static std::once_flag is_written;  // another thread's child may be reading it
  std::call_once(is_written, write_file, vendors.path() / "pocl.icd", "libpocl.so.2\n");
  return joined({"LD_PRELOAD=" + built_file("libtest-driver.so"), "TEST_DRIVER_POSE=" + poses,
                 "POCL_DEVICES=" + devices, "OCL_ICD_VENDORS=" + vendors.path().string() + "/",
                 "OCL_ICD_FILENAMES=", "CLSTREAM_DEVICE=", "CLSTREAM_ATOMICS="},
                more);
}

Environment misreading(const std::string& text, const std::string& as) {
  return posing_as("gpu", {"TEST_DRIVER_MISREADS=" + text, "TEST_DRIVER_AS=" + as, "CLSTREAM_CACHE_DIR=off"});
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "clstream-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<fs::path> TemporaryFolder::files() const {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    if (entry.is_regular_file()) found.push_back(entry.path());
  }
  return found;
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void write_file(const fs::path& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}
