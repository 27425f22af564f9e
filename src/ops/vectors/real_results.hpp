// Where the latest reductions have left a real number. A bare pointer to one must not pass for a complex factor, whose
// imaginary part would be whatever follows.
#pragma once

#include <algorithm>
#include <deque>

#include "base/once.hpp"

namespace clstream::core {

class RealResults {
public:
  void note(const void* place, bool is_real) {
    const std::lock_guard lock(mutex_);
    std::erase(places_, place);
    if (is_real) places_.push_back(place);
    if (places_.size() > most_remembered) places_.pop_front();
  }

  bool has(const void* place) {
    const std::lock_guard lock(mutex_);
    return std::ranges::find(places_, place) != places_.end();
  }

private:
  static constexpr size_t most_remembered = 1024;

  Mutex mutex_;
  std::deque<const void*> places_;
};

}  // namespace clstream::core
