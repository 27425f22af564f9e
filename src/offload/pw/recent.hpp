// A cache that holds the most recently used values.
#pragma once

#include <algorithm>
#include <list>

namespace clstream::core::pw {

template <class Key, class Value, size_t capacity>
class Recent {
public:
  // The reference lasts until `capacity` other keys have been asked for.
  Value& get(const Key& key, const auto& make) {
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      if (entries_.size() == capacity) entries_.pop_back();
      entries_.emplace_front(key, make());
    }
    return entries_.front().second;
  }

private:
  using Entry = std::pair<Key, Value>;
  std::list<Entry> entries_;
};

}  // namespace clstream::core::pw
