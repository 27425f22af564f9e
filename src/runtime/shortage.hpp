// Memory that is only kept for speed is given up before an allocation fails.
#pragma once

#include "runtime/error.hpp"

namespace clstream {

// `release` may be called on any thread that allocates, whatever locks that holds.
void on_memory_shortage(void (*release)());
void release_spare_memory();

template <class Allocate>
auto insisting(const Allocate& allocate) {
  try {
    return allocate();
  } catch (const Failure& failure) {
    if (failure.status() != CLSTREAM_OUT_OF_MEMORY) throw;
  }
  release_spare_memory();
  return allocate();
}

}  // namespace clstream
