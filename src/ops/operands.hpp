// What every op asks of its arguments.
#pragma once

#include "base/element.hpp"
#include "runtime/memory.hpp"

namespace clstream::core {

inline void require_support(const Device& device, ElementType type) {
  if (type.is_double() && !device.hardware().fp64) {
    fail(CLSTREAM_UNSUPPORTED, "{} has no double precision (cl_khr_fp64); CLSTREAM_DEVICE can choose another device",
         device.hardware().name);
  }
}

}  // namespace clstream::core
