// `clstream run` on shell commands, and on a program that calls the mock host.
#include <csignal>

#include "calls.hpp"
#include "child.hpp"
#include "support.hpp"

namespace {

using Words = std::vector<std::string>;

Outcome under_run(Words arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), {built_file("../src/cli/clstream"), "run"});
  // If the command is killed, its line comes a moment later. The pipe's reader waits for that.
  arguments.insert(arguments.begin(), {"bash", "-o", "pipefail", "-c", R"("$@" 2>&1 | cat)", "bash"});
  return run_program(arguments, environment);
}

std::string run_job(Words options, Environment environment = {}, const std::string& job = "a job") {
  environment.insert(environment.begin(), "PARTS=grid");
  options.insert(options.end(), {built_file("preload/preload-tests"), "--no-skip", "--test-case=" + job});
  const Outcome outcome = under_run(options, environment);
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  return outcome.output;
}

void check_one_line(const std::string& output, std::initializer_list<std::string> parts) {
  CHECK_MESSAGE(occurrences(output, "clstream: ") == 1, output);
  check_mentions(output, parts);
}

}  // namespace

CHILD_CASE("a job with small GEMMs") { MESSAGE("served by ", std::string{make_gemm_call(10), make_gemm_call(100)}); }
CHILD_CASE("a job with a large grid") { MESSAGE("served by ", make_grid_calls(100)); }

TEST_SUITE_BEGIN("run");

TEST_CASE("a part that is named is forced, however it is typed") {
  for (const Words& options : {Words{"--offload=grid"}, {"--offload", " GRID, ", "--"}})
    check_one_line(run_job(options), {"served by DDDD", "offloaded 4 of 4 GRID calls to"});
}

TEST_CASE("GEMMs go to the device if they are forced and not tiny") {
  check_one_line(run_job({"--offload=blas"}, {}, "a job with small GEMMs"), {"by HD", "offloaded 1 of 1 large GEMMs"});
  check_one_line(run_job({}, {}, "a job with small GEMMs"), {"by HH", "offloaded nothing", "too small"});
  check_one_line(run_job({"--offload=grid"}, {}, "a job with small GEMMs"), {"by HH", "offloaded nothing"});
}

TEST_CASE("the summary and the timeline show the calls") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  const std::string output = run_job({"--offload=grid"}, {"CLSTREAM_VERBOSE=1", "CLSTREAM_TRACE=" + trace});
  for (const std::string& text : {output, read_file(trace)}) check_mentions(text, {"GRID collocate", "GRID integrate"});
}

TEST_CASE("an unknown CP2K is left alone, unless GRID is forced") {
  const Environment future{"MOCK_CP2K_VERSION=2031.1"};
  check_one_line(run_job({}, future), {"served by HHHH", "2031.1", "unknown", "--offload=grid"});
  check_one_line(run_job({"--offload=grid"}, future), {"served by DDDD"});
}

TEST_CASE("a grid that does not fit the device is left to the host's code, and one line says why") {
  check_one_line(run_job({"--offload=grid"}, posing_as("small_gpu"), "a job with a large grid"),
                 {"served by HHHH", "program's own code", "cannot allocate"});
}

TEST_CASE("arguments, output, exit status and signals pass through") {
  const Outcome echo = under_run({"printf", "<%s>", "a b", "", "--help", "[1,2]", "--", "--offload=none"});
  CHECK(echo.output.starts_with("<a b><><--help><[1,2]><--><--offload=none>clstream: offloaded nothing"));
  CHECK(under_run({"sh", "-c", "exit 42"}).exit_code == 42);
  const Outcome killed = under_run({"sh", "-c", "kill -TERM $$"});
  CHECK(killed.exit_code == 128 + SIGTERM);
  check_one_line(killed.output, {"no call came"});
}

TEST_CASE("what is preloaded already stays") {
  check_mentions(under_run({"printenv", "LD_PRELOAD"}, {"LD_PRELOAD=libm.so.6"}).output,
                 {"libm.so.6:/", "libclstream-preload.so"});
}

TEST_CASE("a process that makes no call starts no driver") {
  const std::string maps = under_run({"--offload=grid", "cat", "/proc/self/maps"}).output;
  check_mentions(maps, {"libclstream-preload.so"});
  CHECK(occurrences(maps, "pocl") == 0);
}

TEST_CASE("a job of many processes or ranks has one line") {
  check_one_line(run_job({"--offload=grid", "sh", "-c", R"("$@" && "$@" && true)", "sh"}), {"8 of 8 GRID calls"});
  CHECK(occurrences(run_job({"--offload=grid"}, {"PMI_RANK=1"}), "offloaded") == 0);
}

TEST_CASE("a static binary is named as the reason") {
  const Outcome outcome = under_run({built_file("preload/static-program")});
  CHECK(outcome.exit_code == 3);
  check_one_line(outcome.output, {"offloaded nothing", "static"});
}

TEST_CASE("bad command lines are refused") {
  const auto check_refused = [](const Words& arguments, int exit_code, const std::string& cause) {
    const Outcome outcome = under_run(arguments);
    CHECK(outcome.exit_code == exit_code);
    check_one_line(outcome.output, {cause});
  };
  check_refused({"--offload=grid,pw", "true"}, 1, "\"pw\" is not one of");
  check_refused({"--offload=grid"}, 1, "command is missing");
  check_refused({"no-such-program"}, 127, "no-such-program cannot be started");
}

TEST_SUITE_END();
