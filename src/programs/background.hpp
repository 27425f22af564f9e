// One thread that builds kernels while the host's go on. It lives only while there is work.
#pragma once

#include <functional>
#include <vector>

namespace clstream::core {

// Queues work that nothing depends on: it may fail unseen, or never run. An exit waits for the piece that has begun.
void in_background(std::function<void()> work) noexcept;

// Does all of it, and side by side if the rank has the cores and the driver takes threads. Ranks that share a
// GPU each take one at a time, and so leave the next to another.
void build_side_by_side(const std::vector<std::function<void()>>& builds);

// Takes the work over if no thread has it, as under Oclgrind.
void wait_for_background();

}  // namespace clstream::core
