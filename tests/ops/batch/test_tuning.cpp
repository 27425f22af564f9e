// Tuning files, and every kind of kernel that one can ask for.
#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "child.hpp"
#include "family_table.hpp"
#include "problem.hpp"

namespace {

struct TunedShape {
  std::string parameters;
  int m, n, k;
  bool transposed = true;
  clstream_type type = CLSTREAM_DOUBLE;
};

// Between them, these reach every branch that the parameters and the shape select in each family's source.
std::vector<TunedShape> tuned_shapes_of(const std::string& family) {
  if (family == "cpu") {
    return {{R"("width": 2, "tile_m": 8, "tile_n": 3, "depth": 1, "edge": 0, "run": 1)", 37, 7, 5},
            {R"("width": 8, "tile_m": 1, "tile_n": 9, "depth": 16, "edge": 3, "run": 64)", 19, 21, 17},
            {R"("width": 4, "tile_m": 2, "tile_n": 1, "depth": 3, "edge": 2)", 11, 3, 2},
            {R"("width": 16, "tile_m": 1, "tile_n": 2, "edge": 3)", 3, 11, 7, true, CLSTREAM_COMPLEX_FLOAT}};
  }
  if (family == "portable") {
    return {{R"("items_m": 3, "items_n": 5, "tile_m": 2, "tile_n": 1, "depth": 1, "run": 64)", 13, 11, 3},
            {R"("items_m": 16, "items_n": 1, "tile_m": 1, "tile_n": 3, "depth": 7, "run": 1)", 5, 7, 9, false}};
  }
  if (family == "portable-small") {
    return {{R"("items": 3, "tile_m": 2, "tile_n": 3, "depth": 2, "run": 64)", 33, 7, 5},
            {R"("tile_m": 8, "tile_n": 1, "depth": 9, "run": 2)", 8, 5, 3, false}};
  }
  if (family == "mma-large") {
    return {{R"("warps_m": 3, "warps_n": 1, "tile_m": 1, "tile_n": 3, "depth": 1, "stages": 4, "run": 64)", 37, 9, 5},
            {R"("warps_m": 2, "warps_n": 5, "tile_m": 3, "tile_n": 1, "depth": 3, "stages": 2)", 20, 43, 29, false},
            {R"("warps_m": 1, "warps_n": 1, "tile_m": 8, "tile_n": 4, "run": 1)", 64, 64, 16, false}};
  }
  return {{R"("tile_m": 6, "tile_n": 1, "depth": 3)", 31, 9, 14, false, CLSTREAM_COMPLEX_DOUBLE},
          {R"("tile_m": 8, "tile_n": 1, "depth": 1, "warps": 1, "run": 32)", 67, 9, 5},
          {R"("tile_m": 1, "tile_n": 8, "depth": 8, "warps": 3, "run": 1)", 9, 67, 37, false},
          {R"("tile_m": 3, "tile_n": 3, "depth": 4, "warps": 5)", 17, 19, 21},
          {R"("tile_m": 3, "tile_n": 2, "depth": 4)", 25, 7, 35, false},
          {R"("tile_m": 2, "tile_n": 2, "depth": 3, "warps": 32)", 24, 40, 13},
          {R"("tile_m": 4, "tile_n": 6, "depth": 2)", 8, 56, 7},
          {R"("tile_m": 5, "tile_n": 4, "depth": 2)", 36, 24, 11},
          {R"("tile_m": 2, "tile_n": 3, "depth": 5)", 16, 23, 19, false}};
}

std::string entry(const std::string& family, const TunedShape& v) {
  const std::string type =
      std::string(is_complex(v.type) ? "complex " : "") + (v.type == CLSTREAM_COMPLEX_FLOAT ? "float" : "double");
  return R"({"family": ")" + family + R"(", "type": ")" + type + R"(", "shape": ")" + std::to_string(v.m) + 'x' +
         std::to_string(v.n) + 'x' + std::to_string(v.k) + R"(", "b_transposed": )" +
         (v.transposed ? "true" : "false") + R"(, "parameters": {)" + v.parameters + "}}";
}

std::string document(const std::string& entries) {
  return R"({"version": 1, "devices": {"Abacus": [{"beads": 13}], ")" + std::string(device_info().name) + "\": [" +
         entries + "]}}";
}

Outcome run_with(const std::string& test_case, const std::string& tuning, Environment environment = {}) {
  const TemporaryFolder folder;
  write_file(folder.path() / "my tuning.json", tuning);
  environment.insert(environment.end(), {"CLSTREAM_TUNING=" + (folder.path() / "my tuning.json").string(),
                                         "CLSTREAM_SPECIALIZE=always", "CLSTREAM_VERBOSE=2"});
  return run_child(test_case, environment);
}

// Those of the family or its specialist. Returns what was said.
std::string run_variants(const std::string& family, const std::string& of, const std::string& reproducible) {
  std::string entries;
  for (const TunedShape& tuned : tuned_shapes_of(of)) entries += (entries.empty() ? "" : ",") + entry(of, tuned);
  const Outcome outcome =
      run_with("tuned variants", document(entries),
               {"CLSTREAM_KERNELS=" + family, "TUNED_FAMILY=" + of, "CLSTREAM_REPRODUCIBLE=" + reproducible});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  return outcome.output;
}

}  // namespace

CHILD_CASE("tuned variants") {
  for (const TunedShape& v : tuned_shapes_of(std::getenv("TUNED_FAMILY"))) {
    for (const Order order : {Order::sorted, Order::shuffled}) {
      // Enough products for a GPU's teams to take long runs.
      const int count = device_info().is_gpu != 0 ? 40'000'000 / (v.m * v.n * v.k) : 300;
      solve_and_check(Problem({v.type, {v.m}, {v.n}, {v.k}, count, order, v.transposed ? INT_MAX : 0, 0.5}));
    }
  }
}

TEST_SUITE_BEGIN("tuning");

TEST_CASE("the kernels that a tuning file can ask for are right on odd shapes") {
  for (const RunnableFamily& runnable : runnable_families()) {
    const std::string& family = runnable.name;
    check_mentions(run_variants(family, family, "0"),
                   {family == "portable" ? "-DITEMS_M=3 -DITEMS_N=5" : "-DTILE_M=8"});
    if (runnable.specialist.empty()) continue;
    for (const char* reproducible : {"0", "1"})
      check_mentions(run_variants(family, runnable.specialist, reproducible),
                     {family == "portable" ? "-DITEMS=3" : "-DWARPS_M=3"});
  }
}

TEST_CASE("a tuning file is read as people type it") {
  const std::string typed =
      "\xEF\xBB\xBF// mine\r\n\r\n" +
      document(R"({"family": " )" + family_name() + R"(", "type": "Double ", "shape": "1 X 1 x 1",)" + "\r\n" +
               R"("b_transposed": false, "note": "", "parameters": {"Depth": 7.0}})");
  const Outcome outcome = run_with("one small product", typed);
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.output);
  check_mentions(outcome.output, {"-DDEPTH=7"});
}

TEST_CASE("a malformed tuning file is an error that names the place") {
  const auto refused = [](const std::string& tuning, std::initializer_list<std::string> parts) {
    const Outcome outcome = run_with("one small product", tuning);
    CHECK(outcome.exit_code == 1);
    check_mentions(outcome.output, {"my tuning.json"});
    check_mentions(outcome.output, parts);
  };
  const std::string good = entry("portable", {"", 2, 3, 4});
  refused("{\n\"version\": 1,,", {"line 2"});
  refused("", {"not JSON"});
  refused(std::string(100'000, '['), {"nested too deeply"});
  refused(R"({"version": 2, "devices": {}})", {"/version", "newer"});
  refused(R"({"version": 1})", {"\"devices\" is missing"});
  refused(document(good + ',' + entry("portable", {"", 2, 0, 4})), {"/1/shape", "MxNxK"});
  refused(document(good + ',' + good), {"/1", "repeats"});
  refused(document(entry("fast", {"", 2, 3, 4})), {"/0/family"});
  refused(document(entry("mma", {"", 2, 3, 4, true, CLSTREAM_COMPLEX_FLOAT})), {"does not multiply complex float"});
  refused(document(entry("mma", {R"("tile_m": 3)", 2, 3, 4, true, CLSTREAM_COMPLEX_DOUBLE})), {"even"});
  refused(document(entry("mma", {R"("run": 33)", 2, 3, 4})), {"/0/parameters/run", "1 to 32", "33"});
  refused(document(entry("cpu", {R"("depth": "2 -DM=1")", 2, 3, 4})), {"/0/parameters/depth"});
  refused(document(entry("cpu", {R"("warps": 2)", 2, 3, 4})), {"/0/parameters/warps", "no such parameter"});
  refused(document(entry("cpu", {R"("width": 3)", 2, 3, 4})), {"power of two"});
  refused(document(entry("cpu", {R"("edge": 1)", 2, 3, 4, false})), {"transposed"});
  check_mentions(run_child("one small product", {"CLSTREAM_TUNING=/no/such.json"}).output,
                 {"/no/such.json", "No such"});
}

TEST_CASE("a FIFO as the tuning file is refused, and not waited for") {
  const TemporaryFolder folder;
  const std::string fifo = folder.path() / "fifo";
  REQUIRE(mkfifo(fifo.c_str(), 0600) == 0);
  check_mentions(run_child("one small product", {"CLSTREAM_TUNING=" + fifo}).output, {"cannot read", fifo});
}

TEST_SUITE_END();
