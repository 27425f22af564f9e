// `clstream run` on shell commands, and on a program that calls the mock host.
#include <clstream/dbcsr.h>

#include <csignal>
#include <thread>

#include "calls.hpp"
#include "mock_host.hpp"
#include "under_run.hpp"

namespace {

std::string run_job(const Words& options, Environment environment = {}, const std::string& job = "a job") {
  environment.insert(environment.begin(), "PARTS=grid");
  const Outcome outcome = under_run(joined(options, command_of(job)), environment);
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  return outcome.output;
}

}  // namespace

CHILD_CASE("a job with small GEMMs") { MESSAGE("served by ", std::string{make_gemm_call(10), make_gemm_call(100)}); }
CHILD_CASE("a job with a large grid") { MESSAGE("served by ", make_grid_calls(100)); }

CHILD_CASE("a job that builds a Hamiltonian") {
  const double seconds = std::stod(std::getenv("SECONDS"));
  __qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix(&seconds);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

CHILD_CASE("a job that was built for the device") {
  OK(c_dbcsr_acc_init());
  MESSAGE("served by ", make_gemm_call(10));
}

TEST_SUITE_BEGIN("run");

TEST_CASE("a part that is named is forced, however it is typed") {
  for (const Words& options : {Words{"--offload=grid"}, {"--offload", " GRID, ", "--"}, {"--offload=All"}})
    check_one_line(run_job(options), {"served by DDDD", "offloaded 4 of 4 grid calls to"});
}

TEST_CASE("GEMMs go to the device if they are forced and not tiny") {
  check_one_line(run_job({"--offload=blas"}, {}, "a job with small GEMMs"), {"by HD", "offloaded 1 of 1 blas calls"});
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
  check_mentions(run_job({}, future), {"served by HHHH", "2031.1", "unknown", "--offload=grid", "offloaded nothing"});
  check_one_line(run_job({"--offload=grid"}, future), {"served by DDDD"});
}

TEST_CASE("a grid that does not fit the device is left to the host's code, and one line says why") {
  check_mentions(run_job({"--offload=grid"}, posing_as("small_gpu"), "a job with a large grid"),
                 {"served by HHHH", "program's own code", "cannot allocate"});
}

TEST_CASE("arguments, output, exit status and signals pass through") {
  const Outcome echo = under_run({"printf", "<%s>", "a b", "", "--help", "[1,2]", "--", "--offload=none"});
  CHECK(echo.output.starts_with("<a b><><--help><[1,2]><--><--offload=none>clstream: offloaded nothing"));
  CHECK(under_run({"sh", "-c", "exit 42"}).exit_code == 42);
  CHECK(under_run({"sh", "-c", "kill -TERM $$"}).exit_code == 128 + SIGTERM);
  const std::string to_closed_pipe = R"((sleep 0.2; "$0" run true; echo $? >&3) 3>&2 2>&1 | true)";
  CHECK(run_program({"sh", "-c", to_closed_pipe, built_file("../src/cli/clstream")}).output == "0\n");
}

TEST_CASE("a program that makes no call hears of no other program") {
  CHECK(under_run({"true"}).output == "clstream: offloaded nothing: no call came that it serves\n");
}

TEST_CASE("the command has no child that it has not started") {
  CHECK(under_run({"sh", "-c", "read -r all </proc/$$/task/$$/children; echo \"<$all>\""}).output.starts_with("<>"));
}

TEST_CASE("a child that outlives the command speaks for itself") {
  const Words script{"run", "--offload=grid", "sh", "-c", R"((while kill -0 $$ 2>&-; do sleep 0.1; done; "$@") &)",
                     "sh"};
  const Words until_it_ends{"sh", "-c", R"("$@" 2>&1 | cat)", "sh", built_file("../src/cli/clstream")};
  check_mentions(run_program(joined(joined(until_it_ends, script), command_of("a job")), {"PARTS=grid"}).output,
                 {"offloaded nothing so far", "offloaded 4 of 4"});
}

TEST_CASE("it serves from a path that the loader would cut") {
  const TemporaryFolder folder;
  const std::string copy =
      R"(mkdir -p "$1/cli" && cp "$0/cli/clstream" "$1/cli" && cp "$0"/*.so "$0"/*.so.1 "$1" && shift && exec "$@")";
  const std::string moved = folder.path() / "my $tools: 2";
  const Words command{"sh", "-c", copy, built_file("../src"), moved, moved + "/cli/clstream", "run", "--offload=grid"};
  check_one_line(run_program(joined(command, command_of("a job")), {"PARTS=grid"}).output, {"offloaded 4 of 4"});
}

TEST_CASE("a long build of the core Hamiltonian starts the driver, and a short one does not") {
  const Environment verbose = posing_as("gpu", {"CLSTREAM_VERBOSE=1"});
  check_mentions(run_job({}, joined(verbose, {"SECONDS=2"}), "a job that builds a Hamiltonian"),
                 {"device 0: Posed GPU"});
  CHECK(occurrences(run_job({}, joined(verbose, {"SECONDS=0"}), "a job that builds a Hamiltonian"), "Posed GPU") == 0);
}

TEST_CASE("each rank of such a job builds another of the usual kernels, unless the cache has it") {
  const TemporaryFolder cache;
  const auto output_of_rank = [&](const std::string& rank) {
    const Environment job{"CLSTREAM_VERBOSE=2", "SECONDS=1", "MPI_LOCALRANKID=" + rank,
                          "CLSTREAM_CACHE_DIR=" + cache.path().string()};
    return run_job({}, posing_as("gpu", job), "a job that builds a Hamiltonian");
  };
  const auto has_built = [](const std::string& output) { return occurrences(output, ": built ") > 0; };
  CHECK(has_built(output_of_rank("4")));
  CHECK_FALSE(has_built(output_of_rank("4")));
  CHECK_FALSE(has_built(output_of_rank("100")));
}

TEST_CASE("the line does not pass for all that a source build has sent to the device") {
  const std::string remark = "What the program sends to the device itself is not counted";
  check_one_line(run_job({}, {}, "a job that was built for the device"), {remark});
  CHECK(occurrences(run_job({}), remark) == 0);
}

TEST_CASE("a job that requires a device starts only with a usable GPU") {
  const Words command{"--require-device", "echo", "has started"};
  check_mentions(under_run(command, posing_as("gpu")).output, {"has started"});
  for (const auto& [environment, cause] :
       {std::pair(posing_as("cpu"), "no GPU"), std::pair(posing_as("gpu_without_fp64"), "double precision"),
        std::pair(Environment{"OCL_ICD_VENDORS=/nonexistent", "OCL_ICD_FILENAMES="}, "no OpenCL device")}) {
    const Outcome outcome = under_run(command, environment);
    CHECK((outcome.exit_code == 1 && occurrences(outcome.output, "has started") == 0));
    check_mentions(outcome.output, {"--require-device", cause});
  }
}

TEST_CASE("--verify takes a number, or none") {
  check_one_line(run_job({"--offload=grid", "--verify"}), {"served by HHDD", "Verified 2 of them"});
  check_one_line(run_job({"--verify= 1", "--offload=grid"}), {"served by HHHH", "Verified 4 of them"});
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
  check_one_line(run_job({"--offload=grid", "sh", "-c", R"("$@" && "$@" && true)", "sh"}), {"8 of 8 grid calls"});
  CHECK(occurrences(run_job({"--offload=grid"}, {"PMI_RANK=1"}), "offloaded") == 0);
}

TEST_CASE("a static binary is named as the reason") {
  const TemporaryFolder folder;
  const std::string report = folder.path() / "report.json";
  const Outcome outcome = under_run({"--report", report, built_file("preload/static-program")});
  check_mentions(read_file(report), {"\"offloaded\": 0"});
  CHECK(outcome.exit_code == 3);
  check_one_line(outcome.output, {"offloaded nothing", "static"});
}

TEST_CASE("bad command lines are refused") {
  const auto check_refused = [](const Words& arguments, int exit_code, const std::string& cause) {
    const Outcome outcome = under_run(arguments);
    CHECK(outcome.exit_code == exit_code);
    check_one_line(outcome.output, {cause});
  };
  check_refused({"--offload=grid,xc", "true"}, 1, "\"xc\" is neither all nor one of");
  check_refused({"--verify=0", "true"}, 1, "whole number");
  for (const char* path : {"/nonexistent/report.json", "/", ""})
    check_refused({"--report", path, "true"}, 1, "cannot be written");
  check_refused({"--offload=grid"}, 1, "command is missing");
  check_refused({"no-such-program"}, 127, "no-such-program cannot be started");
}

TEST_SUITE_END();
