// Threads of the library's own.
#pragma once

#include <functional>

namespace clstream::core {

// The thread is detached, and the host's signals never reach it. Throws std::system_error if it cannot start.
void start_thread(std::function<void()> work);

}  // namespace clstream::core
