// The parameters of users' kernels, so that a launch can be checked.
#pragma once

#include <map>
#include <vector>

#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

// What an array holds, as the host and a kernel's parameter see it.
struct Elements {
  int type = 0;   // of all their numbers, as for clstream_argument_array; 0 if those differ, or are not known
  int bytes = 0;  // of each; 0 if that is not known

  // Of single numbers. Its size is 0 if there is no such type.
  static Elements of_type(int type);

  // Throws unless a kernel may take these for its own: the same numbers, however they are grouped, or bytes.
  void require_to_serve_as(Elements wanted, const std::string& parameter_type) const;
};

struct KernelParameter {
  enum class Kind { pointer, local, integer, real, other, image };

  std::string name;
  std::string type;  // as the source spells it
  Kind kind = Kind::other;
  size_t bytes = 0;          // of the value, or of an element that it points to; 0 if that cannot be had
  int numbers = 0;           // the type that those consist of, as in Elements
  bool is_constant = false;  // it points to constant memory

  // The type without the star of a pointer.
  [[nodiscard]] std::string element_type() const;
};

// Whether the parameter is a pointer x that is followed by `long x_offset`.
bool carries_offset(const std::vector<KernelParameter>& parameters, size_t index);

using Signatures = std::map<std::string, std::vector<KernelParameter>>;

// The source with the options that it is built with, to be run.
Source runnable(const Device& device, Source source, const Signatures& signatures);

// Builds the program if need be. Drivers tell only of programs that they have just compiled, so this is cached too.
Signatures signatures_of(Device& device, const Source& source);

}  // namespace clstream::core
