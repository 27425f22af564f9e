// The device and the host round differently. A program that repeats a call on every rank, and branches on its result,
// needs the same bits on each. So the first rank to come sets a precedent, which the others follow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clstream::core {

// The latest ones, as the ranks share them. All its bytes start as 0.
struct Precedents {
  static constexpr size_t capacity = 1 << 15;

  struct Entry {
    uint64_t fingerprint;
    double share;
    uint64_t earlier;  // the number of the one before it in its chain
  };
  std::array<Entry, capacity> entries;        // by their numbers, which count from 1
  std::array<uint64_t, capacity / 4> chains;  // the number of the latest, by fingerprint
  uint64_t count;
};

// One rank's view. It follows each precedent once, so that a call which comes again is decided anew.
class Follower {
public:
  explicit Follower(Precedents& precedents) : precedents_(precedents) {}

  // The device's share of the call with that fingerprint. One follower at a time may be at work.
  double agreed_share(uint64_t fingerprint, double proposed);

private:
  Precedents& precedents_;
  std::array<uint64_t, Precedents::capacity> followed_{};
};

}  // namespace clstream::core
