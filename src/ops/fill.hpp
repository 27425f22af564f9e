// Fills, at any offset and length.
#pragma once

#include "runtime/stream.hpp"

namespace clstream::core {

void fill(Stream& stream, void* to_device, unsigned char value, size_t bytes);

}  // namespace clstream::core
