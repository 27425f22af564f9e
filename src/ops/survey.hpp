// One fast pass over records on the host.
#pragma once

#include <array>

#include "ops/batch.hpp"

namespace clstream {

struct Survey {
  static constexpr int max_fields = 7;

  // Exact, for each field of a record.
  std::array<int, max_fields> least{};
  std::array<int, max_fields> most{};
  // From a sample.
  Shape typical;
  bool scattered = false;
};

Survey survey_records(const Records& records);

}  // namespace clstream
