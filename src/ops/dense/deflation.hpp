// The host's share of a merge in divide and conquer: which of the parts' eigenvectors stay as they are.
#pragma once

#include <span>
#include <vector>

#include "kernels/dense/records.h"

namespace clstream::core::dense {

// It joins the columns from `begin` to `end`. One of its parts may be empty.
struct Merge {
  int begin, middle, end;
};

// Fills the merge's slots from the ends of its parts' eigenvectors. `torn` is the element that lay between the parts,
// in a matrix whose largest is about 1.
void plan_merge(Merge merge, double torn, std::span<const Ends> ends, std::span<Slot> slots);

// The columns of that range, by rising eigenvalues.
std::vector<int> by_rising_value(std::span<const Ends> ends, int begin, int end);

}  // namespace clstream::core::dense
