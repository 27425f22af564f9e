// Passes over host memory. One core manages a tenth of the bus's rate.
#pragma once

#include <algorithm>
#include <cstddef>

namespace clstream::pw {

constexpr size_t piece_bytes = 32 << 10;

inline size_t pieces_in(size_t bytes) { return (bytes + piece_bytes - 1) / piece_bytes; }

// Calls work(first byte, bytes) for each piece. It uses the host's own OpenMP threads, which are as many as the rank
// has cores, are bound to them, and are often still awake. A smaller team would make the runtime end the other threads.
void for_each_piece(size_t bytes, const auto& work) {
  const size_t pieces = pieces_in(bytes);
#pragma omp parallel for schedule(static) if (pieces > 4)
  for (size_t i = 0; i < pieces; ++i) work(i * piece_bytes, std::min(piece_bytes, bytes - i * piece_bytes));
}

}  // namespace clstream::pw
