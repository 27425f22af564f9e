// `clstream run` on jobs of several ranks, which a shell launches.
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <thread>

#include "calls.hpp"
#include "under_run.hpp"

namespace {

// In the script, `launch N WORDS...` starts N ranks of `clstream run WORDS...` and waits, and "$@" is the child case.
std::string run_script(const std::string& script, const std::string& job, const Environment& environment = {}) {
  const std::string launch = R"(launch() {
    sh -c 'n=$1; shift; for r in $(seq 0 $((n - 1))); do PMI_RANK=$r PMI_SIZE=${SIZE:-$n} "$CLSTREAM" run "$@" & done; wait' sh "$@"
  }; )";
  const Outcome outcome =
      run_program(joined({"sh", "-c", launch + script, "sh"}, command_of(job)),
                  joined({"CLSTREAM=" + built_file("../src/cli/clstream"), "PARTS=blas"}, environment));
  CHECK_MESSAGE((outcome.exit_code == 0 && occurrences(outcome.output, "ERROR") == 0), outcome.output);
  return outcome.output;
}

// What each rank has said of its calls.
std::multiset<std::string> servers_in(const std::string& output) {
  const std::regex said("served by ([A-Z]+)");
  return {std::sregex_token_iterator(output.begin(), output.end(), said, 1), {}};
}

}  // namespace

// Until the device has served some. One rank is held up, and has calls of its own.
CHILD_CASE("a rank that repeats the others' GEMMs") {
  const bool is_odd_one = std::string(std::getenv("PMI_RANK")) == "1";
  std::string servers;
  while (servers.size() < std::stoul(std::getenv("MOST_CALLS")) && occurrences(servers, "D") < 5) {
    if (is_odd_one && servers.size() % 4 == 1) CHECK(make_gemm_call(301) != 'X');
    if (is_odd_one && servers.size() == 3) std::this_thread::sleep_for(std::chrono::seconds(1));
    servers += make_gemm_call(300);
  }
  MESSAGE("served by ", servers);
}

CHILD_CASE("a job that notes its ledger") {
  CHECK(make_calls("blas") == "DDDD");
  std::smatch path;
  const std::string maps = read_file("/proc/self/maps");
  REQUIRE(std::regex_search(maps, path, std::regex("/dev/shm/clstream.*")));
  write_file(std::getenv("NOTE"), path.str());
}

TEST_SUITE_BEGIN("ranks");

TEST_CASE("one line and one report speak for all ranks") {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "a; \"report\".json";
  const std::string output =
      run_script(R"(launch 3 --offload=all --report "$REPORT" "$@")", "a job", {"REPORT=" + path});
  check_one_line(output, {"clstream: offloaded 12 of 12 blas calls from 3 ranks to ", "not measured"});
  const auto report = nlohmann::json::parse(read_file(path));
  CHECK(report["version"] == 1);
  CHECK(report["ranks"] == 3);
  check_mentions(output, {report["device"]});
  const auto& blas = report["parts"]["blas"];
  CHECK((blas["calls"] == 12 && blas["offloaded"] == 12 && blas["host_seconds"] == 0 &&
         blas["reason"].get<std::string>().empty()));
  CHECK((blas["device_seconds"] > 0 && blas["device_seconds"] < report["wall_seconds"]));
  CHECK(report["parts"]["grid"]["reason"] == "no call came");
}

TEST_CASE("the launcher may also be the command, or start scripts") {
  const std::string ranks = R"(for r in 0 1; do PMI_RANK=$r PMI_SIZE=2 "$@" & done; wait)";
  check_one_line(run_script(R"("$CLSTREAM" run --offload=blas sh -c ')" + ranks + R"(' sh "$@")", "a job"),
                 {"8 of 8 blas calls from 2 ranks"});
  check_one_line(run_script(R"(set -- timeout 100 "$CLSTREAM" run --offload=blas "$@"; )" + ranks, "a job"),
                 {"8 of 8 blas calls from 2 ranks"});
}

TEST_CASE("a rank that idles or dies hides no other's calls, and holds up none") {
  for (const std::string first : {"exit", "kill -KILL $$"}) {
    const std::string rank = "[ $PMI_RANK != 0 ] || " + first + "; exec \"$@\"";
    check_one_line(run_script("launch 3 --offload=blas sh -c '" + rank + "' sh \"$@\"", "a job"),
                   {"8 of 8 blas calls"});
  }
}

TEST_CASE("two jobs at once keep apart") {
  const std::string output =
      run_script(R"(launch 2 --offload=blas "$@" & launch 2 --offload=blas "$@"; wait)", "a job");
  CHECK_MESSAGE(occurrences(output, "offloaded 8 of 8 blas calls from 2 ranks") == 2, output);
  const std::string in_one_batch_script = R"(for job in 1 2; do "$CLSTREAM" run --offload=blas "$@" & done; wait)";
  CHECK(occurrences(run_script(in_one_batch_script, "a job", {"SLURM_PROCID=0"}), "offloaded 4 of 4") == 2);
}

TEST_CASE("what a killed job has left is private, misleads no one, and is removed") {
  const TemporaryFolder folder;
  const std::string output =
      run_script(R"script(
    PMI_RANK=0 "$CLSTREAM" run --offload=blas sh -c '"$@" && stat -c "%a %n" $(cat "$NOTE") >"$NOTE.2"; kill -KILL $$' sh "$@"
    read -r mode ledger <"$NOTE.2" && [ "$mode" = 600 ] &&
    PMI_RANK=0 "$CLSTREAM" run --offload=blas "$@" && [ ! -e "$ledger" ])script",
                 "a job that notes its ledger", {"PMI_SIZE=2", "NOTE=" + (folder.path() / "note").string()});
  check_one_line(output, {"4 of 4 blas calls from 1 of 2 ranks"});
}

TEST_CASE("a GEMM that every rank makes goes the same way on each") {
  const std::string job = "a rank that repeats the others' GEMMs";
  const Environment slow = posing_as("gpu", {"MOCK_HOST_SECONDS=0.2", "MOST_CALLS=1000"});
  const std::string drop_in =
      R"(for r in 0 1 2; do PMI_RANK=$r PMI_SIZE=3 LD_PRELOAD=$LD_PRELOAD:$DROP_IN "$@" & done; wait)";
  for (const std::string& script : {std::string(R"(launch 3 "$@")"), drop_in}) {
    const auto servers =
        servers_in(run_script(script, job, joined(slow, {"DROP_IN=" + built_file("../src/libclstream-blas.so")})));
    REQUIRE(servers.size() == 3);
    CHECK(servers.count(*servers.begin()) == 3);
    CHECK(std::regex_match(*servers.begin(), std::regex("H[HD]*D")));
  }
  // Ranks on another node could not follow.
  const std::string apart = run_script(R"(SIZE=4 launch 2 "$@")", job, joined(slow, {"MOST_CALLS=10"}));
  check_one_line(apart, {"offloaded nothing from 2 of 4 ranks", "same bits"});
}

TEST_SUITE_END();
