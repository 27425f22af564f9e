// Lines for the user, on standard error.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "runtime/settings.hpp"

namespace clstream {

// One write for the whole line, so that threads and ranks do not interleave.
template <class... Values>
void say(fmt::format_string<Values...> message, Values&&... values) {
  std::fputs(fmt::format("clstream: {}\n", fmt::format(message, std::forward<Values>(values)...)).c_str(), stderr);
}

enum class Detail { summary = 1, builds = 2, launches = 3 };

inline bool wants(Detail detail) { return settings().verbose >= static_cast<int>(detail); }

}  // namespace clstream
