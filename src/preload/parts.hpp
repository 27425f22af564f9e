// The table of the parts of `clstream run`. Its rows are in src/meson.build, and each has a file in parts/, which
// defines NAME_part and, for each of its symbols, HANDLER(symbol).
#pragma once

#include "offload/part.hpp"
#include "preload/caught.h"
#include "tables.h"

namespace clstream::core {

Parts parts();

// Any function whose first parameter is a const Caught*.
struct AnyHandler {
  AnyHandler(auto* function) : function(reinterpret_cast<Handler*>(function)) {}
  Handler* function;
};

#define HANDLER(symbol) const AnyHandler handler_of_##symbol
#define DECLARE_HANDLER(symbol) extern HANDLER(symbol);
CLSTREAM_SYMBOLS(DECLARE_HANDLER)
#define DECLARE_PART(name) extern Part name##_part;
CLSTREAM_PARTS(DECLARE_PART)

}  // namespace clstream::core
