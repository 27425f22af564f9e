// Starts another program. No shell is involved, so each word stays one argument.
#pragma once

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace clstream::cli {

// One of our file descriptors, and the number that it has in the child.
struct Redirection {
  int ours, theirs;
};

// `setting` is NAME=value. It stands before our own environment, and so overrules it.
inline pid_t spawn(std::vector<std::string> words, std::initializer_list<Redirection> redirections,
                   std::string setting = "") {
  std::vector<char*> environment(setting.empty() ? 0 : 1, setting.data());
  for (char** variable = environ; environment.emplace_back(*variable) != nullptr;) ++variable;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto [ours, theirs] : redirections) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  core::require(error == 0, "this needs the program {}, which cannot be started: {}", words[0], std::strerror(error));
  return child;
}

}  // namespace clstream::cli
