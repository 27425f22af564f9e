// The clstream command. These tests look at what it says and writes, never at how fast anything is.
#include <nlohmann/json.hpp>
#include <set>

#include "child.hpp"
#include "support.hpp"

namespace {

Outcome command(std::vector<std::string> arguments, const Environment& environment = {}) {
  arguments.insert(arguments.begin(), built_file("../src/cli/clstream"));
  return run_program(arguments, environment);
}

nlohmann::json json_from(const Outcome& outcome) {
  REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
  return nlohmann::json::parse(outcome.output);
}

void check_refused(const std::vector<std::string>& arguments, std::initializer_list<std::string> parts) {
  const Outcome outcome = command(arguments);
  CHECK(outcome.exit_code > 0);
  CHECK(outcome.exit_code < 124);
  check_mentions(outcome.output, parts);
}

std::set<std::string> built_ops() { return json_from(command({"info", "--json"}))["ops"]; }

void check_is_one_of(const std::string& word, const std::set<std::string>& choices) {
  CHECK_MESSAGE(choices.contains(word), "\"", word, "\" is none of the choices");
}

std::string slow_tuning() {
  const std::string parameters =
      family_name() == "cpu" ? R"("width": 2, "tile_m": 1, "tile_n": 1)" : R"("tile_m": 1, "tile_n": 1)";
  return R"({"version": 1, "site": "ours", "devices": {"Abacus": [{"beads": 13}], ")" +
         std::string(device_info().name) + R"(": [{"family": ")" + family_name() +
         R"(", "type": "double", "shape": "32", "b_transposed": true, "parameters": {)" + parameters + "}}]}}";
}

}  // namespace

TEST_SUITE_BEGIN("command");

TEST_CASE("bench checks and times each order, beside another library") {
  const auto report = json_from(command({"bench", "3 X 4 x 5", "--sizes", "2; 7", "--count=200", "--seconds=0.007",
                                         "--json", "--against", built_file("../src/libclstream.so.1")}));
  CHECK(report["device"] == device_info().name);
  REQUIRE(report["results"].size() == 9);
  for (const auto& result : report["results"]) {
    CHECK(result["sizes"] == (result["operation"] == "stack" ? "3x4x5" : "2,7"));
    const double ratio = result["peer"]["microseconds"].get<double>() / result["microseconds"].get<double>();
    CHECK(result["ratio"] == doctest::Approx(ratio));
    check_is_one_of(result["bound"], {"launch", "memory", "arithmetic"});
  }
  const auto& scatter = report["results"][1];
  CHECK(scatter["gflops"].get<double>() * scatter["microseconds"].get<double>() == doctest::Approx(200 * 120 * 1e-3));
}

TEST_CASE("bench gives no time to a library that is wrong, and outlives one that crashes") {
  const Outcome outcome = command({"bench", "2", "3", "4", "--order=product", "--count=50", "--seconds=0.007",
                                   "--against", built_file("cli/libfaulty-backend.so")});
  CHECK(outcome.exit_code == 0);
  check_mentions(outcome.output, {"WRONG RESULT", "crashed", "libsmm_acc_process returned -1"});
}

TEST_CASE("bench also covers transposes, copies, allocation and launches") {
  const Outcome outcome = command({"bench", "--count=20", "--seconds=0.001"}, {"CLSTREAM_SPECIALIZE=never"});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  check_mentions(outcome.output,
                 {"64x64x64", "1-128", "geomean", "transpose", "upload", "download", "fill", "allocate", "launch"});
}

TEST_CASE("check --report has the device, and each op's verdicts and speed") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "my \"report\".json";
  const Outcome outcome = command({"check", "--report", file, "--seconds=0.01"}, {"CLSTREAM_SPECIALIZE=never"});
  REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
  check_mentions(outcome.output,
                 {device_info().name, device_info().driver, "23x23x23", "family          portable", ", 0 failed"});
  const auto report = nlohmann::json::parse(read_file(file));
  CHECK(report["device"]["name"] == device_info().name);
  check_mentions(report["checks"].dump(), {"stack", "transpose", "family"});
  std::set<std::string> checked;
  for (const auto& check : report["checks"]) {
    CHECK(check["verdict"] == "passed");
    checked.emplace(check["op"]);
  }
  std::map<std::string, std::set<std::string>> families_timed;
  for (const auto& benchmark : report["benchmarks"]) {
    CHECK(benchmark["results"].at(0)["microseconds"] > 0);
    families_timed[benchmark["subject"]].emplace(benchmark["family"]);
  }
  CHECK(checked == built_ops());
  for (const std::string& op : checked) CHECK_MESSAGE(families_timed.contains(op), op);
  CHECK(families_timed["batch"] == report["device"]["families"].get<std::set<std::string>>());
  if (checked.contains("gemm")) CHECK(families_timed["gemm"] == families_timed["batch"]);
  check_refused({"check", "--report", folder.path() / "absent/report.json"}, {"cannot write", "absent/report.json"});
}

TEST_CASE("a report of failures has no path either") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "report.json";
  const Environment with_a_path_in_each_log = misreading("kernel ", R"(_Pragma("GCC error \"/home/me\"") kernel )");
  const Outcome outcome = command({"check", "--report", file, "--seconds=0.01"}, with_a_path_in_each_log);
  CHECK(outcome.exit_code == 1);
  check_mentions(outcome.output, {"/home/me"});
  check_mentions(read_file(file), {"FAILED: ", "transpose.cl", "does not build for Posed GPU"});
  CHECK(occurrences(read_file(file), "/") == 0);
}

// This box has a task below half a step, which the check must leave out too.
TEST_CASE("bench --grid checks and times each call on a box of water") {
  const Outcome outcome = command({"bench", "--grid", "1", "--skew", "--seconds=0.001"});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  check_mentions(outcome.output, {"grid-collocate", "grid-integrate", "grid-forces", "grid-virial", "skew"});
  CHECK(occurrences(outcome.output, "WRONG") == 0);
  check_refused({"bench", "--grid=-3"}, {"--grid", "-3"});
  check_refused({"bench", "--skew"}, {"--skew requires --grid"});
}

TEST_CASE("bench --against-blas compares the GEMMs on host arrays, and no others") {
  const auto report = json_from(command({"bench", "--gemm", "9", "12", "--against-blas", "--seconds=0.001", "--json"}));
  CHECK(report["results"].size() == 4);
  CHECK(report["geomeans"].size() == 2);
  for (const char* list : {"results", "geomeans"}) {
    for (const auto& row : report[list]) CHECK(row.contains("ratio") == (row["operation"] == "gemm-host"));
  }
}

TEST_CASE("bench --ranks times each case in several processes too") {
  const auto report = json_from(command({"bench", "--ranks", "3", "--count=50", "--seconds=0.001", "--json"}));
  CHECK((report["ranks"] == 3 && report["start_seconds"] > 0 && report["results"].size() == 5));
  CHECK(report["results"][0]["operation"] == "launch-and-wait");
  for (const auto& row : report["results"]) CHECK((row["ratio"] > 0 && row["peer"]["microseconds"] > 0));
  check_refused({"bench", "--ranks=0"}, {"--ranks", "0"});
  check_refused({"bench", "--ranks=2", "--vectors=5"}, {"--ranks", "not the op vectors"});
}

TEST_CASE("info tells of each device, why it is not chosen, and the settings") {
  const auto report = json_from(
      command({"info", "--json"}, posing_as("fpga,cpu", {"CLSTREAM_SPECIALIZE=Never", "CLSTREAM_DEVICE=auto"})));
  REQUIRE(report["devices"].size() == 2);
  CHECK(report["devices"][0]["default"] == true);
  CHECK(report["devices"][0]["kernels_double"] == "cpu");
  CHECK(report["devices"][0]["families"] == nlohmann::json{"portable", "cpu"});
  check_is_one_of(report["devices"][0]["atomics_double"], {"cas", "ext"});
  CHECK(report["devices"][1]["why_not"] == "it is neither a GPU nor a CPU");
  CHECK(report["settings"]["CLSTREAM_SPECIALIZE"] == "never");
  check_mentions(command({"info"}, posing_as("fpga,cpu")).output,
                 {"Ops: batch, vectors", "Used, and the default", "For double: kernels cpu",
                  "Device 1: FPGA Emulator\n  Not used, because it is neither"});
}

TEST_CASE("info fails where there is no device") {
  const TemporaryFolder no_drivers;
  for (const auto& arguments : {std::vector<std::string>{"info"}, {"info", "--json"}}) {
    const Outcome outcome = command(arguments, {"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES="});
    CHECK(outcome.exit_code == 1);
    check_mentions(outcome.output, {"CLSTREAM_CACHE_DIR", "no OpenCL device was found"});
  }
}

TEST_CASE("check fails where the kernels cannot run") {
  const Outcome broken =
      command({"check"}, {device_info().is_gpu != 0 ? "CLSTREAM_KERNELS=cpu" : "CLSTREAM_KERNELS=mma"});
  CHECK(broken.exit_code == 1);
  check_mentions(broken.output, {"FAILED", "does not work on"});
}

TEST_CASE("compile builds a file for the device, and gives the place of an error") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "my kernel.cl";
  write_file(file, "\nkernel void fill(global int* x) { *x = VALUE; }");
  check_mentions(command({"compile", file, "-D", "VALUE=1 + 2"}).output, {"builds for", "fill(int* x)"});
  check_refused({"compile", file}, {"my kernel.cl:2", "VALUE"});
  check_refused({"compile"}, {"either a file or --shapes"});
}

TEST_CASE("compile --shapes fills the cache, and cache --clear removes only that") {
  const TemporaryFolder folder;
  const Environment environment{"CLSTREAM_CACHE_DIR=" + folder.path().string(), "CLSTREAM_VERBOSE=2"};
  write_file(folder.path() / "0123456789abcdef0123456789abcdef", "not ours");
  CHECK(command({"compile", "--shapes", "3"}, environment).exit_code == 0);
  const std::string job = run_passing_child("a stack of three", environment);
  CHECK(occurrences(job, "built ") == 0);
  check_mentions(job, {"-DM=3 "});
  const std::string entries = std::to_string(folder.files().size() - 1) + " entries";
  check_mentions(command({"cache"}, environment).output, {folder.path(), entries});
  check_mentions(command({"cache", "--clear"}, environment).output, {"removed " + entries});
  CHECK(folder.files().size() == 1);
}

TEST_CASE("malformed arguments are named") {
  check_refused({"bench", "4x4x4", "5x5"}, {"shape 2", "\"5x5\"", "MxNxK"});
  check_refused({"tune", "4x-4x4"}, {"\"4x-4x4\""});
  check_refused({"tune", "4xx4x4"}, {"malformed"});
  check_refused({"bench", "99999x99999x1"}, {"2^30"});
  check_refused({"bench", "9000x9000x9000"}, {"32-bit offsets"});
  check_refused({"bench", "--sizes", "9-3"}, {"\"9-3\""});
  check_refused({"bench", "--type", "half"}, {"half", "complex double"});
  check_refused({"bench", "--not-built", "4"}, {"--not-built", "only these ops: batch, vectors"});
  check_refused({"bench", "4", "--against", "/no/such.so"}, {"/no/such.so"});
  check_refused({"tune", "4", "-o", "/no/such/file.json"}, {"/no/such/file.json"});
}

TEST_CASE("tune keeps what it does not own, and leaves a file that loads") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "tuning.json";
  write_file(file, slow_tuning());
  // On a busy machine the compiles may take the whole budget. The next search finds them in the cache.
  for (int searches = 0; searches < 10 && read_file(file) == slow_tuning(); ++searches) {
    const Outcome outcome = command({"tune", "32", "--count=3000", "--budget=6", "-o", file});
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
  }
  const auto tuning = nlohmann::json::parse(read_file(file));
  CHECK(tuning != nlohmann::json::parse(slow_tuning()));
  CHECK(tuning["site"] == "ours");
  CHECK(tuning["devices"]["Abacus"][0]["beads"] == 13);
  CHECK(tuning["devices"][device_info().name].size() == 1);
  CHECK(folder.files().size() == 1);
  run_passing_child("one small product", {"CLSTREAM_TUNING=" + file});

  write_file(file, "{ not JSON");
  check_refused({"tune", "32", "-o", file}, {"tuning.json", "line 1"});
  CHECK(read_file(file) == "{ not JSON");
}

TEST_SUITE_END();

TEST_CASE("compile through clang gives the place of an error" * doctest::test_suite("compile_finds_errors")) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "my kernel.cl";
  write_file(file, "\nkernel void fill(global int* x) { *x = VALUE; }");
  check_mentions(command({"compile", "--target=spir", "-DVALUE=1", file}).output, {"builds for spir"});
  check_refused({"compile", "--target=spir", file}, {"my kernel.cl:2", "undeclared identifier 'VALUE'"});
}
