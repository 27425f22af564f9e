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

// Those that are built or loaded, less the one that all degrees share.
int programs_for_points(const std::string& child, const TemporaryFolder& cache, Environment settings = {}) {
  settings.insert(settings.end(), {"CLSTREAM_VERBOSE=2", "CLSTREAM_CACHE_DIR=" + cache.path().string()});
  const std::string output = run_passing_child(child, posing_as("gpu", settings));
  return static_cast<int>(occurrences(output, "built <source>") + occurrences(output, "loaded <source>")) - 1;
}

}  // namespace

CHILD_CASE("one call") { collocate_two_degrees(1); }
CHILD_CASE("calls until a compile pays") { collocate_two_degrees(34); }

TEST_SUITE_BEGIN("drivers");

TEST_CASE("on a GPU a lower degree gets its own kernels once that pays, and at once in later runs") {
  const TemporaryFolder cache;
  CHECK(programs_for_points("one call", cache, {"CLSTREAM_SPECIALIZE=auto"}) == 1);
  CHECK(programs_for_points("calls until a compile pays", cache, {"CLSTREAM_SPECIALIZE=auto"}) == 2);
  CHECK(programs_for_points("one call", cache, {"CLSTREAM_SPECIALIZE=auto"}) == 2);
}

TEST_CASE("nothing stands in if bits must be reproducible") {
  const TemporaryFolder cache;
  CHECK(programs_for_points("one call", cache, {"CLSTREAM_REPRODUCIBLE=1"}) == 2);
}

TEST_SUITE_END();
