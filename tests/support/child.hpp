// Settings are read once per process, and some behaviour ends the process, so such tests run in a child.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>
#include <vector>

// A test case that runs only when a parent asks for it.
#define CHILD_CASE(name) TEST_CASE((name)*doctest::test_suite("child") * doctest::skip())

using Environment = std::vector<std::string>;  // NAME=value, on top of this process's

struct Outcome {
  int exit_code = -1;  // 128 + the signal, if one ended it
  std::string output;  // standard output and error
};

// A file of the build, by its path from the folder of the tests.
std::string built_file(const std::string& path);

Outcome run_program(const std::vector<std::string>& arguments, const Environment& environment = {});
Outcome run_child(const std::string& test_case, const Environment& environment = {});
// Requires that the case ran and passed, and returns its output.
std::string run_passing_child(const std::string& test_case, const Environment& environment = {});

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
