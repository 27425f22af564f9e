// The parameters of users' kernels, so that a launch can be checked.
#pragma once

#include <map>
#include <vector>

#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

struct KernelParameter {
  enum class Kind { pointer, local, integer, real, other };

  std::string name;
  std::string type;  // as the source spells it
  Kind kind = Kind::other;
  size_t bytes = 0;  // of the value, or of an element that it points to
};

using Signatures = std::map<std::string, std::vector<KernelParameter>>;

// Builds the program if need be. Drivers tell only of programs that they have just compiled, so this is cached too.
Signatures signatures_of(Device& device, const Source& source);

}  // namespace clstream::core
