// A kind of host's call that may go to the device.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "offload/reason.hpp"

namespace clstream::core {

class Device;
struct Preparation;

enum class Mode { off, where_it_gains, forced, estimate };

struct Part {
  const char* name;   // for --offload and the report
  const char* calls;  // "GRID calls"
  const char* why_unservable = "the calls had arguments that only the program's own code serves";
  std::vector<Preparation> (*usual_kernels)(Device&) = nullptr;  // those that most jobs want, the likeliest first

  // `clstream run` sets these before the first call.
  Mode mode = Mode::where_it_gains;
  size_t place = 0;      // of its tally in the ledger; 0 is for all calls outside a run
  int verify_every = 0;  // or never

  std::atomic<unsigned> reasons_noted = 0;

  [[nodiscard]] bool is_in_a_run() const { return place > 0; }
};

// While one lives, the calls that this thread makes belong to a part's call, and are offered to no other.
class InsideCall {
public:
  InsideCall() { ++depth; }
  ~InsideCall() { --depth; }
  static bool is_open() { return depth > 0; }

private:
  static inline thread_local int depth = 0;
};

using Parts = std::span<Part* const>;

}  // namespace clstream::core
