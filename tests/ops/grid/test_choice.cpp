// When the kernels of a higher degree stand in, and when a degree gets its own.
#include "child.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace {

void collocate_two_degrees(int calls) {
  const TestSystem system({.max_l = 1, .tasks = 20, .most_steps = 2});
  const Expected expected = reference(system, CLSTREAM_GRID_AB);
  const TestList list(system);
  for (int call = 0; call < calls; ++call) {
    std::vector<Values> grids = poisoned_grids(system);
    OK(clstream_grid_collocate(list.get(), CLSTREAM_GRID_AB, system.density.data(), system.density.size(),
                               pointers_to(grids).data()));
    check_grids(grids, expected.grids);
    OK(clstream_compiler_sync());
  }
}

std::string log_of(const std::string& child, const TemporaryFolder& cache, const std::string& setting) {
  return run_passing_child(
      child, posing_as("gpu", {setting, "CLSTREAM_VERBOSE=3", "CLSTREAM_CACHE_DIR=" + cache.path().string()}));
}

// Those that are built or loaded.
int programs_for_points(const std::string& log) { return occurrences(log, " gpu_integrate.cl -w"); }

}  // namespace

CHILD_CASE("one call") { collocate_two_degrees(1); }
CHILD_CASE("calls until a compile pays") { collocate_two_degrees(34); }

TEST_SUITE_BEGIN("drivers");

TEST_CASE("on a GPU a lower degree gets its own kernels once that pays, and at once in later runs") {
  const TemporaryFolder cache;
  const std::string first = log_of("one call", cache, "CLSTREAM_SPECIALIZE=auto");
  CHECK(programs_for_points(first) == 1);
  CHECK(programs_for_points(log_of("calls until a compile pays", cache, "CLSTREAM_SPECIALIZE=auto")) == 2);
  const std::string later = log_of("one call", cache, "CLSTREAM_SPECIALIZE=auto");
  CHECK(programs_for_points(later) == 2);
  // Only the self-tests integrate, and their passes are cached.
  CHECK(occurrences(first, "launch grid_integrate") > 0);
  CHECK(occurrences(later, "launch grid_integrate") == 0);
}

TEST_CASE("nothing stands in if bits must be reproducible") {
  const TemporaryFolder cache;
  CHECK(programs_for_points(log_of("one call", cache, "CLSTREAM_REPRODUCIBLE=1")) == 2);
}

TEST_SUITE_END();
