// Whether an operation gives the same bits whatever the timing.
#pragma once

#include <functional>
#include <ranges>

#include "support.hpp"

// Reproducibility is on while one lives.
struct Reproducibly : Immovable {
  Reproducibly() { OK(clstream_reproducible_set(1)); }
  ~Reproducibly() { clstream_reproducible_set(0); }
};

// Of 20 runs, each beside another thread that takes a core and the device at other times.
int count_distinct_results(const std::function<Bytes()>& operation);

void append_bits(Bytes& bits, const std::ranges::contiguous_range auto& values) {
  const auto* first = reinterpret_cast<const unsigned char*>(std::ranges::data(values));
  bits.insert(bits.end(), first, first + std::ranges::size(values) * sizeof(*std::ranges::data(values)));
}

Bytes bits_of(const auto&... arrays) {
  Bytes bits;
  (append_bits(bits, arrays), ...);
  return bits;
}
