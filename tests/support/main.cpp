// doctest passes when a filter matches nothing, so a misspelt name would switch its tests off unseen.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <sstream>
#include <vector>

namespace {

using doctest::detail::TestCase;

bool all_names_exist(const std::string& argument, const std::string& option, const char* TestCase::*name) {
  std::istringstream patterns(argument.starts_with(option) ? argument.substr(option.size()) : "");
  for (std::string pattern; std::getline(patterns, pattern, ',');) {
    const auto matches = [&](const TestCase& test) { return fnmatch(pattern.c_str(), test.*name, 0) == 0; };
    if (std::ranges::any_of(doctest::detail::getRegisteredTests(), matches)) continue;
    std::printf("%s%s matches no test\n", option.c_str(), pattern.c_str());
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  // This process goes on spoiling freed memory, as Meson asks. The driver's compiler would take several times as long.
  unsetenv("MALLOC_PERTURB_");
  for (const char* argument : std::span(argv, argc)) {
    if (!all_names_exist(argument, "--test-suite=", &TestCase::m_test_suite) ||
        !all_names_exist(argument, "--test-case=", &TestCase::m_name))
      return 2;
  }
  return doctest::Context(argc, argv).run();
}
