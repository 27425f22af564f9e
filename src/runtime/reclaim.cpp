#include "runtime/reclaim.hpp"

#include <set>

#include "base/once.hpp"

namespace clstream::core {
namespace {

struct Reclaimers {
  Mutex mutex;
  std::set<void (*)()> all;
};

thread_local bool this_thread_reclaims = false;

}  // namespace

bool is_reclaiming() { return this_thread_reclaims; }

void add_reclaimer(void (*release)()) {
  const std::lock_guard lock(immortal<Reclaimers>().mutex);
  immortal<Reclaimers>().all.insert(release);
}

void reclaim_spare_memory() {
  std::unique_lock lock(immortal<Reclaimers>().mutex);
  const auto snapshot = immortal<Reclaimers>().all;
  lock.unlock();
  struct Reclaiming {
    Reclaiming() { this_thread_reclaims = true; }
    ~Reclaiming() { this_thread_reclaims = false; }
  } const reclaiming;
  // Twice, because what one lets go of may be held by queued work, for which another waits.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto release : snapshot) release();
  }
}

}  // namespace clstream::core
