// Lines for the user, on standard error.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "base/settings.hpp"

namespace clstream::core {

// Names the MPI rank, if there is one. It is one write, so that threads and ranks do not interleave.
template <class... Values>
void say(fmt::format_string<Values...> message, Values&&... values) {
  const auto rank = world_rank();
  const std::string sender = rank ? fmt::format("clstream[{}]", *rank) : "clstream";
  std::fputs(fmt::format("{}: {}\n", sender, fmt::format(message, std::forward<Values>(values)...)).c_str(), stderr);
}

enum class Detail { summary = 1, builds = 2, launches = 3 };

inline bool wants(Detail detail) { return verbosity() >= static_cast<int>(detail); }

}  // namespace clstream::core
