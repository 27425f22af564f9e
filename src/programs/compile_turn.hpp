// The ranks of a node want the same kernels at the same time. One compiles each, and the others load it from the cache.
#pragma once

#include <string>

namespace clstream::core {

// Takes the turn for a cache entry or, if another process has it, waits a limited time for that one to end.
// Either way, look in the cache afterwards, and compile if the entry is not there.
class CompileTurn {
public:
  explicit CompileTurn(const std::string& key);
  ~CompileTurn() { give_up(); }
  CompileTurn(const CompileTurn&) = delete;
  CompileTurn& operator=(const CompileTurn&) = delete;

private:
  void give_up();

  int socket_ = -1;
};

}  // namespace clstream::core
