// Programs are built once per process, whatever the number of threads, and once per disk cache.
#pragma once

#include "runtime/device.hpp"
#include "runtime/source.hpp"

namespace clstream {

// Throws CLSTREAM_BUILD_FAILED with the compiler's log.
const cl::Program& program_for(Device& device, const Source& source);

// Whether an earlier process has left the program in the disk cache.
bool is_cached(const Device& device, const Source& source);

}  // namespace clstream
