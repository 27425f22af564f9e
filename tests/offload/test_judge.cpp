// The judge of gain and the precedents, on made-up times.
#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <random>

#include "offload/judge.hpp"
#include "offload/precedents.hpp"

using namespace clstream::core;

namespace {

// A unit of work takes a core one second.
Demand product(int size_class, double seconds) {
  return {.kind = "product", .size_class = {size_class}, .work = seconds, .is_divisible = true, .part = "blas"};
}
Demand list_of(int size_class, double seconds) { return {.kind = "list", .size_class = {size_class}, .work = seconds}; }

// A rank on each core, and one device on which they take turns.
class Node {
public:
  // The device's speed is over that of all cores together.
  Node(int ranks, double speed) : device_speed(speed) {
    for (int i = 0; i < ranks; ++i) judges.emplace_back(*evidence_);
  }

  // All ranks make the call, and wait for the last. This gives that one's time.
  double round(const Demand& demand, double compile_seconds = 0) {
    share = judges[0].choose(demand).share;
    for (Judge& judge : judges) has_split |= judge.choose(demand).share != share;
    double on_device = share > 0 ? compile_seconds : 0;
    double last = 0;
    for (Judge& judge : judges) {
      const double work = demand.work * noise_(random_) * (share > 0 && share < 1 ? slowdown_together : 1);
      on_device += share * work / (device_speed * static_cast<double>(judges.size()));
      const CallTimes times{(1 - share) * work, on_device, std::max((1 - share) * work, on_device),
                            compile_seconds > 0};
      judge.learn(demand, share, times);
      last = std::max(last, times.whole);
    }
    return last;
  }

  // Of many rounds, over what the cores alone would have needed.
  double relative_time(const Demand& demand, int rounds = 2000) {
    double total = 0;
    for (int i = 0; i < rounds; ++i) total += round(demand);
    return total / (rounds * demand.work);
  }

  double device_speed, slowdown_together = 1;
  double share = 0;
  bool has_split = false;
  std::deque<Judge> judges;

private:
  std::unique_ptr<Evidence> evidence_ = std::make_unique<Evidence>();
  std::mt19937 random_{1};
  std::uniform_real_distribution<double> noise_{0.97, 1};
};

constexpr std::array rank_counts{1, 2, 3, 16, 64, 128};

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("all ranks go one way: a fast device gets nearly all, and a slow one costs next to nothing") {
  for (const int ranks : rank_counts) {
    for (const Demand& demand : {list_of(1, 0.1), product(1, 0.1)}) {
      CAPTURE(ranks);
      Node fast(ranks, 10);
      Node slow(ranks, 0.1);
      CHECK(fast.relative_time(demand) < 0.102);
      CHECK(slow.relative_time(demand) < 1.02);
      CHECK_FALSE((fast.has_split || slow.has_split));
    }
  }
}

TEST_CASE("a device that beats any one rank, but not all together, is left alone") {
  Node node(16, 0.7);
  CHECK(node.relative_time(list_of(1, 0.1)) < 1.01);
  CHECK(node.share == 0);
}

TEST_CASE("the trials of many classes on a slow device cost as little as those of one") {
  for (const int ranks : rank_counts) {
    Node node(ranks, 0.1);
    double total = 0;
    for (int size_class = 0; size_class < 400; ++size_class) total += node.relative_time(product(size_class, 0.01), 5);
    CHECK(total / 400 < 1.02);
  }
}

TEST_CASE("a trial that has lost puts off the next class's at once") {
  Node node(16, 0.1);
  for (int size_class = 0; size_class < 2; ++size_class) node.round(list_of(size_class, 0.2));
  CHECK(node.round(list_of(0, 0.2)) > 1);
  CHECK(node.judges[0].choose(list_of(1, 0.2)).reason == Reason::untried);
}

TEST_CASE("a rehearsal spares a long call its trial on a slow device, and its timing on the host") {
  const Demand demand = list_of(1, 5);
  for (const double speed : {0.1, 10.0}) {
    Node node(16, speed);
    for (Judge& judge : node.judges) judge.expect_of_host(demand, 5);
    for (Judge& judge : node.judges) judge.expect_of_device(demand, 5 / speed);
    CHECK(node.relative_time(demand, 3) <= std::min(1.0, 1 / speed));
  }
}

TEST_CASE("a rehearsal that one rank has lost decides nothing") {
  Node node(16, 10);
  const Demand demand = list_of(1, 5);
  node.judges[0].expect_of_host(demand, 5);
  for (const double seconds : {100.0, 0.5, 100.0}) node.judges[0].expect_of_device(demand, seconds);
  CHECK(node.relative_time(demand, 3) <= 0.1);
}

TEST_CASE("a rank that has lost its core in a rehearsal hardly moves the host's time, and a true timing ends them") {
  Node node(16, 10);
  const Demand demand = list_of(1, 5);
  for (Judge& judge : node.judges) judge.expect_of_host(demand, &judge == &node.judges.front() ? 100 : 5);
  CHECK(node.judges[0].host_seconds(demand).value_or(0) == doctest::Approx(5).epsilon(0.07));
  node.judges[0].learn(demand, 0, {.whole = 5});
  const auto timed = node.judges[0].host_seconds(demand);
  node.judges[1].expect_of_host(demand, 1);
  CHECK(node.judges[0].host_seconds(demand) == timed);
}

TEST_CASE("the share settles where both sides end together, and follows a change") {
  Node node(4, 3);
  CHECK(node.relative_time(product(1, 0.16)) < 0.3);
  CHECK(node.share == doctest::Approx(0.8).epsilon(0.05));
  Node alone(1, 3);
  CHECK(alone.relative_time(product(1, 0.16)) < 0.26);
  alone.device_speed = 1;
  CHECK(alone.relative_time(product(1, 0.16)) < 0.52);
  CHECK(alone.share == doctest::Approx(0.5).epsilon(0.02));
}

TEST_CASE("a loss that included a compile decides nothing") {
  Node node(16, 10);
  const Demand demand = list_of(1, 0.1);
  node.relative_time(demand, 2);
  for (int i = 0; i < 3; ++i) node.round(demand, 2);
  CHECK(node.relative_time(demand, 10) <= 0.1);
}

TEST_CASE("a decision is tried again, either way") {
  for (const int ranks : rank_counts) {
    Node node(ranks, 0.5);
    const Demand demand = list_of(1, 0.1);
    CHECK(node.relative_time(demand) < 1.01);
    node.device_speed = 10;
    CHECK(node.relative_time(demand) < 0.2);
    node.device_speed = 0.1;
    CHECK(node.relative_time(demand) < 1.02);
  }
}

TEST_CASE("ranks that stop calling hold up no decision") {
  Node node(16, 0.5);
  node.relative_time(list_of(1, 0.1), 10);
  while (node.judges.size() > 1) node.judges.pop_back();
  node.device_speed = 8;
  CHECK(node.relative_time(list_of(1, 0.1)) < 0.25);
}

TEST_CASE("only work that could gain starts a driver") {
  Node node(16, 1e-9);
  Judge& judge = node.judges[0];
  Demand all_copying = product(1, 0.01);
  all_copying.least_seconds = 0.016;
  CHECK(node.relative_time(all_copying) <= 1);
  CHECK_FALSE(judge.is_worth_a_start(all_copying, 16));
  Demand repeated = list_of(1, 0.2);
  judge.expect_of_host(repeated, 0.2);
  CHECK_FALSE(judge.is_worth_a_start(repeated, 16));
  repeated.repeats = 10;
  CHECK(judge.is_worth_a_start(repeated, 16));
  CHECK_FALSE(judge.is_worth_a_start(repeated, 128));
  for (int call = 0; call < 13; ++call) judge.learn(product(2, 0.1), 0, {.whole = 0.1});
  CHECK(judge.has_missed_a_start(16));
  CHECK(judge.is_worth_kernels(product(2, 0.1), false));
  CHECK_FALSE(judge.is_worth_kernels(list_of(1, 0.2), false));
  CHECK(judge.is_worth_kernels(list_of(1, 0.2), true));
  Demand of_same_part = list_of(1, 0.2);
  of_same_part.part = product(2, 0.1).part;
  CHECK(judge.is_worth_kernels(of_same_part, false));
}

TEST_CASE("a true time on the host replaces a rough rehearsal, also if a start has disturbed it") {
  Node node(1, 10);
  Judge& judge = node.judges[0];
  Demand joint = list_of(1, 1);
  joint.is_rehearsal_rough = true;
  judge.expect_of_host(joint, 0.1);
  CHECK(judge.host_seconds(joint) == 0.1);
  for (int call = 0; call < 3; ++call) CHECK(judge.learn(joint, 1, {.whole = 0.07}).rough_calls == 1);
  const auto [rough_calls, more_saved] = judge.learn(joint, 0, {.whole = 0.5, .is_disturbed = true});
  CHECK((rough_calls == -3 && more_saved == doctest::Approx(3 * 0.4)));
  for (const double seconds : {0.4, 0.6}) judge.learn(joint, 0, {.whole = seconds, .is_disturbed = true});
  CHECK(judge.host_seconds(joint) == 0.4);
  CHECK(judge.learn(joint, 1, {.whole = 0.07}).rough_calls == 0);
}

TEST_CASE("only a clear win spares the host a true timing after a rough rehearsal") {
  Demand solve = list_of(1, 1);
  solve.is_rehearsal_rough = true;
  for (const int ranks : rank_counts) {
    CAPTURE(ranks);
    Node slower(ranks, 0.7);
    slower.judges[0].expect_of_host(solve, 1.9);
    CHECK(slower.relative_time(solve, 50) < 1.02);
    Node faster(ranks, 1.5);
    faster.judges[0].expect_of_host(solve, 1);
    CHECK(faster.relative_time(solve, 50) < 0.68);
    Node far_faster(ranks, 3);
    far_faster.judges[0].expect_of_host(solve, 1);
    CHECK(far_faster.relative_time(solve, 50) <= 1.0 / 3);
  }
}

TEST_CASE("a rank follows the precedents of the calls that it repeats, however late and whatever it does between") {
  const auto precedents = std::make_unique<Precedents>();
  std::deque<Follower> ranks(2, Follower(*precedents));
  constexpr uint64_t calls = 5000;
  for (uint64_t turn = 0; turn < 5; ++turn) {
    Follower& early = ranks[turn % 2];
    Follower& late = ranks[1 - turn % 2];
    const auto share_of = [&](uint64_t call) { return static_cast<double>((call + turn) % 7) / 7; };
    for (uint64_t call = 0; call < calls; ++call)
      REQUIRE(early.agreed_share(call % 3, share_of(call)) == share_of(call));
    for (uint64_t call = 0; call < calls; ++call) {
      REQUIRE(late.agreed_share(3 + turn * calls + call, 0.25) == 0.25);
      REQUIRE(late.agreed_share(call % 3, 1) == share_of(call));
    }
  }
}

TEST_SUITE_END();
