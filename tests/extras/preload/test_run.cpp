// `clstream run` on shell commands, and on a program that calls a mock of CP2K.
#include <csignal>

#include "../grid/cp2k_calls.hpp"
#include "../grid/reference.hpp"
#include "child.hpp"
#include "mock_cp2k.hpp"
#include "support.hpp"

// Only the preloaded library has it.
extern "C" [[gnu::weak]] void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                                     const double*, const int*, const double*, const int*, const double*, double*,
                                     const int*);

namespace {

using Words = std::vector<std::string>;

Outcome under_run(Words arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), {built_file("../src/cli/clstream"), "run"});
  // If the command is killed, its line comes a moment later. The pipe's reader waits for that.
  arguments.insert(arguments.begin(), {"bash", "-o", "pipefail", "-c", R"("$@" 2>&1 | cat)", "bash"});
  return run_program(arguments, environment);
}

// Returns the output, in which the job's calls have left a letter each: D for the device, and H for the host's code.
std::string run_job(Words options, const Environment& environment = {}, const std::string& job = "a job") {
  options.insert(options.end(), {built_file("extras/preload/run-tests"), "--no-skip", "--test-case=" + job});
  const Outcome outcome = under_run(options, environment);
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  return outcome.output;
}

void check_one_line(const std::string& output, std::initializer_list<std::string> parts) {
  CHECK_MESSAGE(occurrences(output, "clstream: ") == 1, output);
  check_mentions(output, parts);
}

char server_of(const TestSystem& system, const Values& found, const Values& expected) {
  if (found == Values(found.size(), system.radius.back())) return 'H';
  CHECK(error_of(found, Cp2kBuffers::padded({expected})[0]) < tolerance);
  return 'D';
}

// Two steps, each of which rebuilds the list, collocates and integrates.
void make_calls(int edge) {
  std::string servers;
  void* list = nullptr;
  for (const unsigned seed : {1, 2}) {
    TestSystem system({.seed = seed, .max_l = 0, .tasks = 10, .base = 1});
    std::ranges::fill(system.levels[1].period, edge);
    std::ranges::fill(system.levels[1].size, edge);
    system.potential[1].assign(system.points_at(1), 0.5);
    create_like_cp2k(grid_cpu_create_task_list, system, &list);
    const Expected expected = reference(system, CLSTREAM_GRID_AB);
    const Cp2kBuffers blocks({system.density});
    const Cp2kBuffers grids(poisoned_grids(system));
    grid_cpu_collocate_task_list(list, CLSTREAM_GRID_AB, 2, blocks.pointers[0], grids.pointers.data());
    servers += server_of(system, grids.values[0], expected.grids[0]);
    grid_cpu_integrate_task_list(list, false, system.system().atom_count, 2, nullptr,
                                 Cp2kBuffers(system.potential).pointers.data(), blocks.pointers[0], nullptr, nullptr);
    servers += server_of(system, blocks.values[0], expected.integrals.blocks);
  }
  grid_cpu_free_task_list(list);
  CHECK(mock_list_count() == 0);
  MESSAGE("served by ", servers);
}

}  // namespace

CHILD_CASE("a job") { make_calls(8); }
CHILD_CASE("a job with GEMMs") {
  for (const int n : {10, 100}) {
    const Values twos(size_t{1} * n * n, 2);
    Values c(twos.size(), 1);
    const double one = 1;
    dgemm_("N", "T", &n, &n, &n, &one, twos.data(), &n, twos.data(), &n, &one, c.data(), &n);
    CHECK(c == Values(c.size(), 1 + 4 * n));
  }
}

CHILD_CASE("a job with a large grid") { make_calls(100); }

TEST_SUITE_BEGIN("run");

TEST_CASE("a part that is named is forced, however it is typed") {
  for (const Words& options : {Words{"--offload=grid"}, {"--offload", " GRID, ", "--"}})
    check_one_line(run_job(options), {"served by DDDD", "offloaded 4 of 4 GRID calls to"});
}

#ifdef CLSTREAM_HAVE_GEMM
TEST_CASE("GEMMs go to the device if they are forced and not tiny") {
  check_one_line(run_job({"--offload=blas"}, {}, "a job with GEMMs"), {"offloaded 1 of 1 large GEMMs"});
  check_one_line(run_job({}, {}, "a job with GEMMs"), {"offloaded nothing", "too small"});
  check_one_line(run_job({"--offload=grid"}, {}, "a job with GEMMs"), {"offloaded nothing"});
}
#endif

TEST_CASE("the summary and the timeline show the calls") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  const std::string output = run_job({"--offload=grid"}, {"CLSTREAM_VERBOSE=1", "CLSTREAM_TRACE=" + trace});
  for (const std::string& text : {output, read_file(trace)}) check_mentions(text, {"GRID collocate", "GRID integrate"});
}

TEST_CASE("by default, only a long job gets a device, and never the CPU itself") {
  check_one_line(run_job({}, {"CLSTREAM_VERBOSE=1"}), {"served by HHHH", "too little work", "--offload=grid"});
  check_one_line(run_job({}, posing_as("gpu", {"MOCK_CP2K_IS_SLOW=1"})), {"served by HDDD", "3 of 4", "Posed GPU"});
  check_one_line(run_job({}, posing_as("cpu", {"MOCK_CP2K_IS_SLOW=1", "CLSTREAM_DEVICE=cpu"})),
                 {"served by HHHH", "the CPU itself"});
}

TEST_CASE("an unknown CP2K is left alone, unless GRID is forced") {
  const Environment future{"MOCK_CP2K_VERSION=2031.1"};
  check_one_line(run_job({}, future), {"served by HHHH", "2031.1", "unknown", "--offload=grid"});
  check_one_line(run_job({"--offload=grid"}, future), {"served by DDDD"});
}

TEST_CASE("without a usable device, the host's code serves, and one line says why") {
  const auto check_falls_back = [](const Environment& environment, const std::string& cause, const std::string& job) {
    check_one_line(run_job({"--offload=grid"}, environment, job), {"served by HHHH", "program's own code", cause});
  };
  check_falls_back({"CLSTREAM_DEVICE=abacus"}, "abacus", "a job");
  check_falls_back(posing_as("gpu_without_fp64"), "double precision", "a job");
  check_falls_back(posing_as("small_gpu"), "memory", "a job with a large grid");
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
  const Outcome outcome = under_run({built_file("extras/preload/static-program")});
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
