// Each new size costs compiles, so the cases share them where they can.
#include <clstream/clstream.hpp>
#include <cstdlib>

#include "child.hpp"
#include "direct.hpp"
#include "repeats.hpp"

namespace {

constexpr Sizes small{6, 5, 4};
constexpr Sizes in_parcels{80, 75, 125};  // more than there are slots, and a last one that is shorter

void check_stops(const std::string& mistake, std::initializer_list<std::string> parts, Environment environment = {}) {
  environment.push_back("MISTAKE=" + mistake);
  const Outcome outcome = run_child("a mistake", environment);
  CHECK(outcome.exit_code != 0);
  check_mentions(outcome.output, parts);
}

}  // namespace

CHILD_CASE("a mistake") {
  const char* const given = std::getenv("MISTAKE");
  const std::string mistake = given != nullptr ? given : "";
  std::vector<double> in(2'000'000);
  std::vector<double> out(in.size());
  const std::array map{0, 119, 120, -1};
  if (mistake == "far entry") pw_gpu_cfffg(in.data(), out.data(), map.data(), small.data(), 3, 1);
  if (mistake == "negative entry") pw_gpu_sf(in.data(), out.data(), map.data(), small.data(), 21, 2, 2, 1);
  if (mistake == "negative size") pw_gpu_cff(in.data(), out.data(), Sizes{0, -5, 4}.data());
  if (mistake == "negative count") pw_gpu_fg(in.data(), out.data(), map.data(), small.data(), 20, -7, 1);
  if (mistake == "three maps") pw_gpu_sfffc(in.data(), out.data(), map.data(), small.data(), 1, 3, 1);
  if (mistake == "huge") pw_gpu_f(in.data(), out.data(), 1, 65536, 65536);
  if (mistake == "null") pw_gpu_fc(in.data(), nullptr, small.data());
  if (mistake == "large") pw_gpu_f(in.data(), out.data(), 1, 100, 10000);
}

CHILD_CASE("empty sizes") {
  double untouched = 7;
  const Sizes flat{6, 0, 4};
  pw_gpu_init();
  pw_gpu_cfffg(nullptr, &untouched, nullptr, small.data(), 0, 1);
  pw_gpu_sfffc(nullptr, &untouched, nullptr, flat.data(), 3, 1, 1);
  for (const auto entry : {pw_gpu_cf, pw_gpu_cff, pw_gpu_fc, pw_gpu_ffc}) entry(nullptr, &untouched, flat.data());
  pw_gpu_f(nullptr, &untouched, 1, 6, 0);
  pw_gpu_fg(nullptr, &untouched, nullptr, small.data(), 0, 3, 1);
  pw_gpu_sf(nullptr, &untouched, nullptr, small.data(), 20, 0, 2, 1);
  pw_gpu_finalize();
  CHECK(untouched == 7);
}

CHILD_CASE("a small grid") { Problem(small, 1).check_all(); }

CHILD_CASE("a grid in parcels") { Problem(in_parcels, 2).check_all(); }

// Only the maps that it has kept stand in the way.
CHILD_CASE("a device that the host has filled") {
  Problem problem(small, 1);
  for (int i = 0; i < 20; ++i) problem.check_rays(problem.random_map(1, 1), 1);
  std::vector<clstream::Buffer<char>> ballast;
  ballast.emplace_back(free_on_device() - 100);
  problem.check_rays(problem.random_map(1, 1), 1);
  CHECK(free_on_device() > 5000);
}

TEST_SUITE_BEGIN("pw");

TEST_CASE("all entries agree with direct sums, and show in the summary") {
  const std::string output = run_passing_child("a small grid", {"CLSTREAM_VERBOSE=1"});
  check_mentions(
      output, {"PW cfffg 6x5x4", "PW sfffc", "PW cff ", "PW ffc", "PW cf ", "PW fc", "PW f ", "PW fg 6x20", "PW sf "});
}

TEST_CASE("a map may change at the same address, and the maps that are kept level off") {
  Problem problem(small, 3);
  std::vector<int> map = problem.random_map(1, 1);
  size_t after_hundred = 0;
  for (int step = 0; step < 200; ++step) {
    std::swap(map[step % 119], map[119]);
    problem.check_whole_grid(map, 1);
    if (step == 100) after_hundred = free_on_device();
  }
  CHECK(free_on_device() == after_hundred);
}

TEST_CASE("pinned arrays serve too, and finalize gives up what is kept") {
  const Field in{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}};
  const clstream::Pinned<double> pinned(12);
  std::copy_n(doubles(in), 12, pinned.data());
  for (int round = 0; round < 2; ++round) {
    pw_gpu_init();
    check_result<Complex>("f", forward(in, 6), [&](double* out) {
      const clstream::Pinned<double> result(12);
      pw_gpu_f(pinned.data(), result.data(), 1, 6, 1);
      std::ranges::copy(result, out);
    });
    const size_t before = free_on_device();
    pw_gpu_finalize();
    CHECK(free_on_device() > before);
  }
}

TEST_CASE("a round trip gives the same bits whatever the timing") {
  const Reproducibly throughout;
  const std::vector<int> map = Problem(small, 1).random_map(1, 2);
  const int count = static_cast<int>(map.size()) / 2;
  const auto round_trip = [&] {
    std::vector<double> points(map.size());
    std::vector<double> waves(map.size());
    std::iota(points.begin(), points.end(), 1.0 / 3);
    pw_gpu_cfffg(points.data(), waves.data(), map.data(), small.data(), count, 0.1);
    pw_gpu_sfffc(waves.data(), points.data(), map.data(), small.data(), count, 2, 0.1);
    return bits_of(waves, points);
  };
  CHECK(count_distinct_results(round_trip) == 1);
}

TEST_CASE("empty sizes need no device") { run_passing_child("empty sizes", {"CLSTREAM_DEVICE=abacus"}); }

TEST_CASE("a mistake stops the program, and names the call and the value") {
  check_stops("far entry", {"pw_gpu_cfffg", "entry 2 of the map is 120", "0 to 119"});
  check_stops("negative entry", {"pw_gpu_sf", "entry 3 of the map is -1"});
  check_stops("negative size", {"pw_gpu_cff", "-5"});
  check_stops("negative count", {"pw_gpu_fg", "-7 plane waves"});
  check_stops("three maps", {"pw_gpu_sfffc", "3 maps"});
  check_stops("huge", {"pw_gpu_f", "65536 x 65536", "2^29"});
  check_stops("null", {"pw_gpu_fc", "null"});
}

TEST_SUITE_END();

TEST_CASE("random sizes, primes among them" * doctest::test_suite("pw_random")) {
  Problem({17, 1, 19}, 0).check_all();
  for (unsigned seed = 1; seed <= 2; ++seed) {
    std::mt19937 random(seed);
    const auto size = [&] { return std::uniform_int_distribution(1, 24)(random); };
    Problem({size(), size(), size()}, seed).check_all();
  }
}

TEST_SUITE_BEGIN("pw_drivers");

TEST_CASE("staging waits for all that it needs") {
  run_passing_child("a grid in parcels", posing_as("gpu", {"TEST_DRIVER_HOLDS=1"}));
}

TEST_CASE("when memory is short, what is kept goes first, and then the message gives the sizes") {
  run_passing_child("a device that the host has filled", posing_as("small_gpu"));
  check_stops("large", {"pw_gpu_f", "Small GPU", "bytes"}, posing_as("small_gpu"));
}

TEST_SUITE_END();
