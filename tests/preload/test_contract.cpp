// What every part of `clstream run` must do.
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "../driver/control.hpp"
#include "calls.hpp"
#include "preloaded.hpp"
#include "tables.h"

namespace {

#define NAME_OF_PART(name) #name,
const std::vector<std::string> all_parts{CLSTREAM_PARTS(NAME_OF_PART)};

// Its part of the report, and what it has said.
std::pair<nlohmann::json, std::string> reported(Job job, int verify_every, bool is_estimate,
                                                const std::string& child = "a job") {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "report.json";
  job.orders = ";" + std::to_string(verify_every) + (is_estimate ? ";1" : ";0") + ";0;0;;" + path;
  const std::string output = job.run(child);
  return {nlohmann::json::parse(read_file(path))["parts"][job.parts], output};
}

std::string twice(const std::string& part) { return part + " " + part; }

std::string calls_of_this_job() { return make_calls(std::getenv("PARTS")); }

void check_warned_once(const std::string& output, const std::string& cause) {
  CHECK_MESSAGE(occurrences(output, "run on the CPU from here on") == 1, output);
  check_mentions(output, {cause});
}

}  // namespace

CHILD_CASE("a job that fails midway") {
  const auto fault = static_cast<layer::Fault>(std::stoi(std::getenv("FAULT")));
  REQUIRE(calls_of_this_job() == "DDDD");
  test_driver.arm(fault, 0);
  REQUIRE(calls_of_this_job() == "DDDD");
  std::string servers = "DDDD";
  // Some failures, as of a release, do no harm.
  for (long all = test_driver.occasions(), nth = all * 5 / 8; servers == "DDDD" && nth < all; ++nth) {
    test_driver.arm(fault, nth);
    servers = calls_of_this_job();
  }
  CHECK_MESSAGE((servers == "DDHH" || servers == "DHHH" || servers == "DDDH"), servers);
  CHECK(calls_of_this_job() == "HHHH");
}

// If a compile stalls at the gate, calls go on meanwhile.
CHILD_CASE("a long job") {
  REQUIRE(calls_of_this_job() == "HHHH");
  if (const char* gate = std::getenv("TEST_DRIVER_GATE")) {
    while (read_file(gate) != "stalled") REQUIRE(calls_of_this_job() == "HHHH");
    REQUIRE(calls_of_this_job() == "HHHH");
    std::filesystem::remove(gate);
  }
  for (std::string servers; servers != "DDDD";) REQUIRE(occurrences(servers = calls_of_this_job(), "X") == 0);
}

CHILD_CASE("a job that forks") {
  REQUIRE(calls_of_this_job() == "DDDD");
  const pid_t child = fork();
  if (child == 0) _exit(calls_of_this_job() == "HHHH" ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(calls_of_this_job() == "DDDD");
}

CHILD_CASE("a job that also links clstream") {
  CHECK(OnDevice(std::vector{1, 2}).read() == std::vector{1, 2});
  CHECK(calls_of_this_job() == "DDDD");
}

TEST_SUITE_BEGIN("contract");

TEST_CASE("a part that is forced serves every call, and the others none") {
  for (const std::string& part : all_parts) {
    check_mentions(Job{part}.run(), {"served by DDDD", "offloaded 4 of ", "Posed GPU"});
    check_mentions(Job{part, "another-" + part}.run(), {"served by HHHH"});
  }
}

TEST_CASE("by default, a short job starts no device, and a long one takes only a GPU") {
  for (const std::string& part : all_parts) {
    const std::string brief = Job{part, "", "gpu", {"CLSTREAM_VERBOSE=1"}}.run();
    check_mentions(brief, {"served by HHHH", "too little work", "--offload=" + part});
    CHECK(occurrences(brief, "Posed GPU") == 0);
    const std::string on_cpu = Job{twice(part), "", "cpu", {"MOCK_HOST_SECONDS=0.5"}}.run();
    check_mentions(on_cpu, {"served by HHHHHHHH", "the CPU itself"});
    CHECK(occurrences(on_cpu, "slower") == 0);
  }
}

TEST_CASE("the host's code serves while kernels compile, and the report has the time saved") {
  for (const std::string& part : all_parts) {
    const TemporaryFolder folder;
    const std::string gate = folder.path() / "gate";
    write_file(gate, "");
    const Environment stalling{"MOCK_HOST_SECONDS=0.3", "CLSTREAM_CACHE_DIR=off", "CLSTREAM_VERBOSE=1",
                               "TEST_DRIVER_STALLS_BUILDS=-D", "TEST_DRIVER_GATE=" + gate};
    const auto [report, output] = reported({part, "", "gpu", stalling}, 0, false, "a long job");
    check_mentions(output, {part + " calls to Posed GPU, which ", "not ready yet"});
    const int offloaded = report["offloaded"];
    const double on_host = report["host_seconds"].get<double>() / (report["calls"].get<int>() - offloaded);
    CHECK(on_host >= 0.3);
    CHECK(report["saved_seconds"] < 1.5 * offloaded * on_host);
  }
}

TEST_CASE("an estimate times the host's code, and starts no driver") {
  for (const std::string& part : all_parts) {
    const Environment slow{"MOCK_HOST_SECONDS=0.4", "CLSTREAM_DEVICE=abacus", "MOCK_CP2K_VERSION=2031.1"};
    const auto [report, output] = reported({part, "", "gpu", slow}, 0, true);
    check_mentions(output, {"served by HHHH", "clstream: offloaded nothing", part + " took ", "times as fast"});
    CHECK(occurrences(output, "abacus") == 0);
    CHECK((report["calls"] >= 4 && report["offloaded"] == 0 && report["host_seconds"] >= 1.6));
  }
}

TEST_CASE("the first call of a class and every Nth are verified") {
  for (const std::string& part : all_parts) {
    const std::string output = Job{twice(part), part, "gpu", {}, ";1000"}.run();
    check_mentions(output, {"served by H", "DDDDDD", "offloaded 8 of ", "Verified"});
    const auto [of_all, all] = reported({part}, 1, false);
    check_mentions(all, {"served by HHHH", "offloaded 4 of "});
    CHECK((of_all["verified"] == 4 && of_all["largest_difference"] < 1e-12));
  }
}

TEST_CASE("after a mismatch, the host's result stands, and its code keeps the part") {
  for (const std::string& part : all_parts) {
    // The mock errs, so its results show as wrong.
    const auto [report, output] = reported({part, part, "gpu", {"MOCK_HOST_ERROR=1e-6"}}, 1000, false);
    check_mentions(output, {"served by XXXX", "offloaded nothing"});
    check_warned_once(output, "mismatch");
    CHECK((report["verified"] == 1 && report["largest_difference"] > 1e-10));
  }
}

TEST_CASE("for reproducible bits, no clock decides") {
  for (const std::string& part : all_parts)
    check_mentions(Job{part, "", "gpu", {"MOCK_HOST_SECONDS=0.4", "CLSTREAM_REPRODUCIBLE=1"}}.run(),
                   {"served by HHHH", "too small"});
}

TEST_CASE("without a usable device, the host's code serves, and each part says why") {
  for (const std::string& part : all_parts) {
    for (const auto& [job, cause] : {std::pair(Job{part, part, "gpu", {"CLSTREAM_DEVICE=abacus"}}, "abacus"),
                                     std::pair(Job{part, part, "gpu_without_fp64"}, "double precision")}) {
      const std::string output = job.run();
      check_mentions(output, {"served by HHHH"});
      check_warned_once(output, cause);
      check_mentions(output, {"offloaded nothing. " + part + ": no device could serve"});
    }
  }
  Job all{"", "", "gpu_without_fp64"};
  for (const std::string& part : all_parts) all.parts += part + " ", all.forced += part + ",";
  CHECK(occurrences(all.run(), "double precision") == all_parts.size());
}

TEST_CASE("after a failure midway, the host's code gives the right result") {
  for (const std::string& part : all_parts) {
    if (part == "dbcsr") continue;  // the device may hold the only copy of a sum, so it has a test of its own
    for (const layer::Fault fault : {layer::Fault::call, layer::Fault::command})
      check_warned_once(Job{part, part, "gpu", {"FAULT=" + std::to_string(int(fault))}}.run("a job that fails midway"),
                        "OpenCL error");
  }
}

TEST_CASE("a forked child gets the host's code, and its parent keeps the device") {
  for (const std::string& part : all_parts) check_warned_once(Job{part}.run("a job that forks"), "forked process");
}

TEST_CASE("a program that links clstream shares its runtime with the parts") {
  for (const std::string& part : all_parts) {
    const std::string output = Job{part, part, "gpu", {"CLSTREAM_VERBOSE=1"}}.run("a job that also links clstream");
    CHECK_MESSAGE(occurrences(output, "device 0: ") == 1, output);
    CHECK_MESSAGE(occurrences(output, "clstream: summary") == 1, output);
  }
}

TEST_SUITE_END();
