// Memory that is only kept for speed is reclaimed before an allocation fails.
#pragma once

#include "base/error.hpp"

namespace clstream::core {

// `release` may be called on any thread that allocates, whatever locks that holds.
void add_reclaimer(void (*release)());
void reclaim_spare_memory();
// Whether this thread is in that call, which may come from one that queues work and so must wait for no host function.
bool is_reclaiming();

auto reclaiming_if_short(const auto& allocate) {
  try {
    return allocate();
  } catch (const Failure& failure) {
    if (failure.status() != CLSTREAM_OUT_OF_MEMORY) throw;
  }
  reclaim_spare_memory();
  return allocate();
}

}  // namespace clstream::core
