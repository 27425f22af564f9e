// A GEMM on host arrays that a device computes: tiles stream through pinned memory while it works.
#pragma once

#include <deque>

#include "gemm/problem.hpp"

namespace clstream::extras {

// Works through the list. If this throws, the list holds exactly the parts of C that are still as they were.
void stream_through_device(clstream_device* device, std::deque<Gemm>& missing);

}  // namespace clstream::extras
