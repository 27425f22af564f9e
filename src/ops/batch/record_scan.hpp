// One fast pass over records on the host.
#pragma once

#include <array>

#include "ops/batch/batch.hpp"

namespace clstream::core {

struct RecordScan {
  static constexpr int max_fields = 7;

  bool too_small = false;  // a dimension is below 1, or an offset below the index base; then the rest means nothing
  std::array<int, max_fields> most{};
  std::array<int, max_fields> floor{};  // no value is below it, and it equals `most` only if all values do
  // From a sample.
  Shape typical;
  bool scattered = false;
};

// If the records have shapes, the same pass can write a compact copy to an aligned place. It is valid only if every
// dimension fits.
RecordScan scan_records(const Records& records, int* compact_copy = nullptr);

}  // namespace clstream::core
