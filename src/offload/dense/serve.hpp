// A dense call on the program's own arrays, by the device or by the original.
#pragma once

#include "offload/dense/call.hpp"
#include "offload/part.hpp"

namespace clstream::core::dense {

// All ranks of a valid call come here together, and all get the same answer: whether the results are the device's.
// Then the caller has still to write what the original would beside them, such as `info`.
bool serve(Part& part, const Call& call);

}  // namespace clstream::core::dense
