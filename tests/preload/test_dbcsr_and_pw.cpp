// What is particular to the parts `dbcsr` and `pw`.
#include <malloc.h>

#include <csignal>

#include "../driver/control.hpp"
#include "calls.hpp"
#include "mock_host.hpp"
#include "preloaded.hpp"

namespace {

constexpr std::array dbcsr_types{1, 3, 5, 7};

}  // namespace

CHILD_CASE("multiplications of all kinds") {
  std::string servers;
  for (const int type : dbcsr_types) {
    CHECK(MockMultiplication{.type = type}.run() == 'H');
    servers += MockMultiplication{.type = type, .threads = 5, .layers = 2, .ticks = 6}.run();
  }
  servers += MockMultiplication{.threads = 16, .ticks = 5, .side = 17}.run();
  servers += MockMultiplication{.ticks = 1, .stacks = 1, .records = 1, .side = 203}.run();
  servers += MockMultiplication{.ticks = 1, .stacks = 3, .records = 70'000, .side = 1}.run();
  MESSAGE("served by ", servers, ".");
}

CHILD_CASE("multiplications that outgrow the device") {
  MockMultiplication{}.run();
  CHECK(MockMultiplication{.ticks = 1, .panel_elements = 200'000}.run() == 'H');
  CHECK(MockMultiplication{.threads = 2, .stacks = 20, .records = 300}.run() == 'H');
  CHECK(MockMultiplication{}.run() == 'D');
}

CHILD_CASE("a multiplication that meets a fault") {
  const auto fault = static_cast<layer::Fault>(std::stoi(std::getenv("FAULT")));
  const MockMultiplication multiplication{.ticks = 4};
  for (int i = 0; i < 3; ++i) multiplication.run();
  test_driver.arm(fault, 0);
  REQUIRE(multiplication.run() == 'D');
  test_driver.arm(fault, 1 + test_driver.occasions() * std::stoi(std::getenv("PERCENT")) / 100);
  CHECK(multiplication.run() != 'X');
  CHECK(multiplication.run() != 'X');
}

// Each tick takes a tenth of a second on the host, so that all would take a minute.
CHILD_CASE("one long multiplication") {
  MockMultiplication{}.run();
  CHECK(MockMultiplication{.ticks = 900, .counts_each_tick = true}.run() == 'H');
  CHECK(mock_call_count() < 600);
}

CHILD_CASE("multiplications without end") {
  const auto run_many = [](int count) {
    for (int i = 0; i < count; ++i)
      REQUIRE(MockMultiplication{.ticks = 1, .records = 1 + i % 10, .side = 1 + i % 4, .panel_elements = 10 + i % 500}
                  .run() != 'X');
    return std::pair(test_driver.references(), mallinfo2().uordblks);
  };
  const auto [references, bytes] = run_many(1000);
  const auto [later_references, later_bytes] = run_many(9000);
  for (const layer::Kind kind : {layer::queue, layer::buffer, layer::event})
    CHECK(later_references[kind] <= references[kind] + 4);
  CHECK(later_bytes <= bytes + (256 << 10));
}

CHILD_CASE("grids that follow each other at one address") {
  CHECK(make_pw_calls(PwGrid{.seed = 1}, 3) == "HDD");
  CHECK(make_pw_calls(PwGrid{.seed = 2}, 3) == "HDD");
  CHECK(make_pw_calls(PwGrid{.is_half_space = true}, 3) == "HDD");
  CHECK(make_pw_calls(PwGrid{.is_local = false}, 3) == "HHH");
}

TEST_SUITE_BEGIN("dbcsr_and_pw");

TEST_CASE("all types, threads, layers and sizes of block are served, and can be verified") {
  check_mentions(Job{"dbcsr"}.run("multiplications of all kinds"), {"served by DDDDDDD."});
  const std::string verified = Job{"dbcsr", "dbcsr", "gpu", {}, ";1"}.run("multiplications of all kinds");
  check_mentions(verified, {"served by HHHHHHH.", "offloaded 7 of 11", "Verified 7 of", "was 0.0e+00"});
}

TEST_CASE("a long multiplication moves to the device once that is ready") {
  check_mentions(Job{"dbcsr", "", "gpu", {"MOCK_HOST_SECONDS=0.1"}}.run("one long multiplication"),
                 {"offloaded 1 of 2"});
}

TEST_CASE("what does not fit a rank's share of the device stays on the host, or goes on there") {
  const std::string output =
      Job{"dbcsr", "dbcsr", "small_gpu", {"CLSTREAM_VERBOSE=1"}}.run("multiplications that outgrow the device");
  check_mentions(output, {"offloaded 2 of 4", "did not fit"});
  CHECK(occurrences(output, "from here on") == 0);
}

TEST_CASE("after any fault, a multiplication is right, or the job stops and says why") {
  int stopped = 0;
  int recovered = 0;
  for (const layer::Fault fault : {layer::Fault::call, layer::Fault::command}) {
    for (int percent = 0; percent < 100; percent += 2) {
      const Job job{
          "dbcsr", "dbcsr", "gpu", {"FAULT=" + std::to_string(int(fault)), "PERCENT=" + std::to_string(percent)}};
      const Outcome outcome = run_child("a multiplication that meets a fault", job.environment());
      const bool has_stopped =
          outcome.exit_code == 128 + SIGABRT && occurrences(outcome.output, "the only copy of a sum") == 1;
      CHECK_MESSAGE((has_stopped || outcome.exit_code == 0), outcome.output);
      stopped += has_stopped ? 1 : 0;
      recovered += outcome.exit_code == 0 ? occurrences(outcome.output, "from here on") : 0;
    }
  }
  CHECK((stopped > 0 && recovered > 0));
}

TEST_CASE("a DBCSR that reads its stacks otherwise is left alone, even if it is forced") {
  const std::string output = Job{"dbcsr", "dbcsr", "gpu", {"MOCK_DBCSR_TRANSPOSES_B=1"}}.run();
  check_mentions(output, {"served by XXXX", "does not work as clstream knows it", "offloaded nothing"});
}

TEST_CASE("a DBCSR of an unknown version is left alone, unless it is forced") {
  const TemporaryFolder folder;
  const std::string library = folder.path() / "libdbcsr.so.2.99.0";
  std::filesystem::copy(built_file("preload/libmock-host.so"), library);
  const auto output_of = [&](const Job& job) {
    Environment environment = job.environment();
    environment.front() += ":" + library;
    return run_passing_child("a job", environment);
  };
  check_mentions(output_of({"dbcsr", ""}), {"served by HHHH", "libdbcsr.so.2.99.0 is unknown", "version is not one"});
  check_mentions(output_of({"dbcsr"}), {"served by DDDD"});
}

// A shape's own kernel takes memory once, whenever its build in the background happens to end.
TEST_CASE("memory stays level") {
  const Job job{"dbcsr", "dbcsr", "gpu", {"CLSTREAM_SPECIALIZE=never"}};
  check_mentions(job.run("multiplications without end"), {"of 10000 dbcsr calls"});
}

TEST_CASE("each new grid is asked for its map, and a distributed one stays") {
  check_mentions(Job{"pw", "pw", "gpu", {"CLSTREAM_VERBOSE=1"}}.run("grids that follow each other at one address"),
                 {"offloaded 6 of 9", "not whole on one rank", "PW cfffg 6x5x3"});
}

TEST_CASE("the timeline shows both") {
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  check_mentions(Job{"dbcsr pw", "dbcsr,pw", "gpu", {"CLSTREAM_TRACE=" + trace}}.run(), {"served by DDDDDDDD"});
  check_mentions(read_file(trace), {"DBCSR multiplication", "PW sfffc"});
}

TEST_SUITE_END();
