// Builds eam.cl for one box and one potential.
#pragma once

#include <clstream/clstream.hpp>

#include "crystal.hpp"
#include "potential.hpp"

namespace eam {

struct Method {
  bool half_lists = false;  // each pair once, with atomic adds to the other atom
  int lanes = 0;            // work-items per atom: a power of two up to 32, or 0 to suit the device
};

// What the drift kernel reports.
enum class Motion : int { within_skin, past_skin, unstable };

struct Program {
  // Throws if the box is too small for the cutoff.
  Program(const Potential& potential, const Crystal& crystal, Method method);

  size_t atoms;
  int bins_per_edge;
  int lanes;
  clstream::Program code;
};

}  // namespace eam
