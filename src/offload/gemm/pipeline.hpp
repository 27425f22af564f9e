// A GEMM on host arrays that a device computes: tiles stream through pinned memory while it works.
#pragma once

#include <deque>

#include "ops/gemm/problem.hpp"
#include "runtime/device.hpp"

namespace clstream::core::gemm {

// Works through the list. If this throws, the list holds exactly the pieces of C that are still as they were.
void stream_through_device(Device& device, std::deque<Gemm>& missing);

}  // namespace clstream::core::gemm
