// This process's place in the job of a `clstream run`.
#pragma once

#include "preload/ledger.hpp"

namespace clstream::preload {

enum class Mode { off, where_it_gains, forced };

struct Job {
  Mode grid, blas;
  Ledger& ledger;

  void count_offloaded(Tally& tally) const;
  // Says once that a part has failed. What all ranks must have in common, only rank 0 says.
  void report_failure(Tally& tally, std::string_view part, std::string_view cause, bool is_common) const;
};

const Job& job();

// Whether this process has a device with double precision. It starts the driver.
bool has_usable_device();

}  // namespace clstream::preload
