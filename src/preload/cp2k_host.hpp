// The CP2K that this process runs.
#pragma once

#include <span>

#include "offload/part.hpp"
#include "preload/caught.h"

namespace clstream::core {

// Whether the part is forced, or is on and the CP2K is one of those releases. Of another it warns.
bool may_serve_cp2k(Part& part, const Caught& caught, std::span<const char* const> checked_releases);

// Its own function of that name. Throws if it has none.
void* entry_of_cp2k(const Caught& caught, const char* name);

}  // namespace clstream::core
