// NVIDIA's kernel driver takes the processes' contexts down one after another, and each exit waits for its own.
#pragma once

namespace clstream::core {

// At the very end of a process. If it has NVIDIA's files open, a child holds them and the memory until the process is
// gone, and then ends. So it is that child which waits.
void hand_over_teardown();

}  // namespace clstream::core
