// Programs are built once per process, whatever the number of threads, and once per disk cache.
#pragma once

#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// Of one from source_only, the driver can describe the parameters of the kernels.
enum class Origin { cache_or_source, source_only };

// Throws CLSTREAM_BUILD_FAILED with the compiler's log. `origin` matters only to the first call for a source.
const cl::Program& program_for(Device& device, const Source& source, Origin origin = Origin::cache_or_source);

// Whether an earlier process has left the program in the disk cache.
bool is_cached(const Device& device, const Source& source);

std::vector<cl::Kernel> kernels_in(const cl::Program& program);

}  // namespace clstream::core
