// A tuning file of each released format version keeps its meaning.
#include <climits>

#include "child.hpp"
#include "ops/batch/tuning.hpp"
#include "problem.hpp"

using namespace clstream::core;

namespace {

constexpr const char* version_1 = TUNING_FILES "/tuning-v1.json";
constexpr std::string_view tuned_name = "Tuned Device";

Hardware tuned_device() {
  Hardware hardware;
  hardware.name = tuned_name;
  hardware.vector_bytes = 32;
  hardware.max_group_items = 256;
  hardware.local_memory_bytes = 48 << 10;
  return hardware;
}

Variant variant(Precision precision, int components, Shape shape, bool b_transposed) {
  return {{precision, components}, true, shape, b_transposed};
}

Tunings meaning_of_version_1() {
  const Variant partly_tuned = variant(Precision::fp32, 2, {5, 13, 7}, true);
  Tiling deeper = portable_family.rule(tuned_device(), partly_tuned);
  deeper.depth = 2;
  const auto cpu = std::ranges::find(families(), std::string_view("cpu"), &Family::name);
  const Variant untuned = variant(Precision::fp64, 2, {4, 4, 4}, false);
  return {{{"mma", variant(Precision::fp64, 1, {9, 22, 32}, true)},
           {.tile_m = 4, .tile_n = 2, .depth = 3, .run = 7, .warps = 5}},
          {{"mma-sm80", variant(Precision::fp64, 1, {23, 23, 23}, false)},
           {.tile_m = 2, .tile_n = 4, .depth = 5, .run = 9, .warps = 3}},
          {{"portable", variant(Precision::fp64, 1, {5, 13, 7}, true)},
           {.tile_m = 2, .tile_n = 4, .depth = 6, .run = 11, .items_m = 3, .items_n = 5}},
          {{"portable", partly_tuned}, deeper},
          {{"cpu", variant(Precision::fp32, 1, {19, 21, 17}, true)},
           {.tile_m = 2, .tile_n = 5, .depth = 7, .run = 13, .width = 4, .edge = 3}},
          {{"cpu", untuned}, (*cpu)->rule(tuned_device(), untuned)}};
}

}  // namespace

CHILD_CASE("a tuned shape") {
  solve_and_check(Problem({CLSTREAM_DOUBLE, {5}, {13}, {7}, 100, Order::sorted, INT_MAX}));
}

TEST_CASE("every entry of version 1 is read as it was meant") {
  CHECK((read_tunings(version_1, tuned_device()) == meaning_of_version_1()));
}

TEST_CASE("an entry of version 1 reaches the kernel") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "tuning.json";
  std::string text = read_file(version_1);
  write_file(file, text.replace(text.find(tuned_name), tuned_name.size(), device_info().name));
  check_mentions(run_passing_child("a tuned shape", {"CLSTREAM_TUNING=" + file, "CLSTREAM_KERNELS=portable",
                                                     "CLSTREAM_SPECIALIZE=always", "CLSTREAM_VERBOSE=2"}),
                 {"-DTILE_M=2 -DTILE_N=4 -DDEPTH=6 -DITEMS_M=3 -DITEMS_N=5"});
}

TEST_CASE("adding to a file of version 1 keeps all that it holds") {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "tuning.json";
  write_file(file, read_file(version_1));
  const Variant added = variant(Precision::fp64, 1, {6, 6, 6}, true);
  const Tiling tiling{.tile_m = 3, .depth = 2};
  store_tuning(file, tuned_device(), portable_family, added, tiling);
  Tunings expected = meaning_of_version_1();
  expected[{"portable", added}] = tiling;
  CHECK((read_tunings(file, tuned_device()) == expected));
  check_mentions(read_file(file), {"a member that clstream does not know", "Abacus", "\"beads\": 13", "kept too"});
}
