// The CP2K that this process runs.
#pragma once

#include "offload/part.hpp"
#include "preload/caught.h"

namespace clstream::core {

// Whether it is a release whose functions have the arguments and the formulas that we know.
bool is_checked_cp2k(const Caught& caught);
// Whether the part is forced, or is on and the CP2K is such a release. Of another it warns.
bool may_serve_cp2k(Part& part, const Caught& caught);

// Its own function of that name. Throws if it has none.
void* entry_of_cp2k(const Caught& caught, const char* name);

}  // namespace clstream::core
