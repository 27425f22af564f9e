// Settings are read once per process, and some behaviour ends the process, so such tests run in a child.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// A test case that runs only when a parent asks for it.
#define CHILD_CASE(name) TEST_CASE((name)*doctest::test_suite("child") * doctest::skip())

// A test case whose body runs in a child, with the environment that follows its name.
#define TEST_IN_CHILD(name, ...)                                                       \
  TEST_CASE(name) { run_passing_child(filter_for("in a child: " name), __VA_ARGS__); } \
  CHILD_CASE("in a child: " name)

using Environment = std::vector<std::string>;  // NAME=value, on top of this process's

// The second's values win.
Environment joined(Environment first, const Environment& second);

struct Outcome {
  int exit_code = -1;  // 128 + the signal, if one ended it
  std::string output;  // standard output and error
};

// A file of the build, by its path from the folder of the tests.
std::string built_file(const std::string& path);

Outcome run_program(const std::vector<std::string>& arguments, const Environment& environment = {});
// `launcher` is a command that starts the child, such as `taskset -c 0`.
Outcome run_child(const std::string& test_case, const Environment& environment = {},
                  std::vector<std::string> launcher = {});
// Requires that the case ran and passed, and returns its output.
std::string run_passing_child(const std::string& test_case, const Environment& environment = {});
// In a filter, a comma would end the name.
std::string filter_for(std::string test_case);

// As waitpid gives it, of a forked process that does the work, which must end that process.
int status_of_fork(const std::function<void()>& work, unsigned seconds = 20);

// PoCL alone, under the test driver, with a device for each word of `poses` (see ../driver/pose.cpp).
Environment posing_as(const std::string& poses, const Environment& more = {});

// A posing GPU whose compiler takes one text for another, with no cache.
Environment misreading(const std::string& text, const std::string& as);

class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& contents);
