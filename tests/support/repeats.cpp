#include "repeats.hpp"

#include <chrono>
#include <random>
#include <set>
#include <thread>

namespace {

void disturb(const std::stop_token& stop, unsigned seed) {
  std::mt19937 random(seed);
  const auto moment = [&] { return std::chrono::microseconds(random() % 300); };
  const TestStream stream;
  const OnDevice memory(Bytes(1 << 20));
  while (!stop.stop_requested()) {
    OK(clstream_memory_fill(stream, memory.get(), 1, random() % (1 << 20)));
    for (const auto end = std::chrono::steady_clock::now() + moment(); std::chrono::steady_clock::now() < end;) {
    }
    OK(clstream_stream_sync(stream));
    std::this_thread::sleep_for(moment());
  }
}

}  // namespace

int count_distinct_results(const std::function<Bytes()>& operation) {
  std::set<Bytes> results;
  for (unsigned run = 0; run < 20; ++run) {
    const std::jthread rival(disturb, run);
    results.insert(operation());
  }
  return static_cast<int>(results.size());
}
