// The clstream command. These tests look at what it says and writes, never at how fast anything is.
#include <nlohmann/json.hpp>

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
    check_mentions("launch memory arithmetic", {result["bound"]});
  }
  const auto& scatter = report["results"][1];
  CHECK(scatter["gflops"].get<double>() * scatter["microseconds"].get<double>() == doctest::Approx(200 * 120 * 1e-3));
}

TEST_CASE("bench gives no time to a library that is wrong, and outlives one that crashes") {
  const Outcome outcome = command({"bench", "2", "3", "4", "--order=product", "--count=50", "--seconds=0.007",
                                   "--against", built_file("libfaulty-backend.so")});
  CHECK(outcome.exit_code == 0);
  check_mentions(outcome.output, {"WRONG RESULT", "crashed", "libsmm_acc_process returned -1"});
}

TEST_CASE("bench also covers transposes, copies, allocation and launches") {
  const Outcome outcome = command({"bench", "--count=20", "--seconds=0.001"}, {"CLSTREAM_SPECIALIZE=never"});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  check_mentions(outcome.output,
                 {"64x64x64", "1-128", "geomean", "transpose", "upload", "download", "fill", "allocate", "launch"});
}

TEST_CASE("malformed arguments are named") {
  check_refused({"bench", "4x4x4", "5x5"}, {"shape 2", "\"5x5\"", "MxNxK"});
  check_refused({"tune", "4x-4x4"}, {"\"4x-4x4\""});
  check_refused({"tune", "4xx4x4"}, {"malformed"});
  check_refused({"bench", "99999x99999x1"}, {"2^30"});
  check_refused({"bench", "9000x9000x9000"}, {"32-bit offsets"});
  check_refused({"bench", "--sizes", "9-3"}, {"\"9-3\""});
  check_refused({"bench", "--type", "half"}, {"half", "complex double"});
  check_refused({"bench", "4", "--against", "/no/such.so"}, {"/no/such.so"});
  check_refused({"tune", "4", "-o", "/no/such/file.json"}, {"/no/such/file.json"});
}

TEST_CASE("tune keeps what it does not own, and leaves a file that loads") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "tuning.json";
  write_file(file, slow_tuning());
  const Outcome outcome = command({"tune", "32", "--count=3000", "--budget=12", "-o", file});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  const auto tuning = nlohmann::json::parse(read_file(file));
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
