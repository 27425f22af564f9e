// Chooses how clstream/atomics.h adds floating-point numbers on a device.
#pragma once

#include "base/element.hpp"
#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// Whether the target has the instruction behind the method "amd".
bool has_amd_atomic_add(std::string_view target);
// "ext", "amd", "ptx" or "cas".
std::string_view atomics_method(Device& device, Precision precision);
// Adds the options that make the header use the fastest method that has passed its self-test there.
void use_atomics(Source& source, Device& device, Precision precision);

}  // namespace clstream::core
