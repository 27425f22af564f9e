// What the library chooses, tries and asks of drivers that we do not have.
#include <iostream>
#include <sstream>
#include <utility>

#include "child.hpp"
#include "problem.hpp"

namespace {

// The builds in order, a word each: the atomics method of a self-test, or the family of a batch kernel.
std::string builds_in(const std::string& output) {
  std::istringstream lines(output);
  std::string words;
  std::string previous;
  for (std::string line; std::getline(lines, line);) {
    // A build that fails is tried twice.
    if (!line.starts_with("test driver builds:") || std::exchange(previous, line) == line) continue;
    const auto has = [&](const char* part) { return occurrences(line, part) > 0; };
    if (has("PAIRED_TILES")) words += has("PAIRED_TILES=1") ? " mma" : " mma-sm80";
    if (has("TILES_M")) words += " mfma";
    if (has("ITEMS_M")) words += " portable";
    words += (has("TILE_M") ? "+" : " ") + line.substr(line.find("=CLSTREAM_ATOMICS_") + 18, 3);
  }
  return words.substr(1);
}

std::string multiply_on(const std::string& poses) {
  return run_passing_child("a contended batch", posing_as(poses, {"TEST_DRIVER_BUILDS=1", "CLSTREAM_CACHE_DIR=off"}));
}

}  // namespace

CHILD_CASE("a contended batch") {
  std::cout << "on " << device_info().name << '\n';
  const clstream_type type = device_info().has_fp64 != 0 ? CLSTREAM_DOUBLE : CLSTREAM_FLOAT;
  solve_and_check(Problem({type, {3, 4}, {2}, {5}, 300, Order::shuffled}));
}

CHILD_CASE("a batch that earns its own kernel") {
  for (int batch = 0; batch < 2; ++batch) {
    solve_and_check(Problem({CLSTREAM_COMPLEX_FLOAT, {3}, {2}, {5}, 10'000}));
    OK(clstream_compiler_sync());
  }
}

CHILD_CASE("a batch that fills its tiles and one that does not") {
  solve_and_check(Problem({CLSTREAM_DOUBLE, {13}, {13}, {13}, 30}));
  solve_and_check(Problem({CLSTREAM_DOUBLE, {5}, {13}, {13}, 30}));
}

CHILD_CASE("a batch that no kernel can serve") {
  const Problem problem({CLSTREAM_DOUBLE, {3, 4}, {2}, {5}});
  const Operands operands(problem);
  check_failure(queue_mixed(nullptr, problem, operands), CLSTREAM_BUILD_FAILED,
                {"portable.cl", "Broken GPU", "self-test gave a wrong result"});
  CHECK(operands.c.read() == encode(problem.c, CLSTREAM_DOUBLE));
}

CHILD_CASE("allocating above the cap") {
  const Bytes values = random_bytes(17 << 20, 1);
  void* pointer = nullptr;
  if (device_info().vendor == std::string("Posing Inc.")) {
    check_failure(clstream_memory_allocate(nullptr, values.size(), &pointer), CLSTREAM_OUT_OF_MEMORY,
                  {"17825792", "one allocation is 16777216"});
    CHECK(OnDevice(Bytes(15 << 20, 3)).read().back() == 3);
  } else {
    CHECK(OnDevice(values).read() == values);
  }
}

TEST_SUITE_BEGIN("machines");

TEST_CASE("each machine gets its atomics method and family, tried in order") {
  const std::vector<std::pair<std::string, std::string>> expected{{"gfx906", "CAS portable+CAS"},
                                                                  {"gfx90a", "AMD mfma+AMD portable+AMD"},
                                                                  {"gfx942", "AMD mfma+AMD portable+AMD"},
                                                                  {"gfx1100", "CAS portable+CAS"},
                                                                  {"old_gpu", "CAS portable+CAS"},
                                                                  {"sm_70", "PTX portable+PTX"},
                                                                  {"sm_80", "PTX mma-sm80+PTX portable+PTX"},
                                                                  {"sm_90", "PTX mma+PTX portable+PTX"}};
  for (const auto& machine : expected) {
    CAPTURE(machine.first);
    const std::string output = multiply_on(machine.first);
    CHECK(builds_in(output) == machine.second);
    CHECK(occurrences(output, "-cl-std") + occurrences(output, "-cl-intel") == 0);
    CHECK(occurrences(output, "using the portable kernels") == occurrences(machine.second, "mma"));
  }
}

TEST_CASE("matrix cores serve the blocks that fill their tiles, unless the lanes are laid out otherwise") {
  const auto summary = [](Environment environment) {
    environment.insert(environment.end(), {"CLSTREAM_VERBOSE=1", "CLSTREAM_CACHE_DIR=off"});
    return run_passing_child("a batch that fills its tiles and one that does not", posing_as("gfx90a", environment));
  };
  const std::string sound = summary({});
  CHECK(occurrences(sound, "mfma any-shape") == 1);
  CHECK(occurrences(sound, "portable any-shape") == 1);
  // Rows of the result in the order that one might guess: 4 * (l / 16) + r.
  const std::string wrong = summary({"TEST_DRIVER_MISREADS=(column[0], column[4], column[8], column[12])",
                                     "TEST_DRIVER_AS=vload4(0, column + lane / 16 * 3)"});
  CHECK(occurrences(wrong, "mfma any-shape") == 0);
  check_mentions(wrong, {"using the portable kernels", "family mfma", "self-test gave a wrong result"});
}

TEST_CASE("Intel GPUs get the extension, and large ones 64-bit addresses") {
  const std::string large = multiply_on("fpga,intel_arc,cpu,intel_max");
  CHECK(builds_in(large) == "EXT portable+EXT");
  check_mentions(large, {"on Intel Max GPU"});
  CHECK(occurrences(large, "-cl-std=CL3.0 -cl-intel-greater-than-4GB-buffer-required") == 2);
  CHECK(occurrences(large, "LARGE_REGISTER_FILE") == 2);
  const std::string small = multiply_on("fpga,intel_arc");
  CHECK(builds_in(small) == "EXT portable+EXT");
  CHECK(occurrences(small, "-cl-intel") + occurrences(small, "FP64") + occurrences(small, "LARGE_") == 0);
}

TEST_CASE("an atomic add that silently does nothing is replaced") {
  const std::string output = multiply_on("gfx90a_fine_grained");
  CHECK(builds_in(output) == "AMD CAS mfma+CAS portable+CAS");
  check_mentions(output, {"not using the atomics method amd", "self-test gave a wrong result"});
}

TEST_CASE("a kernel that the driver miscompiles is replaced by the any-shape one, or else the batch is refused") {
  const Environment no_cache{"CLSTREAM_CACHE_DIR=off"};
  check_mentions(run_passing_child("a batch that earns its own kernel", posing_as("flawed_gpu", no_cache)),
                 {"any-shape kernel serves 3x2x5", "self-test gave a wrong result"});
  run_passing_child("a batch that no kernel can serve", posing_as("broken_gpu", no_cache));
}

TEST_CASE("an allocation above the driver's cap is refused with that cap, or on Intel asked for with a flag") {
  for (const char* pose : {"capped_gpu", "intel_max"}) run_passing_child("allocating above the cap", posing_as(pose));
}

TEST_SUITE_END();
