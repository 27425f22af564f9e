// What is particular to the part `dense`, before a real LAPACK and ScaLAPACK.
#include <regex>
#include <set>

#include "../under_run.hpp"

namespace {

const Words forced{built_file("../src/cli/clstream"), "run", "--offload=dense"};
const Environment lapack{"LIBRARY=liblapack.so.3", "OPENBLAS_NUM_THREADS=1"};

Words child(const std::string& name) {
  return {built_file("preload/dense/dense-part-tests"), "--no-skip", "--test-case=" + name};
}

Words launcher(int ranks) {
  return {"mpiexec", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", std::to_string(ranks)};
}

Environment on_grid(const std::string& grid, const Environment& more = {}) {
  return joined({"LIBRARY=libscalapack-openmpi.so.2.2", "GRID=" + grid, "OPENBLAS_NUM_THREADS=1"}, more);
}

std::string output_of(std::initializer_list<Words> pieces, const Environment& environment) {
  Words command{"timeout", "300"};
  for (const Words& piece : pieces) command = joined(command, piece);
  const Outcome outcome = run_program(command, environment);
  CHECK_MESSAGE((outcome.exit_code == 0 && occurrences(outcome.output, "ERROR:") == 0), outcome.output);
  return outcome.output;
}

std::string all_offloaded(int calls) {
  return "offloaded " + std::to_string(calls) + " of " + std::to_string(calls) + " dense calls";
}

std::multiset<std::string> outcomes_in(const std::string& output) {
  const std::regex said("outcome [-0-9 ]+");
  return {std::sregex_token_iterator(output.begin(), output.end(), said), {}};
}

}  // namespace

TEST_SUITE_BEGIN("lapack");

TEST_CASE("LAPACK's entries are served, and can be verified") {
  output_of({child("all entries")}, lapack);
  check_one_line(output_of({forced, child("all entries")}, lapack), {all_offloaded(22)});
  check_one_line(output_of({forced, {"--verify=1"}, child("all entries")}, lapack), {all_offloaded(22), "Verified 22"});
}

TEST_CASE("by default, a long call is rehearsed without harm") {
  check_one_line(output_of({{forced[0], forced[1]}, child("long eigenproblems")}, lapack),
                 {"offloaded nothing. dense: "});
}

TEST_CASE("bad arguments and bad numbers get just what the original gives") {
  const Words program = child("calls that only the original can answer");
  const auto alone = outcomes_in(output_of({program}, lapack));
  const std::string output = output_of({forced, program}, lapack);
  CHECK((alone.size() == 14 && outcomes_in(output) == alone));
  check_one_line(output, {"offloaded nothing", "not positive definite"});
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("scalapack");

TEST_CASE("a LAPACK with 64-bit integers is served too") {
  check_one_line(output_of({forced, child("all entries")}, joined(lapack, {"LIBRARY=liblapack64.so.3"})),
                 {all_offloaded(22)});
}

TEST_CASE("ScaLAPACK's entries are served on every grid, with one driver") {
  output_of({launcher(4), child("all entries")}, on_grid("2x2"));
  for (const auto& [grid, ranks] : {std::pair("1x1", 1), {"1x2", 2}, {"2x2", 4}, {"3x1", 3}}) {
    const std::string output = output_of({launcher(ranks), forced, child("all entries")}, on_grid(grid));
    check_one_line(output, {all_offloaded(14 * ranks)});
    CHECK(occurrences(output, "has shared memory") == (ranks > 1 ? ranks : 0));
  }
}

TEST_CASE("a sub-grid is served, also if the launcher comes last") {
  check_one_line(output_of({forced, launcher(4), child("all entries")}, on_grid("2x1")), {all_offloaded(28)});
}

TEST_CASE("ranks that share no memory gather by ScaLAPACK, and both ways can be verified") {
  const Words on_own_nodes{"env", "OMPI_COMM_WORLD_LOCAL_SIZE=1", "APART=1"};
  for (const Words& verify : {Words{}, Words{"--verify=1"}}) {
    const std::string output =
        output_of({launcher(4), on_own_nodes, forced, verify, child("all entries")}, on_grid("2x2"));
    check_one_line(output, {all_offloaded(56)});
    CHECK(occurrences(output, "has shared memory") == 0);
  }
  check_one_line(output_of({launcher(2), forced, {"--verify=1"}, child("all entries")}, on_grid("2x1")),
                 {all_offloaded(28), "Verified 28"});
}

TEST_CASE("no rank waits for one that may run without clstream") {
  const Words program = child("all entries");
  const Environment grid = on_grid("1x2");
  check_one_line(output_of({launcher(1), forced, program, {":", "-n", "1"}, program}, grid), {"not every rank"});
  check_one_line(output_of({forced, launcher(2), {"env", "OMPI_COMM_WORLD_LOCAL_SIZE=1"}, program}, grid),
                 {"not every rank"});
}

TEST_CASE("all ranks go to the original for one rank's bad argument or bad number") {
  const Words program = child("calls that only the original can answer");
  const auto alone = outcomes_in(output_of({launcher(4), program}, on_grid("2x2")));
  const std::string output = output_of({launcher(4), forced, program}, on_grid("2x2"));
  CHECK((alone.size() == 4 * 16 && outcomes_in(output) == alone));
  check_mentions(output, {"offloaded nothing"});
}

TEST_CASE("all ranks go to the original after a failure on the first") {
  const std::string output = output_of({launcher(3), forced, child("all entries until the first rank's device fails")},
                                       posing_as("cpu", on_grid("1x3")));
  check_mentions(output, {"Dense solvers run on the CPU from here on", " of 63 dense calls"});
  CHECK(occurrences(output, all_offloaded(63)) == 0);
}

TEST_CASE("ranks that repeat an eigenproblem do without the device if the first of them must") {
  const TemporaryFolder folder;
  const Environment sign{"SIGN=" + (folder.path() / "sign").string(), "CLSTREAM_VERBOSE=1"};
  check_mentions(output_of({launcher(2), forced, child("ranks that repeat an eigenproblem")},
                           posing_as("cpu", joined(lapack, sign))),
                 {"offloaded 2 of 4", "another rank that made the same call"});
}

TEST_SUITE_END();
