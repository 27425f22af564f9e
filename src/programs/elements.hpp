// What an array holds, as the host and a kernel's parameter see it.
#pragma once

#include <string>

namespace clstream::core {

struct Elements {
  int type = 0;   // of all their numbers, as for clstream_argument_array; 0 if those differ, or are not known
  int bytes = 0;  // of each; 0 if that is not known

  // Of single numbers. Its size is 0 if there is no such type.
  static Elements of_type(int type);

  // Throws unless a kernel may take these for its own: the same numbers, however they are grouped, or bytes.
  void require_to_serve_as(Elements wanted, const std::string& parameter_type) const;
};

}  // namespace clstream::core
