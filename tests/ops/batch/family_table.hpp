// The library's table of kernel families, so that a new one is tested without being named here.
#pragma once

#include <string>
#include <vector>

struct RunnableFamily {
  std::string name, file;
  bool adds_atomically;
  std::string specialist{};  // if it has one
};

// Those that the default device can run.
std::vector<RunnableFamily> runnable_families();
