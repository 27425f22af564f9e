// What the judge must know of a dense call.
#pragma once

#include "offload/attempt.hpp"
#include "offload/dense/call.hpp"

namespace clstream::core::dense {

// It refers to the call.
Request request_for(const Call& call);

std::vector<Preparation> usual_preparations(Device& device);

// Of what the ranks of this node have in common, the part that falls to those of the call.
double share_of_node(const Call& call);

}  // namespace clstream::core::dense
