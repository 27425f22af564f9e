// The adaptive share, on machines that are only simulated.
#include <doctest/doctest.h>

#include "gemm/balance.hpp"

using namespace clstream::extras;

namespace {

constexpr Gemm cube(int side) {
  return {CLSTREAM_DOUBLE, 'N', 'N', side, side, side, 1, nullptr, side, nullptr, side, 0, nullptr, side};
}

struct Machine {
  double cpu_rate, device_rate;
  double slowdown_together = 1;
  double share = 0;

  // The time of many calls, over what the CPU alone would have needed.
  double relative_time(Balance& balance, const Gemm& gemm, int calls = 2000) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      share = balance.choose(gemm);
      const double flops = gemm.flops() * (share > 0 && share < 1 ? slowdown_together : 1);
      CallTimes times{(1 - share) * flops / cpu_rate, share * flops / device_rate};
      total += times.whole = std::max(times.cpu, times.device);
      balance.learn(gemm, share, times);
    }
    return total / (calls * gemm.flops() / cpu_rate);
  }
};

}  // namespace

TEST_CASE("the share settles where both sides end together, and follows a change") {
  Balance balance;
  Machine machine{1e11, 3e11};
  CHECK(machine.relative_time(balance, cube(2000)) < 0.26);
  CHECK(machine.share == doctest::Approx(0.75).epsilon(0.01));
  machine.device_rate = 1e11;
  CHECK(machine.relative_time(balance, cube(2000)) < 0.52);
  CHECK(machine.share == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("a device that does not pay costs next to nothing") {
  Balance balance;
  CHECK(Machine{1e11, 2e10, 2}.relative_time(balance, cube(1000)) < 1.02);
}

TEST_CASE("only enough work starts a device") {
  Balance balance;
  CHECK(Balance::is_trifle(cube(128)));
  CHECK_FALSE(balance.has_earned_a_device(cube(1000)));
  CHECK(balance.has_earned_a_device(cube(5000)));
}
