#include "programs/compile_turn.hpp"

#include <chrono>
#include <thread>

#include "base/node_lock.hpp"
#include "base/settings.hpp"
#include "programs/cache.hpp"

namespace clstream::core {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_wait = 10s;  // the holder may be stopped, or have passed the lock on to a forked child
constexpr auto time_between_tries = 20ms;

}  // namespace

Descriptor take_compile_turn(const std::string& key) {
  if (!cache_takes_entries()) return Descriptor();
  const std::string name = digest({settings().cache_dir.string(), key});
  if (auto turn = try_node_lock(name)) return std::move(*turn);
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (std::chrono::steady_clock::now() < deadline && !try_node_lock(name))
    std::this_thread::sleep_for(time_between_tries);
  // If the holder has left no entry, the others had better compile side by side than one after another.
  return Descriptor();
}

}  // namespace clstream::core
