// Builds that no call waits for.
#pragma once

#include <functional>

#include "entry.hpp"

namespace clstream::extras {

// It may never run. If the kernel is at fault, a line says so, and opens with `consequence`.
inline void build_in_background(const char* consequence, std::function<void()> build) {
  using Piece = std::pair<const char*, std::function<void()>>;
  const auto run = [](void* data) noexcept {
    const std::unique_ptr<Piece> piece(static_cast<Piece*>(data));
    if (is_fault_of_kernel(guarded(piece->first, piece->second)))
      std::fprintf(stderr, "clstream: %s\n", clstream_last_error());
  };
  auto piece = std::make_unique<Piece>(consequence, std::move(build));
  if (clstream_compiler_queue(run, piece.get()) == CLSTREAM_OK) static_cast<void>(piece.release());
}

}  // namespace clstream::extras
