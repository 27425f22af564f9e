// The rule by which `clstream run` gives GRID calls to the device, on made-up times.
#include <doctest/doctest.h>

#include "preload/grid_choice.hpp"

using namespace clstream::preload;

TEST_CASE("a device keeps only the sizes of list on which it wins" * doctest::test_suite("run")) {
  GridChoice choice([] { return false; });
  const GridCall large{100'000, true};
  const GridCall small{100, true};
  choice.learn(large, false, 0.3);
  CHECK(choice.objection_to(large) == Reason::too_little_work);
  choice.learn(large, false, 0.3);
  CHECK(!choice.objection_to(large));
  CHECK(choice.objection_to(small) == Reason::too_little_work);  // until the CPU's time is known
  choice.learn(small, false, 1e-4);

  for (const GridCall call : {large, small}) choice.learn(call, true, 2);  // a first call may compile
  CHECK(!choice.objection_to(small));
  for (const GridCall call : {large, small}) choice.learn(call, true, 0.01);
  CHECK(choice.objection_to(small) == Reason::cpu_is_faster);
  CHECK(choice.objection_to({110, false}) == Reason::cpu_is_faster);
  choice.learn(large, true, 2);
  CHECK(!choice.objection_to(large));
}
