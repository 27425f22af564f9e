// Brings records with one C together on the device, so that a GPU kernel adds to that C once and not for each.
#pragma once

#include "batch/job.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

class Grouper {
public:
  explicit Grouper(Device& device);
  // Null unless grouping is likely to save time. It may compile.
  static const Grouper* if_worthwhile(Stream& stream, const Job& job);
  // Points the job at a regrouped copy of its records, in the scratch memory of the stream's claimed workspace.
  void group(Stream& stream, Job& job) const;

private:
  bool groups_rightly(Stream& stream) const;

  int items_;
  Source source_;
  Kernel &count_bins_, &place_records_;
};

}  // namespace clstream::core
