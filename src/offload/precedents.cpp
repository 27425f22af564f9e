#include "offload/precedents.hpp"

namespace clstream::core {

double Follower::agreed_share(uint64_t fingerprint, double proposed) {
  constexpr size_t capacity = Precedents::capacity;
  auto& [entries, chains, count] = precedents_;
  uint64_t& latest = chains[fingerprint % chains.size()];
  uint64_t oldest_open = 0;
  for (uint64_t at = latest; at > 0 && at + capacity > count; at = entries[at % capacity].earlier) {
    if (entries[at % capacity].fingerprint != fingerprint) continue;
    if (followed_[at % capacity] == at) break;
    oldest_open = at;
  }
  if (oldest_open == 0) {
    entries[++count % capacity] = {fingerprint, proposed, latest};
    oldest_open = latest = count;
  }
  followed_[oldest_open % capacity] = oldest_open;
  return entries[oldest_open % capacity].share;
}

}  // namespace clstream::core
