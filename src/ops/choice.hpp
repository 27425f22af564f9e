// Which kernel family serves a type on a device.
#pragma once

#include "ops/family.hpp"

namespace clstream {

const Family& family_for(Device& device, ElementType type);

}  // namespace clstream
