// The order in which a list's tasks are served: by the kernel that they need, and then by their place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/grid/records.h"

namespace clstream::core::grid {

// Runs whose tasks have one method and degree.
struct Section {
  int method, degree;
  int first_run, end_run;
};

class Schedule {
public:
  void reserve(size_t tasks) { entries_.reserve(tasks), bounds_.reserve(tasks); }
  // Tasks are numbered as they are added.
  void add(const Sphere& sphere, const Level& level, int method, int degree);
  // Fills `runs` and `sections`, and returns the tasks' numbers in order.
  std::vector<int> finish(std::span<const Level> levels);
  // In that order. They can be taken once.
  std::vector<Bound> take_bounds(std::span<const int> order);

  // Cuts a section into parts of at most so many tasks, as far as whole runs allow.
  [[nodiscard]] std::vector<Section> cut(const Section& section, size_t most_tasks) const;
  [[nodiscard]] int first_task(const Section& section) const { return runs[section.first_run].first_task; }
  [[nodiscard]] int task_count(const Section& section) const {
    return runs[section.end_run].first_task - first_task(section);
  }
  [[nodiscard]] long tile_count(const Section& section) const {
    return runs[section.end_run].first_tile - runs[section.first_run].first_tile;
  }

  std::vector<Run> runs;  // and one more, which ends the last
  std::vector<Section> sections;

  static constexpr int most_levels = 256;

private:
  // Later members count for more in the order.
  struct Key {
    uint64_t x : 14, y : 14, z : 14, mask : 6, level : 8, degree : 6, method : 2;
  };
  struct Entry {
    Key key;
    int task;
    unsigned likeness;  // orders those of one key
  };

  void sort_by(const auto& number_of);
  [[nodiscard]] Run run_of(std::span<const Entry> entries, const Level& level) const;

  std::vector<Entry> entries_;
  std::vector<Bound> bounds_;
};

}  // namespace clstream::core::grid
