// clstream bench: the results, as a table that grows or as JSON at the end.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/measure/ceilings.hpp"
#include "cli/measure/workload.hpp"
#include "cli/verbs/verbs.hpp"

namespace clstream::cli {

struct Timing {
  double seconds = 0;
  std::string failure;  // why there is no time
};

struct BenchResult {
  Description description;
  double flops, bytes;
  Timing ours;
  std::optional<Timing> peer;
  std::optional<Bound> bound;
};

class BenchReport {
public:
  BenchReport(const BenchOptions& options, const Device& device, std::string_view family, Ceilings& ceilings);
  void add(const BenchResult& result);
  void finish();

private:
  void close_group();

  bool json_;
  nlohmann::ordered_json document_;
  std::vector<BenchResult> group_;  // the latest results with one operation and order
};

}  // namespace clstream::cli
