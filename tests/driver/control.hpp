// What a test can ask of the test driver, in a process that has it preloaded.
#pragma once

#include <array>

namespace layer {

enum class Fault {
  call,     // the call returns an error, and does nothing
  command,  // the command and later kernels on its queue do nothing, but only its own event says so
  backing,  // the buffer is created, but every use of it fails for lack of memory
};

enum Kind { context, queue, buffer, event, program, kernel, kind_count };
using References = std::array<long, kind_count>;

// What real drivers would have spent so far.
struct Costs {
  long hidden_markers;  // AMD's queues one for each flush, and each question about a command that has not ended
  long bytes_on_card;   // of all buffers ever made on a discrete Intel card
  long user_events;     // while one is unset, to release any object but an event is undefined
};

struct Control {
  // The fault strikes at its nth occasion from now, counting from 1.
  void (*arm)(Fault fault, long nth);
  long (*occasions)();
  // Those that the process holds.
  References (*references)();
  Costs (*costs)();
};

}  // namespace layer

// Weak, so that it is null without the test driver.
extern "C" [[gnu::weak]] const layer::Control test_driver;
