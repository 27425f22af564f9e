// Works the runtime for a long time, and fails unless resident memory, device memory and, under the test driver, the
// driver's objects level off. Usage: soak [THREADS [ROUNDS]]. Ten rounds have a million record and wait cycles.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <clstream/clstream.hpp>
#include <cstdio>
#include <fstream>
#include <future>
#include <numeric>
#include <random>

#include "../driver/control.hpp"

using namespace clstream;

namespace {

constexpr int cycles_per_round = 100'000;
constexpr int churns_per_round = 400;

void record_and_wait(int cycles) {
  const Stream one;
  const Stream other;
  const Event event;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    event.record(cycle % 2 == 0 ? one : other);
    (cycle % 2 == 0 ? other : one).wait(event);
    if (cycle % 100 == 0) event.sync();
  }
  one.sync();
  other.sync();
}

// Everything lives for one product, as in a host that makes its streams and buffers anew for each step.
void churn(std::mt19937& random) {
  const Stream stream("", random() % 2 == 0 ? 0 : CLSTREAM_STREAM_TIMED);
  const Pinned<double> host(25 + random() % (2 << random() % 18));
  std::ranges::fill(host, 1.0);
  const Buffer<double> a(host.size());
  const Buffer<double> c(host.size());
  a.upload(host, stream);
  c.zero(stream);
  std::vector<clstream_task> tasks(1 + random() % 1000, {5, 5, 2, 0, 0, 0});
  tasks.push_back({5, 5, 3, 0, 0, 0});
  Batch<double>{a, a, c}.multiply(tasks, stream);
  c.download(host, stream);
  stream.sync();
  if (host[24] != 2.0 * static_cast<double>(tasks.size()) + 1) throw std::runtime_error("a product is wrong");
}

void run_round(int threads, int round) {
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [=] {
      std::mt19937 random(1000 * round + thread);
      record_and_wait(cycles_per_round / threads);
      for (int i = 0; i < churns_per_round / threads; ++i) churn(random);
    }));
  }
  for (auto& thread : running) thread.get();
}

// Resident bytes, device bytes, and driver objects.
using Levels = std::array<long, 3>;

Levels measure() {
  malloc_trim(0);
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  check(clstream_device_memory(nullptr, &free_bytes, &total_bytes));
  const layer::References held = &test_driver != nullptr ? test_driver.references() : layer::References{};
  return {pages * sysconf(_SC_PAGESIZE), static_cast<long>(total_bytes - free_bytes),
          std::reduce(held.begin(), held.end())};
}

}  // namespace

int main(int argc, char** argv) try {
  const int threads = std::max(argc > 1 ? std::stoi(argv[1]) : 4, 1);
  const int rounds = std::max(argc > 2 ? std::stoi(argv[2]) : 10, 4);
  // Levels waver with the timing of the threads, so the highest early one is compared with the lowest late one.
  Levels early{};
  Levels late{LONG_MAX, LONG_MAX, LONG_MAX};
  for (int round = 1; round <= rounds; ++round) {
    run_round(threads, round);
    const Levels now = measure();
    for (size_t i = 0; i < now.size(); ++i) {
      if (2 * round <= rounds) early[i] = std::max(early[i], now[i]);
      if (4 * round > 3 * rounds) late[i] = std::min(late[i], now[i]);
    }
    std::printf("round %d: %ld KiB resident, %ld KiB on the device, %ld driver objects\n", round, now[0] >> 10,
                now[1] >> 10, now[2]);
  }
  // A late overlap of threads may still add a stream or two to the pool, with their scratch memory.
  const Levels slack{(4 + threads) << 20, threads << 17, 40};
  const bool level = late[0] <= early[0] + slack[0] && late[1] <= early[1] + slack[1] && late[2] <= early[2] + slack[2];
  std::puts(level ? "levelled off" : "STILL GROWING");
  return level ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
