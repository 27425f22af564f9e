#include "runtime/shortage.hpp"

#include <algorithm>
#include <vector>

#include "runtime/once.hpp"

namespace clstream {
namespace {

struct Releasers {
  std::mutex mutex;
  std::vector<void (*)()> all;
};

}  // namespace

void on_memory_shortage(void (*release)()) {
  auto& releasers = immortal<Releasers>();
  const std::lock_guard lock(releasers.mutex);
  if (std::ranges::count(releasers.all, release) == 0) releasers.all.push_back(release);
}

void release_spare_memory() {
  auto& releasers = immortal<Releasers>();
  std::unique_lock lock(releasers.mutex);
  const auto snapshot = releasers.all;
  lock.unlock();
  // Twice, because what one lets go of may be held by queued work, for which another waits.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto release : snapshot) release();
  }
}

}  // namespace clstream
