// What a job tells its user at the end.
#pragma once

#include <string>

#include "offload/ledger.hpp"
#include "offload/part.hpp"

namespace clstream::core {

class Report {
public:
  Report(const Ledger& ledger, Parts parts);

  [[nodiscard]] bool has_calls() const;
  // Each ends with a line's end.
  [[nodiscard]] std::string line() const;
  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string json() const;

private:
  // Its seconds are those of the mean process that makes such calls.
  struct Row {
    const Part* part;
    const Tally* tally;
    double host_seconds, device_seconds, saved_seconds;

    [[nodiscard]] bool has_calls() const { return tally->calls() > 0 || tally->reasons != 0; }
    [[nodiscard]] std::string reason() const;
  };

  [[nodiscard]] std::string of_ranks() const;
  [[nodiscard]] std::string what_was_offloaded() const;
  [[nodiscard]] std::string what_was_saved() const;
  [[nodiscard]] std::string what_was_verified() const;
  [[nodiscard]] std::string what_has_stayed() const;
  [[nodiscard]] std::string what_could_be_saved() const;
  [[nodiscard]] double most_speedup() const;

  const Ledger& ledger_;
  double wall_seconds_;
  std::vector<Row> rows_;  // of the parts that are on
  bool is_estimate_ = false;
};

}  // namespace clstream::core
