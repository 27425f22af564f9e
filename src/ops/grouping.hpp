// Brings records with one C together on the device, so that a GPU kernel adds to that C once and not for each.
#pragma once

#include "ops/job.hpp"

namespace clstream {

// Points the job at a regrouped copy of its records in the stream's scratch memory, if that is likely to save time.
void group_if_worthwhile(Stream& stream, Job& job);

}  // namespace clstream
