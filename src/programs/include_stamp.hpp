// Drivers keep caches of their own, which go by a source's text and options and miss a change to a file that it
// includes.
#pragma once

#include "programs/source.hpp"

namespace clstream::core {

// An option that changes whenever a file does that the text may include. It is empty if there can be none.
// Also sets the two flags of `includes`. It errs only towards too many files, which costs no more than a compile.
std::string stamp_includes(const std::string& text, Includes& includes);

}  // namespace clstream::core
