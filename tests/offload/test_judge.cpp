// The judge of gain, on made-up times.
#include <doctest/doctest.h>

#include <algorithm>

#include "offload/judge.hpp"

using clstream::core::CallTimes;
using clstream::core::Demand;
using clstream::core::Judge;

namespace {

Demand product(int size_class, double flops) {
  return {.kind = "product",
          .size_class = {size_class},
          .work = flops,
          .host_guess = 1e-11,
          .device_guess = 2e-13,
          .price_of_a_start = 1,
          .is_divisible = true};
}

Demand list_of(int tasks, bool is_typical = true) {
  return {.kind = "list", .size_class = {tasks}, .work = 1.0 * tasks, .is_typical = is_typical};
}

struct Machine {
  double host_rate, device_rate;
  double slowdown_together = 1;
  double share = 0;

  // The time of many calls, over what the host alone would have needed.
  double relative_time(Judge& judge, const Demand& demand, int calls = 2000) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      share = judge.choose(demand);
      const double work = demand.work * (share > 0 && share < 1 ? slowdown_together : 1);
      CallTimes times{(1 - share) * work / host_rate, share * work / device_rate};
      total += times.whole = std::max(times.host, times.device);
      judge.learn(demand, share, times);
    }
    return total / (calls * demand.work / host_rate);
  }
};

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("the share settles where both sides end together, and follows a change") {
  Judge judge;
  Machine machine{1e11, 3e11};
  CHECK(machine.relative_time(judge, product(1, 16e9)) < 0.26);
  CHECK(machine.share == doctest::Approx(0.75).epsilon(0.01));
  machine.device_rate = 1e11;
  CHECK(machine.relative_time(judge, product(1, 16e9)) < 0.52);
  CHECK(machine.share == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("a device that does not pay costs next to nothing, and one that does gets nearly all") {
  Judge judge;
  CHECK(Machine{1e11, 2e10, 2}.relative_time(judge, product(1, 2e9)) < 1.02);
  CHECK(Machine{1e5, 1e4}.relative_time(judge, list_of(1000)) < 1.02);
  CHECK(Machine{1e5, 1e6}.relative_time(judge, list_of(2000)) < 0.102);
}

TEST_CASE("only enough work starts a device, whatever its kind, and then all kinds have it") {
  CHECK(Judge().has_earned_a_device(product(2, 250e9)));
  Judge judge;
  CHECK_FALSE(judge.has_earned_a_device(product(1, 2e9)));
  judge.learn(list_of(100), 0, {.whole = 0.3});
  CHECK_FALSE(judge.has_earned_a_device(list_of(100)));
  judge.learn(product(1, 2e9), 0, {.whole = 0.3});
  CHECK(judge.has_earned_a_device(list_of(100)));
  CHECK(judge.has_earned_a_device(product(1, 2e9)));
}

TEST_CASE("a device keeps only the sizes on which it wins, and a first loss decides nothing") {
  Judge judge;
  const Demand large = list_of(100'000);
  const Demand small = list_of(100);
  CHECK(judge.choose(small) == 0);  // until the host's time is known
  judge.learn(large, 0, {.whole = 0.3});
  judge.learn(small, 0, {.whole = 1e-4});
  for (const double seconds : {2.0, 0.01}) {
    for (const Demand& demand : {large, small}) {
      CHECK(judge.choose(demand) == 1);
      judge.learn(demand, 1, {.whole = seconds});
    }
  }
  CHECK(judge.choose(small) == 0);
  CHECK(judge.choose(list_of(100, false)) == 0);
  judge.learn(large, 1, {.whole = 2});
  for (int call = 0; call < 20; ++call) judge.learn(list_of(100'000, false), 1, {.whole = 2});
  CHECK(judge.choose(large) == 1);
  CHECK(judge.choose(list_of(100'000, false)) == 1);
}

TEST_SUITE_END();
